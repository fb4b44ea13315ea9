//! Project files and recent files.

use std::fs;
use std::path::{Path, PathBuf};

use egui::Key;
use serde_json::{Value, json};
use voxcarve_canvas::Measurement;
use voxcarve_edit::Layer;
use voxcarve_viewer::request::Request;
use voxcarve_viewer::restoring::has_unsaved_project;
use voxcarve_viewer::tasks::OpenScanFile;
use voxcarve_volume::{Encoding, Grid, Volume, WorldAxis};

use super::driver::{CORONAL, CTRL, Driver, options};
use super::safety::paint;
use super::scenes::{self, differences, plates, read};
use crate::support::{CommandExt, Scratch};

const PROJECT: &str = "study/work/head.voxcarve.json";

/// A scan, two label files and a coarser map, in `study/data`.
fn write_study(scratch: &Scratch) {
    fs::create_dir_all(scratch.path("study/data")).unwrap();
    fs::create_dir_all(scratch.path("study/work")).unwrap();
    scenes::write(scratch, "study/data/head.nii", &plates());
    scenes::write(scratch, "study/data/seg.nii", &scenes::volume(|[x, ..]| (x / 20) as f64));
    scenes::write(scratch, "study/data/truth.nii", &scenes::volume(|[x, ..]| (x / 22) as f64));
    let coarse = Grid::with_spacing([12, 10, 10], [4.0; 3]).unwrap();
    let map = Volume::from_fn(coarse, Encoding::F32, |[x, y, _]| x as f64 - y as f64);
    scenes::write(scratch, "study/data/map.nii", &map);
}

/// Writes the study with a project that only names its files.
fn write_project(scratch: &Scratch) -> PathBuf {
    write_study(scratch);
    let project = json!({
        "version": 1,
        "scan": {"file": "../data/head.nii"},
        "label_layers": [{"file": "../data/seg.nii"}, {"file": "../data/truth.nii"}],
        "overlays": [{"file": "../data/map.nii"}],
    });
    scratch.write(PROJECT, project.to_string())
}

fn launch(scratch: &Scratch, file: &Path) -> Driver {
    let mut options = options(scratch, file);
    options.destinations.scan = None;
    Driver::launch(options)
}

fn open(driver: &mut Driver, path: &Path) {
    driver.key(CTRL, Key::O);
    driver.enter_path(path);
}

fn stored(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn layer_names(driver: &mut Driver) -> Vec<String> {
    driver.document().label_layers().iter().map(|layer| layer.name.to_owned()).collect()
}

#[test]
fn a_project_brings_everything_back_after_its_folder_has_moved() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch, &write_project(&scratch));
    let truth = driver.document().label_layers()[1].id;
    driver.document().set_reference_label_layer(Some(truth));
    driver.document().lock_label(1, true);
    driver.document().show_labels(|label| label != 2);
    driver.scan().scope.masking.changes_hidden = true;
    let map = driver.document().volumes()[0].id;
    let mut style = driver.canvas().overlay_style(map).unwrap();
    style.range = [2.5, 7.0];
    driver.canvas().set_overlay_style(map, style).unwrap();
    driver.canvas().view.camera.orbit(20.0, 10.0);
    driver.canvas().slices.set_crosshair([9.0, 11.0, 13.0].into());
    driver.canvas().slices.turn_within(WorldAxis::Axial, 25.0);
    driver.canvas().slices.zoom(WorldAxis::Coronal, 2.0, [40.0, 50.0]);
    driver.scan().layout.maximised = Some(CORONAL);
    driver.scan().measurements.push(Measurement::line([1.0, 2.0, 3.0], [4.0, 6.0, 3.0]));
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    driver.enter_path(&scratch.path("study/work/fixed.nii"));
    let labels = driver.voxels(Layer::Labels);
    let picture = driver.canvas().read(CORONAL).unwrap();
    let view = driver.canvas().view.clone();
    let measurements = driver.scan().measurements.clone();
    drop(driver);

    fs::rename(scratch.path("study"), scratch.path("moved")).unwrap();
    let project = scratch.path("moved/work/head.voxcarve.json");
    assert_eq!(stored(&project)["scan"]["file"], "../data/head.nii");
    assert_eq!(stored(&project)["label_layers"][0]["file"], "fixed.nii");
    let mut driver = launch(&scratch, &project);
    assert_eq!(driver.notices(), "");
    assert_eq!(layer_names(&mut driver), ["seg", "truth"]);
    assert!(driver.voxels(Layer::Labels) == labels && driver.canvas().view == view);
    assert!(driver.canvas().read(CORONAL).unwrap() == picture);
    assert_eq!(driver.scan().measurements, measurements);
    let document = driver.document();
    assert_eq!(document.reference_label_layer(), Some(document.label_layers()[1].id));
    assert!(document.label_names().is_locked(1) && document.label_names().is_hidden(2));

    // Save writes to the same file as before, and leaves the input files alone.
    driver.document().lock_label(1, false);
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    let saved = read(&scratch.path("moved/work/fixed.nii"));
    assert!(differences(&saved, &driver.voxels(Layer::Labels)).is_empty());
    assert_eq!(saved.value([21, 20, 20]), Some(300.0));
    assert_eq!(read(&scratch.path("moved/data/seg.nii")).value([21, 20, 20]), Some(1.0));
}

