//! Other volumes over the scan, on slices and in 3D.

use nalgebra::Matrix4;
use voxcarve_raycast::{
    ClipPlane, ColourMap, CropBox, Effort, Mode, Optimisations, OverlayStyle, Sampling,
    StandardView,
};
use voxcarve_volume::{Encoding, Grid, Volume, VoxelBox};

use super::rig::{Rig, SIZE, ball, cube, floats, middle_pixel, millimetre_grid, pixels};
use super::slices::{axial, bytes_style, draw, pixel_at};
use crate::support::Picture;

pub fn with_overlay(scan: &Volume, overlay: &Volume, style: OverlayStyle) -> Rig {
    let mut rig = Rig::new(scan);
    rig.add_overlay(overlay, style);
    rig
}

fn coloured(range: [f64; 2], map: ColourMap) -> OverlayStyle {
    let mut style = OverlayStyle::default();
    style.range = range;
    style.colour_map = map;
    style
}

pub fn grey(range: [f64; 2]) -> OverlayStyle {
    coloured(range, ColourMap::Grey)
}

fn warm_and_cool(range: [f64; 2]) -> OverlayStyle {
    let mut style = coloured(range, ColourMap::RedYellow);
    style.negative_colour_map = Some(ColourMap::BlueCyan);
    style
}

/// Coarse, sheared and mirrored. It covers the scan of [`ball`], and more.
fn oblique_grid() -> Grid {
    let rows =
        [0.3, -1.8, 0.2, 54.0, 1.7, 0.4, 0.0, -16.0, -0.2, 0.1, -2.1, 62.0, 0.0, 0.0, 0.0, 1.0];
    Grid::new([40, 38, 34], Matrix4::from_row_slice(&rows)).unwrap()
}

/// Cones of values, each with its centre and its peak, that fall by 1 in each millimetre.
fn blobs(cones: &[([f64; 3], f64)]) -> Volume {
    let grid = oblique_grid();
    floats(grid, |voxel| {
        let at = grid.world_mm(voxel.map(|index| index as f64));
        let height = |&(centre, peak): &([f64; 3], f64)| {
            let distance = (at - nalgebra::Point3::from(centre)).norm();
            peak.signum() * (peak.abs() - distance).max(0.0)
        };
        cones.iter().map(height).sum()
    })
}

/// How much redder than blue a pixel is.
fn warmth([red, _, blue, _]: [u8; 4]) -> i32 {
    i32::from(red) - i32::from(blue)
}

fn warmth_at(rig: &mut Rig, point_mm: [f64; 3]) -> i32 {
    let [x, y] = rig.settings.camera.project(point_mm.into(), SIZE).unwrap();
    warmth(rig.picture(SIZE, Effort::Draft).pixel(x as usize, y as usize))
}

#[test]
fn each_pixel_of_a_slice_shows_the_overlay_at_its_world_point_or_the_scan_below_the_range() {
    let scan = Volume::from_fn(millimetre_grid([49; 3]), Encoding::U8, |_| 30.0);
    let grid = oblique_grid();
    let ramp = |[x, y, z]: [f64; 3]| 5.0 * x - 3.0 * y + 2.0 * z;
    let overlay = Volume::from_fn(grid, Encoding::I16Flipped, |at| ramp(at.map(|at| at as f64)));
    let mut style = grey([60.0, 145.0]);
    style.opacity = 0.75;
    let mut rig = with_overlay(&scan, &overlay, style);
    let plane = axial(scan.grid());
    for sampling in [Sampling::Linear, Sampling::Nearest] {
        style.sampling = sampling;
        rig.scene.set_overlay_style(0, &style).unwrap();
        let picture = draw(&mut rig, &plane, &bytes_style());
        let mut counts = [0; 2];
        for [x, y, _] in VoxelBox::whole([96, 80, 1]).voxels() {
            let world = plane.world_mm([x as f64 + 0.5, y as f64 + 0.5], SIZE);
            let at = grid.voxel_from_world().transform_point(&world);
            let value =
                ramp(if sampling == Sampling::Linear { at } else { at.map(f64::round) }.into());
            // NVIDIA's samplers round 16-bit values to whole numbers.
            // That error of up to 0.5 can cross the threshold, or move a pixel by 1.1 grey levels.
            let is_borderline = match sampling {
                Sampling::Linear => (value - 60.0).abs() < 0.6,
                _ => at.iter().any(|at| (at.fract() - 0.5).abs() < 0.01),
            };
            let expected = match scan.grid().nearest_voxel(world) {
                None => 0.0,
                Some(_) if value < 60.0 => 30.0,
                Some(_) => 7.5 + 0.75 * (3.0 * (value - 60.0)).min(255.0),
            };
            let error = (f64::from(picture.pixel(x, y)[0]) - expected).abs();
            assert!(is_borderline || error <= 2.0, "{sampling:?} at {x}, {y} is off by {error}");
            counts[usize::from(value < 60.0)] += 1;
        }
        assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
    }
}

