//! 3D Slicer's segmentations: NRRD files whose keys describe segments, and whose frames are layers.

mod clearing;
mod header;
mod keys;
mod segments;
mod write;

use std::path::{Path, PathBuf};

use voxcarve_volume::Progress;

pub(super) use self::header::SegHeader;
use super::nrrd::Nrrd;
use super::segmentation::WriteSegmentation;
use super::{Capacity, Format, Opening, VoxelReader, WriteNew};
use crate::error::{Cause, Result};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

pub(super) struct SegNrrd;

impl Format for SegNrrd {
    fn name(&self) -> &'static str {
        "Slicer segmentation"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".seg.nrrd", ".seg.nhdr"]
    }

    fn files(&self, path: &Path) -> ScanFiles {
        Nrrd.files(path)
    }

    fn data_files(&self, path: &Path) -> Vec<PathBuf> {
        Nrrd.data_files(path)
    }

    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>> {
        Nrrd.open(files, opening)
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }

    fn segmentation_writer(&self) -> Option<&dyn WriteSegmentation> {
        Some(self)
    }
}

/// A scan that is saved under such a name is a plain NRRD file, which Slicer takes too.
impl WriteNew for SegNrrd {
    fn capacity(&self) -> Capacity {
        Nrrd.capacity()
    }

    fn losses(&self, layout: &Layout) -> Vec<String> {
        let mut losses = Nrrd.losses(layout);
        losses.push("it names no segments, so Slicer makes one of each value".to_owned());
        losses
    }

    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        Nrrd.write_new(files, voxels, progress)
    }
}
