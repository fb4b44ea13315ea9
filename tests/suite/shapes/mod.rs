//! Segmentation, the shipped recipes, meshes and label statistics.

mod between;
mod mesh;
mod recipes;
mod segmentation;
mod stats;
mod table;

use std::path::{Path, PathBuf};

use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Progress, Volume};

use crate::support::{Scratch, shared};

fn abdomen_path() -> PathBuf {
    shared("volumes/scans/ct_abdomen.nii.gz")
}

fn organs_path() -> PathBuf {
    shared("volumes/scans/ct_abdomen_seg.nii.gz")
}

/// The abdominal CT and its organs' labels.
fn abdomen() -> (Volume, Vec<u16>) {
    let scan = Scan::open(abdomen_path(), &Progress::default()).unwrap();
    let (_, organs) =
        LabelFile::open(organs_path(), scan.header(), Default::default(), &Progress::default())
            .unwrap();
    (scan.frame(0), organs)
}

fn save(scratch: &Scratch, name: impl AsRef<Path>, volume: &Volume) {
    Scan::from_volume(volume).save(scratch.path(name), &[], &Progress::default()).unwrap();
}
