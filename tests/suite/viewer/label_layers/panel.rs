use std::fs;

use egui::{Key, Modifiers};
use voxcarve_edit::Fault;
use voxcarve_io::LabelTable;
use voxcarve_viewer::scan::Overwrite;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::*;
use crate::viewer::driver::{AXIAL, CTRL, Driver, options};

const SEG: [Band; 2] = [(1, 0..20), (2, 20..30)];

/// Opens `seg.nii` with only a slice to draw, and no place for the scan.
fn launch(scratch: &Scratch) -> Driver {
    let mut options = options(scratch, scenes::write(scratch, "scan.nii", &scenes::plates()));
    scratch.write("seg.names.txt", "1 200 0 0 1 1 1 \"liver\"\n2 0 200 0 1 1 1 \"kidney\"\n");
    options.open.labels = Some(write_bands(scratch, "seg.nii", &SEG));
    options.destinations.scan = None;
    let mut driver = Driver::launch(options);
    driver.scan().layout.maximised = Some(AXIAL);
    driver.settle();
    driver
}

fn add_layer(driver: &mut Driver, file: PathBuf) {
    driver.choose(&["Layers", "Add a layer from a file…"]);
    driver.enter_path(&file);
}

fn write_stretched(scratch: &Scratch, name: &str, band: Band) -> PathBuf {
    let grid = Grid::with_spacing(scenes::DIMS, [2.0; 3]).unwrap();
    let bands = [band];
    let labels = Volume::from_fn(grid, Encoding::U8, |[x, ..]| label_at(x, &bands).into());
    scenes::write(scratch, name, &labels)
}

#[test]
fn layers_are_added_renamed_hidden_and_removed_from_their_list() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    assert!(!driver.shows("Layer seg"));
    driver.choose(&["Layers", "Duplicate this layer"]);
    driver.choose(&["Menu of layer seg copy", "Rename"]);
    driver.enter("Mine");
    driver.click("Show layer seg");
    assert_eq!(layers(driver.document()), ["seg", "[Mine*]"]);
    assert!(!driver.document().label_layers()[0].is_shown && driver.shows("1  liver"));

    driver.choose(&["Menu of layer Mine", "Remove"]);
    assert!(driver.shows("Remove the layer Mine?"));
    driver.tap(Key::Enter);
    assert!(layers(driver.document()) == ["[seg]"] && !driver.shows("Layer seg"));
    driver.key(CTRL, Key::Z);
    driver.click("Layer Mine");
    assert_eq!(layers(driver.document()), ["seg", "[Mine*]"]);
    expect(driver.document(), "Mine", &SEG);
}

#[test]
fn a_reference_on_another_grid_is_asked_about_and_compared() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    add_layer(&mut driver, write_stretched(&scratch, "truth.nii", (1, 10..30)));
    driver.click("Match voxel for voxel");
    assert_eq!(layers(driver.document()), ["[seg]", "truth"]);
    driver.choose(&["Menu of layer truth", "Compare with this one"]);
    assert!(driver.shows("truth as the reference") && driver.shows("0.5000"));
    let truth = id(driver.document(), "truth");
    assert_eq!(driver.document().reference_label_layer(), Some(truth));
    assert!(driver.canvas().highlights_differences());
    assert!(driver.shows("32,000 of the labels against truth"));
    driver.choose(&["Close", "Menu of layer truth", "Stop comparing"]);
    assert!(driver.document().reference_label_layer().is_none());
    assert!(!driver.canvas().highlights_differences());
}

#[test]
fn each_layer_is_saved_to_its_own_file_with_its_names() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    add_layer(&mut driver, write_bands(&scratch, "truth.nii", &[(1, 4..24)]));
    paint(driver.document(), (2, 0..3));
    driver.choose(&["Layers", "New layer"]);
    paint(driver.document(), (1, 10..40));
    name_label(driver.document(), 1, "lesion");
    driver.click("Layer truth");

    for (second, refusal) in [("a.nii", "in one file"), ("a.nii.gz", "one names file")] {
        driver.key(CTRL, Key::S);
        driver.enter_path(&scratch.path("a.nii"));
        driver.enter_path(&scratch.path(second));
        assert!(driver.notices().contains(refusal), "{}", driver.notices());
        assert!(!scratch.path("a.nii").exists());
    }
    driver.key(CTRL, Key::Q);
    driver.click("Save");
    for title in ["Save the layer seg", "Save the layer Labels"] {
        assert!(driver.shows(title));
        driver.tap(Key::Enter);
    }
    assert_eq!(layers(driver.document()), ["seg", "[truth]", "Labels"]);
    expect_file(&scratch, "seg_edited.nii", &[(1, 3..20), (2, 0..3), (2, 20..30)]);
    expect_file(&scratch, "scan_labels.nii", &[(1, 10..40)]);
    for (file, name) in [("seg_edited.names.txt", "liver"), ("scan_labels.names.txt", "lesion")] {
        assert_eq!(LabelTable::open(scratch.path(file)).unwrap().labels[&1].name, name);
    }
    let layers = driver.document().label_layers();
    let files = layers.iter().map(|layer| layer.file.unwrap().file_name().unwrap());
    assert!(files.eq(["seg_edited.nii", "truth.nii", "scan_labels.nii"]));
}

