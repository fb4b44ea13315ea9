//! How many voxels differ between the active label layer and its reference.

use std::collections::BTreeMap;

use voxcarve_volume::{BRICK_EDGE, Texels, Volume, VoxelBox};

use crate::error::Result;
use crate::layers::label_values;

/// A count for each slab of bricks, so that a stroke costs a new count of only the slabs that it wrote.
#[derive(Default)]
pub(crate) struct DifferenceCounts {
    /// The revision of the reference's voxels, which no other layer's share.
    reference: u64,
    /// By each slab's first plane.
    slabs: BTreeMap<usize, u64>,
}

impl DifferenceCounts {
    pub fn forget(&mut self, written: &VoxelBox) {
        self.slabs.retain(|&z, _| z >= written.end[2] || z + BRICK_EDGE <= written.min[2]);
    }

    /// `read` gives a box of the active layer.
    pub fn total(
        &mut self,
        reference: &Volume,
        revision: u64,
        mut read: impl FnMut(&VoxelBox) -> Result<Texels>,
    ) -> Result<u64> {
        if std::mem::replace(&mut self.reference, revision) != revision {
            self.slabs.clear();
        }
        let [width, height, depth] = reference.grid().dims();
        for z in (0..depth).step_by(BRICK_EDGE) {
            if self.slabs.contains_key(&z) {
                continue;
            }
            let end = [width, height, depth.min(z + BRICK_EDGE)];
            let texels = read(&VoxelBox { min: [0, 0, z], end })?;
            let own: &[u16] = bytemuck::cast_slice(texels.as_bytes());
            let pairs = own.iter().zip(&label_values(reference)[z * width * height..]);
            self.slabs.insert(z, pairs.filter(|(own, other)| own != other).count() as u64);
        }
        Ok(self.slabs.values().sum())
    }
}