#[test]
fn signs_have_their_own_colours_and_labels_lie_over_overlays_in_their_order() {
    let grid = millimetre_grid([8, 8, 1]);
    let values = [-9.0, -3.0, -2.9, 0.0, f64::NAN, 3.0, 9.0, f64::INFINITY];
    let scan = Volume::from_fn(grid, Encoding::U8, |_| 0.0);
    let mut style = warm_and_cool([3.0, 6.0]);
    style.sampling = Sampling::Nearest;
    let mut rig = with_overlay(&scan, &floats(grid, |[x, ..]| values[x]), style);
    let plane = axial(&grid);
    let row = |picture: &Picture, y: f64| -> [[u8; 3]; 8] {
        std::array::from_fn(|x| {
            let [red, green, blue, _] = pixel_at(picture, &plane, [x as f64, y, 0.0]);
            [red, green, blue]
        })
    };
    let [cyan, blue] = [1.0, 0.0].map(|at| ColourMap::BlueCyan.colour(at));
    let [red, yellow] = [0.0, 1.0].map(|at| ColourMap::RedYellow.colour(at));
    let clear = [0; 3];
    let picture = draw(&mut rig, &plane, &bytes_style());
    assert_eq!(row(&picture, 0.0), [cyan, blue, clear, clear, clear, red, yellow, clear]);

    // A range from 0 leaves out 0 itself.
    let mask = Volume::from_fn(grid, Encoding::I16Flipped, |[_, y, _]| f64::from(y >= 4));
    rig.add_overlay(&mask, coloured([0.0, 1.0], ColourMap::Green));
    rig.add_labels(|[_, y, _]| u16::from(y == 7));
    let mut solid_labels = bytes_style();
    solid_labels.label_opacity = 1.0;
    let covered = draw(&mut rig, &plane, &solid_labels);
    assert_eq!(row(&covered, 0.0), row(&picture, 0.0));
    assert_eq!(row(&covered, 5.0), [ColourMap::Green.colour(1.0); 8]);
    assert_eq!(row(&covered, 7.0), [voxcarve_raycast::LabelStyles::default().get(1).colour; 8]);
}

#[test]
fn blobs_show_within_the_scan_in_every_mode_and_nothing_shows_below_the_range() {
    let [warm, cool] = [[30.0, 24.0, 28.0], [18.0, 24.0, 20.0]];
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.settings.camera.orbit(10.0, 5.0);
    let mut plain = Vec::new();
    for &mode in Mode::ALL {
        rig.settings.mode = mode;
        plain.push(rig.picture(SIZE, Effort::Draft));
    }
    rig.add_overlay(&blobs(&[(warm, 7.0), (cool, -7.0)]), OverlayStyle::default());
    for (&mode, plain) in Mode::ALL.iter().zip(plain) {
        rig.settings.mode = mode;
        rig.scene.set_overlay_style(0, &warm_and_cool([3.0, 9.0])).unwrap();
        assert!(warmth_at(&mut rig, warm) > 80, "{mode}");
        assert!(warmth_at(&mut rig, cool) < -60, "{mode}");
        rig.scene.set_overlay_style(0, &coloured([3.0, 9.0], ColourMap::Blue)).unwrap();
        assert!(warmth_at(&mut rig, cool) >= 0, "{mode}");
        rig.scene.set_overlay_style(0, &warm_and_cool([7.5, 9.0])).unwrap();
        assert!(rig.picture(SIZE, Effort::Draft) == plain, "{mode}");
    }
}

#[test]
fn a_blob_has_its_true_size_and_depth_and_is_not_picked() {
    let centre = [24.0, 44.0, 24.0];
    let mut style = coloured([3.0, 20.0], ColourMap::RedYellow);
    style.show_through = 0.0;
    let mut rig = with_overlay(&ball(Encoding::U8), &blobs(&[(centre, 11.0)]), style);
    rig.look_straight(StandardView::Anterior, 40.0);
    let picture = rig.picture(SIZE, Effort::Draft);
    let area = picture.pixels.iter().filter(|&&pixel| warmth(pixel) > 30).count();
    let radius_mm = (area as f64 / std::f64::consts::PI).sqrt() / 2.0;
    assert!((radius_mm - 8.0).abs() < 0.3, "{radius_mm}");
    let hit = rig.view().pick([48.0, 40.0]).unwrap().unwrap();
    assert!((hit.position_mm.y - 39.0).abs() < 0.4);

    rig.look_straight(StandardView::Posterior, 40.0);
    assert_eq!(warmth_at(&mut rig, centre), 0);
}

