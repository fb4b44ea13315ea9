//! Label layers that share a segmentation file.

use std::fs;

use serde_json::json;
use voxcarve_document::{Document, DocumentLayer, OpenRequest, OpenedLabels};
use voxcarve_edit::{Action, Backend, Edit, Options, Region};
use voxcarve_volume::Progress;

use super::label_numbers::rig::*;
use crate::support::{CommandExt, shared};

const ORGANS: Row = [0, 0, 1, 1, 2, 0, 0, 0];
const LESION: Row = [0, 0, 0, 1, 1, 0, 0, 0];
const NAMES: [&str; 4] = ["0 1 Liver", "0 2 Spleen", "0 3 Empty", "1 1 Lesion"];

/// Two layers as Slicer writes them, cropped to voxels 2 to 4.
fn with_segmentation(name: &str) -> Rig {
    let mut header =
        "NRRD0004\ntype: unsigned char\ndimension: 4\nspace: right-anterior-superior\n\
        sizes: 2 3 1 1\nspace directions: none (1,0,0) (0,1,0) (0,0,1)\n\
        kinds: list domain domain domain\nencoding: raw\nspace origin: (2,0,0)\n"
            .to_owned();
    for (index, segment) in NAMES.iter().enumerate() {
        let [layer, number, name] = Vec::from_iter(segment.split(' '))[..] else { unreachable!() };
        for (key, value) in [
            ("Color", "1 0 0"),
            ("ID", &format!("id_{name}")),
            ("LabelValue", number),
            ("Layer", layer),
            ("Name", name),
            ("Tags", &format!("Kept:{name}|")),
        ] {
            header += &format!("Segment{index}_{key}:={value}\n");
        }
    }
    let rig = Rig::new();
    rig.0.write(name, [header.as_bytes(), b"\n", &[1, 0, 1, 1, 2, 1]].concat());
    rig
}

fn with(mut row: Row, x: usize, number: u32) -> Row {
    row[x] = number;
    row
}

fn count_in(rig: &Rig, name: &str, text: &str) -> usize {
    String::from_utf8_lossy(&fs::read(rig.0.path(name)).unwrap()).matches(text).count()
}

fn activate(document: &mut Document, index: usize) {
    document.activate_label_layer(ids(document)[index]).unwrap();
}

#[test]
fn each_layer_opens_with_its_segments() {
    let rig = with_segmentation("in.seg.nrrd");
    rig.0.write("in.names.txt", "1 0 0 0 1 1 1 \"Of in.nii\"\n");
    let mut document = rig.open(Some("in.seg.nrrd"));
    assert_eq!(rows(&mut document), [ORGANS, LESION]);
    assert_eq!(titles(&document), ["1  Liver", "2  Spleen", "3  Empty"]);
    assert_eq!(document.label_names().style(1).rgb, [255, 0, 0]);
    activate(&mut document, 1);
    assert_eq!(titles(&document), ["1  Lesion"]);
    assert!(!document.has_unsaved_work());
}

#[test]
fn saving_one_layer_saves_those_of_its_file() {
    for (input, output) in [("in.seg.nrrd", "out.seg.nrrd"), ("in.nrrd", "in.nrrd")] {
        let rig = with_segmentation(input);
        let mut document = rig.open(Some(input));
        rename(&mut document, 2, "Kidney");
        activate(&mut document, 1);
        paint(&mut document, 7, 70_000);
        let layers = ids(&document);
        assert_eq!(rig.save(&mut document, &layers[1..], output), [""; 0]);
        assert!(!document.has_unsaved_work());
        assert_eq!(rig.rows(output), [ORGANS, with(LESION, 7, 70_000)]);
        assert_eq!(
            rig.names(output),
            ["0 1 Liver", "0 2 Kidney", "0 3 Empty", "1 1 Lesion", "1 70000 Label 70000"]
        );
        assert_eq!(count_in(&rig, output, "Kept:"), 4);
        assert!(!rig.0.path(output).with_file_name("out.names.txt").exists());
    }
}

