//! Slices with a thickness.

use nalgebra::Vector3;
use voxcarve_raycast::{Sampling, Slab, SlabMode, SlicePlane, SliceStyle, SliceView, Window};
use voxcarve_volume::{Encoding, Grid, Volume};

use super::overlays::{grey, with_overlay};
use super::rig::{Rig, SIZE, cube, floats, middle_pixel, millimetre_grid, pixels};
use super::slices::{axial, draw, pixel_at};

fn slab_style(thickness_mm: f64, mode: SlabMode) -> SliceStyle {
    let mut style = SliceStyle::new(Window::between(0.0, 255.0));
    style.slab = Some(Slab { thickness_mm, mode });
    style
}

#[test]
fn a_slab_holds_the_voxels_whose_centres_lie_within_it_and_skips_nan() {
    let grid = Grid::with_spacing([6, 5, 11], [1.0, 1.0, 2.0]).unwrap();
    let value = |[x, y, z]: [usize; 3]| match (x * 37 + y * 91 + z * z * 29) % 256 {
        _ if x == 2 && z == 4 => f64::NAN,
        number => number as f64,
    };
    let mut rig = Rig::new(&floats(grid, value));
    let plane = axial(&grid);
    for (thickness_mm, planes) in [(3.9, 5..6), (4.0, 4..7), (9.0, 3..8), (1e9, 0..11)] {
        for &mode in SlabMode::ALL {
            let mut style = slab_style(thickness_mm, mode);
            style.sampling = Sampling::Nearest;
            let picture = draw(&mut rig, &plane, &style);
            for [x, y] in [[0, 0], [2, 3], [5, 1]] {
                let column = planes.clone().map(|z| value([x, y, z]));
                let column: Vec<f64> = column.filter(|value| value.is_finite()).collect();
                let expected = match mode {
                    SlabMode::Maximum => column.iter().copied().fold(0.0, f64::max),
                    SlabMode::Minimum => column.iter().copied().fold(255.0, f64::min),
                    SlabMode::Mean => column.iter().sum::<f64>() / column.len() as f64,
                };
                let [shown, ..] = pixel_at(&picture, &plane, [x as f64, y as f64, 10.0]);
                assert!((f64::from(shown) - expected).abs() <= 0.6, "{mode} {thickness_mm} {x}");
            }
        }
    }
}

#[test]
fn a_turned_slab_redraws_just_the_edits_within_its_thickness() {
    let mut rig = Rig::new(&Volume::from_fn(millimetre_grid([49; 3]), Encoding::U8, |_| 10.0));
    // Its normal is along (0, -1, 1).
    let plane = SlicePlane::new([24.0; 3].into(), Vector3::x(), Vector3::new(0.0, 1.0, 1.0), 0.6);
    let style = slab_style(24.0, SlabMode::Maximum);
    let mut view = SliceView::new(rig.gl()).unwrap();
    let mut redraw =
        |rig: &mut Rig| view.draw(&mut rig.scene, &plane, &style, SIZE).unwrap().cast_pixels;
    redraw(&mut rig);
    rig.set(&cube([23, 8, 38], 3), 250.0);
    assert_eq!(redraw(&mut rig), 0);
    rig.set(&cube([23, 16, 30], 3), 200.0);
    assert!((1..400).contains(&redraw(&mut rig)));

    let picture = pixels(view.read().unwrap());
    assert_eq!(middle_pixel(&picture), [200, 200, 200, 255]);
    assert!(picture == draw(&mut rig, &plane, &style));
}

#[test]
fn an_overlay_is_as_thick_as_the_slab_and_shows_its_peak_or_its_mean() {
    let scan = Volume::from_fn(millimetre_grid([9; 3]), Encoding::U8, |_| 0.0);
    let peak = |[_, _, z]: [usize; 3]| if z == 6 { 200.0 } else { 50.0 };
    let mut rig = with_overlay(&scan, &floats(*scan.grid(), peak), grey([0.0, 255.0]));
    for (thickness_mm, mode, expected) in [
        (3.0, SlabMode::Maximum, 50),
        (5.0, SlabMode::Maximum, 200),
        (5.0, SlabMode::Minimum, 200),
        (5.0, SlabMode::Mean, 80),
    ] {
        let picture = draw(&mut rig, &axial(scan.grid()), &slab_style(thickness_mm, mode));
        assert_eq!(middle_pixel(&picture)[0], expected, "{mode} of {thickness_mm} mm");
    }
}
