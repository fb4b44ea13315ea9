//! What a crash leaves, and what comes back. A driver that is dropped without quitting has crashed.

use std::fs;
use std::path::PathBuf;

use egui::Key;
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_io::{LabelStyle, LabelTable};

use super::driver::{CTRL, Driver, options};
use super::files::{carve, is_unsaved};
use super::safety::{both_layers, journals_in, paint};
use super::scenes::{self, plates};
use crate::support::{CommandExt, Scratch};

pub fn with_header_text(scratch: &Scratch) -> PathBuf {
    let path = scenes::write(scratch, "scan.nii", &plates());
    let mut bytes = fs::read(&path).unwrap();
    bytes[148..156].copy_from_slice(b"ID 12345");
    scratch.write("scan.nii", bytes)
}

pub fn crash_and_recover(driver: Driver, scratch: &Scratch) -> Driver {
    drop(driver);
    let mut driver = Driver::launch(options(scratch, scratch.path("scan.nii")));
    assert!(driver.shows("Recover unsaved work?"));
    driver.tap(Key::Enter);
    driver
}

#[test]
fn work_is_recovered_after_a_save_over_the_input_and_an_undo() {
    let scratch = Scratch::new();
    let mut launch = options(&scratch, scenes::write(&scratch, "scan.nii", &plates()));
    launch.destinations.scan = Some(scratch.path("scan.nii"));
    let mut driver = Driver::launch(launch.clone());
    carve(&mut driver, 10.0);
    carve(&mut driver, 30.0);
    driver.key(CTRL, Key::S);
    driver.key(CTRL, Key::Z);
    paint(&mut driver);
    let work = both_layers(&mut driver);
    for _ in 0..2 {
        drop(driver);
        driver = Driver::launch(launch.clone());
        assert!(driver.shows("Recover unsaved work?"));
        driver.tap(Key::Enter);
        assert!(both_layers(&mut driver) == work && is_unsaved(&mut driver));
    }
    assert_eq!(journals_in(&scratch.path("journals")), 1);
    driver.key(CTRL, Key::Q);
    driver.click("Discard changes");
    assert_eq!(journals_in(&scratch.path("journals")), 0);
}

#[test]
fn recovered_work_too_large_for_history_is_still_unsaved_and_journalled() {
    let scratch = Scratch::new();
    scratch.write("settings.json", r#"{"history_gpu_mib": 0, "history_host_mib": 0}"#);
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    let work = driver.voxels(Layer::Scan);
    for _ in 0..2 {
        driver = crash_and_recover(driver, &scratch);
        assert!(driver.voxels(Layer::Scan) == work && is_unsaved(&mut driver));
    }
}

#[test]
fn recovery_can_be_put_off_or_refused() {
    let scratch = Scratch::new();
    carve(&mut Driver::on(&scratch, &plates()), 10.0);
    for (answer, journals) in [("Not now", 1), ("Discard it", 0)] {
        let mut driver = Driver::launch(options(&scratch, scratch.path("scan.nii")));
        driver.click(answer);
        assert!(driver.voxels(Layer::Scan) == plates());
        driver.key(CTRL, Key::Q);
        assert_eq!(journals_in(&scratch.path("journals")), journals);
    }
}

#[test]
fn label_names_and_a_cleared_header_are_recovered() {
    let scratch = Scratch::new();
    let path = with_header_text(&scratch);
    let mut driver = Driver::launch(options(&scratch, &path));
    driver.document().restyle_label(7, LabelStyle::new("Körper", [1, 2, 3])).unwrap();
    driver.choose(&["File", "Header text…", "Clear them"]);
    for _ in 0..2 {
        driver = crash_and_recover(driver, &scratch);
    }
    driver.key(CTRL, Key::S);
    assert_eq!(fs::read(scratch.path("out.nii")).unwrap()[148..156], [0; 8]);
    let names = LabelTable::open(scratch.path("out_labels.names.txt")).unwrap();
    assert_eq!(names.labels[&7], LabelStyle::new("Körper", [1, 2, 3]));
    assert!(driver.document().flush_journal());
    assert_eq!(journals_in(&scratch.path("journals")), 0);
}

#[test]
fn a_header_that_was_saved_cleared_comes_back_cleared() {
    let scratch = Scratch::new();
    let mut driver = Driver::launch(options(&scratch, with_header_text(&scratch)));
    driver.choose(&["File", "Header text…", "Clear them"]);
    driver.key(CTRL, Key::S);
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::Z);
    let mut driver = crash_and_recover(driver, &scratch);
    assert!(!driver.document().header(Layer::Scan).unwrap().has_text());
}

