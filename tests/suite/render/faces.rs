//! The faces that clipping leaves, and the walls of cuts.

use nalgebra::{Point3, Vector3};
use voxcarve_raycast::{
    ClipPlane, ColourMap, Effort, FaceStyle, LabelLook, LabelStyles, ScanProfile, SliceStyle,
    StandardView, ViewSettings, VolumeView, Window,
};
use voxcarve_volume::{Encoding, Volume};

use super::rig::{Rig, ball, floats, middle_pixel, millimetre_grid, shared_scan};
use crate::support::Picture;

const SIZE: [u32; 2] = [160, 160];
const OBLIQUE: [f64; 3] = [0.35, 0.6, 0.72];

/// A scan with each value replaced, given where it is.
fn edited(scan: &Volume, value: impl Fn(f64, Point3<f64>) -> f64) -> Volume {
    let grid = *scan.grid();
    floats(grid, |voxel| {
        value(scan.value(voxel).unwrap(), grid.world_mm(voxel.map(|at| at as f64)))
    })
}

fn height_mm(plane: &ClipPlane, point: Point3<f64>) -> f64 {
    (point - Point3::from(plane.point_mm)).dot(&Vector3::from(plane.normal).normalize())
}

fn cut(scan: &Volume, plane: &ClipPlane, cleared: f64) -> Volume {
    edited(scan, |value, point| if height_mm(plane, point) >= 0.0 { cleared } else { value })
}

/// A rig for a freshly opened scan. The scene is not told where any cuts were made.
fn opened(scan: &Volume) -> Rig {
    let mut rig = Rig::new(scan);
    rig.scene.find_walls(&ScanProfile::of(scan)).unwrap();
    rig
}

fn grey_faces(low: f64, high: f64) -> Option<FaceStyle> {
    Some(FaceStyle::like(&SliceStyle::new(Window::between(low, high))))
}

/// The pixels that show a plane.
fn pixels_on(plane: &ClipPlane, rig: &mut Rig) -> Vec<usize> {
    let mut view = VolumeView::new(rig.gl()).unwrap();
    view.draw(&mut rig.scene, &rig.settings, SIZE, Effort::Draft).unwrap();
    let depth = view.freeze().unwrap();
    let width = SIZE[0] as usize;
    let is_on_plane = |&index: &usize| {
        let hit = depth.pick([index % width, index / width].map(|at| at as f64 + 0.5)).unwrap();
        hit.is_some_and(|hit| height_mm(plane, hit.position_mm).abs() < 0.01)
    };
    (0..width * SIZE[1] as usize).filter(is_on_plane).collect()
}

/// The mean difference of the channels of some pixels, and their correlation.
fn likeness(pictures: [&Picture; 2], pixels: &[usize]) -> (f64, f64) {
    let [first, second] = pictures.map(|picture| {
        let channels = pixels.iter().flat_map(|&index| &picture.pixels[index][..3]);
        nalgebra::DVector::from_vec(channels.map(|&channel| f64::from(channel)).collect())
    });
    let brightness = |channels: &nalgebra::DVector<f64>| {
        let sums = channels.as_slice().chunks(3).map(|pixel| pixel.iter().sum()).collect();
        let sums = nalgebra::DVector::<f64>::from_vec(sums);
        sums.add_scalar(-sums.mean()).normalize()
    };
    ((&first - &second).abs().mean(), brightness(&first).dot(&brightness(&second)))
}

