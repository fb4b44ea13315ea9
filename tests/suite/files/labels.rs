//! Label files.

use voxcarve_io::{LabelFile, LabelFit};
use voxcarve_volume::{Encoding, Grid, Volume};

use super::*;

fn grid() -> Grid {
    Grid::with_spacing([4, 5, 6], [1.0, 2.0, 3.0]).unwrap()
}

fn row() -> Grid {
    Grid::with_spacing([4, 1, 1], [1.0; 3]).unwrap()
}

fn load(scratch: &Scratch, file: &Nii, scan: Grid) -> voxcarve_io::Result<(LabelFile, Vec<u16>)> {
    let scan = Scan::from_volume(&Volume::from_fn(scan, Encoding::U8, |_| 0.0));
    let path = scratch.write("labels.nii", file);
    LabelFile::open(path, scan.header(), LabelFit::AsTheyLie, &Progress::default())
}

pub fn saved(scratch: &Scratch, file: &LabelFile, labels: Vec<u16>) -> Vec<u8> {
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
fn labels_rescaled_to_fill_a_byte_load_as_stored_and_as_floats() {
    let scratch = Scratch::new();
    for last in [2_u16, 100, 192, 254] {
        let step = f32::from(last) / 255.0;
        let stored =
            Vec::from_iter((0..=last).map(|label| (f32::from(label) / step).round() as u8));
        let floats = Vec::from_iter(stored.iter().map(|&byte| f64::from(byte) * f64::from(step)));
        let shape = [stored.len() as i16];
        let grid = Grid::with_spacing([stored.len(), 1, 1], [1.0; 3]).unwrap();
        for file in [
            Nii::new(&shape, UINT8, &stored).with(112, &[step]),
            Nii::new(&shape, FLOAT64, &floats),
        ] {
            let (file, mut labels) = load(&scratch, &file, grid).unwrap();
            assert_eq!(labels, Vec::from_iter(0..=last));
            labels[0] = 1;
            let again = Nii(saved(&scratch, &file, labels.clone()));
            assert_eq!(load(&scratch, &again, grid).unwrap().1, labels);
        }
    }
}

#[test]
fn a_file_that_does_not_hold_labels_is_refused_with_the_cause() {
    let scratch = Scratch::new();
    for (file, cause) in [
        (Nii::new(&[4], FLOAT32, &[0.0_f32, 1.0, 0.5, 2.0]), "holds 0.5"),
        (Nii::new(&[4], FLOAT64, &[0.0, 1.0, 0.75, 2.0]), "both 1 and 0.75"),
        (Nii::new(&[4], UINT8, &[0_u8, 1, 3, 4]).with(112, &[1.25_f32]), "steps of 1.25"),
        (Nii::new(&[4], INT32, &[0, 614_454_277, -2, 0]), "holds -2"),
        (Nii::new(&[4], INT32, &[0, -1, 0, 0]), "holds -1"),
        (Nii::new(&[4], FLOAT64, &[0.0, 4_294_967_296.0, 0.0, 0.0]), "from 0 to 4294967295"),
        (Nii::new(&[4], FLOAT64, &[0.0, 70_000.0, 70_000.25, 0.0]), "both 70000 and 70000.25"),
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
    let mask = Scan::mask(scan.header(), &layer, 500).unwrap();
    mask.save(scratch.path("mask.nii"), &[], &Progress::default()).unwrap();
    assert_eq!(contents(scratch.path("mask.nii")), expected([0, 1, 0, 1]));
}