#[test]
fn a_layer_goes_where_those_of_its_file_do() {
    let rig = with_segmentation("in.seg.nrrd");
    let mut document = rig.open(Some("in.seg.nrrd"));
    let [first, second] = [0, 1].map(|index| DocumentLayer::Labels(ids(&document)[index]));
    let out = rig.0.path("out.seg.nrrd");
    document.set_destination(first, Some(out.clone()));
    assert_eq!(document.destination(second), Some(&*out));
    let layers = ids(&document);
    rig.save(&mut document, &layers[1..], "other.seg.nrrd");
    assert_eq!(document.destination(first), Some(&*rig.0.path("other.seg.nrrd")));
}

#[test]
fn a_removed_layer_leaves_the_file_with_a_warning_and_undo_brings_it_back() {
    let rig = with_segmentation("in.seg.nrrd");
    let mut document = rig.open(Some("in.seg.nrrd"));
    let layers = ids(&document);
    document.remove_label_layer(layers[0]).unwrap();
    let warnings = rig.save(&mut document, &layers[1..], "in.seg.nrrd");
    assert!(warnings[0].contains("without 1 of the 2 label layers"), "{warnings:?}");
    assert_eq!(rig.rows("in.seg.nrrd"), [LESION]);
    assert_eq!(count_in(&rig, "in.seg.nrrd", "Kept:Lesion"), 1);

    document.undo().unwrap();
    assert!(document.has_unsaved_work());
    assert_eq!(rig.save(&mut document, &layers[..1], "in.seg.nrrd"), [""; 0]);
    assert_eq!(rig.rows("in.seg.nrrd"), [ORGANS, LESION]);
    assert_eq!(rig.names("in.seg.nrrd"), NAMES);
}

#[test]
fn layers_from_anywhere_join_a_file() {
    let rig = with_segmentation("in.seg.nrrd");
    let vessels = [9, 0, 0, 0, 0, 0, 0, 9];
    rig.write("vessels.nii", vessels);
    rig.0.write("vessels.names.txt", "9 0 0 255 1 1 1 \"Aorta\"\n");
    let mut document = rig.open(Some("in.seg.nrrd"));
    let added = [
        document.add_label_layer("", Some(rig.read("vessels.nii"))).unwrap(),
        document.duplicate_label_layer(ids(&document)[1]).unwrap(),
        document.add_label_layer("Nothing", None).unwrap(),
    ];
    rig.save(&mut document, &added, "in.seg.nrrd");
    assert_eq!(rig.rows("in.seg.nrrd"), [ORGANS, LESION, vessels, LESION, [0; LENGTH]]);
    assert_eq!(rig.names("in.seg.nrrd")[4..], ["2 9 Aorta", "3 1 Lesion"]);
    assert_eq!(count_in(&rig, "in.seg.nrrd", "id_Lesion"), 1);
    assert_eq!(document.layers_sharing_file(added[0]), ids(&document));
}

#[test]
fn a_file_that_is_open_twice_is_not_doubled() {
    let rig = with_segmentation("in.seg.nrrd");
    let mut document = rig.open_journalled(Some("in.seg.nrrd"));
    document.add_label_layer("", Some(rig.read("in.seg.nrrd"))).unwrap();
    paint(&mut document, 0, 2);
    let layers = ids(&document);
    rig.save(&mut document, &layers[..1], "in.seg.nrrd");
    assert_eq!(layers.len(), 4);
    assert_eq!(rig.rows("in.seg.nrrd"), [with(ORGANS, 0, 2), LESION]);

    // No file holds the second copy any more.
    assert!(document.is_layer_unsaved(DocumentLayer::Labels(layers[2])));
    let expected = rows(&mut document);
    assert_eq!(rows(&mut rig.crash_and_recover(document, None)), expected);
}

#[test]
fn a_layer_that_is_saved_alone_says_so_and_stays_in_its_file() {
    let rig = with_segmentation("in.seg.nrrd");
    let mut document = rig.open(Some("in.seg.nrrd"));
    let layers = ids(&document);
    let warnings = rig.save(&mut document, &layers[..1], "organs.nii");
    assert!(warnings[0].contains("holds one label layer"), "{warnings:?}");
    assert_eq!(rig.rows("organs.nii"), [ORGANS]);
    assert_eq!(rig.names("organs.nii"), NAMES[..3]);
    let alone = OpenedLabels::read_alone(&rig.0.path("organs.nii"), &Progress::default()).unwrap();
    assert_eq!(alone.layer.grid(), document.grid());

    rig.save(&mut document, &layers[1..], "in.seg.nrrd");
    assert_eq!(rig.names("in.seg.nrrd"), NAMES);
}

