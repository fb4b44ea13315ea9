//! The labels as they were opened, kept as a copy of each brick that a step has changed since.
//!
//! A copy shares its slot with the step that made it, and stays when that step is dropped.

use voxcarve_volume::Texels;

use super::Engine;
use super::read::Batch;
use super::transfer::BRICKS_PER_BATCH;
use crate::Layer;
use crate::backend::{NO_SLOT, Slot};
use crate::error::Result;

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

    /// Takes the labels as the last step left them for the opened ones.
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
        let copies = (0..).zip(self.opened_labels.iter().copied());
        let copies = Vec::from_iter(copies.filter(|&(_, slot)| slot != NO_SLOT));
        for batch in copies.chunks(BRICKS_PER_BATCH) {
            let (bricks, slots): (Vec<u32>, Vec<Slot>) = batch.iter().copied().unzip();
            let bytes = self.device.copy_slots(Layer::Labels, &slots)?;
            Batch { bricks, bytes }.paste(&grid.bricks(), &grid.bounds(), &mut texels)?;
        }
        Ok(texels)
    }
}
