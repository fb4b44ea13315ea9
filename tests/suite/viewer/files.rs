use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers, ViewportCommand, ViewportId};
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_viewer::request::Request;
use voxcarve_viewer::tasks::WriteFile;

use super::driver::{AXIAL, CTRL, Driver, options};
use super::scenes::{self, plates, read};
use crate::support::Scratch;

pub fn carve(driver: &mut Driver, x: f64) {
    driver.tap(Key::Num2);
    driver.drag(AXIAL, &[[x, 6.0, 20.0]]);
}

pub fn is_unsaved(driver: &mut Driver) -> bool {
    driver.document().has_unsaved_work()
}

fn is_closing(driver: &mut Driver) -> bool {
    driver.frame([]);
    driver.harness.output().viewport_output[&ViewportId::ROOT]
        .commands
        .contains(&ViewportCommand::Close)
}

#[test]
fn save_asks_where_the_first_time_and_undo_tracks_what_is_saved() {
    let scratch = Scratch::new();
    let mut options = options(&scratch, scenes::write(&scratch, "tête.nii.gz", &plates()));
    options.destinations.scan = None;
    let mut driver = Driver::launch(options);
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::S);
    driver.tap(Key::Enter);
    let out = scratch.path("tête_edited.nii.gz");
    assert!(read(&out) == driver.voxels(Layer::Scan) && !is_unsaved(&mut driver));
    driver.key(CTRL, Key::Z);
    assert!(is_unsaved(&mut driver));
    driver.key(CTRL | Modifiers::SHIFT, Key::Z);
    assert!(!is_unsaved(&mut driver));
    carve(&mut driver, 30.0);
    driver.key(CTRL, Key::S);
    assert!(read(&out) == driver.voxels(Layer::Scan));

    driver.key(CTRL | Modifiers::SHIFT, Key::S);
    driver.enter("tête.nii.gz");
    assert!(driver.shows("exists. Replace it?") && read(&scratch.path("tête.nii.gz")) == plates());
    driver.tap(Key::Enter);
    assert!(read(&scratch.path("tête.nii.gz")) == read(&out));
}

#[test]
fn labels_are_saved_along_with_the_scan_and_never_over_their_input() {
    let scratch = Scratch::new();
    let labels = scenes::volume(|[x, ..]| f64::from(x < 5));
    let mut options = options(&scratch, scenes::write(&scratch, "scan.nii", &plates()));
    options.open.labels = Some(scenes::write(&scratch, "seg.nii", &labels));
    let mut driver = Driver::launch(options);
    driver.scan().preview.run(Edit::new("Paint", Region::ball([20.0; 3], 2.0), Action::Paint(7)));
    driver.key(CTRL, Key::S);
    driver.until("the save", |driver| !is_unsaved(driver));
    let saved = read(&scratch.path("out_labels.nii"));
    assert_eq!([saved.value([20; 3]), saved.value([1; 3])], [Some(7.0), Some(1.0)]);
    assert!(read(&scratch.path("seg.nii")) == labels && read(&scratch.path("out.nii")) == plates());
}

#[test]
fn saving_during_a_preview_asks_to_apply_it() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.tap(Key::Num7);
    driver.type_number("From", "100");
    driver.key(CTRL, Key::S);
    assert!(driver.shows("Apply the preview first?"));
    driver.tap(Key::Enter);
    assert_eq!(read(&scratch.path("out.nii")).value([12, 20, 20]), Some(0.0));
}

#[test]
fn quitting_asks_before_losing_work() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    driver.program().request_close();
    driver.settle();
    assert!(driver.shows("Save before quitting?"));
    driver.tap(Key::Escape);
    assert!(!is_closing(&mut driver));
    let carved = driver.voxels(Layer::Scan);
    driver.key(CTRL, Key::Q);
    driver.tap(Key::Enter);
    assert!(is_closing(&mut driver) && read(&scratch.path("out.nii")) == carved);
}

#[test]
fn a_double_click_on_a_folder_enters_just_that_folder() {
    let scratch = Scratch::new();
    std::fs::create_dir_all(scratch.path("a/deeper")).unwrap();
    let mut options = options(&scratch, scenes::write(&scratch, "scan.nii", &plates()));
    options.places = Default::default();
    let mut driver = Driver::launch(options);
    driver.key(CTRL, Key::O);
    let folder = driver.find("a/").center();
    for _ in 0..2 {
        driver.drag_with(egui::PointerButton::Primary, &[folder]);
    }
    assert!(driver.shows("deeper/"));
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        unreachable!("the viewer reads the path")
    }
}

