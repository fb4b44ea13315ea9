//! DICOM SEG: segments as a stack of bit planes, each frame with its own segment and position.
//!
//! A SEG is never patched. It refers to its series by UID, and a change makes it a new object with
//! UIDs of its own, so every save writes it anew from the series' header.

mod cielab;
mod header;
mod read;
mod segments;
mod write;

use nalgebra::Vector3;

use super::dicom::DicomFile;
use super::segmentation::WriteSegmentation;
use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(super) struct DicomSeg;

impl Format for DicomSeg {
    fn name(&self) -> &'static str {
        "DICOM SEG"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".seg.dcm"]
    }

    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>> {
        let path = &files.header;
        match DicomFile::open_partly(path)? {
            (file, _) if !file.is_segmentation() => Err(Cause::UnknownFormat).at(path),
            (_, Some(damage)) => Err(damage).at(path),
            (file, None) => Ok(Box::new(read::SegReader::open(file, opening).at(path)?)),
        }
    }

    fn segmentation_writer(&self) -> Option<&dyn WriteSegmentation> {
        Some(self)
    }
}

fn flip_lps_and_ras(vector: Vector3<f64>) -> Vector3<f64> {
    Vector3::new(-vector.x, -vector.y, vector.z)
}
