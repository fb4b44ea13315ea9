//! Turning the slices, and making them thick.

use egui::{Event, Key, PointerButton, Pos2, Vec2};
use voxcarve_canvas::{MeasuredShape, Measurement, SLICE_AXES, Slices, SlicesState, ViewId};
use voxcarve_raycast::{Convention, Sampling, SliceAxes, Window};
use voxcarve_volume::nalgebra::{Matrix4, Point3, Rotation3, Vector3};
use voxcarve_volume::{Encoding, Grid, Volume, WorldAxis};

use super::driver::{AXIAL, CORONAL, Driver};
use crate::support::{Scratch, headless};

/// Voxels of 1 x 1 x 4 mm.
pub fn thick_grid() -> Grid {
    Grid::with_spacing([48, 40, 12], [1.0, 1.0, 4.0]).unwrap()
}

/// A gantry tilt, in a scan that is oblique as well.
fn sheared_grid() -> Grid {
    let mut shear = Matrix4::new_nonuniform_scaling(&Vector3::new(-1.0, 1.0, 3.0));
    shear[(1, 2)] = 0.8;
    Grid::new([30, 26, 10], Matrix4::from_euler_angles(0.2, 0.1, -0.3) * shear).unwrap()
}

fn normals(slices: &Slices) -> [Vector3<f64>; 3] {
    SLICE_AXES.map(|axis| slices.plane(axis).normal())
}

#[track_caller]
fn assert_perpendicular_through_the_crosshair(slices: &Slices) {
    let [x, y, z] = normals(slices);
    assert!([x.dot(&y), y.dot(&z), z.dot(&x)].iter().all(|cosine| cosine.abs() < 1e-9));
    for plane in SLICE_AXES.map(|axis| slices.plane(axis)) {
        assert!((slices.crosshair_mm() - plane.centre_mm).dot(&plane.normal()).abs() < 1e-9);
    }
}

/// A point of the circle through the crosshair's dots, anticlockwise from the right.
fn around_crosshair(driver: &mut Driver, id: ViewId, degrees: f32) -> Pos2 {
    let crosshair_mm = driver.canvas().slices.crosshair_mm();
    let radius = 0.36 * driver.view(id).rect.size().min_elem();
    driver.at(id, crosshair_mm.into()) + Vec2::angled(-degrees.to_radians()) * radius
}

