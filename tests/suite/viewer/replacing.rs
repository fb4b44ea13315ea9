//! A save replaces only what the user expects, and claims only what it wrote.

use std::fs;

use egui::Key;
use voxcarve_edit::Layer;
use voxcarve_viewer::bindings::Command;
use voxcarve_viewer::request::Request;

use super::driver::{CTRL, Driver, options};
use super::files::{carve, is_unsaved};
use super::recovery::with_header_text;
use super::safety::paint;
use super::scenes::{self, plates, read};
use crate::support::Scratch;

#[test]
fn an_output_that_another_viewer_wrote_is_asked_about() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    scratch.write("out.nii", "the other's");
    driver.key(CTRL, Key::S);
    assert!(driver.shows("changed by another program"));
    assert_eq!(fs::read(scratch.path("out.nii")).unwrap(), b"the other's");
}

#[test]
fn loaded_labels_do_not_replace_saved_ones_unasked() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    driver.choose(&["File", "Load labels…"]);
    driver.enter_path(&scenes::write(&scratch, "other.nii", &plates()));
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    assert!(driver.shows("already exists"));
}

#[test]
fn loaded_labels_do_not_replace_those_edited_in_place_and_lose_their_cleared_text() {
    let scratch = Scratch::new();
    let mut launch = options(&scratch, with_header_text(&scratch));
    let mine = scenes::write(&scratch, "mine.nii", &plates());
    launch.open.labels = Some(mine.clone());
    launch.destinations.labels = Some(mine.clone());
    let mut driver = Driver::launch(launch);
    driver.document().clear_header_text();
    driver.key(CTRL, Key::S);
    fs::copy(scratch.path("scan.nii"), scratch.path("atlas.nii")).unwrap();
    driver.choose(&["File", "Load labels…"]);
    driver.enter_path(&scratch.path("atlas.nii"));
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    assert!(read(&mine) == plates());
    assert_eq!(fs::read(scratch.path("out_labels.nii")).unwrap()[148..156], [0; 8]);
}

#[test]
fn a_header_cleared_during_a_save_is_still_unsaved() {
    let scratch = Scratch::new();
    let mut driver = Driver::launch(options(&scratch, with_header_text(&scratch)));
    // The save is open until a later frame takes its job's result.
    driver.app().request(Request::Command(Command::Save));
    assert_eq!(driver.app().services.jobs.running().count(), 1);
    driver.document().clear_header_text();
    driver.settle();
    assert!(scratch.path("out.nii").exists() && is_unsaved(&mut driver));
}

#[test]
fn the_half_of_a_save_as_that_worked_is_where_the_next_save_goes() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    let first_labels = fs::read(scratch.path("out_labels.nii")).unwrap();
    driver.key(CTRL, Key::Z);
    carve(&mut driver, 10.0);
    driver.key(CTRL | egui::Modifiers::SHIFT, Key::S);
    driver.enter_path(&scratch.path("second.nii"));
    // A folder takes the scan's path after the viewer has checked it.
    fs::create_dir(scratch.path("second.nii")).unwrap();
    driver.enter_path(&scratch.path("labels.img"));
    let notices = driver.notices();
    assert!(
        notices.contains("not saved") && notices.contains("labels.img had already"),
        "{notices}"
    );
    driver.key(CTRL, Key::S);
    assert!(read(&scratch.path("out.nii")) == driver.voxels(Layer::Scan));
    assert!(fs::read(scratch.path("out_labels.nii")).unwrap() == first_labels);
}
