use egui::{Event, Key, PointerButton, Role, vec2};
use voxcarve_canvas::ViewId;
use voxcarve_edit::{Action, Edit};

use super::*;
use crate::viewer::driver::{AXIAL, CTRL};

fn with_tool(name: &str) -> Driver {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.click(name);
    driver
}

/// Whether a voxel or one that shares a face with it is in a set.
fn touches(at: [usize; 3], set: impl Fn([usize; 3]) -> bool) -> bool {
    let around = VoxelBox { min: at, end: at.map(|i| i + 1) }.grown([1; 3], scenes::DIMS);
    around.voxels().any(|near| distance(near, at.map(|i| i as f64)) <= 1.0 && set(near))
}

#[test]
fn fill_follows_its_controls_and_the_next_click_keeps_it() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.tap(Key::Num8);
    driver.drag(AXIAL, &[IN_SMALL]);
    expect_cleared(&mut driver, |at| SMALL.contains(at));
    driver.type_number("Tolerance", "150");
    expect_cleared(&mut driver, |_| true);
    driver.type_number("Tolerance", "10");
    driver.click("One slice");
    expect_cleared(&mut driver, |at| SMALL.contains(at) && at[2] == 20);
    driver.click("In 3D");
    assert!(driver.history().is_empty());

    driver.drag(ViewId::Volume, &[[12.0, 29.0, 14.0]]);
    expect_cleared(&mut driver, |at| at != SPECK);
    assert_eq!(driver.history(), ["Fill"]);
    driver.tap(Key::Escape);

    driver.click("Label");
    driver.drag(AXIAL, &[IN_BIG]);
    driver.type_number("Reach", "4.5");
    driver.tap(Key::Enter);
    expect(&mut driver, Layer::Labels, |at| f64::from(in_big(at) && distance(at, IN_BIG) < 4.5));
}

#[test]
fn islands_of_the_scan_are_kept_and_removed() {
    let mut driver = with_tool("Islands");
    driver.drag(AXIAL, &[IN_AIR]);
    assert!(driver.notices().contains("no island") && !driver.scan().preview.is_active());
    driver.drag(ViewId::Volume, &[IN_SMALL]);
    expect_cleared(&mut driver, |at| !SMALL.contains(at));
    driver.click("Remove the clicked island");
    expect_cleared(&mut driver, |at| SMALL.contains(at));
    driver.click("Keep the largest island");
    expect_cleared(&mut driver, |at| !in_big(at));
    driver.click("Remove small islands");
    expect_cleared(&mut driver, |at| at == SPECK);
    driver.type_number("Under", "0.5 mL");
    driver.tap(Key::Enter);
    expect_cleared(&mut driver, |at| !in_big(at));
    assert_eq!(driver.history(), ["Remove small islands"]);
}

#[test]
fn an_island_takes_its_faint_rim_along() {
    let faint = |at| block_value(at) == 0.0 && touches(at, |near| block_value(near) > 0.0);
    let value = |at| if faint(at) { 5.0 } else { block_value(at) };
    let mut driver = Driver::on(&Scratch::new(), &scenes::volume(value));
    driver.choose(&["Islands", "Remove the clicked island"]);
    driver.type_number("Material", "100");
    driver.drag(AXIAL, &[IN_SMALL]);
    let removed = |at| touches(at, |near| SMALL.contains(near));
    expect(&mut driver, Layer::Scan, |at| if removed(at) { 0.0 } else { value(at) });
}

#[test]
fn a_clicked_label_becomes_active_and_only_its_islands_go() {
    let mut driver = labelled(&Scratch::new());
    driver.choose(&["Label 7", "Islands"]);
    driver.drag(AXIAL, &[IN_BIG]);
    assert_eq!(driver.scan().subject.active_label(), 3);
    expect_painted(&mut driver, 0.0, |at| at == SPECK);
}

#[test]
fn margin_hollow_and_holes_shape_a_label() {
    let mut driver = labelled(&Scratch::new());
    let is_own = |at| block_label(at) == 3.0;
    let is_wall = |at| is_own(at) && touches(at, |near| !is_own(near));
    driver.choose(&["Margin", "Preview"]);
    expect_painted(&mut driver, 3.0, |at| touches(at, is_own));
    driver.click("Shrink");
    expect_painted(&mut driver, 0.0, is_wall);
    driver.click("Hollow");
    driver.type_number("Wall", "1");
    expect_painted(&mut driver, 0.0, |at| is_own(at) && !is_wall(at));
    driver.click("Holes");
    driver.tap(Key::Enter);
    expect_painted(&mut driver, 3.0, |at| CAVITY.contains(at));
    assert_eq!(driver.history(), ["Fill holes: label 3"]);
}

#[test]
fn margin_hollow_and_holes_shape_the_scan() {
    let mut driver = with_tool("Margin");
    let is_solid = |at| block_value(at) > 0.0;
    let added = |set: fn([usize; 3]) -> bool| {
        move |at| if set(at) && !is_solid(at) { 99.0 } else { block_value(at) }
    };
    driver.type_number("Fill with", "99");
    expect(&mut driver, Layer::Scan, added(|at| touches(at, |near| block_value(near) > 0.0)));
    driver.click("Hollow");
    driver.type_number("Wall", "1");
    expect_cleared(&mut driver, |at| !touches(at, |near| !is_solid(near)));
    driver.choose(&["Holes", "Direction", "Axial"]);
    expect(&mut driver, Layer::Scan, added(|at| CAVITY.contains(at)));
}