#[test]
fn version_1_opens_whole() {
    let scratch = Scratch::new();
    write_study(&scratch);
    let text = include_str!("../../fixtures/project-v1.json");
    let mut driver = launch(&scratch, &scratch.write(PROJECT, text));
    assert_eq!(driver.notices(), "");
    driver.key(CTRL, Key::S);
    assert_holds(&stored(&scratch.path(PROJECT)), &serde_json::from_str(text).unwrap(), "");
}

/// Checks that every value of `part` is in `whole`, which may have gained keys.
fn assert_holds(whole: &Value, part: &Value, at: &str) {
    match part {
        Value::Object(keys) => {
            keys.iter().for_each(|(key, it)| assert_holds(&whole[key], it, &format!("{at}/{key}")));
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, it)| assert_holds(&whole[index], it, at));
        }
        Value::Number(number) => {
            let difference = whole.as_f64().unwrap() - number.as_f64().unwrap();
            assert!(difference.abs() < 1e-6, "{at} is {whole}, not {part}");
        }
        _ => assert_eq!(whole, part, "{at}"),
    }
}

#[test]
fn a_missing_file_is_named_and_finding_it_finds_those_that_moved_with_it() {
    let scratch = Scratch::new();
    let project = write_project(&scratch);
    let text = fs::read(&project).unwrap();
    fs::rename(scratch.path("study/data"), scratch.path("elsewhere")).unwrap();
    assert!(scratch.voxcarve().arg(&project).fails().contains("head.nii is missing"));
    fs::remove_file(scratch.path("elsewhere/map.nii")).unwrap();

    let mut driver = Driver::on(&scratch, &plates());
    open(&mut driver, &project);
    assert!(driver.shows("head.nii is missing"));
    driver.click("Find it…");
    driver.enter_path(&scratch.path("elsewhere/head.nii"));
    assert!(driver.shows("map.nii is missing"));
    driver.click("Open without it");
    assert_eq!(layer_names(&mut driver), ["seg", "truth"]);
    assert!(driver.document().volumes().is_empty());

    // The project was only partly opened, so the viewer asks before replacing it.
    driver.key(CTRL, Key::P);
    driver.enter_path(&project);
    assert!(driver.shows("exists. Replace it?") && fs::read(&project).unwrap() == text);
    driver.tap(Key::Enter);
    assert_eq!(stored(&project)["scan"]["file"], "../../elsewhere/head.nii");
}

