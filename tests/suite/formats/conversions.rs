//! Saving in a format that cannot hold the voxels as they are stored.

use std::path::PathBuf;

use voxcarve_io::{Saved, Scan, copy_name, overwrites};
use voxcarve_volume::{Encoding, Grid, Progress, Scaling, Volume, VoxelType};

use crate::files::Nii;
use crate::support::{CommandExt, Scratch};

const UINT32: i16 = 768;
const FLOAT64: i16 = 64;

fn scaled(stored: [u16; 4], slope: f64, intercept: f64) -> Volume {
    let grid = Grid::with_spacing([4, 1, 1], [1.0; 3]).unwrap();
    let scaling = Scaling { slope, intercept };
    Volume::new(grid, Encoding::U16, scaling, stored.to_vec().into()).unwrap()
}

fn values(scan: &Scan) -> Vec<f64> {
    let mut values = Vec::new();
    let push = |stored| values.push(scan.scaling().value(stored));
    scan.header().format().for_each_number(scan.stored_voxels(), push);
    values
}

fn save_and_open(scan: &Scan, edited: &[(usize, Volume)], path: PathBuf) -> (Saved, Scan) {
    let saved = scan.save(&path, edited, &Progress::default()).unwrap();
    (saved, Scan::open(path, &Progress::default()).unwrap())
}

#[test]
fn scaled_voxels_keep_their_values_in_formats_without_scaling() {
    let scratch = Scratch::new();
    for (stored, slope, intercept, voxel_type) in [
        ([0, 24, 1024, 4095], 1.0, -1024.0, VoxelType::I16),
        ([0, 1, 2, 65_535], 2.0, -3.0, VoxelType::I32),
        ([0, 1, 2, 65_535], 0.25, -7.5, VoxelType::F32),
    ] {
        let scan = Scan::from_volume(&scaled(stored, slope, intercept));
        for name in ["a.nrrd", "a.mha", "a.mgz"] {
            let (saved, copy) = save_and_open(&scan, &[], scratch.path(name));
            assert_eq!(values(&copy), values(&scan), "{name}");
            assert_eq!(copy.header().format().voxel_type, voxel_type, "{name}");
            assert!(saved.notes()[0].contains("no slope and intercept"), "{:?}", saved.notes());
        }
    }
}

#[test]
fn a_converted_save_gives_back_the_texels_that_it_was_saved_from() {
    let scratch = Scratch::new();
    for (slope, intercept) in [(1.0, -1024.0), (0.1, 3.3), (1e-9, 1e3), (1.0, 0.0)] {
        let scan = Scan::from_volume(&scaled([0, 7, 1000, 65_535], slope, intercept));
        let edited = scaled([0, 60_001, 1000, 3], slope, intercept);
        for name in ["a.nii", "a.nrrd", "a.tif"] {
            let (_, copy) = save_and_open(&scan, &[(0, edited.clone())], scratch.path(name));
            let texels = copy.frame_stored_like(&scan, 0).unwrap();
            assert!(texels == *edited.texels(), "{name}, slope {slope}");
        }
    }
}

#[test]
fn fractions_are_rounded_with_a_note_and_whole_numbers_never() {
    let scratch = Scratch::new();
    scratch.write("doubles.nii", Nii::new(&[2, 1, 1], FLOAT64, &[0.1, 2.0]));
    let doubles = Scan::open(scratch.path("doubles.nii"), &Progress::default()).unwrap();
    let (saved, copy) = save_and_open(&doubles, &[], scratch.path("doubles.mgz"));
    assert_eq!(values(&copy), [0.1_f32.into(), 2.0]);
    assert!(saved.notes()[0].contains("rounded to float32"), "{:?}", saved.notes());

    scratch.write("atlas.nii", Nii::new(&[2, 1, 1], FLOAT64, &[614_454_277.0, 2.0]));
    let atlas = Scan::open(scratch.path("atlas.nii"), &Progress::default()).unwrap();
    assert_eq!(values(&save_and_open(&atlas, &[], scratch.path("atlas.mgz")).1), values(&atlas));

    scratch.write("wide.nii", Nii::new(&[2, 1, 1], UINT32, &[1, 4_000_000_001_u32]));
    let refusal = scratch.voxcarve().args(["convert", "wide.nii", "-o", "wide.mgz"]).fails();
    assert!(refusal.contains("cannot hold values from 1 to 4000000001"), "{refusal}");
    assert!(!scratch.path("wide.mgz").exists());
}

#[test]
fn dicom_is_not_written_and_its_copies_are_nifti() {
    let scratch = Scratch::new();
    for (out, cause) in [("a.dcm", "DICOM images are not written"), ("a.seg.dcm", "holds labels")] {
        let refusal = scratch.voxcarve().args(["demo", "--size", "2", "-o", out]).fails();
        assert!(refusal.contains(cause), "{refusal}");
    }
    for (scan, copy) in [("a/head.dcm", "head.nii.gz"), ("a/1.2", "1.2.nii.gz"), ("b.mgz", "b.mgz")]
    {
        assert_eq!(copy_name(scan.as_ref()), PathBuf::from(copy));
    }
}

#[test]
fn a_slice_of_a_folder_is_an_input() {
    let scratch = Scratch::new();
    assert!(overwrites(&scratch.write("slice1.tif", ""), scratch.folder()));
    assert!(!overwrites(&scratch.write("labels.nii", ""), scratch.folder()));
}
