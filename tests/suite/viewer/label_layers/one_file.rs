//! Layers that share a segmentation file.

use egui::Key;
use serde_json::json;

use super::*;
use crate::support::shared;
use crate::viewer::driver::{CTRL, Driver};
use crate::viewer::scenes::{overlapping_segments, segments_in};

fn launch(scratch: &Scratch, file: &str, labels: Option<&str>) -> Driver {
    scenes::write(scratch, "scan.nii", &scenes::plates());
    scenes::write_overlapping(scratch, "in.seg.nrrd");
    Driver::on_axial_slice(scratch, file, labels)
}

/// The names of each layer's labels.
fn segments(driver: &mut Driver) -> Vec<String> {
    let names = |layer: voxcarve_document::LabelLayerInfo| {
        Vec::from_iter(layer.names.listed().map(|(_, style)| style.name.as_str())).join(" ")
    };
    driver.document().label_layers().into_iter().map(names).collect()
}

#[test]
fn they_are_saved_together_with_one_question_and_come_back_from_a_project() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch, "scan.nii", Some("in.seg.nrrd"));
    assert_eq!(segments(&mut driver), ["liver kidney", "lesion"]);
    let second = driver.document().label_layers()[1].id;
    driver.document().activate_label_layer(second).unwrap();
    paint(driver.document(), (1, 25..26));
    driver.key(CTRL, Key::S);
    driver.tap(Key::Enter);
    assert_eq!(driver.notices(), "Saved in_edited.seg.nrrd");
    assert!(!driver.document().has_unsaved_work() && !scratch.path("in_edited.names.txt").exists());
    let mut expected = overlapping_segments();
    expected[2][3] = json!(17_600);
    assert_eq!(segments_in(&scratch, "in_edited.seg.nrrd"), expected);

    driver.key(CTRL, Key::P);
    driver.tap(Key::Enter);
    let before = layers(driver.document());
    drop(driver);
    let mut driver = launch(&scratch, "scan.voxcarve.json", None);
    assert_eq!(layers(driver.document()), before);
    assert_eq!(segments(&mut driver), ["liver kidney", "lesion"]);
}

#[test]
fn loading_a_file_again_replaces_all_its_layers_and_adding_it_brings_them_all() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch, "scan.nii", None);
    for _ in 0..2 {
        driver.choose(&["File", "Load labels…"]);
        driver.enter("in.seg.nrrd");
        assert_eq!(segments(&mut driver), ["liver kidney", "lesion"]);
    }
    driver.choose(&["Layers", "Add a layer from a file…"]);
    driver.enter("in.seg.nrrd");
    assert_eq!(segments(&mut driver), ["liver kidney", "lesion"].repeat(2));
}

#[test]
fn layers_of_separate_files_can_be_saved_in_one_but_not_as_dicom_without_a_series() {
    let scratch = Scratch::new();
    write_bands(&scratch, "seg.nii", &[(3, 0..10)]);
    let mut driver = launch(&scratch, "scan.nii", Some("seg.nii"));
    driver.choose(&["Layers", "New layer"]);
    paint(driver.document(), (1, 5..6));
    driver.choose(&["Layers", "Save all layers in one file…"]);
    driver.enter("all.seg.dcm");
    assert!(driver.notices().contains("DICOM") && !scratch.path("all.seg.dcm").exists());
    driver.choose(&["Layers", "Save all layers in one file…"]);
    driver.tap(Key::Enter);
    paint(driver.document(), (1, 6..7));
    driver.key(CTRL, Key::S);
    let expected = json!([[0, 3, null, 16_000], [1, 1, null, 3200]]);
    assert_eq!(segments_in(&scratch, "scan_labels.seg.nrrd"), expected);
}

#[test]
fn a_copy_on_another_grid_keeps_them_in_one_file() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch, "scan.nii", Some("in.seg.nrrd"));
    driver.choose(&["File", "Crop, pad or resample…"]);
    driver.type_number("Pad", "2");
    driver.click("Save a copy…");
    driver.tap(Key::Enter);
    driver.click("Open the copy");
    assert_eq!(segments(&mut driver), ["liver kidney", "lesion"]);
    assert_eq!(segments_in(&scratch, "scan_padded_labels.seg.nrrd"), overlapping_segments());
    let copy = std::fs::read(scratch.path("scan_padded_labels.seg.nrrd")).unwrap();
    assert!(String::from_utf8_lossy(&copy).contains("Segment2_ID:=lesion"));
}

#[test]
fn save_asks_before_it_drops_a_layer_that_a_project_did_not_open() {
    let scratch = Scratch::new();
    let layer = json!({"file": "in.seg.nrrd", "layer": 0, "saved_in_place": true});
    let project = json!({"version": 1, "scan": {"file": "scan.nii"}, "label_layers": [layer]});
    scratch.write("one.voxcarve.json", project.to_string());
    let mut driver = launch(&scratch, "one.voxcarve.json", None);
    paint(driver.document(), (2, 30..31));
    driver.key(CTRL, Key::S);
    assert!(driver.shows("has a label layer that this save leaves out"));
    assert_eq!(segments_in(&scratch, "in.seg.nrrd"), overlapping_segments());
    driver.click("Replace");
    assert_eq!(segments_in(&scratch, "in.seg.nrrd").as_array().unwrap().len(), 2);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn what_is_made_from_a_dicom_series_goes_beside_its_folder_with_imports() {
    let scratch = Scratch::new();
    let folder = scratch.path("ct");
    std::fs::create_dir(&folder).unwrap();
    for slice in shared("imports/dicom/mr_codec_rle").read_dir().unwrap().flatten() {
        std::fs::copy(slice.path(), folder.join(slice.file_name())).unwrap();
    }
    let slices = Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()));
    let mut driver = launch(&scratch, slices[0].to_str().unwrap(), None);
    driver.key(CTRL, Key::S);
    driver.tap(Key::Enter);
    assert!(scratch.path("ct_edited.nii.gz").exists(), "{}", driver.notices());
    driver.document().ensure_labels().unwrap();
    driver.settle();
    driver.choose(&["Labels", "Layers", "Save all layers in one file…"]);
    driver.tap(Key::Enter);
    assert!(scratch.path("ct_labels.seg.nrrd").exists(), "{}", driver.notices());
    assert_eq!(folder.read_dir().unwrap().count(), slices.len());
}
