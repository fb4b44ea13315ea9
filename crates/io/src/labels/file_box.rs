//! The box of an opened label file, grown to hold what has been painted beyond it.

use std::borrow::Cow;

use voxcarve_volume::{OutOfMemory, try_copy, try_zeros};

use super::lattice::{Lattice, Overlap};
use crate::Header;
use crate::error::Cause;

pub(super) struct FileBox {
    pub header: Header,
    /// Where the scan's voxels lie in it.
    scan: Lattice,
    /// Where the opened file's voxels lie in it.
    opened: Lattice,
}

impl FileBox {
    /// The smallest box that holds the file and every labelled voxel of these layers.
    pub fn around<'a>(
        file: &Header,
        mut scan: Lattice,
        layers: impl IntoIterator<Item = &'a [u16]>,
    ) -> Result<Self, Cause> {
        let mut header = file.clone();
        let mut opened = Lattice::voxel_for_voxel(file.grid().dims());
        for layer in layers {
            if let Some((first, size)) = scan.grown_box(layer) {
                header = header.reframed(first, size)?;
                scan = scan.reframed(first, size);
                opened = opened.reframed(first, size);
            }
        }
        Ok(Self { header, scan, opened })
    }

    pub fn has_grown(&self) -> bool {
        self.opened.overlap() != Overlap::VoxelForVoxel
    }

    /// A layer in the box's order. Beyond the scan it has the `stored` labels of the opened file.
    pub fn place<'a>(
        &self,
        layer: &'a [u16],
        stored: Option<&[u16]>,
    ) -> Result<Cow<'a, [u16]>, OutOfMemory> {
        if self.scan.overlap() == Overlap::VoxelForVoxel {
            return Ok(layer.into());
        }
        let mut placed = match stored {
            Some(stored) if !self.has_grown() => try_copy(stored)?,
            _ => try_zeros(self.header.grid().voxel_count())?,
        };
        if let Some(stored) = stored.filter(|_| self.has_grown()) {
            self.opened.write(stored, &mut placed);
        }
        self.scan.write(layer, &mut placed);
        Ok(placed.into())
    }
}