#[test]
fn a_bad_file_is_named_and_a_dropped_one_replaces_the_scan_after_asking() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    scratch.write("torn.nii", [7; 100]);
    driver.key(CTRL, Key::O);
    driver.enter("torn.nii");
    assert!(driver.notices().contains("torn.nii") && is_unsaved(&mut driver));

    let other = scenes::write(&scratch, "other.nii", &scenes::volume(|[x, ..]| x as f64));
    driver.harness.input_mut().dropped_files.push(Arc::new(Dropped(other)));
    driver.settle();
    driver.settle();
    driver.click("Discard changes");
    assert_eq!((driver.document().name().as_str(), driver.value([9; 3])), ("other.nii", 9.0));
    driver.key(CTRL, Key::S);
    assert!(driver.shows("Save the scan"), "-o was for the first scan only");
}

#[test]
fn a_failed_save_keeps_the_work_and_does_not_quit() {
    let scratch = Scratch::new();
    let mut options = options(&scratch, scenes::write(&scratch, "scan.nii", &plates()));
    options.destinations.scan = Some(scratch.path("gone/out.nii"));
    let mut driver = Driver::launch(options);
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::Q);
    driver.tap(Key::Enter);
    assert!(driver.notices().contains("gone/out.nii"));
    assert!(!is_closing(&mut driver) && is_unsaved(&mut driver));
    driver.key(CTRL | Modifiers::SHIFT, Key::S);
    driver.enter_path(&scratch.path("elsewhere"));
    assert!(read(&scratch.path("elsewhere.nii.gz")) == driver.voxels(Layer::Scan));
}

#[test]
fn saving_over_a_file_that_changed_on_disk_asks_first() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.key(CTRL, Key::S);
    let theirs = scenes::volume(|_| 9.0);
    let out = scenes::write(&scratch, "out.nii", &theirs);
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::S);
    assert!(driver.shows("changed by another program"));
    driver.tap(Key::Escape);
    assert!(read(&out) == theirs && is_unsaved(&mut driver));
    driver.key(CTRL, Key::S);
    driver.click("Replace");
    assert!(read(&out) == driver.voxels(Layer::Scan));
}

#[test]
fn a_cancelled_job_gives_no_result() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    let endless = |_: &Path, progress: &voxcarve_volume::Progress| loop {
        progress.check()?;
        std::thread::sleep(std::time::Duration::from_millis(5));
    };
    let write = WriteFile::start("endless".into(), &mut driver.app().services.jobs, endless);
    driver.app().request(Request::start(write));
    driver.frame([]);
    driver.click("Cancel Saving endless");
    assert!(driver.app().services.jobs.is_empty() && driver.notices().is_empty());
}

#[test]
fn either_half_of_a_pair_is_asked_about() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    let header = scratch.write("p.hdr", "another scan's");
    driver.key(CTRL | Modifiers::SHIFT, Key::S);
    driver.enter("p.img");
    assert!(driver.shows("p.hdr exists. Replace it?"));
    assert_eq!(std::fs::read(&header).unwrap(), b"another scan's");
    driver.tap(Key::Enter);
    assert!(read(&header) == plates());
}

#[test]
fn no_layer_is_saved_until_both_have_a_place() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    let labels = driver.document().layer_of(Layer::Labels);
    driver.document().set_destination(labels, Some(scratch.path("gone/labels.nii")));
    super::safety::paint(&mut driver);
    driver.key(CTRL, Key::S);
    assert!(driver.notices().contains("gone does not exist") && !scratch.path("out.nii").exists());
}

#[test]
fn a_scan_with_no_orientation_says_so() {
    let scratch = Scratch::new();
    let mut bytes = std::fs::read(scenes::write(&scratch, "scan.nii", &plates())).unwrap();
    let form_codes = 252..256;
    bytes[form_codes].fill(0);
    let mut driver = Driver::launch(options(&scratch, scratch.write("scan.nii", bytes)));
    assert!(driver.notices().contains("scan.nii: it has neither a qform nor an sform"));
}
