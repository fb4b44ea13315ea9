//! NIfTI-1, NIfTI-2 and Analyze 7.5, as one file or as a `.hdr` and `.img` pair.
//!
//! The `nifti` crate parses the 348-byte header. Its bytes are kept as well, and a header is changed
//! by overwriting single fields in them, so that a save alters nothing else.

mod affine;
mod caret;
mod derived;
mod fields;
mod header;
mod moved_forms;
mod notes;
mod other_readings;
mod raw;
mod read;
mod spm;
mod text;
mod write;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Format, Opening, VoxelReader, WriteNew};
use crate::disk::gzip::{Compression, without_gz};
use crate::error::Result;
use crate::names::ScanFiles;

pub(super) struct Nifti;

impl Format for Nifti {
    fn name(&self) -> &'static str {
        "NIfTI or Analyze"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".nii.gz", ".nii", ".hdr", ".hdr.gz", ".img", ".img.gz"]
    }

    fn files(&self, path: &Path) -> ScanFiles {
        let extension = without_gz(path).extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "hdr" {
            ScanFiles { header: path.into(), detached_voxels: Some(other_half(path, "img")) }
        } else if extension == "img" {
            ScanFiles { header: other_half(path, "hdr"), detached_voxels: Some(path.into()) }
        } else {
            ScanFiles::single(path)
        }
    }

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Ok(Box::new(read::NiftiReader::open(files)?))
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }
}

/// The half of a pair that has `extension`, given the other half. In a pair that exists, the two may
/// differ in compression and in case. In a new pair they match.
fn other_half(path: &Path, extension: &str) -> PathBuf {
    let uncompressed = without_gz(path);
    let own_extension = uncompressed.extension().unwrap_or_default();
    let mut extensions = [extension.to_owned(), extension.to_ascii_uppercase()];
    if own_extension == own_extension.to_ascii_uppercase() {
        extensions.reverse();
    }
    let own_gz = match Compression::named_by(path) {
        Compression::Gzip => path.extension().unwrap_or_default(),
        Compression::None => OsStr::new(""),
    };
    let mut candidates = Vec::new();
    for gz in [own_gz, OsStr::new(""), OsStr::new("gz"), OsStr::new("GZ")] {
        for extension in &extensions {
            candidates.push(uncompressed.with_extension(extension).with_added_extension(gz));
        }
    }
    let existing = candidates.iter().find(|candidate| path.exists() && candidate.exists());
    existing.unwrap_or(&candidates[0]).clone()
}

/// Where the voxels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Storage {
    /// After the header, in its file.
    SingleFile,
    /// In an `.img` file of their own.
    Pair,
}

impl Storage {
    fn of(files: &ScanFiles) -> Self {
        if files.detached_voxels.is_some() { Self::Pair } else { Self::SingleFile }
    }
}
