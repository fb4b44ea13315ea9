//! Opening folders, and the questions that some files leave open.

use std::fs;
use std::path::PathBuf;

use egui::{Event, Key};
use voxcarve_document::OpenRequest;
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_viewer::project::{OverlayEntry, Project};
use voxcarve_viewer::request::Request;
use voxcarve_viewer::review::Review;
use voxcarve_viewer::settings::ReviewFolders;
use voxcarve_viewer::tasks::OpenScanFile;

use super::driver::{AXIAL, CTRL, Driver, options};
use super::scenes::{self, plates};
use crate::formats::dicom::files::Elements;
use crate::support::{CommandExt, Scratch};

const STUDY_UID: u32 = 0x0020_000D;

/// Writes slices of a series, which lie 2 mm apart, into a folder.
fn write_series(scratch: &Scratch, folder: &str, series: usize, slices: &[usize]) -> PathBuf {
    fs::create_dir_all(scratch.path(folder)).unwrap();
    for &slice in slices {
        let elements = Elements::slice(series, slice).with(STUDY_UID, "UI", "2.25.8");
        scratch.write(format!("{folder}/{series}-{slice}"), elements.file());
    }
    scratch.path(folder)
}

/// Series 1 has five slices, and series 2 has three.
fn two_series(scratch: &Scratch) -> PathBuf {
    write_series(scratch, "study", 1, &[0, 1, 2, 3, 4]);
    write_series(scratch, "study", 2, &[0, 1, 2])
}

/// One page of 4 x 4 bytes, with no resolution.
fn plain_tiff() -> Vec<u8> {
    let fields = [(256_u16, 4_u32), (257, 4), (258, 8), (262, 1), (273, 8), (279, 16)];
    let mut bytes = [b"II*\0\x18\0\0\0".as_slice(), &[7; 16], &[fields.len() as u8, 0]].concat();
    for (tag, value) in fields {
        bytes.extend(tag.to_le_bytes());
        bytes.extend([4, 0, 1, 0, 0, 0]);
        bytes.extend(value.to_le_bytes());
    }
    bytes.extend([0; 4]);
    bytes
}

fn answer(driver: &mut Driver, question: &str, keys: &[Key]) {
    driver.until(question, |driver| driver.shows(question));
    driver.frame([]);
    keys.iter().for_each(|&key| driver.tap(key));
}

fn wait_for_slices(driver: &mut Driver, count: usize) {
    driver.until("the scan", |driver| driver.document().grid().dims()[2] == count);
    driver.settle();
}

#[test]
fn a_folder_is_opened_from_the_dialog_and_a_drag_carves_the_chosen_series() {
    let scratch = Scratch::new();
    let study = two_series(&scratch);
    let mut driver = Driver::on(&scratch, &plates());
    driver.key(CTRL, Key::O);
    driver.enter_path(&study);
    driver.click("Open this folder");
    answer(&mut driver, "study holds 2 series", &[Key::ArrowDown, Key::Enter]);
    wait_for_slices(&mut driver, 3);

    let opened = driver.voxels(Layer::Scan);
    driver.tap(Key::Num2);
    driver.drag(AXIAL, &[[-2.0, -2.0, 2.0], [-5.0, -3.0, 2.0]]);
    let carved = driver.voxels(Layer::Scan);
    assert!(carved != opened);
    driver.key(CTRL, Key::S);
    driver.tap(Key::Enter);
    driver.settle();
    assert!(scenes::read(&scratch.path("study_edited.nii.gz")).texels() == carved.texels());
    assert_eq!(fs::read_dir(study).unwrap().count(), 8);
}

#[test]
fn work_on_one_series_is_offered_for_that_series_alone() {
    let scratch = Scratch::new();
    let mut launch = options(&scratch, two_series(&scratch));
    launch.open.options.series = Some(2);
    launch.destinations.scan = Some(scratch.path("out.mgz"));
    let mut driver = Driver::launch(launch.clone());
    let fill =
        |min| Edit::new("Fill", Region::Range { min: Some(min), max: None }, Action::Set(-min));
    driver.document().apply(&fill(200.0)).unwrap();
    driver.key(CTRL, Key::S);
    driver.settle();
    driver.document().apply(&fill(100.0)).unwrap();
    driver.settle();
    let work = driver.voxels(Layer::Scan);
    drop(driver);

    let mut other = launch.clone();
    other.open.options.series = Some(1);
    assert!(!Driver::launch(other).shows("Recover unsaved work?"));
    let mut driver = Driver::launch(launch);
    answer(&mut driver, "Recover unsaved work?", &[Key::Enter]);
    driver.settle();
    assert!(driver.voxels(Layer::Scan) == work);
}

