//! The public samples of every format, against what independent readers find in them.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use voxcarve_io::{ReadOptions, Scan, is_savable_name};
use voxcarve_volume::Progress;
use voxcarve_volume::nalgebra::Point3;

use crate::support::{Scratch, shared};

/// Its five slices are unevenly spaced, so no affine fits their expected positions.
const UNEVEN: &str = "dicom/ct_ge_tilt_uneven";

#[derive(Deserialize)]
struct Expected {
    voxels: usize,
    frames: usize,
    sum: f64,
    probes: Vec<Probe>,
}

#[derive(Deserialize)]
struct Probe {
    mm: Option<[f64; 3]>,
    voxel: Option<[usize; 3]>,
    /// The voxel's greatest values across the frames, in ascending order.
    values: Vec<f64>,
}

fn samples() -> BTreeMap<String, Expected> {
    serde_json::from_slice(&fs::read(shared("imports/expected.json")).unwrap()).unwrap()
}

fn open(name: &str) -> voxcarve_io::Result<Scan> {
    Scan::open(shared("imports").join(name), &Progress::default())
}

fn voxel_at(scan: &Scan, mm: [f64; 3], name: &str) -> [usize; 3] {
    let place = scan.grid().voxel_from_world().transform_point(&Point3::from(mm));
    let voxel = [0, 1, 2].map(|axis| place[axis].round());
    let miss_mm = (scan.grid().world_mm(voxel) - Point3::from(mm)).norm();
    assert!(miss_mm < 0.02, "{name}: the voxel at {mm:?} is {miss_mm} mm away");
    voxel.map(|index| index as usize)
}

fn check(scan: &Scan, expected: &Expected, name: &str) {
    let sizes = (scan.grid().voxel_count(), scan.frame_count());
    assert_eq!(sizes, (expected.voxels, expected.frames), "{name}");
    let format = scan.header().format();
    let mut sum = 0.0;
    format.for_each_number(scan.stored_voxels(), |stored| sum += scan.scaling().value(stored));
    assert!((sum - expected.sum).abs() <= 0.01 + 1e-7 * sum.abs(), "{name}: the sum is {sum}");
    for probe in &expected.probes {
        let voxel = probe.voxel.unwrap_or_else(|| voxel_at(scan, probe.mm.unwrap(), name));
        let offset = scan.grid().bounds().offset_of(voxel);
        let in_frame = |frame| format.number_at(scan.stored_voxels(), frame * sizes.0 + offset);
        let mut values = Vec::from_iter((0..sizes.1).map(|at| scan.scaling().value(in_frame(at))));
        values.sort_by(f64::total_cmp);
        let greatest = &values[values.len() - probe.values.len()..];
        let agree =
            greatest.iter().zip(&probe.values).all(|(own, other)| (own - other).abs() < 1e-3);
        assert!(agree, "{name}: voxel {voxel:?} has {greatest:?}, not {:?}", probe.values);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn every_sample_has_the_values_and_the_place_that_other_readers_find_with_imports() {
    let mut samples = samples();
    samples.remove(UNEVEN).unwrap();
    assert!(samples.len() > 20);
    for (name, expected) in samples {
        check(&open(&name).unwrap(), &expected, &name);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn the_uneven_sample_is_refused_until_it_may_be_resampled_with_imports() {
    assert!(open(UNEVEN).unwrap_err().has_uneven_slices());
    let options = ReadOptions { resample_slices: true, ..ReadOptions::default() };
    let path = shared("imports").join(UNEVEN);
    let scan = Scan::open_with(&path, options, &Progress::default()).unwrap();
    assert_eq!(scan.grid().dims()[..2], [512, 512]);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn every_small_sample_keeps_its_values_and_its_place_in_every_format_with_imports() {
    let scratch = Scratch::new();
    let progress = &Progress::default();
    let is_small = |expected: &Expected| expected.voxels * expected.frames <= 1 << 20;
    let small = Vec::from_iter(samples().into_iter().filter(|(_, expected)| is_small(expected)));
    assert!(!small.is_empty());
    for (name, expected) in small {
        let scan = open(&name).unwrap();
        for ending in ["nii.gz", "nrrd", "nhdr", "mha", "mhd", "mgz"] {
            let path = scratch.path(format!("copy.{ending}"));
            let saved = scan.save(&path, &[], progress).unwrap();
            let copy = Scan::open(&path, progress).unwrap();
            check(&copy, &expected, &format!("{name} as {ending}"));
            assert_eq!(copy.on_disk().unwrap().checksum(), saved.checksum(), "{name} as {ending}");
        }
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn an_unedited_save_of_an_attached_sample_has_the_contents_that_were_opened_with_imports() {
    let scratch = Scratch::new();
    let is_attached = |name: &String| [".nrrd", ".mgz"].iter().any(|ending| name.ends_with(ending));
    let attached = Vec::from_iter(samples().into_keys().filter(is_attached));
    assert!(!attached.is_empty());
    for name in attached {
        let scan = open(&name).unwrap();
        let copy = scratch.path(scan.path().unwrap().file_name().unwrap());
        assert!(is_savable_name(&copy));
        let saved = scan.save(&copy, &[], &Progress::default()).unwrap();
        assert_eq!(saved.checksum(), scan.on_disk().unwrap().checksum(), "{name}");
    }
}
