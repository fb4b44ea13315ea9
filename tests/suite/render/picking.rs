use nalgebra::{Point3, Vector3};
use voxcarve_raycast::{ClipPlane, CropBox, CutOut, CutOutShape, Effort, Mode, StandardView};
use voxcarve_volume::{Encoding, WorldAxis};

use super::rig::{Rig, SIZE, ball, cube, white_transfer};

const MIDDLE: [f64; 2] = [48.5, 40.5];

#[test]
fn a_pick_lies_on_the_surface_under_its_pixel_and_has_its_normal() {
    let mut rig = Rig::new(&ball(Encoding::U16));
    rig.settings.camera.orbit(40.0, -25.0);
    for (mode, orthographic, tolerance_mm) in
        [(Mode::Iso, false, 0.06), (Mode::Composite, true, 0.35)]
    {
        rig.settings.mode = mode;
        rig.settings.camera.orthographic = orthographic;
        let view = rig.view();
        for pixel in [MIDDLE, [38.5, 33.5], [55.5, 50.5]] {
            let hit = view.pick(pixel).unwrap().unwrap();
            let radius = hit.position_mm - Point3::from([24.0; 3]);
            assert!((radius.norm() - 15.0).abs() < tolerance_mm, "{mode}: {}", radius.norm());
            assert!(hit.normal.dot(&radius.normalize()) > 0.995);
            let [x, y] = rig.settings.camera.project(hit.position_mm, SIZE).unwrap();
            assert!((x - pixel[0]).hypot(y - pixel[1]) < 1e-6);
        }
        for miss in [[2.0, 2.0], [-1.0, 40.0], [96.0, 40.0], [f64::NAN; 2]] {
            assert_eq!(view.pick(miss).unwrap(), None);
        }
    }
}

#[test]
fn picks_land_on_the_face_that_a_plane_or_a_crop_box_cuts() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.settings.clip = Some(ClipPlane::new([0.0, 30.0, 0.0], [0.0, 5.0, 0.0]));
    let hit = rig.view().pick(MIDDLE).unwrap().unwrap();
    assert!((hit.position_mm.y - 30.0).abs() < 0.3 && hit.normal.dot(&Vector3::y()) > 0.99);

    rig.settings.crop = Some(CropBox::new([0.0; 3], [48.0, 20.0, 28.0]));
    let view = rig.view();
    assert!((view.pick(MIDDLE).unwrap().unwrap().position_mm.y - 20.0).abs() < 0.3);
    assert_eq!(view.pick([48.5, 30.5]).unwrap(), None);
}

#[test]
fn in_a_maximum_projection_a_pick_is_the_maximum() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.look_straight(StandardView::Anterior, 40.0);
    rig.settings.mode = Mode::Mip;
    rig.set(&voxcarve_volume::VoxelBox { min: [22, 13, 22], end: [27, 14, 27] }, 250.0);
    assert!((rig.view().pick(MIDDLE).unwrap().unwrap().position_mm.y - 13.0).abs() < 0.01);
}

#[test]
fn frozen_depth_ignores_later_edits_and_camera_moves() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    let mut view = rig.view();
    let frozen = view.freeze().unwrap();
    let before = view.pick(MIDDLE).unwrap().unwrap();
    rig.set(&cube([18, 30, 18], 12), 0.0);
    rig.settings.camera.zoom(1.1);
    rig.draw(&mut view, Effort::Draft);
    assert!(view.pick(MIDDLE).unwrap().unwrap().position_mm.y < 30.0);
    assert_eq!(frozen.pick(MIDDLE).unwrap(), Some(before));
}

#[test]
fn a_pick_passes_a_faint_skin_only_for_something_solid() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.settings.transfer =
        white_transfer(&[(60.0, 0.0), (100.0, 0.08), (140.0, 0.0), (210.0, 0.0), (220.0, 1.0)]);
    let view = rig.view();
    for x in 36..60 {
        assert!(view.pick([f64::from(x), 40.0]).unwrap().unwrap().position_mm.y > 30.0, "at {x}");
    }
    rig.set(&cube([20; 3], 9), 255.0);
    assert!((rig.view().pick(MIDDLE).unwrap().unwrap().position_mm.y - 28.5).abs() < 0.7);
}

#[test]
fn a_cut_out_and_an_inverted_box_are_seen_through_in_every_mode() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.look_straight(StandardView::Anterior, 40.0);
    let depth_at = |rig: &mut Rig, x: f64, z: f64| {
        let pixel = rig.settings.camera.project(Point3::new(x, 24.0, z), SIZE).unwrap();
        rig.view().pick(pixel).unwrap().map(|hit| hit.position_mm.y.round())
    };
    let corner = CutOut { point_mm: [24.0; 3], towards: [1.0; 3], shape: CutOutShape::Corner };
    rig.settings.cut_out = Some(corner);
    assert_eq!(depth_at(&mut rig, 27.0, 27.0), Some(24.0));
    assert_eq!(depth_at(&mut rig, 27.0, 21.0), Some(38.0));

    let shape = CutOutShape::Wedge { edge: WorldAxis::Axial, degrees: 90.0 };
    rig.settings.cut_out = Some(CutOut { towards: [0.0, 1.0, 0.0], shape, ..corner });
    assert_eq!([20.25, 30.25].map(|x| depth_at(&mut rig, x, 21.0)), [Some(28.0), Some(30.0)]);

    // The wedge leads into the box, and the ray comes out at the box's back.
    let mut shaft = CropBox::new([20.0, 15.0, 20.0], [28.0, 33.0, 28.0]);
    shaft.inverted = true;
    rig.settings.crop = Some(shaft);
    assert_eq!(depth_at(&mut rig, 26.0, 24.0), Some(15.0));
    shaft.min_mm[1] = 0.0;
    rig.settings.crop = Some(shaft);
    for mode in [Mode::Composite, Mode::Iso, Mode::Mip] {
        rig.settings.mode = mode;
        assert_eq!(depth_at(&mut rig, 26.0, 24.0), None, "{mode}");
        assert!(depth_at(&mut rig, 31.0, 24.0).is_some_and(|y| y <= 31.0), "{mode}");
    }
}
