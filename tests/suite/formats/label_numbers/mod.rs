//! Labels above 65535.

mod documents;
mod recipes;
pub(super) mod rig;

use std::fs;

use voxcarve_document::{OpenedLabels, label_values};
use voxcarve_io::{LabelFile, LabelFit, LabelPair};
use voxcarve_volume::Progress;

use self::rig::*;
use crate::files::{Nii, UINT8};

/// The Allen atlas's highest number, which a float32 cannot hold.
const ALLEN: u32 = 614_454_277;
const ATLAS: Row = [0, 1, ALLEN, ALLEN, ALLEN - 1, 65_535, 65_536, 0];

/// Moves one voxel to a label that the file has, and another to a new one.
fn assert_only_edited_voxels_change(file_of: impl Fn(Row) -> Nii, mut row: Row, new: u32) {
    let rig = Rig::new();
    rig.0.write("in.nii", file_of(row));
    let mut document = rig.open(Some("in.nii"));
    assert_eq!(rows(&mut document), [row]);
    for (x, number) in [(0, row[2]), (3, new)] {
        paint(&mut document, x, number);
        row[x] = number;
        let layers = ids(&document);
        rig.save(&mut document, &layers, "out.nii");
        assert_eq!(fs::read(rig.0.path("out.nii")).unwrap(), file_of(row).as_ref());
    }
}

#[test]
fn a_file_of_any_wide_type_changes_only_where_it_was_edited() {
    let shape = &[LENGTH as i16];
    assert_only_edited_voxels_change(|row| Nii::new(shape, UINT32, &row), ATLAS, u32::MAX);
    let int32 = |row: Row| Nii::new(shape, 8, &row.map(|number| number as i32));
    assert_only_edited_voxels_change(int32, ATLAS, ALLEN + 1);
    let int64 = |row: Row| Nii::new(shape, 1024, &row.map(i64::from));
    assert_only_edited_voxels_change(int64, ATLAS, u32::MAX);
    let float64 = |row: Row| Nii::new(shape, 64, &row.map(f64::from));
    assert_only_edited_voxels_change(float64, ATLAS, u32::MAX);
    let float32 = |row: Row| Nii::new(shape, 16, &row.map(|number| number as f32));
    assert_only_edited_voxels_change(float32, [0, 1, 1 << 30, 70_000, 0, 0, 0, 0], 1 << 24);
}

#[test]
fn a_type_that_cannot_hold_a_number_becomes_uint32() {
    let shape = &[LENGTH as i16];
    let expected = |number| Nii::new(shape, UINT32, &[number, 1, 1, 1, 1, 1, 1, 1]);
    for (file, number) in [
        (Nii::new(shape, UINT8, &[1_u8; LENGTH]), 65_536),
        (Nii::new(shape, 8, &[1_i32; LENGTH]), u32::MAX),
        (Nii::new(shape, 16, &[1_f32; LENGTH]), ALLEN),
    ] {
        let rig = Rig::new();
        rig.0.write("in.nii", file);
        let mut document = rig.open(Some("in.nii"));
        paint(&mut document, 0, number);
        let layers = ids(&document);
        rig.save(&mut document, &layers, "out.nii");
        assert_eq!(fs::read(rig.0.path("out.nii")).unwrap(), expected(number).as_ref());
    }
}

#[test]
fn wide_labels_outside_the_scan_are_kept() {
    let rig = Rig::new();
    let mut row = [0_u32; LENGTH + 2];
    row[1] = 5;
    row[LENGTH..].copy_from_slice(&[ALLEN, 65_535]);
    let file_of = |row: &[u32]| Nii::new(&[row.len() as i16], UINT32, row);
    rig.0.write("in.nii", file_of(&row));
    let mut document = rig.open(Some("in.nii"));
    row[0] = 70_000;
    paint(&mut document, 0, row[0]);
    let layers = ids(&document);
    rig.save(&mut document, &layers, "out.nii");
    assert_eq!(fs::read(rig.0.path("out.nii")).unwrap(), file_of(&row).as_ref());
}

