//! Labels with numbers beyond 65535, and the tables that name them.

use std::fs;

use egui::{Event, Key};
use voxcarve_io::LabelDescriptions;

use super::*;
use crate::viewer::driver::CTRL;
use crate::viewer::scenes::{WIDE, read_numbers};

fn open_atlas(scratch: &Scratch) -> Driver {
    scenes::write(scratch, "scan.nii", &scenes::plates());
    scenes::write_numbers(scratch, "atlas.nrrd", &[WIDE[1], 7, WIDE[0]]);
    Driver::on_axial_slice(scratch, "scan.nii", Some("atlas.nrrd"))
}

#[test]
fn a_wide_number_is_shown_typed_saved_and_kept_in_a_project() {
    let scratch = Scratch::new();
    let mut driver = open_atlas(&scratch);
    assert_eq!(titles(&mut driver), ["Label 7", "Label 614454277", "Label 614454278"]);
    driver.canvas().slices.set_crosshair([25.0, 20.0, 20.0].into());
    driver.tap(Key::N);
    assert!(driver.shows("Active: Label 614454277") && driver.shows("label 614454277"));

    driver.choose(&["Menu of Label 7", "Renumber…"]);
    driver.enter("4294967295");
    assert_eq!(driver.history(), ["Renumber label 7 as 4294967295"]);
    driver.click("Lock Label 614454278");
    driver.key(CTRL, Key::P);
    driver.tap(Key::Enter);
    driver.tap(Key::Enter);
    assert_eq!(read_numbers(&scratch.path("atlas_edited.nrrd")), [WIDE[1], u32::MAX, WIDE[0], 0]);
    drop(driver);

    let mut driver = Driver::on_axial_slice(&scratch, "scan.voxcarve.json", None);
    assert!(driver.shows("Active: Label 4294967295"));
    let names = driver.document().label_names();
    assert_eq!(WIDE.map(|number| names.is_locked(names.code(number).unwrap())), [false, true]);
}

#[test]
fn tables_of_names_and_of_figures_speak_of_numbers() {
    let scratch = Scratch::new();
    let mut driver = open_atlas(&scratch);
    let lines = (0..2000).map(|at| format!("{} area_{at} 10 20 30 0\n", WIDE[0] + at));
    driver.choose(&["Names", "Import a table…"]);
    driver.enter_path(&scratch.write("LUT.txt", String::from_iter(lines)));
    assert!(driver.shows("614454278  area_1") && driver.shows("Empty (1"));
    driver.click("Search the labels");
    driver.frame([Event::Text("614456276".into())]);
    driver.settle();
    assert!(driver.shows("area_1999") && !driver.shows("Show 614454277"));

    for (kind, file) in
        [("BIDS table", "scan_dseg.tsv"), ("3D Slicer colour table", "scan_labels.ctbl")]
    {
        driver.choose(&["Names", &format!("Export as {kind}…")]);
        driver.tap(Key::Enter);
        let table = LabelDescriptions::open(scratch.path(file)).unwrap();
        assert_eq!(table.labels[&WIDE[1]].rgb, Some([10, 20, 30]));
    }
    driver.choose(&["Measure all labels…", "Export CSV…"]);
    driver.tap(Key::Enter);
    let csv = fs::read_to_string(scratch.path("scan_labels.csv")).unwrap();
    let labels = Vec::from_iter(csv.lines().map(|line| line.split(',').next().unwrap()));
    assert_eq!(labels, ["label", "7", "614454277", "614454278"]);
}
