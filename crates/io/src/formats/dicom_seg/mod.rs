//! DICOM SEG.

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

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Err(Cause::UnknownFormat).at(&files.header)
    }
}
