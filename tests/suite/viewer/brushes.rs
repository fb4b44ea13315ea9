use egui::{Event, Key, Modifiers, PointerButton, Role};
use voxcarve_canvas::ViewId;
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_raycast::{ClipPlane, Mode};

use super::driver::{AXIAL, CTRL, Driver, key_event};
use super::scenes::{FAR, HAZE, NEAR, PLATE, differences, plates, volume};
use crate::support::Scratch;

const ON_NEAR: [f64; 3] = [12.0, 33.0, 20.0];
const ON_FAR: [f64; 3] = [36.0, 7.0, 20.0];

fn carver(scratch: &Scratch) -> Driver {
    let mut driver = Driver::on(scratch, &plates());
    driver.tap(Key::Num2);
    driver.type_number("Value", "0");
    driver
}

fn changed(driver: &mut Driver) -> Vec<[usize; 3]> {
    differences(&plates(), &driver.voxels(Layer::Scan))
}

#[test]
fn a_held_brush_leaves_the_rear_plate_whole() {
    let mut driver = carver(&Scratch::new());
    driver.scan().brush.radius_mm = 8.0;
    let pos = driver.at(ViewId::Volume, ON_NEAR);
    driver.press(pos);
    for tremble in 0..12 {
        driver.frame([Event::PointerMoved(pos + egui::vec2((tremble % 2 * 9) as f32, 0.0))]);
    }
    driver.release(pos);
    assert!(NEAR.into_iter().all(|y| driver.value([12, y, 20]) == 0.0), "it made no hole");
    assert!(changed(&mut driver).iter().all(|&[_, y, _]| y > 24));
    assert_eq!(driver.history(), ["Carve"]);
}

#[test]
fn the_side_panels_rest_while_a_brush_moves_and_wake_at_any_other_input() {
    let mut driver = carver(&Scratch::new());
    let start = driver.at(AXIAL, [6.0, 33.0, 20.0]);
    driver.press(start);
    for step in 1..8 {
        driver.frame([Event::PointerMoved(start + egui::vec2(6.0 * step as f32, 0.0))]);
    }
    assert!(!driver.shows("Hardness"), "the panel was laid out again");
    driver.tap(Key::CloseBracket);
    assert!(driver.shows("Hardness"));
    driver.release(start);
    assert_eq!(driver.history(), ["Carve"]);
}

#[test]
fn a_drag_from_one_plate_to_the_other_cuts_nothing_between_them() {
    let mut driver = carver(&Scratch::new());
    driver.drag(ViewId::Volume, &[ON_NEAR, ON_FAR]);
    assert_eq!([driver.value([18, 33, 20]), driver.value([30, 7, 20])], [0.0; 2]);
    let between = FAR.end + 4..NEAR.start - 4;
    assert!(changed(&mut driver).iter().all(|[_, y, _]| !between.contains(y)));
}

#[test]
fn a_stroke_is_the_same_in_one_frame_as_in_many() {
    let mut driver = carver(&Scratch::new());
    let path =
        [[6.0, 10.0], [20.0, 30.0], [40.0, 12.0]].map(|[x, y]| driver.at(AXIAL, [x, y, 20.0]));
    driver.drag_with(PointerButton::Primary, &path);
    let slowly = driver.voxels(Layer::Scan);
    let [press, release] = [(path[0], true), (path[2], false)]
        .map(|(pos, pressed)| driver.button(PointerButton::Primary, pos, pressed));
    let undo = [true, false].map(|pressed| key_event(CTRL, Key::Z, pressed));
    let moves = path.map(Event::PointerMoved).into_iter().skip(1);
    driver.frame(undo.into_iter().chain([press]).chain(moves).chain([release]));
    assert!(!changed(&mut driver).is_empty() && driver.voxels(Layer::Scan) == slowly);
    assert_eq!(driver.history(), ["Carve"]);
}

#[test]
fn escape_and_a_stroke_that_changes_nothing_leave_no_history() {
    let mut driver = carver(&Scratch::new());
    let pos = driver.at(ViewId::Volume, ON_NEAR);
    driver.press(pos);
    assert_eq!(driver.value([12, 33, 20]), 0.0);
    driver.tap(Key::Escape);
    driver.release(pos);
    driver.drag(AXIAL, &[[40.0, 38.0, 20.0]]);
    assert_eq!(driver.value([12, 33, 20]), PLATE);
    assert!(driver.history().is_empty() && !driver.document().has_unsaved_work());
}

