//! Locked and hidden labels, the locked scan, and knowing which of the two a tool changes.

use egui::Key;
use voxcarve_edit::{Action, Edit};

use super::recipes::run_file;
use super::*;
use crate::viewer::driver::{AXIAL, CTRL};

/// Between the blocks, where a brush of radius 7.5 reaches both.
const BETWEEN_BLOCKS: [f64; 3] = [31.0, 20.0, 20.0];

/// Checks that label 7 has just the voxels that it was opened with.
#[track_caller]
fn expect_small_block_spared(driver: &mut Driver) {
    let labels = driver.voxels(Layer::Labels);
    let is_spared = |at| (labels.value(at) == Some(7.0)) == SMALL.contains(at);
    assert!(labels.grid().bounds().voxels().all(is_spared), "after {:?}", driver.history());
}

/// Has every tool try to reach label 7 while label 3 is active, each as a step that is then undone.
fn try_every_tool(driver: &mut Driver) {
    let rectangle = [[20.0, 12.0, 20.0], [45.0, 28.0, 20.0]];
    driver.scan().brush.label_radius_mm = 7.5;
    let mut attempt = |name: &str, work: &dyn Fn(&mut Driver)| {
        driver.click(name);
        work(driver);
        assert_eq!(driver.history().len(), 1, "{name}: {}", driver.notices());
        expect_small_block_spared(driver);
        driver.key(CTRL, Key::Z);
    };
    attempt("Paint", &|driver| driver.drag(AXIAL, &[BETWEEN_BLOCKS]));
    attempt("Erase", &|driver| {
        driver.click("All labels");
        driver.drag(AXIAL, &[BETWEEN_BLOCKS]);
    });
    attempt("Smooth", &|driver| driver.choose(&["All labels", "Smooth all over"]));
    attempt("Threshold", &|driver| {
        driver.type_number("From", "0");
        driver.tap(Key::Enter);
    });
    attempt("Fill", &|driver| {
        driver.type_number("Tolerance", "200");
        driver.drag(AXIAL, &[IN_BIG]);
        driver.tap(Key::Enter);
    });
    attempt("Margin", &|driver| {
        driver.type_number("By", "8");
        driver.tap(Key::Enter);
    });
    attempt("Scissors", &|driver| {
        driver.choose(&["Rectangle", "Label it"]);
        driver.drag(AXIAL, &rectangle);
    });
    attempt("Seeds", &|driver| {
        driver.drag(AXIAL, &[BETWEEN_BLOCKS]);
        driver.click("Outside");
        driver.drag(AXIAL, &[[5.0, 36.0, 20.0]]);
        driver.tap(Key::Enter);
    });
}

#[test]
fn no_tool_changes_a_locked_label() {
    let mut driver = labelled(&Scratch::new());
    driver.document().lock_label(7, true);
    driver.scan().scope.masking.changes_hidden = true;
    try_every_tool(&mut driver);
}

#[test]
fn no_tool_changes_a_hidden_label() {
    let mut driver = labelled(&Scratch::new());
    driver.click("Show Label 7");
    try_every_tool(&mut driver);
}

#[test]
fn a_stroke_that_a_hidden_label_stops_says_so_and_offers_a_way_out() {
    let mut driver = labelled(&Scratch::new());
    driver.choose(&["Show Label 7", "Paint"]);
    driver.scan().brush.label_radius_mm = 1.5;
    driver.drag(AXIAL, &[IN_SMALL]);
    assert!(driver.history().is_empty() && driver.notices().contains("Label 7 is hidden"));
    driver.click("Show it");
    assert_eq!(driver.notices(), "");
    driver.drag(AXIAL, &[IN_SMALL]);
    expect_painted(&mut driver, 3.0, |at| distance(at, IN_SMALL) < 1.5);
    driver.key(CTRL, Key::Z);

    driver.choose(&["Show Label 7", "Masking", "Change hidden labels too"]);
    driver.drag(AXIAL, &[IN_SMALL]);
    expect_painted(&mut driver, 3.0, |at| distance(at, IN_SMALL) < 1.5);
}

