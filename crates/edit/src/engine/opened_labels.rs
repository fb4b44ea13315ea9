//! The labels as they were opened, kept as a copy of each brick that a step has changed since.
//!
//! A copy shares its slot with the step that made it, and stays when that step is dropped.

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{Texels, check_room};

use super::Engine;
use super::read::Batch;
use super::transfer::BRICKS_PER_BATCH;
use crate::backend::{NO_SLOT, Slot};
use crate::error::{Error, Result};
use crate::{Layer, LayerChange};

impl Engine {
    /// Shares the slots that hold what a step replaced, for the bricks that have no copy yet.
    pub(super) fn keep_opened_labels(&mut self, bricks: &[u32], slots: &[Slot]) {
        for (&brick, &slot) in bricks.iter().zip(slots) {
            let copy = &mut self.opened_labels[brick as usize];
            if *copy == NO_SLOT {
                *copy = slot;
                self.slots[Layer::Labels as usize].share(slot);
            }
        }
    }

    /// Makes the committed labels count as the opened ones.
    pub fn mark_labels_opened(&mut self) {
        for copy in self.opened_labels.iter_mut().filter(|copy| **copy != NO_SLOT) {
            self.slots[Layer::Labels as usize].release(*copy);
            *copy = NO_SLOT;
        }
    }

    /// The voxels whose labels differ from the opened ones, counting the draft.
    pub fn labels_changed_since_open(&mut self) -> Result<u64> {
        self.require(Layer::Labels)?;
        self.count_differing(Layer::Labels, &self.opened_labels.clone())
    }

    pub fn read_opened_labels(&mut self) -> Result<Texels> {
        let grid = self.scan.grid;
        let mut texels = self.read_committed(Layer::Labels, &grid.bounds())?;
        for batch in self.opened_copies().chunks(BRICKS_PER_BATCH) {
            let (bricks, slots): (Vec<u32>, Vec<Slot>) = batch.iter().copied().unzip();
            let bytes = self.device.copy_slots(Layer::Labels, &slots)?;
            Batch { bricks, bytes }.paste(&grid.bricks(), &grid.bounds(), &mut texels)?;
        }
        Ok(texels)
    }

    /// Gives the layer other voxels, and exchanges the copies of the opened bricks with theirs.
    /// `texels` is `None` once that is done.
    pub fn replace_labels(
        &mut self,
        texels: &mut Option<Texels>,
        opened: &mut BTreeMap<u32, Vec<u8>>,
    ) -> Result<()> {
        self.require(Layer::Labels)?;
        let Some(coming) = texels else { return Ok(()) };
        self.roll_back()?;
        let leaving = self.pack_opened_labels()?;
        let slots = self.unpack_opened_labels(opened)?;
        let replaced = self.device.set_layer(Layer::Labels, coming);
        replaced.inspect_err(|_| self.slots[Layer::Labels as usize].release_all(&slots))?;
        *texels = None;
        self.mark_labels_opened();
        for (&brick, slot) in opened.keys().zip(slots) {
            self.opened_labels[brick as usize] = slot;
        }
        *opened = leaving;
        let grid = self.scan.grid;
        self.record(Layer::Labels, LayerChange::of_box(&grid, &grid.bounds()));
        Ok(())
    }

    /// Each brick that has a copy, and its slot.
    fn opened_copies(&self) -> Vec<(u32, Slot)> {
        let copies = (0..).zip(self.opened_labels.iter().copied());
        copies.filter(|&(_, slot)| slot != NO_SLOT).collect()
    }

    fn pack_opened_labels(&mut self) -> Result<BTreeMap<u32, Vec<u8>>> {
        let slot_bytes = self.slot_bytes(Layer::Labels);
        let mut packed = BTreeMap::new();
        for batch in self.opened_copies().chunks(BRICKS_PER_BATCH) {
            let (bricks, slots): (Vec<u32>, Vec<Slot>) = batch.iter().copied().unzip();
            let bytes = self.device.copy_slots(Layer::Labels, &slots)?.download()?;
            check_room(bytes.len())?;
            // The compressor's vector has room for the worst case, so it is copied to one that fits.
            let blocks = bytes.par_chunks(slot_bytes).map(|copy| lz4_flex::compress(copy).clone());
            packed.par_extend(bricks.into_par_iter().zip(blocks));
        }
        Ok(packed)
    }

    /// Returns new slots that hold the bricks, in their order.
    fn unpack_opened_labels(&mut self, packed: &BTreeMap<u32, Vec<u8>>) -> Result<Vec<Slot>> {
        let slot_bytes = self.slot_bytes(Layer::Labels);
        let blocks = Vec::from_iter(packed.values());
        self.upload_bricks(Layer::Labels, blocks.len(), |batch, bytes| {
            let pairs = bytes.par_chunks_mut(slot_bytes).zip(&blocks[batch]);
            pairs
                .try_for_each(|(copy, block)| lz4_flex::decompress_into(block, copy).map(drop))
                .map_err(|_| Error::WrongState("the opened labels are damaged in memory"))
        })
    }
}