#[test]
fn dragging_an_arm_turns_the_other_slices_and_there_are_ways_back() {
    let scan = Volume::from_fn(thick_grid(), Encoding::U8, |[x, y, z]| (x + y + z) as f64);
    let mut driver = Driver::on(&Scratch::new(), &scan);
    let straight = normals(&driver.canvas().slices);
    let crosshair = driver.canvas().slices.crosshair_mm().into();
    let places = [AXIAL, CORONAL].map(|id| driver.at(id, crosshair));
    let picture = driver.canvas().read(AXIAL).unwrap();

    let path = [0.0, 10.0, 30.0].map(|degrees| around_crosshair(&mut driver, AXIAL, degrees));
    driver.drag_with(PointerButton::Primary, &path);
    let after = driver.canvas().read(AXIAL).unwrap();
    assert!(picture.rgba.iter().zip(&after.rgba).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert!(driver.shows("Coronal is turned by 30°") && !driver.shows("Axial is turned"));
    let under_pointer = driver.view(AXIAL).on_plane(path[2]).unwrap();
    let coronal = *driver.view(CORONAL).plane().unwrap();
    assert!((under_pointer - coronal.centre_mm).dot(&coronal.normal()).abs() < 1e-3);

    let path = [0.0, -20.0].map(|degrees| around_crosshair(&mut driver, CORONAL, degrees));
    driver.drag_with(PointerButton::Primary, &path);
    assert!(driver.shows("Axial is turned by 20°"));
    assert!((driver.view(CORONAL).plane().unwrap().up - coronal.up).norm() < 1e-9);
    assert_perpendicular_through_the_crosshair(&driver.canvas().slices);
    for (id, place) in [AXIAL, CORONAL].into_iter().zip(places) {
        assert!(driver.at(id, crosshair).distance(place) < 0.01);
    }

    let before = driver.canvas().slices.state();
    let away = around_crosshair(&mut driver, CORONAL, 40.0);
    driver.press(path[1]);
    driver.frame([Event::PointerMoved(away)]);
    assert_ne!(driver.canvas().slices.state(), before);
    driver.tap(Key::Escape);
    driver.release(away);
    assert_eq!(driver.canvas().slices.state(), before);

    driver.click("Axial is turned by 20°");
    assert_eq!(normals(&driver.canvas().slices), straight);
    driver.click("Slices");
    driver.type_number("Turn", "25");
    let expected = Rotation3::from_euler_angles(25_f64.to_radians(), 0.0, 0.0) * straight[2];
    assert!((normals(&driver.canvas().slices)[2] - expected).norm() < 1e-9);
    driver.tap(Key::R);
    assert_eq!(normals(&driver.canvas().slices), straight);

    // A click on an arm moves the crosshair, and a brush paints over one.
    let arm = around_crosshair(&mut driver, AXIAL, 0.0);
    driver.drag_with(PointerButton::Primary, &[arm]);
    assert!(driver.canvas().slices.crosshair_mm().x < crosshair[0] - 10.0);
    driver.tap(Key::Num9);
    let path = [180.0, 170.0].map(|degrees| around_crosshair(&mut driver, AXIAL, degrees));
    driver.drag_with(PointerButton::Primary, &path);
    assert!(!driver.canvas().slices.is_turned() && driver.history().len() == 1);
}

#[test]
fn squared_slices_show_a_slanted_tube_round_and_a_slab_shows_all_of_it() {
    let ends = [Point3::new(14.0, 12.0, 8.0), Point3::new(32.0, 26.0, 34.0)];
    let along = (ends[1] - ends[0]).normalize();
    let grid = Grid::with_spacing([48, 40, 40], [1.0; 3]).unwrap();
    let tube = Volume::from_fn(grid, Encoding::U8, |at| {
        let off_axis_mm = (grid.world_mm(at.map(|it| it as f64)) - ends[0]).cross(&along).norm();
        (100.0 + 100.0 * (5.0 - off_axis_mm)).clamp(0.0, 200.0)
    });
    let mut driver = Driver::on(&Scratch::new(), &tube);
    driver.canvas().slice_style.window = Window::between(0.0, 200.0);
    driver.app().services.settings.sampling = Sampling::Linear;
    driver.scan().layout.maximised = Some(AXIAL);
    let point = |name: &str, at: Point3<f64>| Measurement {
        name: name.to_owned(),
        shape: MeasuredShape::Point(at.into()),
    };
    driver.scan().measurements = vec![point("Inlet", ends[0]), point("Outlet", ends[1])];
    let bright_mm2 = |driver: &mut Driver| {
        let picture = driver.canvas().read(AXIAL).unwrap();
        let pixels = picture.rgba.chunks(4).filter(|pixel| pixel[0] > 127).count();
        pixels as f64 * driver.view(AXIAL).plane().unwrap().mm_per_pixel.powi(2)
    };
    let circle_mm2 = 25.0 * std::f64::consts::PI;
    driver.click("Slices");
    assert!((bright_mm2(&mut driver) * along.z / circle_mm2 - 1.0).abs() < 0.03);

    driver.choose(&["To", "Inlet"]);
    assert!(driver.notices().contains("in one place") && !driver.canvas().slices.is_turned());
    driver.choose(&["To", "Outlet"]);
    assert!(driver.notices().contains("axial view is square"));
    assert!((bright_mm2(&mut driver) / circle_mm2 - 1.0).abs() < 0.03);
    let middle = driver.view(AXIAL).rect.center();
    driver.wheel(middle, 7.0);
    let walked = driver.canvas().slices.crosshair_mm() - ends[0].lerp(&ends[1], 0.5);
    assert!((walked - along * 7.0 * along.z).norm() < 1e-9);

    driver.choose(&["Straighten", "Max"]);
    driver.type_number("Thickness", "10");
    // The slanted cut, an ellipse, is drawn out by the tube's drift through the slab.
    let swept_mm2 = circle_mm2 / along.z + 10.0 * 10.0 * along.xy().norm() / along.z;
    assert!((bright_mm2(&mut driver) / swept_mm2 - 1.0).abs() < 0.08);
    driver.choose(&["Off", "Min"]);
    assert_eq!(driver.canvas().slice_style.slab.unwrap().thickness_mm, 10.0);
    assert!(bright_mm2(&mut driver) < 0.5 * circle_mm2);
}

#[test]
fn turned_slices_step_through_the_whole_scan_and_back_on_any_grid() {
    let context = headless();
    for grid in [thick_grid(), sheared_grid()] {
        let mut slices = Slices::new(context.gl(), &grid).unwrap();
        let coronal = *slices.plane(WorldAxis::Coronal);
        slices.turn_within(WorldAxis::Coronal, 10.0);
        let after = slices.plane(WorldAxis::Coronal);
        assert!((after.up - coronal.up).norm() + (after.right - coronal.right).norm() < 1e-6);

        let along = Vector3::new(-0.2, -0.9, 0.4).normalize();
        let from = grid.centre_mm() + Vector3::new(6.0, 0.0, 2.0);
        assert_eq!(slices.square_to([from, from + along]).unwrap(), WorldAxis::Coronal);
        assert!(slices.plane(WorldAxis::Coronal).normal().cross(&along).norm() < 1e-6);
        assert_perpendicular_through_the_crosshair(&slices);
        let start_mm = slices.crosshair_mm();
        for axis in SLICE_AXES {
            let (shown, count) = slices.position(axis);
            let span_mm = slices.span_mm(axis);
            let mut is_cut = vec![false; grid.voxel_count()];
            slices.step(axis, -1000);
            for slice in 0..count {
                assert_eq!(slices.position(axis), (slice, count));
                let place_mm = slices.place_mm(axis, slices.crosshair_mm());
                assert_eq!(slices.slice_at(axis, place_mm).unwrap(), slice);
                let plane = slices.plane(axis);
                for (at, is_cut) in grid.bounds().voxels().zip(&mut is_cut) {
                    let offset = grid.world_mm(at.map(|it| it as f64)) - plane.centre_mm;
                    *is_cut |=
                        offset.dot(&plane.normal()).abs() <= plane.voxel_depth_mm(&grid) / 2.0;
                }
                slices.step(axis, 1);
            }
            assert!(!is_cut.contains(&false));
            assert!((slices.place_mm(axis, slices.crosshair_mm()) - span_mm[1]).abs() < 1e-9);
            slices.step(axis, shown - (count - 1));
            assert!((slices.crosshair_mm() - start_mm).norm() < 1e-9);
        }

        // A drag far beyond the scan leaves the slice that it is made in where it is.
        let axial = *slices.plane(WorldAxis::Axial);
        slices.set_crosshair(start_mm + axial.right * 500.0 + axial.up * 300.0);
        assert!((slices.plane(WorldAxis::Axial).centre_mm - axial.centre_mm).norm() < 1e-9);
    }
}

#[test]
fn a_slice_that_is_not_itself_turned_still_shows_whole_voxels() {
    let context = headless();
    let mut slices = Slices::new(context.gl(), &thick_grid()).unwrap();
    slices.set_turn_degrees([0.0, 0.0, 30.0]);
    slices.set_crosshair(Point3::new(10.3, 11.4, 21.0));
    assert!((slices.crosshair_mm() - Point3::new(10.3, 11.4, 20.0)).norm() < 1e-9);
    assert_eq!(slices.position(WorldAxis::Axial), (5, 12));
    slices.straighten();
    assert_eq!(slices.crosshair_mm(), Point3::new(10.0, 11.0, 20.0));
}

#[test]
fn the_state_of_the_slices_comes_back_whole_and_a_broken_one_changes_nothing() {
    let context = headless();
    let [mut saved, mut reopened] =
        [0; 2].map(|_| Slices::new(context.gl(), &sheared_grid()).unwrap());
    saved.orient(SliceAxes::World, Convention::Neurological);
    saved.set_turn_degrees([12.0, -70.0, 130.0]);
    assert!((Vector3::from(saved.turn_degrees()) - Vector3::new(12.0, -70.0, 130.0)).norm() < 1e-9);
    saved.zoom(WorldAxis::Axial, 3.0, [40.0, 90.0]);
    saved.pan(WorldAxis::Sagittal, [25.0, -8.0]);
    saved.step(WorldAxis::Coronal, 3);
    let json = serde_json::to_value(saved.state()).unwrap();
    reopened.restore(&serde_json::from_value(json.clone()).unwrap()).unwrap();
    reopened.orient(SliceAxes::World, Convention::Neurological);
    assert_eq!(reopened.state(), saved.state());
    assert!(SLICE_AXES.iter().all(|&axis| reopened.plane(axis) == saved.plane(axis)));

    for (key, value, cause) in [
        ("turn", serde_json::json!([0, 0, 0, 0]), "quaternion"),
        ("crosshair_mm", serde_json::json!([1e300, 0, 0]), "crosshair"),
        ("axial", serde_json::json!({"zoom": 0}), "zoom"),
        ("coronal", serde_json::json!({"pan_mm": [0, -1e200, 0]}), "panned"),
    ] {
        let mut broken = json.clone();
        broken[key] = value;
        let broken: SlicesState = serde_json::from_value(broken).unwrap();
        assert!(reopened.restore(&broken).unwrap_err().to_string().contains(cause));
        assert_eq!(reopened.state(), saved.state());
    }
}
