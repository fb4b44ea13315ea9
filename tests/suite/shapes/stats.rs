//! `voxcarve stats`.

use serde_json::{Value, json};
use voxcarve_volume::{Encoding, Grid, Scaling, Volume};

use super::{abdomen_path, organs_path, save};
use crate::support::{CommandExt, Scratch};

fn scratch_with_labels() -> Scratch {
    let scratch = Scratch::new();
    let grid = Grid::with_spacing([2, 2, 1], [10.0; 3]).unwrap();
    let values = [-1.0, -3.0, f32::NAN, 8.0].map(f32::to_bits).to_vec();
    save(
        &scratch,
        "scan.nii",
        &Volume::new(grid, Encoding::F32, Scaling::IDENTITY, values.into()).unwrap(),
    );
    save(
        &scratch,
        "labels.nii",
        &Volume::from_fn(grid, Encoding::U8, |[x, y, _]| [1.0, 1.0, 2.0, 0.0][2 * y + x]),
    );
    scratch.write("names.txt", "1 255 0 0 1 1 1 \"=SUM(1,2)\"\n");
    scratch
}

fn stats(scratch: &Scratch, words: &str) -> String {
    scratch
        .voxcarve()
        .args(["stats", "scan.nii", "--labels", "labels.nii"])
        .args(words.split_whitespace())
        .succeeds()
}

#[test]
fn json_has_the_documented_keys_and_null_for_no_finite_value() {
    let rows: Value = serde_json::from_str(&stats(&scratch_with_labels(), "--json")).unwrap();
    let first = json!({"label": 1, "name": null, "voxels": 2, "ml": 2.0, "mean": -2.0, "std": 1.0, "min": -3.0, "max": -1.0});
    let second = json!({"label": 2, "name": null, "voxels": 1, "ml": 1.0, "mean": null, "std": null, "min": null, "max": null});
    assert_eq!(rows, json!([first, second]));
}

#[test]
fn csv_keeps_names_as_text_and_negative_numbers_as_numbers() {
    assert_eq!(
        stats(&scratch_with_labels(), "--csv --label-table names.txt"),
        "label,name,voxels,ml,mean,std,min,max\n1,\"'=SUM(1,2)\",2,2.0,-2.0,1.0,-3.0,-1.0\n2,,1,1.0,,,,\n"
    );
}

#[test]
fn names_that_the_viewer_saved_are_found() {
    let scratch = scratch_with_labels();
    scratch.write("labels.names.txt", "2 255 0 0 1 1 1 \"Liver\"\n");
    assert!(stats(&scratch, "--csv").contains("\n2,Liver,"));
    assert!(!stats(&scratch, "--csv --label-table names.txt").contains("Liver"));
}

#[test]
fn labels_of_another_type_or_in_another_order_give_the_same_rows() {
    let scratch = scratch_with_labels();
    let expected = stats(&scratch, "--csv");
    let grid = Grid::with_spacing([2, 2, 1], [10.0; 3]).unwrap();
    let mut world_from_swapped = *grid.world_from_voxel();
    world_from_swapped.swap_columns(0, 1);
    let swapped = Grid::new([2, 2, 1], world_from_swapped).unwrap();
    for encoding in [Encoding::U8, Encoding::I16, Encoding::F32] {
        for (grid, labels) in [(grid, [1.0, 1.0, 2.0, 0.0]), (swapped, [1.0, 2.0, 1.0, 0.0])] {
            let labels = Volume::from_fn(grid, encoding, |[x, y, _]| labels[2 * y + x]);
            save(&scratch, "labels.nii", &labels);
            assert_eq!(stats(&scratch, "--csv"), expected, "{encoding:?} on {grid}");
        }
    }
}

#[test]
fn a_scan_in_place_of_the_labels_is_refused() {
    let scratch = scratch_with_labels();
    let error = scratch.voxcarve().args(["stats", "labels.nii", "--labels", "scan.nii"]).fails();
    assert!(error.contains("scan.nii") && error.contains("it holds -1,"), "{error}");
}

#[test]
fn the_plain_table_lines_up() {
    let table = stats(&scratch_with_labels(), "--label-table names.txt");
    let expected = [
        "label  voxels     mL    mean    std     min     max",
        "    1       2  2.000  -2.000  1.000  -3.000  -1.000  =SUM(1,2)",
        "    2       1  1.000       -      -       -       -",
    ];
    assert_eq!(table.lines().collect::<Vec<_>>(), expected);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn the_liver_agrees_with_numpy_and_another_grid_is_refused() {
    let scratch = scratch_with_labels();
    let measure = |labels| {
        let mut command = scratch.voxcarve();
        command.arg("stats").arg(abdomen_path()).args(["--json", "--labels"]).arg(labels);
        command
    };
    let rows: Vec<Value> = serde_json::from_str(&measure(organs_path()).succeeds()).unwrap();
    let liver = rows.iter().find(|row| row["label"] == 5).unwrap();
    for (key, expected) in [
        ("voxels", 41692.0),
        ("ml", 1125.684),
        ("mean", 44.4595846),
        ("std", 16.2128378),
        ("min", -275.0),
        ("max", 121.0),
    ] {
        assert!((liver[key].as_f64().unwrap() - expected).abs() < 1e-6, "{key} of {liver}");
    }
    assert!(measure("labels.nii".into()).fails().contains("another grid"));
}
