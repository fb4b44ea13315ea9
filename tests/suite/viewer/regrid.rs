//! Cropping, padding and resampling, and volumes as masks.

use std::fs;

use egui::Key;
use nalgebra::Matrix4;
use voxcarve_canvas::OverlayWithProfile;
use voxcarve_document::{OpenedLabels, OpenedVolume, VolumeId};
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_io::LabelFit;
use voxcarve_raycast::CropBox;
use voxcarve_volume::{Encoding, Grid, Progress, Volume, VoxelBox};

use super::driver::{AXIAL, CTRL, Driver};
use super::scenes;
use crate::support::{CommandExt, Scratch};

const BLOCK: VoxelBox = VoxelBox { min: [8, 10, 10], end: [28, 30, 30] };
const CORE: VoxelBox = VoxelBox { min: [12, 16, 16], end: [20, 24, 24] };

fn block() -> Volume {
    scenes::volume(|at| 200.0 * f64::from(BLOCK.contains(at)))
}

/// The core as 1, on voxels of 2 mm.
fn coarse_core() -> Volume {
    let affine = Matrix4::new_scaling(2.0).append_translation(&[0.5; 3].into());
    let is_core = |at: [usize; 3]| CORE.contains(at.map(|index| 2 * index)).into();
    Volume::from_fn(Grid::new([14; 3], affine).unwrap(), Encoding::F32, is_core)
}

fn add_overlay(driver: &mut Driver, scratch: &Scratch) -> VolumeId {
    let path = scenes::write(scratch, "brain.nii", &coarse_core());
    let opened = OpenedVolume::read(&path, 0, &Progress::default()).unwrap();
    let id = driver.canvas().add_overlay(OverlayWithProfile::new(opened)).unwrap();
    driver.settle();
    id
}

/// A layer in which a box has label 3.
fn add_layer(driver: &mut Driver, scratch: &Scratch, name: &str, labelled: VoxelBox) {
    let labels = scenes::volume(|at| 3.0 * f64::from(labelled.contains(at)));
    let path = scenes::write(scratch, &format!("{name}.nii"), &labels);
    let header = driver.document().header(Layer::Scan).unwrap();
    let opened = OpenedLabels::read(&path, header, LabelFit::AsTheyLie, &Progress::default());
    driver.document().add_label_layer(name, Some(opened.unwrap())).unwrap();
    driver.settle();
}

fn run_recipe(driver: &mut Driver, scratch: &Scratch, region: &str) {
    let text = format!(r#"{{"version": 1, "edits": [{{"where": {region}, "do": {{"set": 0}}}}]}}"#);
    driver.choose(&["Recipes", "Run a recipe file…"]);
    driver.enter_path(&scratch.write("clear.json", text));
}

fn box_of(volume: &Volume) -> VoxelBox {
    VoxelBox::around(volume.grid().dims(), |at| volume.value(at) > Some(0.0)).unwrap()
}

fn open_dialog(driver: &mut Driver) {
    driver.choose(&["File", "Crop, pad or resample…"]);
}

#[test]
fn an_overlay_guards_its_voxels_from_tools_and_recipes_and_history_replays() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &block());
    let overlay = add_overlay(&mut driver, &scratch);
    // Leave the Overlays tab, whose list also has a control named "brain".
    driver.click("Slices");
    driver.choose(&["Masking", "Mask by", "brain", "Only outside"]);
    driver.tap(Key::Num2);
    driver.drag(AXIAL, &[[9.0, 20.0, 20.0], [26.0, 20.0, 20.0]]);
    let along = [11, 12, 19, 20].map(|x| driver.value([x, 20, 20]));
    assert_eq!(along, [0.0, 200.0, 200.0, 0.0]);
    run_recipe(&mut driver, &scratch, r#""all""#);
    assert_eq!(driver.notices(), "clear.json (outside brain) is done.");
    let kept = driver.voxels(Layer::Scan);
    assert!(kept == scenes::volume(|at| 200.0 * f64::from(CORE.contains(at))));

    driver.canvas().remove_overlay(overlay);
    driver.drag(AXIAL, &[[15.0, 20.0, 20.0]]);
    run_recipe(&mut driver, &scratch, r#""all""#);
    assert!(driver.notices().contains("the overlay that masks has been removed"));
    assert!(driver.voxels(Layer::Scan) == kept);

    driver.choose(&["Recipes", "Export history as a recipe…"]);
    driver.enter_path(&scratch.path("history.json"));
    assert!(driver.notices().contains("--volume brain=brain.nii"), "{}", driver.notices());
    driver.key(CTRL, Key::S);
    let words = "apply history.json scan.nii -o again.nii --volume brain=brain.nii";
    scratch.voxcarve().args(words.split(' ')).succeeds();
    assert!(
        fs::read(scratch.path("out.nii")).unwrap() == fs::read(scratch.path("again.nii")).unwrap()
    );

    // The history still uses the name "brain" for the first file, so a new volume gets another.
    let other = driver.document().add_volume(OpenedVolume::of_voxels("brain", block())).unwrap();
    assert_eq!(driver.document().volume(other).unwrap().opened.name, "brain 2");
}

#[test]
fn a_recipe_asks_for_the_volume_that_it_names() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &block());
    run_recipe(&mut driver, &scratch, r#"{"not": {"volume": {"name": "brain", "min": 1}}}"#);
    assert!(driver.shows("needs a volume named \"brain\"") && driver.history().is_empty());
    driver.click("Open it…");
    driver.enter_path(&scenes::write(&scratch, "sub-01_mask.nii", &coarse_core()));
    assert_eq!(box_of(&driver.voxels(Layer::Scan)), CORE);
}

