//! NRRD.

use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(super) struct Nrrd;

impl Format for Nrrd {
    fn name(&self) -> &'static str {
        "NRRD"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".nrrd", ".nhdr"]
    }

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Err(Cause::UnknownFormat).at(&files.header)
    }
}