#[test]
fn layers_are_recovered_into_their_file() {
    for reopened in [None, Some("in.seg.nrrd")] {
        let rig = with_segmentation("in.seg.nrrd");
        let mut document = rig.open_journalled(Some("in.seg.nrrd"));
        let third = document.add_label_layer("Third", None).unwrap();
        activate(&mut document, 2);
        paint(&mut document, 6, 70_000);
        rig.save(&mut document, &[third], "in.seg.nrrd");
        activate(&mut document, 1);
        paint(&mut document, 0, 5);
        let expected = rows(&mut document);

        let mut document = rig.crash_and_recover(document, reopened);
        assert_eq!(rows(&mut document), expected);
        let layers = ids(&document);
        assert_eq!(rig.save(&mut document, &layers[1..2], "in.seg.nrrd"), [""; 0]);
        assert_eq!(rig.rows("in.seg.nrrd"), expected);
        assert_eq!(count_in(&rig, "in.seg.nrrd", "Kept:"), 4);
    }
}

#[test]
fn apply_edits_one_layer_and_keeps_the_others() {
    let rig = with_segmentation("in.seg.nrrd");
    let renumber = || json!([{"where": {"label": 1}, "do": {"paint": 2}}]);
    let words = "--labels in.seg.nrrd --labels-out out.seg.nrrd";
    let report = rig.apply(renumber(), &format!("{words} --json")).succeeds();
    assert!(report.contains("the first of its 2 label layers"), "{report}");
    assert_eq!(rig.rows("out.seg.nrrd"), [[0, 0, 2, 2, 2, 0, 0, 0], LESION]);
    assert_eq!(rig.names("out.seg.nrrd"), NAMES);

    rig.apply(renumber(), &format!("{words} --layer 1 --clear-header")).succeeds();
    assert_eq!(rig.rows("out.seg.nrrd"), [ORGANS, LESION.map(|number| 2 * number)]);
    let error = rig.apply(renumber(), &format!("{words} --layer 2")).fails();
    assert!(error.contains("there is no layer 2"), "{error}");

    let words = "--labels in.seg.nrrd --layer 1 --labels-out lesion.nii --json";
    assert!(rig.apply(json!([]), words).succeeds().contains("holds one label layer"));
    assert_eq!(rig.rows("lesion.nii"), [LESION]);
    assert_eq!(rig.names("lesion.nii"), ["0 1 Lesion"]);
}

#[test]
fn names_travel_between_a_segmentation_and_a_names_file() {
    let rig = with_segmentation("in.seg.nrrd");
    let convert = |from: &str, to: &str| {
        let progress = &Progress::default();
        let layers = OpenedLabels::read_alone(&rig.0.path(from), progress).unwrap().into_layers();
        OpenedLabels::save(&layers, &rig.0.path(to), layers[0].file.header(), progress).unwrap()
    };
    assert!(convert("in.seg.nrrd", "organs.nii.gz")[0].contains("just the first of 2"));
    assert_eq!(convert("organs.nii.gz", "back.seg.nrrd"), [""; 0]);
    assert_eq!(rig.rows("back.seg.nrrd"), [ORGANS]);
    assert_eq!(rig.names("back.seg.nrrd"), NAMES[..3]);
    assert!(!rig.0.path("back.names.txt").exists());
}