#[test]
fn another_label_layer_masks_until_it_becomes_the_active_one() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &block());
    add_layer(&mut driver, &scratch, "work", VoxelBox::EMPTY);
    add_layer(&mut driver, &scratch, "organ", CORE);
    driver.choose(&["Masking", "Mask by", "layer organ"]);
    let paint_all = |driver: &mut Driver| {
        driver.scan().preview.run(Edit::new("Paint", Region::All, Action::Paint(1)));
        driver.settle();
    };
    paint_all(&mut driver);
    assert_eq!(box_of(&driver.voxels(Layer::Labels)), CORE);

    let organ = driver.document().label_layers()[1].id;
    driver.document().activate_label_layer(organ).unwrap();
    paint_all(&mut driver);
    assert!(driver.notices().contains("is now the active one") && driver.history().len() == 1);
}

#[test]
fn a_cropped_copy_keeps_its_voxels_where_they_are_in_the_world() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &block());
    add_layer(&mut driver, &scratch, "seg", CORE);
    let save = |driver: &mut Driver, name: &str, bounds: VoxelBox| {
        let [nx, ny, nz] = bounds.size();
        assert!(
            driver.shows(&format!("{nx} × {ny} × {nz} voxels")) && driver.shows("No value changes")
        );
        driver.click("Save a copy…");
        driver.enter(&format!("{name}.nii"));
        driver.click("Stay in this scan");
        for (ending, layer) in [(".nii", Layer::Scan), ("_labels.nii", Layer::Labels)] {
            let copy = scenes::read(&scratch.path(format!("{name}{ending}")));
            assert_eq!(copy.grid().world_mm([0.0; 3]), bounds.min.map(|index| index as f64).into());
            let open = driver.voxels(layer);
            assert!(
                bounds
                    .voxels()
                    .all(|at| Some(copy.value_at(bounds.offset_of(at))) == open.value(at))
            );
        }
    };
    driver
        .document()
        .apply(&Edit::new("Mark", Region::ball([15.0; 3], 4.0), Action::Set(99.0)))
        .unwrap();
    open_dialog(&mut driver);
    driver.click("Material");
    save(&mut driver, "all", BLOCK);
    open_dialog(&mut driver);
    driver.click("A label");
    driver.type_number("Border", "2");
    save(&mut driver, "core", CORE.grown([2; 3], scenes::DIMS));
    driver.canvas().view.crop = Some(CropBox::new([15.5, 17.5, 17.5], [19.0, 21.0, 21.0]));
    open_dialog(&mut driver);
    save(&mut driver, "box", VoxelBox { min: [16, 18, 18], end: [20, 22, 22] });
}

#[test]
fn a_resampled_copy_takes_every_layer_asks_before_replacing_and_can_be_opened() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &block());
    add_layer(&mut driver, &scratch, "a_core", CORE);
    add_layer(&mut driver, &scratch, "core", BLOCK);
    let resample = |driver: &mut Driver, name| {
        open_dialog(driver);
        driver.choose(&["New spacing", "Isotropic"]);
        driver.type_number("Spacing", "2");
        driver.type_number("Pad", "4");
        assert!(
            driver.shows("28 × 24 × 24 voxels of 2 × 2 × 2 mm") && driver.shows("are resampled")
        );
        driver.click("Save a copy…");
        driver.enter(name);
    };
    // The copy's second layer would be `a_core.nii`, which the first layer was opened from.
    resample(&mut driver, "a.nii");
    assert!(driver.notices().contains("cannot replace") && !scratch.path("a.nii").exists());

    scratch.write("b_core.nii", "something else");
    resample(&mut driver, "b.nii");
    assert!(driver.shows("Replace b_core.nii?") && !scratch.path("b.nii").exists());
    driver.choose(&["Replace", "Open the copy"]);
    driver.settle();
    assert_eq!(driver.document().name(), "b.nii");
    let halved = |old: VoxelBox| VoxelBox {
        min: old.min.map(|at| at / 2 + 2),
        end: old.end.map(|at| at / 2 + 2),
    };
    assert_eq!(box_of(&driver.voxels(Layer::Scan)), halved(BLOCK));
    assert_eq!(box_of(&driver.voxels(Layer::Labels)), halved(CORE));
    let layers = driver.document().label_layers();
    assert_eq!((layers[1].name, box_of(layers[1].voxels.unwrap())), ("core", halved(BLOCK)));
}

#[test]
fn a_copy_takes_the_grid_of_an_overlay_or_of_a_file_that_reaches_the_scan() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &block());
    add_overlay(&mut driver, &scratch);
    open_dialog(&mut driver);
    driver.choose(&["Like another", "Save a copy…"]);
    driver.tap(Key::Enter);
    assert_eq!(scenes::read(&scratch.path("scan_resampled.nii")).grid(), coarse_core().grid());
    driver.click("Stay in this scan");

    let far = Grid::new([4; 3], Matrix4::new_translation(&[900.0; 3].into())).unwrap();
    open_dialog(&mut driver);
    driver.choose(&["Like another", "Grid of", "A file…"]);
    driver.enter_path(&scenes::write(
        &scratch,
        "far.nii",
        &Volume::from_fn(far, Encoding::U8, |_| 1.0),
    ));
    driver.tap(Key::Enter);
    assert!(driver.shows("lies wholly outside the scan"));
}