#[test]
fn filters_smooth_the_scan_or_a_label() {
    let mut driver = labelled(&Scratch::new());
    let label = |driver: &mut Driver, at| driver.document().value_at(Layer::Labels, at).unwrap();
    driver.choose(&["Filter", "Preview"]);
    assert_eq!([SPECK, BIG.min, [8, 20, 20]].map(|at| label(&mut driver, at)), [0.0, 0.0, 3.0]);
    driver.click("Cut bumps");
    assert_eq!([SPECK, BIG.min, [12, 14, 20]].map(|at| label(&mut driver, at)), [0.0, 0.0, 3.0]);
    driver.click("Fill dents");
    driver.type_number("Radius", "3");
    assert_eq!([SPECK, [17, 20, 20]].map(|at| label(&mut driver, at)), [3.0; 2]);

    driver.document().lock_scan(false);
    driver.click("Scan");
    // A unit Gaussian's middle weight is 0.399 along each axis.
    assert_eq!(driver.value(SPECK), 13.0);
    expect_painted(&mut driver, 0.0, |_| false);
    driver.choose(&["Median", "Apply"]);
    assert_eq!([driver.value(SPECK), driver.value([8, 20, 20])], [0.0, 200.0]);
    assert_eq!(driver.history(), ["Median"]);
}

#[test]
fn threshold_is_set_by_otsu_or_on_the_histogram() {
    let mut driver = with_tool("Threshold");
    driver.choose(&["Otsu", "Clear it"]);
    expect_cleared(&mut driver, |_| true);
    driver.click("Keep it");
    expect_cleared(&mut driver, |_| false);
    let plot = driver.find("Histogram");
    let path = [plot.center() - vec2(20.0, 0.0), plot.right_center() - vec2(30.0, 0.0)];
    driver.drag_with(PointerButton::Primary, &[path[0], path[1], path[1]]);
    expect_cleared(&mut driver, |at| SMALL.contains(at));
    driver.choose(&["Label", "Apply"]);
    expect(&mut driver, Layer::Labels, |at| f64::from(block_value(at) == 200.0));
    expect_cleared(&mut driver, |_| false);
}

#[test]
fn a_half_typed_end_of_a_range_leaves_the_other_alone() {
    let mut driver = with_tool("Threshold");
    driver.type_number("From", "160");
    driver.drag_with(PointerButton::Primary, &[driver.beside("To", Role::SpinButton).center()]);
    for digit in ["2", "5", "0"] {
        driver.frame([Event::Text(digit.to_owned())]);
    }
    driver.tap(Key::Enter);
    expect_cleared(&mut driver, |at| SMALL.contains(at));
}

#[test]
fn a_slow_preview_is_cancelled_from_the_status_bar() {
    let mut driver = one_slice_on_cpu(&Scratch::new());
    driver.scan().preview.show(Edit::new("Slow", slow_region(), Action::Set(9.0)));
    driver.until("the bar", |driver| driver.shows("Cancel Slow"));
    driver.click("Cancel Slow");
    assert!(!driver.scan().preview.is_active() && driver.history().is_empty());
    assert_eq!(driver.notices(), "");
    expect_cleared(&mut driver, |_| false);
}

#[test]
fn masking_limits_brushes_and_previews_by_value_and_by_label() {
    let mut driver = labelled(&Scratch::new());
    driver.document().lock_scan(false);
    driver.choose(&["Masking", "A range"]);
    driver.tap(Key::Num2);
    driver.scan().brush.radius_mm = 20.0;
    // The stroke begins with no Enter after the number.
    let field = driver.beside("At most", Role::SpinButton).center();
    driver.drag_with(PointerButton::Primary, &[field]);
    driver.frame([Event::Text("170".to_owned())]);
    driver.drag(AXIAL, &[[31.0, 20.0, 20.0]; 3]);
    expect_cleared(&mut driver, |at| SMALL.contains(at));
    driver.key(CTRL, Key::Z);

    driver.choose(&["Masking is on", "Threshold", "Scan", "Clear it", "Masking is on"]);
    expect_cleared(&mut driver, |at| SMALL.contains(at));
    driver.tap(Key::Escape);
    driver.choose(&["Slices", "Hollow", "Any", "Area", "Outside a label", "Of"]);
    driver.click("Label 7");
    driver.choose(&["Threshold", "Preview"]);
    expect_cleared(&mut driver, |at| !SMALL.contains(at));
}

#[test]
fn masking_says_which_labels_may_be_painted_over() {
    let mut driver = labelled(&Scratch::new());
    driver.choose(&["New label", "Slices", "Masking"]);
    driver.tap(Key::Num9);
    let centre = [31.0, 20.0, 20.0];
    let radius = 7.5;
    driver.scan().brush.label_radius_mm = radius;
    for (choice, spared) in
        [("No other label", &[3.0, 7.0][..]), ("Label 7", &[3.0]), ("Any other label", &[])]
    {
        driver.choose(&["Overwrite", choice]);
        driver.drag(AXIAL, &[centre]);
        let painted = |at| distance(at, centre) < radius && !spared.contains(&block_label(at));
        expect_painted(&mut driver, 1.0, painted);
        driver.key(CTRL, Key::Z);
    }
}
