//! Adds the editor to a renderer that knows nothing of it, and writes before.pgm and after.pgm.
//!
//! `cargo run -p voxcarve-edit --example own_renderer`

#![allow(unsafe_code, reason = "the host calls GL")]

use voxcarve_edit::{Action, Attachment, Backend, Edit, Editor, Options, Region, Stroke};
use voxcarve_gl::glow::{self, HasContext, PixelUnpackData};
use voxcarve_gl::{Gl, HeadlessContext};
use voxcarve_volume::nalgebra::Matrix4;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The volume's and the picture's size.
pub const EDGE: usize = 128;

/// The whole renderer: an X-ray along z.
const X_RAY: &str = "#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler3D volume;
layout(binding = 0, std430) buffer Picture { uint pixels[]; };
void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID), size = textureSize(volume, 0);
    float sum = 0;
    for (; at.z < size.z; at.z++) sum += texelFetch(volume, at, 0).r;
    pixels[at.y * size.x + at.x] = uint(255 * sum / size.z);
}";

/// Binds the renderer's program, picture and texture of a ball, and returns the texture's name.
fn set_up(gl: &Gl) -> Result<u32> {
    let squared = |at: usize| (at % EDGE).abs_diff(EDGE / 2).pow(2);
    let in_ball = |at| squared(at) + squared(at / EDGE) + squared(at / EDGE / EDGE) < 60 * 60;
    let voxels: Vec<u8> = (0..EDGE.pow(3)).map(|at| 255 * u8::from(in_ball(at))).collect();
    let target = glow::TEXTURE_3D;
    let n = EDGE as i32;
    let voxels = PixelUnpackData::Slice(Some(&voxels));
    // SAFETY: there is one byte for each voxel.
    unsafe {
        let program = gl.create_program()?;
        let shader = gl.create_shader(glow::COMPUTE_SHADER)?;
        gl.shader_source(shader, X_RAY);
        gl.compile_shader(shader);
        gl.attach_shader(program, shader);
        gl.link_program(program);
        gl.use_program(Some(program));
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, Some(gl.create_buffer()?));
        gl.buffer_data_size(glow::SHADER_STORAGE_BUFFER, 4 * n * n, glow::STREAM_READ);
        let texture = gl.create_texture()?;
        gl.bind_texture(target, Some(texture));
        gl.tex_storage_3d(target, 1, glow::R8, n, n, n);
        gl.tex_sub_image_3d(target, 0, 0, 0, 0, n, n, n, glow::RED, glow::UNSIGNED_BYTE, voxels);
        Ok(texture.0.get())
    }
}

fn draw(gl: &Gl) -> Vec<u8> {
    let mut pixels = vec![[0; 4]; EDGE * EDGE];
    // SAFETY: GL checks the sizes.
    unsafe {
        gl.dispatch_compute(EDGE as u32 / 8, EDGE as u32 / 8, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, pixels.as_flattened_mut());
    }
    pixels.into_iter().map(|pixel| u32::from_ne_bytes(pixel) as u8).collect()
}

/// The pictures before and after a hole is drilled through the ball.
pub fn drill(gl: &Gl, backend: Backend) -> Result<[Vec<u8>; 2]> {
    let texture = set_up(gl)?;
    let before = draw(gl);

    // This is all that the editor asks of its host: the texture's name, and where it is in space.
    let attachment = Attachment::new(texture, Matrix4::identity());
    let mut editor = Editor::attach(gl, attachment, Options::default().with_backend(backend))?;
    let points_mm = vec![Some([80.0, 50.0, 0.0]), Some([80.0, 50.0, 127.0])];
    let hole = Stroke { points_mm, radius_mm: 14.1, hardness: 1.0 };
    let changes = editor.apply(&Edit::new("Drill", Region::Stroke(hole), Action::Set(0.0)))?;
    println!("{} voxels changed; path: {}", changes.changed, editor.path());

    Ok([before, draw(gl)])
}

fn main() -> Result<()> {
    let context = HeadlessContext::new()?;
    for (name, picture) in
        ["before.pgm", "after.pgm"].iter().zip(drill(context.gl(), Backend::Auto)?)
    {
        std::fs::write(name, [format!("P5 {EDGE} {EDGE} 255\n").into_bytes(), picture].concat())?;
    }
    Ok(())
}
