use super::{advect, buffer, common, compose, framebuffer};
use crate::support::headless;

const SIZE: [u32; 2] = [61, 37];

fn picture(colour: impl Fn(u32, u32) -> [u8; 4]) -> Vec<[u8; 4]> {
    (0..SIZE[0] * SIZE[1]).map(|at| colour(at % SIZE[0], at / SIZE[0])).collect()
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn any_number_of_ragged_layers_are_composed() {
    let context = headless();
    let gl = context.gl();
    let target = common::texture(gl, SIZE, glow::RGBA8, |_, _| [1.0; 4]).unwrap();
    for count in [0, 1, 40] {
        // Layer n is opaque in column n alone, and a last one of one pixel veils them all.
        let column = |n: u32| {
            let colour = |x, y| [n as f32 / 51.0, y as f32 / 51.0, 0.0, f32::from(x == n)];
            common::texture(gl, SIZE, glow::RGBA8, colour).unwrap()
        };
        let veil = common::texture(gl, [1, 1], glow::RGBA8, |_, _| [0.0, 0.0, 1.0, 0.2]).unwrap();
        let layers: Vec<_> = (0..count).map(column).chain([veil]).collect();
        compose::compose(gl, &layers, target).unwrap();
        let expected =
            picture(
                |x, y| {
                    if x < count { [4 * x as u8, 4 * y as u8, 51, 255] } else { [0, 0, 51, 255] }
                },
            );
        assert_eq!(common::read(gl, target).unwrap(), expected, "{count} layers");
    }
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn ragged_noise_moves_with_the_field_in_every_frame() {
    let context = headless();
    let gl = context.gl();
    // The upper rows go right by one pixel and the lower rows by two.
    let speed = |y: u32| 1 + u32::from(y >= 20);
    let mut flow = advect::Flow::new(gl, SIZE, |_, y| [speed(y as u32) as f32, 0.0]).unwrap();
    let noise = common::read(gl, flow.step(1.0).unwrap()).unwrap();
    let white = noise.iter().filter(|pixel| **pixel == [255; 4]).count();
    assert!((noise.len() / 3..noise.len() * 2 / 3).contains(&white), "{white} are white");
    for frame in 1..=12 {
        let expected =
            picture(|x, y| noise[(y * SIZE[0] + x.saturating_sub(frame * speed(y))) as usize]);
        assert_eq!(common::read(gl, flow.step(0.0).unwrap()).unwrap(), expected, "frame {frame}");
    }
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_ragged_buffer_shows_as_pixel_buffer_and_as_buffer_texture() {
    let context = headless();
    let gl = context.gl();
    let filled = buffer::filled_buffer(gl, SIZE, 9).unwrap();
    let expected = picture(|x, y| [x as u8 + 9, y as u8, (x ^ y) as u8, 255]);
    for show in [buffer::show_as_pixel_buffer, buffer::show_as_buffer_texture] {
        assert_eq!(common::read(gl, show(gl, filled, SIZE).unwrap()).unwrap(), expected);
    }
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_ragged_framebuffer_is_read_and_drawn_into() {
    let context = headless();
    let gl = context.gl();
    let target = common::texture(gl, SIZE, glow::RGBA8, |_, _| [0.0; 4]).unwrap();
    framebuffer::draw_negative(gl, framebuffer::draw_scene(gl, target, 28).unwrap()).unwrap();
    let expected = picture(|x, y| {
        let [r, g, b] = if x < 28 { [255, 102, 0] } else { [0, 51, 153] };
        let in_disc = x.abs_diff(30).pow(2) + y.abs_diff(18).pow(2) <= 81;
        if in_disc { [!r, !g, !b, 255] } else { [r, g, b, 255] }
    });
    assert_eq!(common::read(gl, target).unwrap(), expected);
}
