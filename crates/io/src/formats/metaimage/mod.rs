//! MetaImage.

use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(super) struct MetaImage;

impl Format for MetaImage {
    fn name(&self) -> &'static str {
        "MetaImage"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".mha", ".mhd"]
    }

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Err(Cause::UnknownFormat).at(&files.header)
    }
}
