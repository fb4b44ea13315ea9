//! Numbers through a document's history, layers and journal.

use voxcarve_edit::{Action, Connectivity, Edit, Region};
use voxcarve_io::LabelTable;

use super::*;

#[test]
fn labels_are_listed_and_named_by_number() {
    let rig = Rig::new();
    rig.write("in.nii", ATLAS);
    rig.0.write("in.names.txt", "70000 1 2 3 1 1 1 \"Absent\"\n65536 1 2 3 1 1 1 \"Cortex\"\n");
    let mut document = rig.open(Some("in.nii"));
    assert!(!document.has_unsaved_work());
    rename(&mut document, ALLEN, "Su3");
    assert_eq!(document.history().steps()[0].name, "Rename label 614454277");
    let expected = [
        "Label 1",
        "Label 65535",
        "65536  Cortex",
        "70000  Absent",
        "Label 614454276",
        "614454277  Su3",
    ];
    assert_eq!(titles(&document), expected);
    let layers = ids(&document);
    rig.save(&mut document, &layers, "in.nii");
    assert_eq!(titles(&rig.open(Some("in.nii"))), expected);
}

#[test]
fn a_number_whose_code_is_an_alias_is_a_label_of_its_own() {
    let rig = Rig::new();
    let mut document = rig.open(None);
    paint(&mut document, 0, ALLEN);
    let alias = document.code_for(ALLEN).unwrap();
    paint(&mut document, 1, alias.into());
    let layers = ids(&document);
    rig.save(&mut document, &layers, "out.nii");
    assert_eq!(rig.rows("out.nii"), [[ALLEN, alias.into(), 0, 0, 0, 0, 0, 0]]);
}

#[test]
fn loading_undoing_and_duplicating_keep_every_number() {
    let rig = Rig::new();
    let first = [65_535, 65_534, 1, 0, 0, 0, 0, 0];
    let second = [70_000, 80_000, 1, ALLEN, 0, 0, 0, 0];
    rig.write("first.nii", first);
    rig.write("second.nii", second);
    rig.write("third.nii", ATLAS);
    let mut document = rig.open(Some("first.nii"));
    document.load_labels(rig.read("second.nii")).unwrap();
    let copy = document.duplicate_label_layer(ids(&document)[0]).unwrap();
    document.add_label_layer("", Some(rig.read("third.nii"))).unwrap();
    assert_eq!(rows(&mut document), [second, second, ATLAS]);
    document.undo().unwrap();
    assert_eq!(rows(&mut document), [first, second, ATLAS]);
    rig.save(&mut document, &[copy], "copy.nii");
    assert_eq!(rig.rows("copy.nii"), [second]);

    document.redo().unwrap();
    document.set_reference_label_layer(ids(&document).pop());
    let differing = second.iter().zip(ATLAS).filter(|(own, other)| *own != other).count();
    assert_eq!(document.labels_differing_from_reference().unwrap(), Some(differing as u64));
}

#[test]
fn imported_names_go_to_their_numbers() {
    let rig = Rig::new();
    rig.write("in.nii", [70_000, ALLEN, 0, 0, 0, 0, 0, 0]);
    let mut document = rig.open(Some("in.nii"));
    let table = LabelTable::parse("index\tname\n65535\tNarrow\n70000\tWide\n").unwrap();
    document.import_label_names(table).unwrap();
    assert_eq!(titles(&document), ["65535  Narrow", "70000  Wide", "Label 614454277"]);
}

#[test]
fn islands_get_the_numbers_that_they_would_as_small_labels() {
    let rig = Rig::new();
    rig.write("in.nii", [7, 7, 0, 7, 0, 7, 65_536, ALLEN]);
    let mut document = rig.open(Some("in.nii"));
    for (first, [second, third]) in [
        (None, [ALLEN + 1, ALLEN + 2]),
        (None, [ALLEN + 1, ALLEN + 2]),
        (Some(65_535), [65_535, 65_537]),
        (Some(6), [6, 8]),
    ] {
        let first_label = first.map(|number| document.code_for(number).unwrap());
        let connectivity = Connectivity::Faces;
        let split = Action::SplitIslands { label: 7, first_label, connectivity, min_ml: 0.0 };
        document.apply(&Edit::new("Split", Region::All, split)).unwrap();
        assert_eq!(rows(&mut document), [[7, 7, 0, second, 0, third, 65_536, ALLEN]]);
        assert!(titles(&document).contains(&format!("Label {third}")));
        document.undo().unwrap();
    }
}

#[test]
fn numbers_and_names_are_recovered_over_a_save() {
    for reopened in [None, Some("in.nii"), Some("other.nii")] {
        let rig = Rig::new();
        rig.write("in.nii", ATLAS);
        rig.write("other.nii", [65_534, 65_533, 90_000, 0, 0, 0, 0, 0]);
        let mut document = rig.open_journalled(Some("in.nii"));
        paint(&mut document, 0, 70_000);
        let layers = ids(&document);
        rig.save(&mut document, &layers, "out.nii");
        paint(&mut document, 7, u32::MAX);
        rename(&mut document, u32::MAX, "Last");
        let expected = rows(&mut document);

        let mut document = rig.crash_and_recover(document, reopened);
        assert_eq!(rows(&mut document), expected);
        assert_eq!(titles(&document).last().unwrap(), "4294967295  Last");
        assert_eq!(rows(&mut rig.crash_and_recover(document, None)), expected);
    }
}

#[test]
fn a_save_with_no_bricks_over_it_is_recovered_by_number() {
    let rig = Rig::new();
    let mut document = rig.open_journalled(None);
    paint(&mut document, 0, 70_000);
    paint(&mut document, 1, ALLEN);
    let layers = ids(&document);
    rig.save(&mut document, &layers, "out.nii");
    rename(&mut document, 70_000, "Cortex");
    let mut document = rig.crash_and_recover(document, None);
    assert_eq!(rows(&mut document), [[70_000, ALLEN, 0, 0, 0, 0, 0, 0]]);
    assert_eq!(titles(&document), ["70000  Cortex", "Label 614454277"]);
}