#[test]
fn a_locked_active_label_neither_gains_nor_loses_voxels() {
    let mut driver = labelled(&Scratch::new());
    driver.document().lock_label(3, true);
    for tool in ["Paint", "Erase", "Smooth", "Between"] {
        driver.click(tool);
        driver.drag(AXIAL, &[IN_BIG, IN_AIR]);
        assert_eq!(driver.notices(), "Label 3 is locked.", "{tool}");
    }
    driver.choose(&["All labels", "Apply"]);
    for tool in ["Margin", "Hollow", "Holes", "Filter", "Threshold"] {
        driver.choose(&[tool, "Apply"]);
    }
    driver.scan().preview.run_unmasked(Edit::new("Delete", Region::Label(3), Action::Paint(0)));
    driver.settle();
    assert!(driver.history().is_empty());
    expect_painted(&mut driver, 0.0, |_| false);
    driver.choose(&["Unlock it", "Holes", "Apply"]);
    assert_eq!(driver.history(), ["Fill holes: label 3"]);
}

#[test]
fn a_scan_that_is_opened_with_labels_starts_locked() {
    let scratch = Scratch::new();
    assert!(!Driver::on(&scratch, &blocks()).document().is_scan_locked());
    let mut driver = labelled(&scratch);
    for tool in ["Carve", "Add", "Restore"] {
        driver.click(tool);
        assert!(driver.shows("Changes the scan's values") && driver.shows("The scan is locked."));
        driver.drag(AXIAL, &[IN_BIG, IN_AIR]);
    }
    driver.choose(&["Scan", "Smooth"]);
    driver.drag(AXIAL, &[IN_BIG, IN_AIR]);
    driver.choose(&["Filter", "Apply"]);
    assert!(driver.history().is_empty());
    expect_cleared(&mut driver, |_| false);

    driver.choose(&["Unlock it", "Apply"]);
    assert_eq!(driver.history(), ["Gaussian"]);
    driver.tap(Key::L);
    driver.click("Apply");
    assert_eq!(driver.history(), ["Gaussian"]);
}

#[test]
fn a_recipe_is_refused_whole_by_a_lock_and_goes_around_other_locked_labels() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    let paint = |label| format!(r#"{{"where": "all", "do": {{"paint": {label}}}}}"#);
    let clear = r#"{"where": "all", "do": {"set": 0}}"#;
    run_file(&mut driver, &scratch, &format!("{}, {clear}", paint(9)));
    assert!(driver.notices().contains("run.json was not run: The scan is locked."));
    driver.document().lock_label(7, true);
    run_file(&mut driver, &scratch, &format!("{}, {}", paint(9), paint(7)));
    assert!(driver.notices().contains("Label 7 is locked."));
    run_file(&mut driver, &scratch, r#"{"where": "all", "do": {"grow_seeds": {}}}"#);
    assert!(driver.notices().contains("may change any label") && driver.history().is_empty());

    run_file(&mut driver, &scratch, &paint(9));
    expect_painted(&mut driver, 9.0, |at| !SMALL.contains(at));
    assert!(driver.notices().contains("left the locked and hidden labels as they were"));
}

#[test]
fn smooth_on_a_label_smooths_that_label_and_not_the_scan() {
    let mut driver = labelled(&Scratch::new());
    driver.document().lock_scan(false);
    driver.click("Smooth");
    assert!(driver.shows("Changes label 3"));
    driver.type_number("Radius", "18");
    driver.drag(AXIAL, &[[30.0, 10.0, 20.0]]);
    let labels = driver.voxels(Layer::Labels);
    let near_edge = [27, 10, 20];
    let far_edge = [8, 29, 20];
    let found = [SPECK, near_edge, far_edge].map(|at| labels.value(at).unwrap());
    assert_eq!(found, [0.0, 0.0, 3.0]);
    expect_small_block_spared(&mut driver);
    expect_cleared(&mut driver, |_| false);
    assert_eq!(driver.history(), ["Smooth label 3"]);
}

#[test]
fn hiding_all_but_one_of_every_label_keeps_steps_small() {
    let mut driver = labelled(&Scratch::new());
    (1..=u16::MAX).for_each(|label| driver.document().list_label(label));
    driver.document().show_labels(|label| label == 3);
    driver.tap(Key::Num9);
    driver.scan().brush.label_radius_mm = 7.5;
    driver.drag(AXIAL, &[BETWEEN_BLOCKS]);
    expect_painted(&mut driver, 3.0, |at| {
        distance(at, BETWEEN_BLOCKS) < 7.5 && !SMALL.contains(at)
    });
    let recipe = driver.document().history_as_recipe().to_json();
    assert!(recipe.len() < 1000, "{} bytes", recipe.len());
}