#[test]
fn each_overlay_from_one_folder_gets_its_own_series() {
    let scratch = Scratch::new();
    let study = two_series(&scratch);
    let mut project = Project::from(OpenRequest::scan(&study));
    project.scan.read.series = Some(1);
    project.overlays = vec![OverlayEntry::new(study); 2];
    let mut driver = Driver::on(&scratch, &plates());
    driver.app().request(Request::start(OpenScanFile::new(project)));
    answer(&mut driver, "study holds 2 series", &[Key::ArrowDown, Key::Enter]);
    answer(&mut driver, "study holds 2 series", &[Key::Enter]);
    wait_for_slices(&mut driver, 5);
    let volumes = driver.document().volumes().iter();
    let series = Vec::from_iter(volumes.map(|volume| volume.opened.options.series));
    assert_eq!(series, [Some(2), Some(1)]);
}

#[test]
fn uneven_slices_are_resampled_only_if_the_user_agrees() {
    let scratch = Scratch::new();
    let series = write_series(&scratch, "gap", 1, &[0, 1, 2, 4, 5]);
    let mut driver = Driver::on(&scratch, &plates());
    driver.open(series.clone());
    answer(&mut driver, "The slices are uneven", &[Key::Escape]);
    driver.settle();
    assert_eq!(driver.document().grid(), plates().grid());
    driver.open(series);
    answer(&mut driver, "The slices are uneven", &[Key::Enter]);
    wait_for_slices(&mut driver, 6);
}

#[test]
fn a_stack_with_no_spacing_gets_the_size_that_is_typed() {
    let scratch = Scratch::new();
    scratch.write("stack.tif", plain_tiff());
    let mut driver = Driver::on(&scratch, &plates());
    driver.open(scratch.path("stack.tif"));
    answer(&mut driver, "How large is a voxel?", &[]);
    driver.frame([Event::Text("0.25".into())]);
    driver.tap(Key::Enter);
    driver.until("the stack", |driver| driver.document().name() == "stack.tif");
    assert_eq!(driver.document().grid().spacing_mm(), [0.25; 3]);
}

#[test]
fn commands_list_the_series_and_name_the_flag() {
    let scratch = Scratch::new();
    two_series(&scratch);
    let json = |arguments: &[&str]| -> serde_json::Value {
        let mut info = scratch.voxcarve();
        serde_json::from_str(&info.args(["info", "study", "--json"]).args(arguments).succeeds())
            .unwrap()
    };
    assert_eq!(json(&[])["series"][1]["shape"], serde_json::json!([8, 6, 3]));
    assert_eq!(json(&["--series", "1"])["shape"], serde_json::json!([8, 6, 5]));
    let refusal = scratch.voxcarve().args(["convert", "study", "-o", "a.nii"]).fails();
    assert!(refusal.contains("--series N") && refusal.contains("8 x 6 x 3"), "{refusal}");
}

#[test]
fn a_review_takes_a_folder_of_dicom_files_as_one_scan() {
    let scratch = Scratch::new();
    write_series(&scratch, "scans/case_1", 1, &[0, 1, 2]);
    fs::create_dir(scratch.path("labels")).unwrap();
    let paint = r#"{"version": 1, "edits": [{"where": "all", "do": {"paint": 1}}]}"#;
    scratch.write("paint.json", paint);
    let apply = ["apply", "paint.json", "scans/case_1", "--labels-out", "a.seg.dcm"];
    scratch.voxcarve().args(apply).succeeds();
    fs::rename(scratch.path("a.seg.dcm"), scratch.path("labels/case_1.dcm")).unwrap();
    let [scans, labels, out] = ["scans", "labels", "out"].map(|name| scratch.path(name));
    let review = Review::open(ReviewFolders { scans, labels, out }).unwrap();
    assert_eq!(review.case().scan, scratch.path("scans/case_1"));
    assert_eq!(review.case().labels_out, scratch.path("out/case_1.seg.nrrd"));
    assert_eq!(review.case().scan_out, scratch.path("out/edited_scans/case_1.nii.gz"));
}
