//! FreeSurfer's MGH, and MGZ, which is MGH in gzip.
//!
//! A file is 284 bytes of header, the voxels and a footer, all big-endian. Header and footer are
//! kept as bytes, and a change overwrites single fields, so that a save alters nothing else.

mod colour_table;
mod fixed;
mod footer;
mod header;
mod read;
mod write;

use super::{Format, Opening, VoxelReader, WriteNew};
use crate::error::Result;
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
        Ok(Box::new(read::MghReader::open(&files.header)?))
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }
}