#[test]
fn clipping_hides_overlays_and_their_faces_have_the_colours_of_slices() {
    let [kept, hidden] = [[24.0; 3], [12.0, 36.0, 36.0]];
    let mut style = coloured([2.0, 4.0], ColourMap::RedYellow);
    style.sampling = Sampling::Nearest;
    let mut rig = with_overlay(&ball(Encoding::U8), &blobs(&[(kept, 8.0), (hidden, 6.0)]), style);
    rig.look_straight(StandardView::Anterior, 50.0);
    assert!(warmth_at(&mut rig, hidden) > 80);

    let mut front = CropBox::around(rig.scene.grid());
    front.min_mm[1] = 24.0;
    front.inverted = true;
    for (clip, crop) in [(Some(ClipPlane::new(kept, [0.0, 1.0, 0.0])), None), (None, Some(front))] {
        rig.settings.clip = clip;
        rig.settings.crop = crop;
        assert_eq!(warmth_at(&mut rig, hidden), 0);
        let face = middle_pixel(&rig.picture(SIZE, Effort::Draft));
        assert_eq!(face[..3], ColourMap::RedYellow.colour(1.0));
    }
}

#[test]
fn the_nearer_of_two_overlays_is_in_front() {
    let scan = Volume::from_fn(millimetre_grid([49; 3]), Encoding::U8, |_| 0.0);
    let blob = |y| blobs(&[([24.0, y, 24.0], 7.0)]);
    let mut rig = with_overlay(&scan, &blob(36.0), coloured([2.0, 4.0], ColourMap::Red));
    rig.add_overlay(&blob(12.0), coloured([2.0, 4.0], ColourMap::Blue));
    assert!(warmth_at(&mut rig, [24.0; 3]) > 80);
    rig.look_straight(StandardView::Posterior, 50.0);
    assert!(warmth_at(&mut rig, [24.0; 3]) < -80);
}

#[test]
fn shortcuts_and_partial_redraws_leave_a_picture_with_overlays_as_it_is() {
    let map = blobs(&[([30.0, 30.0, 30.0], 7.0), ([8.0, 10.0, 40.0], -6.0)]);
    for (mode, effort) in [
        (Mode::Composite, Effort::Draft),
        (Mode::Composite, Effort::Finished),
        (Mode::Mip, Effort::Draft),
    ] {
        let mut rig = with_overlay(&ball(Encoding::U8), &map, warm_and_cool([6.0, 9.0]));
        rig.settings.mode = mode;
        rig.settings.background = [0.2, 0.4, 0.2, 1.0];
        rig.settings.camera.orbit(25.0, 15.0);
        let mut view = rig.view();
        rig.scene.set_overlay_style(0, &warm_and_cool([2.0, 9.0])).unwrap();
        assert_eq!(rig.draw(&mut view, Effort::Draft), 96 * 80);
        rig.set(&cube([28, 30, 28], 9), 0.0);
        assert!((1..96 * 80 / 4).contains(&rig.draw(&mut view, Effort::Draft)));
        rig.draw(&mut view, effort);
        let quick = pixels(view.read().unwrap());
        assert_eq!(quick.pixel(0, 0), [51, 102, 51, 255]);
        assert!(quick.pixels.iter().filter(|&&pixel| warmth(pixel) < -60).count() > 10);

        rig.scene.set_optimisations(Optimisations::NONE);
        assert_eq!(quick.count_differing(&rig.picture(SIZE, effort), 3), 0, "{mode}, {effort:?}");
    }
}

#[test]
fn a_style_reads_with_keys_left_out_and_is_refused_by_the_key_that_is_wrong() {
    let read = |text| serde_json::from_str::<OverlayStyle>(text).unwrap();
    assert_eq!(read(r#"{"range": [2, 5], "colour_map": "grey"}"#), grey([2.0, 5.0]));
    for (text, key) in [
        (r#"{"range": [5, 2]}"#, "range"),
        (r#"{"range": [-1e308, 1e308]}"#, "range"),
        (r#"{"opacity": 2}"#, "opacity"),
        (r#"{"show_through": -1}"#, "show_through"),
    ] {
        assert!(read(text).validate().unwrap_err().to_string().starts_with(key), "{text}");
    }
}