fn a_cut_looks_like_the_clip_plane(name: &str) {
    let scan = shared_scan(name);
    let profile = ScanProfile::of(&scan);
    let plane = ClipPlane::new((scan.grid().centre_mm() + Vector3::repeat(10.0)).into(), OBLIQUE);
    let like_slices = Some(FaceStyle::like(&profile.slice_style()));
    let mut settings = ViewSettings::automatic(&profile);
    settings.camera.orbit(-35.0, 30.0);
    let pictures = |rig: &mut Rig| {
        [None, like_slices].map(|faces| {
            rig.settings.faces = faces;
            rig.picture(SIZE, Effort::Finished)
        })
    };

    let mut rig = opened(&scan);
    rig.settings = settings.clone();
    rig.settings.clip = Some(plane);
    let clipped = pictures(&mut rig);
    let face = pixels_on(&plane, &mut rig);
    assert!(face.len() > 2000, "{} pixels of the face show", face.len());
    drop(rig);

    let saved = cut(&scan, &plane, profile.background());
    assert!(ScanProfile::of(&saved).suits_slice_faces());
    let mut rig = opened(&saved);
    rig.settings = settings;
    for (clipped, cut) in clipped.iter().zip(&pictures(&mut rig)) {
        let (difference, correlation) = likeness([clipped, cut], &face);
        println!("{name}: {difference:.1} apart, with a correlation of {correlation:.3}");
        assert!(difference < 15.0 && correlation > 0.9);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_saved_cut_through_mr_looks_like_the_clip_plane() {
    a_cut_looks_like_the_clip_plane("scans/chris_t1");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_saved_cut_through_ct_looks_like_the_clip_plane() {
    a_cut_looks_like_the_clip_plane("scans/ct_abdomen");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn skin_and_bone_are_not_taken_for_walls_even_where_there_may_be_some() {
    for name in ["scans/chris_t1", "scans/ct_abdomen", "scans/spm152"] {
        let scan = shared_scan(name);
        let profile = ScanProfile::of(&scan);
        let mut rig = Rig::new(&scan);
        rig.settings = ViewSettings::automatic(&profile);
        rig.settings.camera.orbit(-60.0, 10.0);
        let plain = rig.picture(SIZE, Effort::Draft);
        rig.scene.find_walls(&profile).unwrap();
        rig.settings.faces = Some(FaceStyle::like(&profile.slice_style()));
        assert_eq!(rig.picture(SIZE, Effort::Draft).count_differing(&plain, 2), 0, "{name}");
        rig.scene.set_cut_bounds(&scan.grid().bounds());
        let differing = rig.picture(SIZE, Effort::Draft).count_differing(&plain, 8);
        assert!(differing < 25, "{name}: {differing}");
    }
}

/// The red of the pixels around a picture's middle, least and greatest.
fn middle_range(picture: &Picture, reach: usize) -> [u8; 2] {
    let around = |edge: usize| edge / 2 - reach..edge / 2 + reach;
    let rows = around(picture.height);
    let reds: Vec<u8> =
        rows.flat_map(|y| around(picture.width).map(move |x| picture.pixel(x, y)[0])).collect();
    [*reds.iter().min().unwrap(), *reds.iter().max().unwrap()]
}

#[test]
fn a_slanted_wall_is_even_whatever_was_left_in_front_of_it() {
    let plane = ClipPlane::new([24.0; 3], [0.3, 1.0, 0.45]);
    for cleared in [0.0, -500.0, f64::NAN] {
        let mut rig = opened(&cut(&ball(Encoding::F32), &plane, cleared));
        rig.look_straight(StandardView::Anterior, 40.0);
        // In less light, white does not burn out and hide a ripple.
        rig.settings.lighting.ambient = 0.2;
        for faces in [None, grey_faces(0.0, 250.0)] {
            rig.settings.faces = faces;
            let [least, greatest] = middle_range(&rig.picture(SIZE, Effort::Finished), 16);
            assert!(
                least > 180 && greatest < 240 && greatest - least < 12,
                "{cleared}: {least} to {greatest}"
            );
        }
    }
}

#[test]
fn the_floor_of_a_soft_pit_has_the_value_of_its_tissue() {
    let scan = ball(Encoding::F32);
    let carved = edited(&scan, |value, point| {
        let share = ((point - Point3::new(24.0, 36.0, 24.0)).norm() - 7.0) / 4.0;
        let share = share.clamp(0.0, 1.0);
        value * share * share * (3.0 - 2.0 * share)
    });
    let mut rig = Rig::new(&carved);
    rig.scene.find_walls(&ScanProfile::of(&scan)).unwrap();
    rig.scene.set_cut_bounds(&scan.grid().bounds());
    rig.settings.faces = grey_faces(0.0, 510.0);
    rig.look_straight(StandardView::Anterior, 40.0);
    let [least, greatest] = middle_range(&rig.picture(SIZE, Effort::Draft), 6);
    assert!(least >= 85 && greatest <= 101, "{least} to {greatest}");
}

#[test]
fn a_clipped_face_has_the_window_colours_and_labels_of_a_slice() {
    let mut rig = opened(&ball(Encoding::F32));
    rig.look_straight(StandardView::Anterior, 40.0);
    rig.settings.clip = Some(ClipPlane::new([24.0; 3], [0.0, 1.0, 0.0]));
    let mut slices = SliceStyle::new(Window::between(100.0, 350.0));
    slices.colour_map = ColourMap::Hot;
    rig.settings.faces = Some(FaceStyle::like(&slices));
    let hot = ColourMap::Hot.colour(0.4);
    let assert_middle_is = |rig: &mut Rig, expected: [f32; 3]| {
        let found = middle_pixel(&rig.picture(SIZE, Effort::Draft));
        let is_close =
            (0..3).all(|channel| (f32::from(found[channel]) - expected[channel]).abs() < 2.5);
        assert!(is_close, "{found:?} is not {expected:?}");
    };
    assert_middle_is(&mut rig, hot.map(f32::from));
    assert_eq!(rig.picture(SIZE, Effort::Draft).pixel(8, 8), [0, 0, 0, 255], "air has no face");

    rig.add_labels(|[x, ..]| u16::from((20..29).contains(&x)));
    let mut styles = LabelStyles::default();
    styles.set(1, LabelLook::new([0, 0, 255], 1.0, true));
    rig.scene.set_label_styles(&styles);
    let [red, green, blue] = hot.map(|channel| 0.6 * f32::from(channel));
    assert_middle_is(&mut rig, [red, green, blue + 0.4 * 255.0]);
    let picture = rig.picture(SIZE, Effort::Draft);
    assert!((0..160).any(|x| matches!(picture.pixel(x, 80), [0, 0, 250..=255, _])), "no outline");
}

#[test]
fn a_pit_in_a_clipped_face_has_no_film_of_hidden_voxels() {
    let scan = ball(Encoding::F32);
    let plane = ClipPlane::new([24.0, 28.0, 24.0], [0.3, 1.0, 0.45]);
    let carved = edited(&scan, |value, point| {
        let is_in_brush = (point - Point3::from(plane.point_mm)).norm() < 9.0;
        if is_in_brush && height_mm(&plane, point) < 0.0 { 0.0 } else { value }
    });
    let mut rig = Rig::new(&carved);
    rig.scene.find_walls(&ScanProfile::of(&scan)).unwrap();
    rig.scene.set_cut_bounds(&scan.grid().bounds());
    rig.settings.clip = Some(plane);
    rig.settings.faces = grey_faces(0.0, 250.0);
    rig.look_straight(StandardView::Anterior, 40.0);
    let view = rig.view();
    for (x, y) in (42..54).flat_map(|x| (34..46).map(move |y| (x, y))) {
        let hit = view.pick([x, y].map(f64::from)).unwrap().unwrap();
        assert!(height_mm(&plane, hit.position_mm) < -4.0, "{x}, {y}: {hit:?}");
    }
}

#[test]
fn a_scan_that_a_mask_cut_out_opens_with_tissue_colours() {
    let textured = |[x, y, z]: [usize; 3]| 150.0 + ((x * 7 + y * 13 + z * 29) % 31) as f64;
    let smooth = ball(Encoding::F32);
    let scan = |kept: fn(f64) -> f64| {
        let value = |voxel| kept(smooth.value(voxel).unwrap() / 200.0) * textured(voxel);
        ScanProfile::of(&Volume::from_fn(millimetre_grid([49; 3]), Encoding::U8, value))
    };
    assert!(scan(|share| share).suits_slice_faces());
    assert!(!scan(f64::round).suits_slice_faces());
}
