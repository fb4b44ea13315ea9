//! TIFF stacks, in one file or as a folder of slices.
//!
//! TIFF itself knows only pages of pixels. ImageJ, OME and tifffile each say in the first page's
//! description which pages are slices, times and channels. None gives a stack a position.

mod container;
mod decode;
mod description;
mod entry;
mod folder;
mod header;
mod imagej;
mod ome;
mod order;
mod original;
mod page;
mod pixels;
mod plan;
mod read;
mod shaped;
mod sinks;
mod slice_names;
mod spacing;
mod stack;
mod tag;
mod tags;
mod write;

use crc32fast::Hasher;
use voxcarve_volume::Progress;

use self::header::TiffHeader;
use super::{Capacity, Format, Opening, VoxelReader, WriteNew};
use crate::error::{Cause, Result};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::placement::{disagreement_mm, tolerance_mm};
use crate::saving::VoxelsToSave;

pub(super) struct Tiff;

impl Format for Tiff {
    fn name(&self) -> &'static str {
        "TIFF"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".tif", ".tiff", ".ome.tif", ".ome.tiff", ".btf"]
    }

    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>> {
        Ok(Box::new(read::TiffReader::open(&files.header, opening)?))
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }
}

impl WriteNew for Tiff {
    /// Only ImageJ would apply a slope and an intercept.
    fn capacity(&self) -> Capacity {
        Capacity { voxel_types: None, byte_order: None, has_scaling: false }
    }

    fn losses(&self, layout: &Layout) -> Vec<String> {
        let grid = &layout.grid;
        let reopened = spacing::grid_of(grid.dims(), grid.spacing_mm());
        if reopened.is_ok_and(|reopened| disagreement_mm(grid, &reopened) <= tolerance_mm(grid)) {
            return Vec::new();
        }
        let mut note = "a TIFF keeps the voxel size, but no position or orientation".to_owned();
        if grid.is_sheared() {
            note += "; the slices lose their shear, so shapes are distorted";
        }
        if grid.axes_mm().determinant() < 0.0 {
            note += "; it will open mirrored, since its axes are left-handed";
        }
        vec![note]
    }

    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        write::write(files, &TiffHeader::new(voxels.layout().clone()), voxels, progress)
    }
}

/// A stack has no one uncompressed form, so its voxels, size and first description stand for it.
fn checksum(mut voxels_crc: Hasher, layout: &Layout, description: &[u8]) -> u32 {
    for length in layout.grid.dims() {
        voxels_crc.update(&(length as u64).to_le_bytes());
    }
    voxels_crc.update(description);
    voxels_crc.finalize()
}