#[test]
fn saved_labels_keep_their_names_and_their_erasures_through_two_crashes() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.document().restyle_label(300, LabelStyle::new("Liver", [1, 2, 3])).unwrap();
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    driver.key(CTRL, Key::Z);
    driver.scan().preview.run(Edit::new("Paint", Region::ball([4.0; 3], 2.0), Action::Paint(300)));
    driver.settle();
    let work = both_layers(&mut driver);
    let mut driver = crash_and_recover(crash_and_recover(driver, &scratch), &scratch);
    assert!(both_layers(&mut driver) == work);
    assert_eq!(driver.document().label_names().style(300).name, "Liver");
}

#[test]
fn a_layer_that_could_not_come_back_is_offered_again_alone() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    driver.key(CTRL, Key::Z);
    carve(&mut driver, 10.0);
    let [scan, labels] = both_layers(&mut driver);
    fs::rename(scratch.path("out_labels.nii"), scratch.path("away")).unwrap();
    let mut driver = crash_and_recover(driver, &scratch);
    assert!(driver.notices().contains("Put that file back"), "{}", driver.notices());
    assert!(driver.voxels(Layer::Scan) == scan);
    driver.key(CTRL, Key::Q);
    driver.click("Discard changes");
    fs::rename(scratch.path("away"), scratch.path("out_labels.nii")).unwrap();
    assert!(both_layers(&mut crash_and_recover(driver, &scratch)) == [plates(), labels]);
}

#[test]
fn unsaved_work_is_listed_and_can_be_opened_or_deleted() {
    let scratch = Scratch::new();
    carve(&mut Driver::on(&scratch, &plates()), 10.0);
    let other = scenes::write(&scratch, "other.nii", &scenes::volume(|_| 1.0));
    let mut driver = Driver::launch(options(&scratch, &other));
    driver.choose(&["File", "Unsaved work…", "Open the scan"]);
    assert!(driver.shows("Recover unsaved work?"));
    driver.click("Not now");
    driver.choose(&["File", "Unsaved work…", "Delete"]);
    assert_eq!(journals_in(&scratch.path("journals")), 1);
    driver.click("Delete for good");
    assert_eq!(journals_in(&scratch.path("journals")), 0);
}

#[test]
fn the_command_lists_and_clears_journals() {
    let scratch = Scratch::new();
    for name in ["a.nii", "b.nii"] {
        let volume = scenes::volume(|_| f64::from(500 + u16::from(name == "a.nii")));
        let mut launch = options(&scratch, scenes::write(&scratch, name, &volume));
        launch.places.journal_folder = Some(scratch.path(".home/voxcarve/journals"));
        paint(&mut Driver::launch(launch));
    }
    let journals = |words: &[&str]| scratch.voxcarve().arg("journals").args(words).succeeds();
    let listed = || serde_json::from_str::<Vec<serde_json::Value>>(&journals(&["--json"])).unwrap();
    let first = listed().remove(0);
    assert!(journals(&[]).contains(first["scan"].as_str().unwrap()));
    assert!(
        scratch.voxcarve().args(["journals", "--clear", "a"]).fails().contains("not a journal")
    );
    journals(&["--clear", first["id"].as_str().unwrap()]);
    assert!(matches!(listed().as_slice(), [other] if other["id"] != first["id"]));
    journals(&["--clear"]);
    assert!(listed().is_empty());
}

#[test]
fn labels_on_another_grid_are_asked_about_and_come_back_as_they_were_fitted() {
    for (answer, first_labelled) in [("Resample", 3), ("Match voxel for voxel", 0)] {
        let scratch = Scratch::new();
        let labels =
            scenes::write(&scratch, "seg.nii", &scenes::volume(|[x, ..]| f64::from(x < 5)));
        let mut bytes = fs::read(&labels).unwrap();
        let sform_offset_x = 292..296;
        bytes[sform_offset_x].copy_from_slice(&2.7_f32.to_le_bytes());
        let mut launch = options(&scratch, scenes::write(&scratch, "scan.nii", &plates()));
        launch.open.labels = Some(scratch.write("seg.nii", bytes));
        let mut driver = Driver::launch(launch);
        assert!(driver.shows("shifted by 0.30 of a voxel"));
        driver.click(answer);
        let layer = driver.voxels(Layer::Labels);
        let labelled = (0..12).filter(|&x| layer.value([x, 0, 0]) == Some(1.0));
        assert!(labelled.eq(first_labelled..first_labelled + 5), "{answer}");
        paint(&mut driver);
        let work = both_layers(&mut driver);
        assert!(both_layers(&mut crash_and_recover(driver, &scratch)) == work, "{answer}");
    }
}
