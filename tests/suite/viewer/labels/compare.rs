use egui::Key;
use voxcarve_volume::{Encoding, Grid};

use super::*;
use crate::support::CommandExt;

#[test]
fn the_table_and_its_csv_are_those_of_the_command() {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, Backend::Auto);
    // The reference reaches beyond the scan, and has a label there.
    let grid = Grid::with_spacing([60, 40, 40], [1.0; 3]).unwrap();
    let label = |[x, y, z]: [usize; 3]| if x > 55 { 20 } else { organ([x + 2, y, z]) };
    let reference = Volume::from_fn(grid, Encoding::U8, |at| label(at).into());
    scratch.write("truth.names.txt", "20 0 0 0 1 1 1 \"=arm\"\n1 0 0 0 1 1 1 \"hepar\"\n");
    driver.click("Compare…");
    driver.enter_path(&scenes::write(&scratch, "truth.nii", &reference));
    for text in ["truth.nii as the reference", "20  =arm", "0.5000", "Hausdorff mm"] {
        assert!(driver.shows(text), "{text}");
    }
    driver.click("Export CSV…");
    driver.tap(Key::Enter);
    let printed = scratch.voxcarve().args(["compare", "seg.nii", "truth.nii", "--csv"]).succeeds();
    assert_eq!(std::fs::read_to_string(scratch.path("scan_comparison.csv")).unwrap(), printed);
    assert!(printed.contains("\n9,lesion,0.5,2.0,") && driver.history().is_empty());
}

#[test]
fn a_file_on_another_grid_is_asked_about() {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, Backend::Auto);
    let grid = Grid::with_spacing(scenes::DIMS, [1.5; 3]).unwrap();
    let stretched = Volume::from_fn(grid, Encoding::U8, |at| organ(at).into());
    driver.choose(&["File", "Compare the labels with a file…"]);
    driver.enter_path(&scenes::write(&scratch, "other.nii", &stretched));
    assert!(driver.shows("their voxel size is 1.5 x 1.5 x 1.5 mm"));
    driver.click("Match voxel for voxel");
    assert!(driver.shows("1.0000") && !driver.shows("0.0000"));
}
