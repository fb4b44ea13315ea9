//! Drafts whose voxels come from the host: an array, or what its own kernel writes.

use rayon::prelude::*;
use voxcarve_volume::{Texels, VoxelBox};

use super::Engine;
use super::read::copy_to_brick;
use crate::backend::{Target, Write};
use crate::error::Result;
use crate::plan::Selection;
use crate::{Layer, LayerChange};

impl Engine {
    /// Makes the draft a box of given texels. They are cut into bricks and written as an undo is,
    /// so they keep their size and their bits.
    pub fn write_box(&mut self, layer: Layer, bounds: &VoxelBox, texels: &Texels) -> Result<()> {
        self.draft_on(layer)?;
        if bounds.is_empty() {
            return Ok(());
        }
        let grid = self.scan.grid.bricks();
        let bricks = Vec::from_iter(grid.touching(bounds));
        let slot_bytes = self.slot_bytes(layer);
        let sources = self.upload_bricks(layer, bricks.len(), |batch, bytes| {
            let pairs = bytes.par_chunks_mut(slot_bytes).zip(&bricks[batch]);
            pairs.for_each(|(slot, &brick)| {
                copy_to_brick(texels, bounds, &grid.bounds(brick), slot)
            });
            Ok(())
        })?;
        let selection = Selection::of_box(*bounds);
        let written =
            self.write(&bricks, &sources, &selection, &Write::exactly(Target::SourceBrick));
        self.slots[layer as usize].release_all(&sources);
        written
    }

    /// Copies the bricks that other code is about to write.
    pub fn keep_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<()> {
        self.draft_on(layer)?;
        let declared = LayerChange::of_box(&self.scan.grid, bounds);
        self.write(&declared.bricks, &[], &Selection::default(), &Write::COPY_ONLY)
    }

    /// Makes the draft whatever other code has written since [`Self::keep_box`].
    pub fn compare_box(&mut self, bounds: &VoxelBox) -> Result<()> {
        let declared = LayerChange::of_box(&self.scan.grid, bounds);
        self.write(&declared.bricks, &[], &Selection::default(), &Write::COMPARE_ONLY)?;
        if self.draft.changed > 0 {
            self.record(self.draft.layer, declared);
        }
        Ok(())
    }
}