#[test]
fn every_layer_is_saved_after_the_gpu_is_lost() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    paint(driver.document(), (2, 0..20));
    driver.choose(&["Layers", "Duplicate this layer"]);
    paint(driver.document(), (5, 25..45));
    driver.settle();
    driver.document().raw_editor().unwrap().inject_fault(Fault::DeviceLost);
    driver.key(CTRL.plus(Modifiers::SHIFT), Key::S);
    driver.enter_path(&scratch.path("first.nii"));
    driver.enter_path(&scratch.path("second.nii"));
    assert!(driver.notices().contains("saved from the journal"), "{}", driver.notices());
    expect_file(&scratch, "first.nii", &[(2, 0..30)]);
    expect_file(&scratch, "second.nii", &[(2, 0..25), (5, 25..45)]);
}

#[test]
fn layers_are_offered_after_a_crash() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    driver.choose(&["Layers", "New layer"]);
    paint(driver.document(), (4, 10..40));
    driver.click("Layer seg");
    drop(driver);
    let mut driver = launch(&scratch);
    driver.click("Recover");
    assert_eq!(layers(driver.document()), ["[seg]", "Labels*"]);
    expect(driver.document(), "seg", &SEG);
    expect(driver.document(), "Labels", &[(4, 10..40)]);
}

#[test]
fn a_label_is_moved_only_as_far_as_locks_let_it_arrive() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    scratch.write("other.names.txt", "1 1 2 3 1 1 1 \"lesion\"\n6 0 0 9 1 1 1 \"liver\"\n");
    add_layer(&mut driver, write_bands(&scratch, "other.nii", &[(1, 15..35), (6, 40..44)]));
    driver.document().lock_label(2, true);
    driver.choose(&["Menu of layer other", "Move a label from it", "1  lesion"]);
    let moved = [(1, 0..15), (3, 15..35), (2, 20..30)];
    expect(driver.document(), "seg", &moved);
    expect(driver.document(), "other", &[(1, 20..30), (6, 40..44)]);
    let style = driver.document().label_names().style(3);
    assert_eq!((style.name.as_str(), style.rgb), ("lesion", [1, 2, 3]));

    driver.choose(&["Menu of layer other", "Copy a label from it", "6  liver"]);
    expect(driver.document(), "seg", &[&moved[..], &[(1, 40..44)]].concat());
    let steps = ["Copy lesion from other", "Erase lesion from other", "Copy liver from other"];
    assert_eq!(driver.history(), steps);
    driver.document().go_to_step(0).unwrap();
    assert_eq!(layers(driver.document()), ["[seg]", "other"]);
    assert!(!driver.document().label_names().is_listed(3));
}

#[test]
fn a_mask_becomes_a_label_in_one_step_within_the_masking() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    driver.scan().scope.masking.overwrite = Overwrite::Only(2);
    driver.choose(&["Layers", "Add a mask as a label…"]);
    driver.enter_path(&write_bands(&scratch, "spleen.nii.gz", &[(255, 15..35)]));
    expect(driver.document(), "seg", &[(1, 0..20), (3, 20..35)]);
    assert!(driver.history() == ["Add mask spleen"] && driver.shows("3  spleen"));
    assert!(driver.document().volumes().is_empty());
    driver.key(CTRL, Key::Z);
    expect(driver.document(), "seg", &SEG);
    assert!(!driver.shows("3  spleen") && !driver.document().has_unsaved_work());
}

#[test]
fn a_folder_of_masks_is_asked_about_once_and_survives_a_bad_file() {
    let scratch = Scratch::new();
    let mut driver = launch(&scratch);
    fs::create_dir(scratch.path("masks")).unwrap();
    write_stretched(&scratch, "masks/aorta.nii", (1, 32..34));
    scratch.write("masks/broken.nii", "not a mask");
    write_bands(&scratch, "masks/colon.nii", &[]);
    write_stretched(&scratch, "masks/kidney.nii", (1, 40..44));
    driver.choose(&["Layers", "Add a folder of masks…"]);
    driver.enter_path(&scratch.path("masks"));
    driver.click("Match voxel for voxel");
    expect(driver.document(), "seg", &[&SEG[..], &[(3, 32..34), (2, 40..44)]].concat());
    let notices = driver.notices();
    for text in ["broken.nii", "Added 3 masks", "No voxel changed for colon"] {
        assert!(notices.contains(text), "{notices}");
    }
    assert_eq!(driver.document().label_names().name_of(4), "colon");
}
