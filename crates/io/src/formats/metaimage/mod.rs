//! ITK's MetaImage: lines of `Key = Value`, and voxels that follow them or lie in files of their own.
//!
//! The header is kept as its bytes, and a change replaces single values in them, so that a save
//! alters nothing else. Where the format leaves a choice, it is read as ITK reads it.

mod data;
mod derived;
mod elements;
mod fields;
mod geometry;
mod header;
mod location;
mod read;
mod write;

use std::path::{Path, PathBuf};

use super::{Format, Opening, VoxelReader, WriteNew};
use crate::disk::detached;
use crate::error::Result;
use crate::names::ScanFiles;

pub(super) struct MetaImage;

impl Format for MetaImage {
    fn name(&self) -> &'static str {
        "MetaImage"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".mha", ".mhd"]
    }

    fn files(&self, path: &Path) -> ScanFiles {
        detached::files(path, location::data_file_named_by(path).as_deref())
    }

    fn data_files(&self, path: &Path) -> Vec<PathBuf> {
        location::files_on_disk(path).unwrap_or_default()
    }

    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>> {
        Ok(Box::new(read::MetaReader::open(&files.header, opening)?))
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }
}

/// Whether a name asks for a header with a data file beside it.
fn is_mhd(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mhd"))
}
