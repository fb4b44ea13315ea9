//! Label files.

use voxcarve_io::LabelFile;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::*;

fn grid() -> Grid {
    Grid::with_spacing([4, 5, 6], [1.0, 2.0, 3.0]).unwrap()
}

fn row() -> Grid {
    Grid::with_spacing([4, 1, 1], [1.0; 3]).unwrap()
}

fn load(scratch: &Scratch, file: &Nii, scan: Grid) -> voxcarve_io::Result<(LabelFile, Vec<u16>)> {
    LabelFile::open(scratch.write("labels.nii", file), &scan, &Progress::default())
}

fn saved(scratch: &Scratch, file: &LabelFile, labels: Vec<u16>) -> Vec<u8> {
    let layer = Volume::from_labels(*file.grid(), labels).unwrap();
    file.save(scratch.path("out.nii"), &layer, &Progress::default()).unwrap();
    contents(scratch.path("out.nii"))
}

#[test]
fn floats_in_any_axis_order_load_and_save_as_they_were() {
    let scratch = Scratch::new();
    for (dims, affine) in axis_orders() {
        let file_of = |seventh: f32| {
            let label = |[x, y, z]: [f64; 3]| (x + 4.0 * y / 2.0 + 20.0 * z / 3.0) as f32;
            let labels = positions(dims, affine)
                .map(label)
                .map(|label| if label == 7.0 { seventh } else { label });
            Nii::new(&dims, FLOAT32, &Vec::from_iter(labels))
                .with_sform(&affine)
                .with_extension(b"names")
        };
        let (file, mut labels) = load(&scratch, &file_of(7.0), grid()).unwrap();
        assert_eq!(labels, Vec::from_iter(0..120));
        labels[7] = 60_000;
        assert_eq!(saved(&scratch, &file, labels), file_of(60_000.0).0);
    }
}

#[test]
fn a_label_that_no_longer_fits_widens_the_file_and_keeps_its_header() {
    let scratch = Scratch::new();
    let with_text = |file: Nii| file.with(148, b"atlas").with_extension(b"names");
    let (file, _) =
        load(&scratch, &with_text(Nii::new(&[4], UINT8, &[0_u8, 1, 2, 3])), row()).unwrap();
    let wide = [0, 1, 256, 3];
    assert_eq!(saved(&scratch, &file, wide.into()), with_text(Nii::new(&[4], 512, &wide)).0);
}

#[test]
fn rescaled_labels_load_and_are_rewritten_only_when_they_must_be() {
    let scratch = Scratch::new();
    let scaled = Nii::new(&[4], UINT8, &[0_u8, 36, 73, 255]).with(112, &[7.0_f32 / 255.0]);
    let (file, labels) = load(&scratch, &scaled, row()).unwrap();
    assert_eq!(labels, [0, 1, 2, 7]);
    assert_eq!(saved(&scratch, &file, labels), scaled.0);
    assert_eq!(saved(&scratch, &file, vec![0, 1, 3, 7]), Nii::new(&[4], UINT8, &[0_u8, 1, 3, 7]).0);
}

#[test]
fn another_grid_is_refused_with_both_geometries() {
    let scratch = Scratch::new();
    let affine = *grid().world_from_voxel();
    let moved = |x| Nii::ramp().with_sform(&affine.append_translation(&[x, 0.0, 0.0].into()));
    assert!(load(&scratch, &moved(0.001), grid()).is_ok());
    for (file, own) in [
        (moved(0.5), "0.0, 0.5]"),
        (moved(1.0), "0.0, 1.0]"),
        (Nii::ramp(), "[0.0, 1.0, 0.0, 0.0]"),
        (moved(0.0).with(42, &[5_i16, 4]), "5 x 4 x 6"),
    ] {
        let message = load(&scratch, &file, grid()).unwrap_err().to_string();
        assert_says(&message, &["labels.nii", own, &grid().to_string()]);
    }
}

#[test]
fn a_file_that_does_not_hold_labels_is_refused_with_the_cause() {
    let scratch = Scratch::new();
    for (file, cause) in [
        (Nii::new(&[4], FLOAT32, &[0.0_f32, 1.0, 0.5, 2.0]), "holds 0.5"),
        (Nii::new(&[4], INT32, &[0, -1, 0, 0]), "holds -1"),
        (Nii::new(&[4], INT32, &[0, 65_536, 0, 0]), "holds 65536"),
        (Nii::new(&[4, 1, 1, 2], UINT8, &[0_u8; 8]), "2 frames"),
    ] {
        assert_says(&load(&scratch, &file, row()).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn new_labels_and_masks_have_the_scans_geometry_and_nothing_else_of_it() {
    let scratch = Scratch::new();
    let placed = |file: Nii| file.with(252, &[1_i16]).with(256, &[0.5_f32, 0.5, 0.5, 7.0]);
    let scan = placed(Nii::new(&[4, 1, 1, 2], INT16, &[0_i16; 8])).with(112, &[2.0_f32, 5.0]);
    let scan = open(scratch.write("scan.nii", scan.with(148, b"ID1").with_extension(b"1970")));
    let expected =
        |labels: [u8; 4]| placed(Nii::new(&[4, 1, 1], UINT8, &labels)).with(48, &[1_i16; 4]).0;
    assert_eq!(
        saved(&scratch, &LabelFile::new(scan.header()), vec![0, 5, 2, 5]),
        expected([0, 5, 2, 5])
    );

    let layer = Volume::from_fn(row(), Encoding::U16, |[x, ..]| [0.0, 500.0, 2.0, 500.0][x]);
    let mask = Scan::mask(scan.header(), &layer, 500);
    mask.save(scratch.path("mask.nii"), &[], &Progress::default()).unwrap();
    assert_eq!(contents(scratch.path("mask.nii")), expected([0, 1, 0, 1]));
}
