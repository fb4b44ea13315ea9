use std::fs;

use egui::{Key, Modifiers};
use voxcarve_canvas::ViewId;

use super::*;
use crate::support::{CommandExt, shared};
use crate::viewer::driver::{AXIAL, CTRL};

fn export(driver: &mut Driver, scratch: &Scratch) {
    driver.choose(&["Recipes", "Export history as a recipe…"]);
    if driver.shows("cannot hold") {
        driver.click("Export the others");
    }
    driver.enter_path(&scratch.path("history.json"));
}

/// Checks that `apply` writes the bytes that the viewer saves, for the scan and for the labels.
#[track_caller]
pub(super) fn replays(driver: &mut Driver, scratch: &Scratch, arguments: &[&str]) {
    export(driver, scratch);
    driver.key(CTRL, Key::S);
    let outputs = ["-o", "again.nii", "--labels-out", "again_labels.nii"];
    scratch.voxcarve().args(["apply", "history.json"]).args(arguments).args(outputs).succeeds();
    let read = |name| fs::read(scratch.path(name)).unwrap();
    assert!(read("out.nii") == read("again.nii"), "the scans differ");
    assert!(read("out_labels.nii") == read("again_labels.nii"), "the labels differ");
}

pub(super) fn run_file(driver: &mut Driver, scratch: &Scratch, edits: &str) {
    let path = scratch.write("run.json", format!(r#"{{"version": 1, "edits": [{edits}]}}"#));
    driver.choose(&["Recipes", "Run a recipe file…"]);
    driver.enter_path(&path);
}

#[test]
fn a_history_of_many_tools_replays_to_the_same_bytes() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    driver.choose(&["Lock or unlock the scan", "Scan"]);
    driver.canvas().view.camera.orthographic = false;
    driver.canvas().view.camera.orbit(25.0, 10.0);
    for key in [Key::Num2, Key::Num4, Key::Num9] {
        driver.tap(key);
        driver.drag(ViewId::Volume, &[[10.0, 29.0, 14.0], [17.3, 29.0, 22.1], [25.0, 29.0, 13.0]]);
    }
    driver.choose(&["Restore"]);
    driver.drag(AXIAL, &[[17.0, 29.0, 20.0]]);
    driver.choose(&["Scissors", "Scan", "Limited"]);
    driver.drag(ViewId::Volume, &[[6.0, 29.0, 24.0], [15.0, 29.0, 33.0], [16.0, 29.0, 21.0]]);
    driver.choose(&["Islands", "Remove small islands", "Apply", "Hollow", "Apply"]);
    driver.key(CTRL, Key::Z);
    driver.choose(&["Masking", "Area", "Inside a label", "Filter", "Apply", "Turn masking off"]);
    driver.choose(&["Margin", "Label", "Apply", "Filter", "All labels", "Apply"]);
    assert_eq!(driver.history().len(), 9, "{:?} {}", driver.history(), driver.notices());
    replays(&mut driver, &scratch, &["scan.nii", "--labels", "seg.nii"]);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_history_across_frames_replays_to_the_same_bytes() {
    let scratch = Scratch::new();
    let scan = shared("volumes/formats/functional.nii");
    let mut driver = Driver::launch(options(&scratch, &scan));
    let centre = driver.canvas().slices.crosshair_mm().into();
    for key in [Key::Period, Key::Num2] {
        driver.tap(key);
    }
    driver.drag(AXIAL, &[centre]);
    driver.choose(&["Edit all frames", "Filter", "Apply", "Threshold", "Label", "Apply"]);
    for key in [Key::Period, Key::Num9] {
        driver.tap(key);
    }
    driver.drag(AXIAL, &[centre]);
    driver.hold(Modifiers::ALT);
    driver.drag(AXIAL, &[centre]);
    driver.hold(Modifiers::NONE);
    run_file(&mut driver, &scratch, r#"{"where": {"range": {"min": 1000}}, "do": {"set": 900}}"#);
    driver.click("All frames");
    assert!(
        driver.history().ends_with(&["Erase label 1".into(), "run.json".into()]),
        "{:?}",
        driver.history()
    );
    replays(&mut driver, &scratch, &[scan.to_str().unwrap()]);
}

#[test]
fn a_step_that_no_recipe_can_hold_is_named() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &blocks());
    driver.choose(&["File", "Load labels…"]);
    driver.enter_path(&write_labels(&scratch));
    driver.choose(&["Holes", "Apply", "Recipes", "Export history as a recipe…"]);
    assert!(driver.shows("cannot hold step 1 (Load labels)"));
    driver.tap(Key::Escape);
    replays(&mut driver, &scratch, &["scan.nii", "--labels", "seg.nii"]);
}

#[test]
fn a_recipe_file_is_checked_whole_and_runs_unmasked_until_a_step_fails() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &blocks());
    let paint = r#"{"name": "Mark", "where": {"range": {"min": 1}}, "do": {"paint": 9}}"#;
    let clear = r#"{"where": {"label": 9}, "do": {"set": 0}}"#;
    run_file(&mut driver, &scratch, &format!(r#"{paint}, {{"wher": "all"}}"#));
    run_file(&mut driver, &scratch, clear);
    assert!(driver.notices().contains("`wher`") && driver.notices().contains("no labels"));
    assert!(driver.history().is_empty());

    driver.scan().scope.masking.values = Some([1.0, 2.0]);
    let fails = r#"{"where": "all", "do": {"grow_seeds": {}}}"#;
    run_file(&mut driver, &scratch, &format!("{paint}, {fails}, {clear}"));
    expect(&mut driver, Layer::Labels, |at| 9.0 * f64::from(block_value(at) > 0.0));
    assert!(driver.history() == ["Mark"] && driver.shows("Label 9"));
}

#[test]
fn a_shipped_recipe_removes_the_table_and_doubts_what_is_not_ct() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &voxcarve_volume::phantom(48).unwrap());
    driver.choose(&["Recipes", "Remove CT table"]);
    assert_eq!(driver.history(), ["Remove CT table"]);
    drop(driver);

    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.choose(&["Recipes", "Extract bone"]);
    assert!(driver.shows("does not look like CT") && driver.history().is_empty());
}
