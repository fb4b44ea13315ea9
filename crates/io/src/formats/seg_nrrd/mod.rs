//! Slicer segmentation.

use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(super) struct SegNrrd;

impl Format for SegNrrd {
    fn name(&self) -> &'static str {
        "Slicer segmentation"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".seg.nrrd"]
    }

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Err(Cause::UnknownFormat).at(&files.header)
    }
}
