//! MGZ.

use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(super) struct Mgh;

impl Format for Mgh {
    fn name(&self) -> &'static str {
        "MGZ"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".mgz", ".mgh", ".mgh.gz"]
    }

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Err(Cause::UnknownFormat).at(&files.header)
    }
}
