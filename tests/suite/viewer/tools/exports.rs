use std::fs;

use egui::Key;

use super::labels::rename;
use super::*;
use crate::viewer::driver::CTRL;

#[test]
fn the_table_shows_each_label_and_its_csv_keeps_names_as_text() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    rename(&mut driver, "=1+1");
    driver.click("Measure all labels…");
    assert!(driver.shows("7,937") && driver.shows("0.384"));
    driver.click("Export CSV…");
    driver.tap(Key::Enter);
    let table = fs::read_to_string(scratch.path("scan_labels.csv")).unwrap();
    let rows: Vec<_> = table.lines().collect();
    assert!(rows[1].starts_with("3,'=1+1,7937,") && rows[2].starts_with("7,,384,"), "{table}");
}

#[test]
fn a_mask_waits_for_the_preview_holds_one_label_and_cannot_replace_what_is_open() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    driver.choose(&["Holes", "Preview", "File", "Export the label as a mask…", "Apply it"]);
    driver.tap(Key::Enter);
    let expected = scenes::volume(|at| f64::from(BIG.contains(at) || at == SPECK));
    assert!(scenes::read(&scratch.path("scan_mask3.nii")) == expected);

    driver.choose(&["File", "Export the label as a mask…"]);
    driver.enter("scan.nii");
    driver.tap(Key::Enter);
    assert!(driver.notices().contains("cannot replace"));
    assert!(scenes::read(&scratch.path("scan.nii")) == blocks());
}

#[test]
fn header_text_is_shown_kept_until_cleared_and_then_gone() {
    let scratch = Scratch::new();
    let mut bytes = fs::read(scenes::write(&scratch, "scan.nii", &blocks())).unwrap();
    bytes[148..158].copy_from_slice(b"Patient 42");
    let mut driver = Driver::launch(options(&scratch, scratch.write("scan.nii", bytes)));
    let saves_text = |driver: &mut Driver| {
        driver.key(CTRL, Key::S);
        fs::read(scratch.path("out.nii")).unwrap()[148..].starts_with(b"Patient 42")
    };
    driver.choose(&["Plane cut", "Defacing? The header holds text…"]);
    assert!(driver.shows("Patient 42"));
    driver.click("Keep them");
    assert!(saves_text(&mut driver));
    driver.choose(&["File", "Header text…", "Clear them"]);
    assert!(driver.document().has_unsaved_work() && !saves_text(&mut driver));
}
