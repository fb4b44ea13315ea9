use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, ViewportId, vec2};
use voxcarve_canvas::ViewId;
use voxcarve_edit::Layer;
use voxcarve_volume::nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Encoding, Grid, Volume, WorldAxis};

use super::driver::{AXIAL, CORONAL, CTRL, Driver, key_event, options};
use super::scenes::{differences, plates};
use crate::support::{Scratch, shared};

fn crosshair(driver: &mut Driver) -> [f64; 3] {
    driver.canvas().slices.crosshair_mm().into()
}

#[test]
fn the_crosshair_links_the_views() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    let z = crosshair(&mut driver)[2];
    driver.drag(AXIAL, &[[10.2, 31.9, z]]);
    assert_eq!(crosshair(&mut driver), [10.0, 32.0, z]);
    assert_eq!(driver.view(CORONAL).plane().unwrap().centre_mm.y, 32.0);
    assert!(driver.shows(&format!("voxel 10, 32, {z}")) && driver.shows("value 200"));

    let pos = driver.view(AXIAL).rect.center();
    driver.wheel(pos, 3.0);
    driver.tap(Key::ArrowDown);
    assert_eq!(crosshair(&mut driver), [10.0, 32.0, z + 2.0]);
    driver.wheel(pos, 500.0);
    assert_eq!(driver.canvas().slices.position(WorldAxis::Axial), (39, 40));

    driver.hold(Modifiers::SHIFT);
    let pos = driver.at(ViewId::Volume, [36.0, 7.0, 11.0]);
    driver.frame([Event::PointerMoved(pos)]);
    let [x, y, z] = crosshair(&mut driver);
    assert!([x, z] == [36.0, 11.0] && (7.0..=8.0).contains(&y), "{x} {y} {z}");
}

#[test]
fn drags_rotate_pan_zoom_and_set_contrast() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    for id in [AXIAL, ViewId::Volume] {
        let centre = driver.view(id).rect.center();
        let path = [centre, centre + vec2(30.0, 20.0)];
        let mark = [20.0; 3];
        let before = driver.at(id, mark);
        driver.drag_with(PointerButton::Middle, &path);
        driver.frame([key_event(Modifiers::NONE, Key::Space, true)]);
        driver.drag_with(PointerButton::Primary, &path);
        driver.frame([key_event(Modifiers::NONE, Key::Space, false)]);
        assert!((driver.at(id, mark) - before - vec2(60.0, 40.0)).length() < 0.1);

        let before = driver.view(id);
        driver.drag_with(PointerButton::Secondary, &path);
        let after = driver.view(id);
        assert_eq!(before.axes() != after.axes(), id == ViewId::Volume);
        let scales = [before, after].map(|view| view.mm_per_point(mark.into()));
        assert_eq!(scales[1] < scales[0] * 0.99, id == AXIAL);

        let looks = |driver: &mut Driver| {
            (driver.canvas().slice_style.window, driver.canvas().view.transfer.clone())
        };
        let before = looks(&mut driver);
        driver.hold(CTRL);
        driver.drag_with(PointerButton::Primary, &path);
        driver.hold(Modifiers::NONE);
        let after = looks(&mut driver);
        assert_eq!([before.0 != after.0, before.1 != after.1], [id == AXIAL, id != AXIAL]);
    }
}

#[test]
fn any_view_can_be_maximised() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    let quarter = driver.view(CORONAL).rect;
    driver.click("Maximise Coronal");
    assert!(driver.view(CORONAL).rect.area() > 4.0 * quarter.area());
    assert!(driver.scan().view(ViewId::Volume).is_none());
    driver.tap(Key::M);
    assert_eq!(driver.view(CORONAL).rect, quarter);
}

#[test]
fn handles_move_the_clip_plane_and_the_crop_box() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.choose(&["Plane", "Look from left"]);
    let start = crosshair(&mut driver);
    driver.tap(Key::Num2);
    driver.drag(ViewId::Volume, &[start, [start[0], start[1] - 9.0, start[2]]]);
    let moved = driver.canvas().view.clip.as_ref().unwrap().point_mm[1];
    assert!((moved - (start[1] - 9.0)).abs() < 0.1, "{moved}");

    driver.choose(&["Plane", "Box"]);
    driver.drag(ViewId::Volume, &[[23.5, 19.5, 39.5], [23.5, 19.5, 25.0]]);
    assert!((driver.canvas().view.crop.as_ref().unwrap().max_mm[2] - 25.0).abs() < 0.1);
    assert!(driver.history().is_empty());
}

#[test]
fn an_oblique_scan_is_sliced_along_its_own_axes_or_the_worlds() {
    let grid = Grid::new([24; 3], Matrix4::from_euler_angles(0.4, 0.0, 0.0)).unwrap();
    let scan = Volume::from_fn(grid, Encoding::U8, |[x, ..]| if x == 0 { 0.0 } else { 200.0 });
    let mut driver = Driver::on(&Scratch::new(), &scan);
    driver.tap(Key::Num2);
    driver.type_number("Value", "0");
    driver.click("One slice");
    let centre = crosshair(&mut driver);
    driver.drag(AXIAL, &[centre]);
    let changed = differences(&scan, &driver.voxels(Layer::Scan));
    assert!(changed.len() > 30 && changed.iter().all(|voxel| voxel[2] == changed[0][2]));
    driver.choose(&["Slices", "World"]);
    assert!(driver.view(AXIAL).plane().unwrap().normal().dot(&Vector3::z()).abs() > 0.99999);
    driver.click("Between");
    assert!(driver.shows("the axial view follows the world's axes"));
}

#[test]
fn a_view_at_rest_stops_asking_for_frames() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.tap(Key::Num2);
    driver.drag(ViewId::Volume, &[[12.0, 33.0, 20.0]]);
    driver.until("rest", |driver| {
        driver.harness.output().viewport_output[&ViewportId::ROOT].repaint_delay == Duration::MAX
    });
    let redraw = driver.canvas().draw(voxcarve_raycast::Effort::Responsive).unwrap();
    assert_eq!((redraw.pixels, redraw.finished), (0, true));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn edits_of_a_4d_scan_go_to_one_frame_or_all_and_undo_returns_there() {
    let scratch = Scratch::new();
    let mut driver = Driver::launch(options(&scratch, shared("volumes/formats/functional.nii")));
    driver.tap(Key::Num2);
    driver.tap(Key::Period);
    let centre = crosshair(&mut driver);
    let voxel = driver.document().grid().nearest_voxel(centre.into()).unwrap();
    let before = driver.value(voxel);
    driver.drag(AXIAL, &[centre]);
    driver.type_number("Frame", "5");
    let edited = |driver: &mut Driver| driver.document().edited_frames().unwrap().len();
    assert_eq!((driver.document().frame(), edited(&mut driver)), (5, 1));
    driver.type_number("Frame", "1");
    assert!(driver.value(voxel) < before);
    driver.tap(Key::Comma);
    driver.key(CTRL, Key::Z);
    assert_eq!((driver.document().frame(), driver.value(voxel)), (1, before));
    driver.click("Edit all frames");
    driver.drag(AXIAL, &[centre]);
    assert_eq!(edited(&mut driver), driver.document().frame_count());
}
