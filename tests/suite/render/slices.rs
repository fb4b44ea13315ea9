use nalgebra::Matrix4;
use voxcarve_raycast::{
    ColourMap, Convention, LabelLook, LabelStyles, Sampling, SliceAxes, SlicePlane, SliceStyle,
    SliceView, Window,
};
use voxcarve_volume::{Encoding, Grid, Volume, VoxelBox, WorldAxis};

use super::rig::{Rig, SIZE, ball, cube, middle_pixel, millimetre_grid, pixels};
use crate::support::Picture;

pub fn axial(grid: &Grid) -> SlicePlane {
    SlicePlane::fitted(grid, WorldAxis::Axial, SliceAxes::World, Convention::Neurological, SIZE)
}

pub fn bytes_style() -> SliceStyle {
    SliceStyle::new(Window::between(0.0, 255.0))
}

pub fn draw(rig: &mut Rig, plane: &SlicePlane, style: &SliceStyle) -> Picture {
    pixels(rig.scene.slice_picture(plane, style, SIZE).unwrap())
}

pub fn pixel_at(picture: &Picture, plane: &SlicePlane, point_mm: [f64; 3]) -> [u8; 4] {
    let [x, y] = plane.pixel(point_mm.into(), SIZE);
    picture.pixel(x as usize, y as usize)
}

#[test]
fn each_pixel_shows_the_value_at_its_world_point_in_a_sheared_scan() {
    let rows = [0.1, -1.0, 0.6, 5.0, 1.2, 0.3, 0.0, -9.0, -0.2, 0.1, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0];
    let grid = Grid::new([20, 17, 9], Matrix4::from_row_slice(&rows)).unwrap();
    let ramp = |[x, y, z]: [f64; 3]| 3.0 * x + 7.0 * y + 9.0 * z;
    let mut rig = Rig::new(&Volume::from_fn(grid, Encoding::U8, |at| ramp(at.map(|at| at as f64))));
    let mut style = bytes_style();
    for (axis, axes, sampling) in [
        (WorldAxis::Axial, SliceAxes::World, Sampling::Linear),
        (WorldAxis::Coronal, SliceAxes::Grid, Sampling::Nearest),
        (WorldAxis::Sagittal, SliceAxes::World, Sampling::Nearest),
    ] {
        style.sampling = sampling;
        let plane = SlicePlane::fitted(&grid, axis, axes, Convention::Radiological, SIZE);
        let picture = draw(&mut rig, &plane, &style);
        let mut checked = 0;
        for [x, y, _] in VoxelBox::whole([96, 80, 1]).voxels() {
            let world = plane.world_mm([x as f64 + 0.5, y as f64 + 0.5], SIZE);
            let at = grid.voxel_from_world().transform_point(&world);
            if at.iter().any(|at| (at.abs().fract() - 0.5).abs() < 0.002) {
                continue;
            }
            let expected = grid.nearest_voxel(world).map_or(0.0, |nearest| match sampling {
                Sampling::Nearest => ramp(nearest.map(|at| at as f64)),
                _ => {
                    ramp([0, 1, 2].map(|axis| at[axis].clamp(0.0, grid.dims()[axis] as f64 - 1.0)))
                }
            });
            assert!(
                (f64::from(picture.pixel(x, y)[0]) - expected).abs() <= 0.7,
                "{axis:?} {x} {y}"
            );
            checked += usize::from(expected > 0.0);
        }
        assert!(checked > 2000);
    }
}

#[test]
fn colour_maps_match_their_colour_bars_and_nan_is_background() {
    let volume = Volume::from_fn(millimetre_grid([9; 3]), Encoding::F32, |[x, ..]| {
        if x == 5 { f64::NAN } else { 102.0 }
    });
    let mut rig = Rig::new(&volume);
    let plane = axial(volume.grid());
    let mut style = bytes_style();
    style.background = [0.0; 4];
    for &map in ColourMap::ALL {
        style.colour_map = map;
        let picture = draw(&mut rig, &plane, &style);
        assert_eq!(picture.pixel(51, 40)[..3], map.colour(0.4), "{map}");
        assert_eq!(picture.pixel(56, 40)[3], 0);
    }
}

#[test]
fn labels_fill_or_outline_and_never_blend_into_a_third() {
    let volume = Volume::from_fn(millimetre_grid([8; 3]), Encoding::U8, |_| 0.0);
    let mut rig = Rig::new(&volume);
    let plane = axial(volume.grid());
    let mut style = bytes_style();
    rig.add_labels(|[x, ..]| if x < 4 { 1 } else { 3 });
    let mut styles = LabelStyles::default();
    for (label, colour) in [(1, [255, 0, 0]), (2, [0, 255, 0]), (3, [0, 0, 255])] {
        styles.set(label, LabelLook::new(colour, 1.0, true));
    }
    rig.scene.set_label_styles(&styles);
    for (fills, outlines, inside, edge) in [
        (false, false, 0, 0),
        (true, false, 102, 102),
        (false, true, 0, 255),
        (true, true, 102, 255),
    ] {
        style.fills_labels = fills;
        style.outlines_labels = outlines;
        let picture = draw(&mut rig, &plane, &style);
        assert_eq!(picture.pixel(30, 40)[0], inside);
        assert_eq!(picture.pixel(47, 40)[0], edge);
        assert_eq!(picture.pixel(48, 40), [0, 0, edge, 255]);
        assert!(picture.pixels.iter().all(|pixel| pixel[1] == 0));
    }
}

#[test]
fn a_slice_redraws_just_the_edits_that_it_meets_and_highlights_them() {
    let opened = ball(Encoding::U8);
    let mut rig = Rig::new(&opened);
    let plane = axial(opened.grid());
    let style = bytes_style();
    rig.compare_with(&opened);
    let mut view = SliceView::new(rig.gl()).unwrap();
    let mut redraw =
        |rig: &mut Rig| view.draw(&mut rig.scene, &plane, &style, SIZE).unwrap().cast_pixels;
    assert_eq!([redraw(&mut rig), redraw(&mut rig)], [96 * 80, 0]);
    rig.set(&cube([22, 22, 2], 5), 90.0);
    assert_eq!(redraw(&mut rig), 0);
    rig.set(&cube([22; 3], 5), 0.0);
    assert!((1..400).contains(&redraw(&mut rig)));

    let picture = pixels(view.read().unwrap());
    assert!(picture == draw(&mut rig, &plane, &style));
    let [red, green, ..] = middle_pixel(&picture);
    assert!(red > 100 && green < 30);
    assert_eq!(picture.pixel(48, 28), [200, 200, 200, 255]);
}