#[test]
fn a_stroke_ends_when_the_window_loses_focus() {
    let mut driver = carver(&Scratch::new());
    let pos = driver.at(ViewId::Volume, ON_NEAR);
    driver.press(pos);
    driver.frame([Event::WindowFocused(false), Event::PointerMoved(pos + egui::vec2(0.0, 60.0))]);
    assert_eq!(driver.history(), ["Carve"]);
    assert!(changed(&mut driver).iter().all(|&[.., z]| z >= 16));
}

#[test]
fn a_drag_that_starts_off_the_volume_rotates() {
    let mut driver = carver(&Scratch::new());
    let before = driver.canvas().view.camera.towards_eye;
    let path = [
        driver.view(ViewId::Volume).rect.min + egui::vec2(4.0, 4.0),
        driver.at(ViewId::Volume, ON_NEAR),
    ];
    driver.drag_with(PointerButton::Primary, &path);
    assert_ne!(driver.canvas().view.camera.towards_eye, before);
    assert!(driver.history().is_empty());
}

#[test]
fn add_smooth_and_restore_start_from_the_scan() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.tap(Key::Num3);
    driver.drag(ViewId::Volume, &[ON_NEAR]);
    assert_eq!(driver.value([12, 35, 20]), PLATE);
    driver.click("Smooth");
    driver.drag(ViewId::Volume, &[ON_FAR]);
    assert!((HAZE + 10.0..PLATE - 10.0).contains(&driver.value([36, 8, 20])));
    driver.tap(Key::Num5);
    driver.type_number("Radius", "12");
    driver.drag(AXIAL, &[ON_NEAR, ON_FAR]);
    assert_eq!(driver.history(), ["Add", "Smooth", "Restore"]);
    assert!(changed(&mut driver).is_empty());
}

#[test]
fn carve_writes_air_in_a_ct() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &voxcarve_volume::phantom(48).unwrap());
    driver.scan().brush.radius_mm = 20.0;
    driver.tap(Key::Num2);
    driver.drag(AXIAL, &[[0.0; 3]]);
    let crosshair = driver.canvas().slices.crosshair_mm();
    let grid = *driver.document().grid();
    assert!(driver.value(grid.nearest_voxel([0.0, 0.0, crosshair.z].into()).unwrap()) < -990.0);
}

#[test]
fn a_single_slice_brush_stays_in_its_slice_and_shows_in_every_view_at_once() {
    let mut driver = carver(&Scratch::new());
    driver.click("One slice");
    driver.canvas().slices.set_crosshair([12.0, 32.0, 17.0].into());
    driver.settle();
    let before = ViewId::ALL.map(|view| driver.canvas().read(view).unwrap().rgba);
    let pos = driver.at(AXIAL, [12.0, 32.0, 17.0]);
    driver.press(pos);
    for (view, before) in ViewId::ALL.into_iter().zip(before) {
        let after = driver.canvas().read(view).unwrap().rgba;
        assert!(before.iter().zip(after).any(|(&a, b)| a.abs_diff(b) > 20), "{view:?}");
    }
    driver.release(pos);
    let changed = changed(&mut driver);
    assert!(changed.len() > 20 && changed.iter().all(|&[.., z]| z == 17));
}

#[test]
fn a_brush_lands_on_the_clipped_surface_and_spares_what_is_hidden() {
    let mut driver = carver(&Scratch::new());
    driver.canvas().view.clip = Some(ClipPlane::new([40.0, 5.5, 4.0], [0.0, 1.0, 0.0]));
    driver.drag(ViewId::Volume, &[ON_NEAR]);
    assert_eq!(driver.value([12, 5, 20]), 0.0);
    assert!(changed(&mut driver).iter().all(|&[_, y, _]| y <= 5));
}

