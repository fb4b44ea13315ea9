//! NRRD, with its voxels after the header (`.nrrd`) or in files that the header names (`.nhdr`).
//!
//! The header is kept as its lines, and is changed by replacing single values in them, so that a
//! save alters nothing else.

mod axes;
mod data;
mod derived;
mod header;
mod lines;
mod placing;
mod read;
mod space;
mod storage;
mod text;
mod words;
mod write;

use std::path::{Path, PathBuf};

use voxcarve_volume::Progress;

pub(super) use self::header::NrrdHeader;
pub(super) use self::lines::{Line, Lines};
use self::read::NrrdReader;
pub(super) use self::space::number_text;
use super::{Capacity, Format, Opening, VoxelReader, WriteNew};
use crate::disk::data::Voxels;
use crate::disk::detached;
use crate::error::{Cause, Result};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

pub(super) struct Nrrd;

impl Format for Nrrd {
    fn name(&self) -> &'static str {
        "NRRD"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".nrrd", ".nhdr"]
    }

    fn files(&self, path: &Path) -> ScanFiles {
        if !names_detached_header(path) {
            return ScanFiles::single(path);
        }
        detached::files(path, data::named_on_disk(path).as_deref())
    }

    fn data_files(&self, path: &Path) -> Vec<PathBuf> {
        data::files_on_disk(path)
    }

    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>> {
        Ok(Box::new(NrrdReader::open(&files.header, opening)?))
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }
}

impl WriteNew for Nrrd {
    fn capacity(&self) -> Capacity {
        Capacity { voxel_types: None, byte_order: None, has_scaling: false }
    }

    fn losses(&self, layout: &Layout) -> Vec<String> {
        let frame_axes = layout.shape.iter().skip(3).filter(|&&length| length > 1).count();
        let loss = "its dimensions past the third become one list of frames, as ITK reads no more";
        Vec::from_iter((frame_axes > 1).then(|| loss.to_owned()))
    }

    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        NrrdHeader::new(voxels.layout()).write(&files.header, Voxels::Streamed(voxels), progress)
    }
}

fn names_detached_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("nhdr"))
}

fn invalid(problem: impl Into<String>) -> Cause {
    Cause::Header(problem.into())
}