#[test]
fn a_broken_project_says_why_and_what_is_open_stays() {
    let scratch = Scratch::new();
    write_study(&scratch);
    let mut driver = Driver::on(&scratch, &plates());
    paint(&mut driver);
    let scan = r#""scan": {"file": "../data/head.nii"}"#;
    for (text, cause) in [
        (format!(r#"{{"version": 1, {scan}"#), "line 1"),
        (format!(r#"{{"version": 2, {scan}, "new": 1}}"#), "not version 2"),
        (format!(r#"{{"version": 1, {scan}, "overlay": []}}"#), "unknown field `overlay`"),
        (r#"{"version": 1, "scan": {}}"#.into(), "missing field `file`"),
        (r#"{"version": 1, "edits": []}"#.into(), "no Voxcarve project"),
        (r#"{"version": 1, "scan": {"file": "head.voxcarve.json"}}"#.into(), "head.voxcarve.json"),
        (
            r#"{"version": 1, "scan": {"file": "../data/head.nii", "frame": 4}}"#.into(),
            "no frame 4",
        ),
        (
            format!(
                r#"{{"version": 1, {scan}, "overlays": [{{"file": "a", "style": {{"opacity": 7}}}}]}}"#
            ),
            "overlay 1",
        ),
    ] {
        open(&mut driver, &scratch.write(PROJECT, text));
        assert!(driver.notices().contains(cause), "{cause}: {}", driver.notices());
        assert_eq!(driver.history(), ["Paint label 300"]);
        driver.tap(Key::Escape);
    }
}

#[test]
fn an_overlay_that_cannot_be_shown_is_named_and_the_rest_opens() {
    let scratch = Scratch::new();
    let project = write_project(&scratch);
    scratch.write("study/data/map.nii", "cut short");
    let mut driver = launch(&scratch, &project);
    assert!(driver.notices().contains("map.nii"));
    assert!(layer_names(&mut driver).len() == 2 && driver.scan().project_file.is_none());
}

#[test]
fn leaving_asks_about_measurements_and_a_project_that_another_program_wrote_is_kept() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.scan().measurements.push(Measurement::line([0.0; 3], [3.0, 4.0, 0.0]));
    driver.key(CTRL, Key::Q);
    assert!(driver.shows("The measurements are not saved"));
    driver.tap(Key::Escape);
    driver.key(CTRL, Key::P);
    driver.tap(Key::Enter);
    let project = scratch.path("scan.voxcarve.json");
    assert_eq!(stored(&project)["scan"]["file"], "scan.nii");
    assert!(!has_unsaved_project(driver.scan()) && !scratch.path("out.nii").exists());

    scratch.write("scan.voxcarve.json", "the other's");
    driver.key(CTRL, Key::S);
    assert!(driver.shows("changed by another program"));
    assert_eq!(fs::read(&project).unwrap(), b"the other's");
}

#[test]
fn saving_leaves_the_files_of_a_resting_layer_and_of_an_overlay_alone() {
    let scratch = Scratch::new();
    let project = write_project(&scratch);
    let mut text = stored(&project);
    for layer in 0..2 {
        text["label_layers"][layer]["saved_in_place"] = true.into();
    }
    let mut driver = launch(&scratch, &scratch.write(PROJECT, text.to_string()));
    let truth = scratch.write("study/data/truth.nii", "a script's");
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    assert!(!driver.document().has_unsaved_work() && fs::read(truth).unwrap() == b"a script's");

    driver.choose(&["File", "Export the label as a mask…"]);
    driver.enter_path(&scratch.path("study/data/map.nii"));
    driver.tap(Key::Enter);
    assert!(driver.notices().contains("cannot replace an overlay"), "{}", driver.notices());
}

#[test]
fn open_recent_brings_back_the_labels_as_they_were_saved() {
    let scratch = Scratch::new();
    write_study(&scratch);
    let mut driver = launch(&scratch, &scratch.path("study/data/head.nii"));
    paint(&mut driver);
    driver.key(CTRL, Key::S);
    driver.tap(Key::Enter);
    let labels = driver.voxels(Layer::Labels);
    driver.key(CTRL, Key::Q);
    drop(driver);

    let mut driver = Driver::on(&scratch, &plates());
    driver.choose(&["File", "Open recent", "head.nii + head_labels.nii"]);
    assert!(driver.voxels(Layer::Labels) == labels);
}

#[test]
fn a_copy_on_another_grid_takes_over_the_overlays_and_measurements() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch, &write_project(&scratch));
    driver.scan().measurements.push(Measurement::line([0.0; 3], [3.0, 4.0, 0.0]));
    driver.scan().scope.masking.values = Some([0.0, 1.0]);
    let copy = voxcarve_document::OpenRequest::scan(scratch.path("study/data/map.nii"));
    driver.app().request(Request::start(OpenScanFile::in_place_of_scan(copy)));
    driver.settle();
    assert!(driver.notices().contains("masking and the labels' locks are off"));
    assert_eq!(driver.document().grid().dims(), [12, 10, 10]);
    assert_eq!((driver.document().volumes().len(), driver.scan().measurements.len()), (1, 1));
}