#[test]
fn in_a_maximum_projection_the_brush_lands_on_the_maximum() {
    let scan = volume(|[_, y, _]| if FAR.contains(&y) { 250.0 } else { 120.0 * f64::from(y > 29) });
    let mut driver = Driver::on(&Scratch::new(), &scan);
    driver.canvas().view.mode = Mode::Mip;
    driver.tap(Key::Num2);
    driver.drag(ViewId::Volume, &[ON_NEAR]);
    let changed = differences(&scan, &driver.voxels(Layer::Scan));
    assert!(!changed.is_empty() && changed.iter().all(|[_, y, _]| FAR.contains(y)));
}

#[test]
fn brackets_and_shift_wheel_size_the_brush() {
    let mut driver = carver(&Scratch::new());
    driver.tap(Key::CloseBracket);
    assert!(driver.scan().brush.radius_mm > 4.2);
    driver.hold(Modifiers::SHIFT);
    let pos = driver.view(AXIAL).rect.center();
    driver.wheel(pos, -2.0);
    assert!(driver.scan().brush.radius_mm < 3.8);
}

#[test]
fn the_threshold_slider_goes_up_and_back_without_loss() {
    let mut driver = carver(&Scratch::new());
    driver.tap(Key::Num7);
    let rail = driver.beside("From", Role::Slider);
    driver.press(rail.left_center());
    driver.frame([Event::PointerMoved(rail.center())]);
    driver.settle();
    assert_eq!([driver.value([12, 20, 20]), driver.value([12, 5, 20])], [0.0, PLATE]);
    driver.frame([Event::PointerMoved(rail.left_center())]);
    driver.release(rail.left_center());
    assert_eq!(driver.value([12, 20, 20]), HAZE);

    driver.type_number("From", "100");
    assert!(driver.history().is_empty(), "the Enter that ends a number must not apply");
    driver.tap(Key::Enter);
    assert_eq!(driver.history(), ["Threshold"]);
    let before = plates();
    let after = driver.voxels(Layer::Scan);
    let expected = |at| before.value(at).map(|value| if value < 100.0 { 0.0 } else { value });
    assert!(before.grid().bounds().voxels().all(|at| after.value(at) == expected(at)));
    driver.key(CTRL, Key::Z);
    assert!(changed(&mut driver).is_empty());
    driver.key(CTRL, Key::Y);
    assert!(driver.voxels(Layer::Scan) == after);
}

#[test]
fn escape_undo_and_another_tool_each_end_a_preview() {
    let mut driver = carver(&Scratch::new());
    driver.drag(AXIAL, &[ON_FAR]);
    for (modifiers, key) in
        [(Modifiers::NONE, Key::Escape), (CTRL, Key::Z), (Modifiers::NONE, Key::Num1)]
    {
        driver.tap(Key::Num7);
        driver.type_number("From", "100");
        if !driver.scan().preview.is_active() {
            driver.click("Preview");
        }
        assert_eq!(driver.value([12, 20, 20]), 0.0);
        driver.key(modifiers, key);
        assert_eq!((driver.value([12, 20, 20]), driver.history().len()), (HAZE, 1));
    }
}

#[test]
fn the_views_know_where_cuts_are_for_as_long_as_they_are_in_effect() {
    let mut driver = carver(&Scratch::new());
    let threshold = Edit::new("Threshold", !Region::at_least(PLATE), Action::Set(0.0));
    assert!(driver.document().apply(&threshold).unwrap() > 0);
    assert!(driver.document().cut_bounds().is_empty(), "a threshold leaves no wall");

    let pos = driver.at(ViewId::Volume, ON_NEAR);
    driver.press(pos);
    let cut = driver.document().cut_bounds();
    assert!(cut.contains([12, 33, 20]) && !cut.contains([36, 7, 20]), "{cut:?}");
    driver.release(pos);
    assert_eq!(driver.document().cut_bounds(), cut);
    let values = driver.voxels(Layer::Scan);
    let is_whole_or_gone = |voxel| [Some(0.0), Some(PLATE)].contains(&values.value(voxel));
    assert!(cut.voxels().all(is_whole_or_gone), "Carve starts with a hard edge");
    driver.document().undo().unwrap();
    assert!(driver.document().cut_bounds().is_empty());
    driver.document().redo().unwrap();
    assert_eq!(driver.document().cut_bounds(), cut);
}