#[test]
fn segments_keep_their_fields_on_another_grid() {
    let rig = with_segmentation("in.seg.nrrd");
    let convert = |words: &str| {
        rig.0.voxcarve().arg("convert").args(words.split_whitespace()).succeeds();
    };
    convert("in.seg.nrrd -o fine.seg.nrrd --spacing 0.5,1,1");
    convert("scan.nii --labels in.seg.nrrd --labels-out padded.seg.nrrd --pad 2");
    let words = "--labels fine.seg.nrrd --resample-labels --labels-out back.seg.nrrd";
    rig.apply(json!([]), words).succeeds();
    for name in ["padded.seg.nrrd", "back.seg.nrrd"] {
        assert_eq!(rig.rows(name), [ORGANS, LESION], "{name}");
        assert_eq!(rig.names(name), NAMES, "{name}");
        assert_eq!(count_in(&rig, name, "Kept:"), 4, "{name}");
    }
    convert("in.seg.nrrd -o cleared.seg.nrrd --pad 2 --clear-header");
    assert_eq!(count_in(&rig, "cleared.seg.nrrd", "Kept:"), 0);
}

#[test]
fn segments_that_join_another_file_are_said_to_lose_their_fields() {
    let rig = with_segmentation("in.seg.nrrd");
    let renumber = json!([{"where": {"label": 1}, "do": {"paint": 2}}]);
    rig.apply(renumber, "--labels in.seg.nrrd --labels-out other.seg.nrrd").succeeds();
    let layers = ["in.seg.nrrd", "other.seg.nrrd"].map(|name| rig.read(name).into_layers());
    let layers = Vec::from_iter(layers.into_iter().flatten());
    let path = rig.0.path("both.seg.nrrd");
    let notes = OpenedLabels::save(&layers, &path, layers[0].file.header(), &Progress::default());
    let [note] = &notes.unwrap()[..] else { panic!("there is not just one note") };
    assert!(note.contains("the segments of other.seg.nrrd keep their names"), "{note}");
}

#[test]
fn a_loaded_segmentation_gains_no_segments_from_the_labels_that_it_replaces() {
    let rig = with_segmentation("in.seg.nrrd");
    rig.write("vessels.nii", [9; LENGTH]);
    rig.0.write("vessels.names.txt", "9 0 0 255 1 1 1 \"Aorta\"\n");
    let mut document = rig.open(Some("vessels.nii"));
    document.load_labels(rig.read("in.seg.nrrd")).unwrap();
    assert!(!document.has_unsaved_work());
    let layers = ids(&document);
    rig.save(&mut document, &layers, "out.seg.nrrd");
    assert_eq!(rig.names("out.seg.nrrd"), NAMES);
    document.undo().unwrap();
    assert_eq!(titles(&document), ["9  Aorta"]);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_dicom_seg_is_said_to_name_its_patient_when_the_header_is_cleared_with_imports() {
    let rig = Rig::new();
    let notes = |words: &[&str]| {
        let mut command = rig.0.voxcarve();
        command.arg("convert").arg(shared("imports/dicom-seg/liver/ct"));
        command.arg("--labels").arg(shared("imports/dicom-seg/liver/liver.dcm"));
        let output = command.arg("--labels-out").args(words).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(notes(&["out.seg.dcm"]), "");
    assert!(notes(&["out.seg.dcm", "--clear-header"]).contains("still names the patient"));
    assert!(notes(&["out.seg.nrrd"]).contains("such as their terminology"));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_dicom_seg_is_saved_and_recovered_after_the_header_is_cleared_with_imports() {
    let rig = Rig::new();
    let open = || {
        let mut request = OpenRequest::scan(shared("imports/dicom-seg/liver/ct"));
        request.labels = Some(shared("imports/dicom-seg/liver/partial_overlaps.dcm"));
        let opened = request.read(&Progress::default()).unwrap();
        Document::new(opened, Options::default().with_backend(Backend::Cpu)).unwrap()
    };
    let renumber_all = |document: &mut Document, number| {
        let action = Action::Paint(document.code_for(number).unwrap());
        assert!(document.apply(&Edit::new("Merge", !Region::Label(0), action)).unwrap() > 0);
    };
    let mut document = open();
    document.start_journal(&rig.0.path("journals")).unwrap();
    document.clear_header_text();
    renumber_all(&mut document, 70_000);
    let layers = ids(&document);
    rig.save(&mut document, &layers[..1], "out.seg.dcm");
    activate(&mut document, 1);
    renumber_all(&mut document, 9);
    let expected = rows(&mut document);

    let mut document = rig.recover_into(open(), document);
    assert!(rows(&mut document) == expected);
    assert_eq!(document.layers_sharing_file(layers[0]), layers);
}