#[test]
fn a_file_holds_up_to_65535_different_labels() {
    let rig = Rig::new();
    let progress = &Progress::default();
    let mut numbers = Vec::from_iter((0..1_u32 << 16).map(|at| at * 3));
    let file = Nii::new(&[256, 256], UINT32, &numbers);
    let full = OpenedLabels::read_alone(&rig.0.write("full.nii", &file), progress).unwrap();
    let read = label_values(&full.layer).iter().map(|&code| full.numbers().number(code));
    assert!(read.eq(numbers.iter().copied()));
    full.file.save(rig.0.path("out.nii"), &full.layer, progress).unwrap();
    assert!(fs::read(rig.0.path("out.nii")).unwrap() == file.as_ref());

    numbers[0] = 1;
    let path = rig.0.write("more.nii", Nii::new(&[256, 256], UINT32, &numbers));
    let error = LabelFile::open_alone(path, progress).unwrap_err().to_string();
    assert!(error.contains("more than 65535 different labels"), "{error}");
}

#[test]
fn two_files_are_paired_by_number() {
    let rig = Rig::new();
    let other = [65_534, 1, ALLEN, 70_000, 0, 65_535, 65_533, 0];
    let [(file, placed), (fixed_file, fixed)] =
        [("a.nii", ATLAS), ("b.nii", other)].map(|(name, row)| {
            LabelFile::open_alone(rig.write(name, row), &Progress::default()).unwrap()
        });
    let fit = LabelFit::AsTheyLie;
    let pair =
        LabelPair::place_on(&file, &placed, fixed_file.header(), &fixed, fixed_file.numbers(), fit);
    let pair = pair.unwrap();
    let numbers = |codes: &[u16]| Vec::from_iter(codes.iter().map(|&it| pair.numbers.number(it)));
    assert_eq!([numbers(&pair.placed), numbers(&pair.fixed)], [ATLAS, other]);
}

#[test]
fn a_bids_table_names_its_labels_unless_there_is_a_names_file() {
    let rig = Rig::new();
    rig.write("sub-1_dseg.nii", ATLAS);
    rig.0.write("dseg.tsv", "index\tname\n1\tOf the folder\n");
    assert_eq!(rig.names("sub-1_dseg.nii"), ["0 1 Of the folder"]);
    rig.0.write("sub-1_dseg.tsv", format!("index\tname\n{ALLEN}\tSupraoculomotor\n"));
    assert_eq!(rig.names("sub-1_dseg.nii"), [format!("0 {ALLEN} Supraoculomotor")]);

    let mut document = rig.open(Some("sub-1_dseg.nii"));
    let layers = ids(&document);
    rig.save(&mut document, &layers, "sub-1_dseg.nii");
    assert!(!rig.0.path("sub-1_dseg.names.txt").exists());
    rename(&mut document, ALLEN, "Su3");
    rig.save(&mut document, &layers, "sub-1_dseg.nii");
    assert!(rig.names("sub-1_dseg.nii").contains(&format!("0 {ALLEN} Su3")));
}

#[test]
fn every_format_gives_back_the_numbers_in_their_places() {
    let rig = Rig::new();
    let mut flipped = ATLAS;
    flipped.reverse();
    let mut file = Nii::new(&[LENGTH as i16], UINT32, &flipped).as_ref().to_vec();
    let first_row_of_sform = [-1.0, 0.0, 0.0, (LENGTH - 1) as f32];
    file[280..296].copy_from_slice(bytemuck::bytes_of(&first_row_of_sform));
    rig.0.write("flipped.nii", file);
    let mut from = "flipped.nii";
    for to in ["a.tif", "b.nrrd", "c.mha", "d.seg.nrrd", "e.mgz", "f.nii.gz"] {
        let mut document = rig.open(Some(from));
        let layers = ids(&document);
        rig.save(&mut document, &layers, to);
        assert_eq!(rig.rows(to), [ATLAS], "{to}");
        from = to;
    }
}
