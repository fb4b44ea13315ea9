use egui::{Event, Key};
use voxcarve_canvas::ViewId;
use voxcarve_raycast::{ClipPlane, Effort};

use super::*;
use crate::viewer::driver::{AXIAL, CORONAL, CTRL};

/// Opposite corners of a square of voxels 10 to 14 in x and z, as seen from the front.
const CORNERS: [[f64; 3]; 2] = [[9.5, 20.0, 9.5], [14.5, 20.0, 14.5]];

fn in_square([x, _, z]: [usize; 3]) -> bool {
    (10..15).contains(&x) && (10..15).contains(&z)
}

fn scissors(figure: &str) -> Driver {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.tap(Key::Num6);
    driver.click(figure);
    driver
}

#[test]
fn each_figure_cuts_through_in_one_gesture_in_3d_and_on_a_slice() {
    let mut driver = scissors("Freehand");
    for view in [ViewId::Volume, CORONAL] {
        driver.click("Freehand");
        driver.drag(view, &[[2.5, 20.0, 2.5], [33.0, 20.0, 2.5], [2.5, 20.0, 33.0]]);
        expect_cleared(&mut driver, |[x, _, z]| x + z <= 35);
        assert_eq!(driver.history(), ["Scissors"]);
        driver.key(CTRL, Key::Z);

        driver.click("Rectangle");
        driver.drag(view, &CORNERS);
        expect_cleared(&mut driver, in_square);
        driver.key(CTRL, Key::Z);

        driver.click("Ellipse");
        driver.drag(view, &[[8.5, 20.0, 10.5], [15.5, 20.0, 17.5]]);
        expect_cleared(&mut driver, |[x, _, z]| distance([x, 0, z], [12.0, 0.0, 14.0]) < 3.5);
        driver.key(CTRL, Key::Z);
    }
}

#[test]
fn a_cut_shows_as_it_is_drawn_and_escape_takes_it_back() {
    let mut driver = scissors("Rectangle");
    let [from, to] = CORNERS.map(|corner| driver.at(ViewId::Volume, corner));
    driver.press(from);
    driver.frame([Event::PointerMoved(to)]);
    driver.settle();
    expect_cleared(&mut driver, in_square);
    driver.tap(Key::Escape);
    driver.release(to);
    expect_cleared(&mut driver, |_| false);

    driver.click("Outside");
    driver.drag(ViewId::Volume, &CORNERS[..1]);
    assert!(driver.history().is_empty(), "a click has no outside");
}

#[test]
fn a_held_cut_follows_its_side_and_depth_and_spares_what_is_clipped() {
    let mut driver = scissors("Rectangle");
    driver.click("Apply on release");
    driver.drag(ViewId::Volume, &CORNERS);
    driver.click("Outside");
    expect_cleared(&mut driver, |at| !in_square(at));
    driver.choose(&["Inside", "Limited"]);
    driver.type_number("Limit", "5");
    expect_cleared(&mut driver, |at| in_square(at) && at[1] >= 25);
    assert!(driver.history().is_empty());
    driver.tap(Key::Escape);

    driver.drag(CORONAL, &CORNERS);
    expect_cleared(&mut driver, |at| in_square(at) && (18..=22).contains(&at[1]));
    driver.click("Slice");
    expect_cleared(&mut driver, |at| in_square(at) && at[1] == 20);
    driver.tap(Key::Escape);

    driver.canvas().view.clip = Some(ClipPlane::new([0.0, 15.5, 0.0], [0.0, 1.0, 0.0]));
    driver.scan().layout.shows_handles = false;
    driver.drag(ViewId::Volume, &CORNERS);
    driver.tap(Key::Enter);
    expect_cleared(&mut driver, |at| in_square(at) && at[1] <= 15);
    assert_eq!(driver.history(), ["Scissors"]);
}

#[test]
fn scissors_erase_only_the_active_label_or_paint_it() {
    let mut driver = labelled(&Scratch::new());
    driver.tap(Key::Num6);
    driver.choose(&["Rectangle", "Outside"]);
    driver.drag(CORONAL, &CORNERS);
    expect_painted(&mut driver, 0.0, |at| !in_square(at) && !SMALL.contains(at));
    driver.key(CTRL, Key::Z);
    driver.choose(&["Inside", "Label it"]);
    driver.drag(CORONAL, &CORNERS);
    expect_painted(&mut driver, 3.0, in_square);
    expect_cleared(&mut driver, |_| false);
}

#[test]
fn a_line_cuts_off_the_far_side_which_can_be_moved_and_flipped() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.click("Plane cut");
    driver.drag(AXIAL, &[[2.0, 25.5, 20.0], [25.5, 2.0, 20.0]]);
    expect_cleared(&mut driver, |[x, y, _]| x + y <= 27);
    driver.drag(ViewId::Volume, &[[5.0, 20.0, 25.5], [40.0, 20.0, 25.5]]);
    expect_cleared(&mut driver, |[.., z]| z >= 26);
    driver.type_number("Deeper", "3");
    expect_cleared(&mut driver, |[.., z]| z >= 23);
    driver.click("Cut the other side");
    driver.tap(Key::Enter);
    expect_cleared(&mut driver, |[.., z]| z < 23);
    assert_eq!(driver.history(), ["Plane cut"]);
}

#[test]
fn in_perspective_the_plane_passes_through_the_eye() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.canvas().view.camera.orthographic = false;
    driver.click("Plane cut");
    driver.drag(ViewId::Volume, &[[5.0, 20.0, 26.3], [40.0, 20.0, 26.3]]);
    let view = driver.view(ViewId::Volume);
    let height = |at: [f64; 3]| view.project(at.into()).unwrap().y;
    expect_cleared(&mut driver, |at| height(at.map(|i| i as f64)) < height([5.0, 20.0, 26.3]));
}

#[test]
fn the_ruler_measures_on_a_slice_and_on_the_surface() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.click("Ruler");
    driver.drag(AXIAL, &[[10.0, 10.0, 20.0], [13.0, 14.0, 20.0]]);
    assert!(driver.shows("5.00 mm"));
    driver.drag(AXIAL, &[[13.0, 14.0, 20.0], [10.0, 28.0, 20.0]]);
    assert!(driver.shows("18.0 mm") && !driver.shows("5.00 mm"));
    driver.click("Remove");
    driver.canvas().draw(Effort::Finished).unwrap();
    driver.drag(ViewId::Volume, &[[12.0, 29.0, 14.0], [24.0, 29.0, 14.0]]);
    let near_12 =
        (117..=123).any(|tenths| driver.shows(&format!("{:.1} mm", tenths as f32 / 10.0)));
    assert!(near_12 && !driver.shows("18.0 mm") && driver.history().is_empty());
}
