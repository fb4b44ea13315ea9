//! Recipes that name wide numbers.

use serde_json::json;
use voxcarve_document::{Document, NumberedRecipe};
use voxcarve_edit::{Backend, Options};
use voxcarve_io::round_to_numbered_labels;
use voxcarve_volume::{ByteOrder, Encoding, Grid, Scaling, Volume, VoxelFormat, VoxelType};

use super::*;
use crate::support::CommandExt;

#[test]
fn apply_selects_paints_and_splits_by_number() {
    let rig = Rig::new();
    rig.write("in.nii", ATLAS);
    let edits = json!([
        {"name": "\"label\": 70000", "where": {"label": ALLEN}, "do": {"paint": 65_534}},
        {"where": {"labels": [1, 65_536]}, "do": {"paint": 70_000}},
        {"where": "all", "do": {"split_islands": {"label": 70_000, "first_label": u32::MAX}}},
    ]);
    let report = rig.apply(edits, "--labels in.nii --labels-out out.nii").succeeds();
    assert!(report.starts_with("edit 1 (\"label\": 70000): 2 voxels"), "{report}");
    assert_eq!(rig.rows("out.nii"), [[0, 70_000, 65_534, 65_534, ALLEN - 1, 65_535, u32::MAX, 0]]);
}

#[test]
fn errors_name_numbers_and_not_codes() {
    let rig = Rig::new();
    rig.write("in.nii", ATLAS);
    for (action, cause) in [
        (json!({"paint": 1_u64 << 32}), "from 0 to 4294967295, at line 1"),
        (json!({"paint": 70_000.5}), "floating point `70000.5`"),
        (json!({"fill_between": {"label": 70_000}}), "label 70000 has no painted voxels"),
        (
            json!({"grow_seeds": {"labels": [ALLEN], "background": ALLEN}}),
            "label 614454277 is the background",
        ),
    ] {
        let error = rig.apply(json!([{"where": "all", "do": action}]), "--labels in.nii").fails();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn exported_history_holds_numbers_and_replays_among_other_codes() {
    let rig = Rig::new();
    let mut document = rig.open(None);
    paint(&mut document, 0, ALLEN + 1);
    paint(&mut document, 7, 65_535);
    let text = document.recipe_json(&document.history_as_recipe());
    assert!(text.contains(r#"{"paint":614454278}"#) && text.contains(r#"{"paint":65535}"#));

    rig.write("in.nii", ATLAS);
    let mut document = rig.open(Some("in.nii"));
    let recipe = document.adopt_recipe(&NumberedRecipe::from_json(&text).unwrap()).unwrap();
    let run = document.plan_recipe(&recipe, None).unwrap();
    document.run_recipe(run, &Progress::default()).unwrap();
    let mut expected = ATLAS;
    expected[0] = ALLEN + 1;
    expected[7] = 65_535;
    assert_eq!(rows(&mut document), [expected]);
}

#[test]
fn a_recipe_that_is_cut_short_anywhere_is_refused() {
    let text = r#"{"version": 1, "edits": [{"name": "é\\\"é", "where": {"labels": [70000, 2]},
        "do": {"paint": 4294967295}}]}"#;
    assert!(NumberedRecipe::from_json(text).is_ok());
    for (end, _) in text.char_indices() {
        assert!(NumberedRecipe::from_json(&text[..end]).is_err(), "{end}");
    }
}

#[test]
fn a_label_of_another_layer_is_named_by_its_number() {
    let rig = Rig::new();
    rig.write("atlas.nii", ATLAS);
    let mut document = rig.open(None);
    document.ensure_labels().unwrap();
    document.add_label_layer("", Some(rig.read("atlas.nii"))).unwrap();
    let region = json!({"volume": {"name": "layer atlas", "min": ALLEN, "max": ALLEN}});
    let text = json!({"version": 1, "edits": [{"where": {"and": [region]}, "do": {"paint": 3}}]});
    let recipe = NumberedRecipe::from_json(&text.to_string()).unwrap();
    let recipe = document.adopt_recipe(&recipe).unwrap();
    document.apply(&recipe.edits[0]).unwrap();
    let expected = [0, 0, 3, 3, 0, 0, 0, 0];
    assert_eq!(rows(&mut document)[0], expected);

    let exported = document.recipe_json(&document.history_as_recipe());
    let edits = serde_json::from_str::<serde_json::Value>(&exported).unwrap()["edits"].take();
    rig.apply(edits, "--labels-out out.nii").args(["--volume", "layer atlas=atlas.nii"]).succeeds();
    assert_eq!(rig.rows("out.nii"), [expected]);
}

#[test]
fn a_seed_from_a_label_of_another_layer_is_translated_both_ways() {
    let rig = Rig::new();
    rig.write("atlas.nii", ATLAS);
    let mut document = rig.open(None);
    document.ensure_labels().unwrap();
    document.add_label_layer("", Some(rig.read("atlas.nii"))).unwrap();
    let region = json!({"volume": {"name": "layer atlas", "min": ALLEN, "max": ALLEN}});
    let growth = json!({"labels": [3], "seeds": [{"label": 3, "where": region}]});
    let text = json!({"version": 1, "edits": [{"where": "all", "do": {"grow_seeds": growth}}]});
    let recipe = NumberedRecipe::from_json(&text.to_string()).unwrap();
    let recipe = document.adopt_recipe(&recipe).unwrap();
    let code = document.label_numbers().code(ALLEN).unwrap();
    assert!(recipe.to_json().contains(&format!("\"min\":{code}")), "{}", recipe.to_json());
    assert!(document.recipe_json(&recipe).contains(&format!("\"min\":{ALLEN}")));
}

#[test]
fn arrays_take_a_recipe_by_number() {
    let grid = Grid::with_spacing([LENGTH, 1, 1], [1.0; 3]).unwrap();
    let format = VoxelFormat { voxel_type: VoxelType::U32, byte_order: ByteOrder::NATIVE };
    let mut codes = vec![0; LENGTH];
    let voxels = bytemuck::bytes_of(&ATLAS);
    let numbers = round_to_numbered_labels(format, Scaling::IDENTITY, voxels, &mut codes).unwrap();
    let frames = vec![Volume::from_fn(grid, Encoding::U8, |_| 0.0)];
    let labels = Volume::from_labels(grid, codes).ok();
    let options = Options::default().with_backend(Backend::Cpu);
    let mut document = Document::from_frames(frames, labels, None, options).unwrap();
    document.set_label_numbers(numbers);

    let text =
        json!({"version": 1, "edits": [{"where": {"label": ALLEN}, "do": {"paint": 70_000}}]});
    let recipe = NumberedRecipe::from_json(&text.to_string()).unwrap();
    let recipe = document.adopt_recipe(&recipe).unwrap();
    document.apply(&recipe.edits[0]).unwrap();
    assert_eq!(rows(&mut document), [ATLAS.map(|it| if it == ALLEN { 70_000 } else { it })]);
}
