//! What a step needs to be undone, or redone: the other contents of the bricks that it changed.

use rayon::prelude::*;
use voxcarve_volume::BRICK_VOXELS;

use super::Engine;
use super::draft::NO_COPY;
use crate::Layer;
use crate::backend::{NO_SLOT, Slot, Target, Write};
use crate::error::{Error, Result};
use crate::plan::Selection;

/// Bricks go to and from the host in batches, which bounds the memory that moving them takes.
pub const BRICKS_PER_BATCH: usize = 2048;
const BRICKS_PER_BLOCK: usize = 64;

pub struct Patch {
    pub layer: Layer,
    pub frame: usize,
    pub bricks: Vec<u32>,
    pub changed: u64,
    /// Pool memory that only this patch holds.
    pub device_bytes: u64,
    pub host_bytes: u64,
    contents: Contents,
}

enum Contents {
    Slots(Vec<Slot>),
    Compressed(Vec<Vec<u8>>),
}

impl Engine {
    pub(super) fn slot_bytes(&self, layer: Layer) -> usize {
        BRICK_VOXELS * self.scan.encoding_of(layer).texel_bytes()
    }

    /// Ends the draft, keeping the voxels as they are. A new step also leaves first copies for
    /// `restore`, which an undo or a redo has no need to.
    pub fn take_patch(&mut self, is_new_step: bool) -> Patch {
        let (layer, shown) = (self.draft.layer, self.frames.shown());
        let drafted = self.draft.bricks.len();
        let (mut bricks, mut kept, mut shared) =
            (Vec::with_capacity(drafted), Vec::with_capacity(drafted), 0);
        let slots = &mut self.slots[layer as usize];
        let changes_scan = layer == Layer::Scan && self.draft.changed > 0;
        let mut originals = (is_new_step && changes_scan && self.keeps_history).then(|| {
            self.originals.entry(shown).or_insert_with(|| vec![NO_SLOT; self.draft.copies.len()])
        });
        for brick in std::mem::take(&mut self.draft.bricks) {
            let (slot, changed) =
                std::mem::replace(&mut self.draft.copies[brick as usize], NO_COPY);
            if changed == 0 {
                slots.release(slot);
                continue;
            }
            if let Some(original @ &mut NO_SLOT) =
                originals.as_mut().map(|slots| &mut slots[brick as usize])
            {
                *original = slot;
                slots.share(slot);
                shared += 1;
            }
            bricks.push(brick);
            kept.push(slot);
        }
        if changes_scan {
            self.frames.mark_edited();
        }
        (self.draft.edit, self.draft.is_withdrawn, self.proposal) = (None, false, None);
        self.masks.clear();
        Patch {
            layer,
            frame: if layer == Layer::Scan { shown } else { 0 },
            bricks,
            changed: std::mem::take(&mut self.draft.changed),
            device_bytes: ((kept.len() - shared) * self.slot_bytes(layer)) as u64,
            host_bytes: 0,
            contents: Contents::Slots(kept),
        }
    }

    /// Exchanges a patch's contents with the layer's, showing its frame.
    pub fn swap(&mut self, patch: &mut Patch) -> Result<()> {
        if patch.layer == Layer::Scan {
            self.show_frame(patch.frame)?;
        }
        self.draft_on(patch.layer)?;
        let sources = self.unpack(patch)?;
        let everything = Selection::of_box(self.scan.grid.bounds());
        self.write(&patch.bricks, &sources, &everything, &Write::exactly(Target::SourceBrick))?;
        let replaced = std::mem::replace(patch, self.take_patch(false));
        self.discard(replaced);
        Ok(())
    }

    /// Takes back a patch that has not gone to history. Unlike [`Self::swap`] it needs no slots, so it
    /// works when memory has run out.
    pub fn revert(&mut self, patch: Patch) -> Result<()> {
        if patch.layer == Layer::Scan {
            self.show_frame(patch.frame)?;
        }
        self.draft_on(patch.layer)?;
        self.roll_back()?;
        let Contents::Slots(slots) = patch.contents else { unreachable!("only history packs") };
        for (&brick, slot) in patch.bricks.iter().zip(slots) {
            self.draft.copies[brick as usize] = (slot, 0);
        }
        self.draft.bricks = patch.bricks;
        self.roll_back()
    }

    pub fn discard(&mut self, patch: Patch) {
        if let Contents::Slots(slots) = patch.contents {
            self.slots[patch.layer as usize].release_all(&slots);
        }
    }

    /// Moves a patch to host memory, compressed.
    pub fn pack(&mut self, patch: &mut Patch) -> Result<()> {
        let Contents::Slots(slots) = &patch.contents else { return Ok(()) };
        let (mut blocks, block_bytes) =
            (Vec::new(), BRICKS_PER_BLOCK * self.slot_bytes(patch.layer));
        for batch in slots.chunks(BRICKS_PER_BATCH) {
            let bytes = self.device.copy_slots(patch.layer, batch)?.download()?;
            // The compressor's vector has room for the worst case, which a copy leaves behind.
            blocks.par_extend(
                bytes
                    .par_chunks(block_bytes)
                    .map(|block| lz4_flex::compress(block).as_slice().to_vec()),
            );
        }
        self.slots[patch.layer as usize].release_all(slots);
        (patch.device_bytes, patch.host_bytes) =
            (0, blocks.iter().map(|block| block.len() as u64).sum());
        patch.contents = Contents::Compressed(blocks);
        Ok(())
    }

    fn unpack(&mut self, patch: &mut Patch) -> Result<Vec<Slot>> {
        let blocks = match &patch.contents {
            Contents::Slots(slots) => return Ok(slots.clone()),
            Contents::Compressed(blocks) => blocks,
        };
        let (layer, slot_bytes) = (patch.layer, self.slot_bytes(patch.layer));
        let slots = self.reserve(layer, patch.bricks.len())?;
        let mut batches =
            slots.chunks(BRICKS_PER_BATCH).zip(blocks.chunks(BRICKS_PER_BATCH / BRICKS_PER_BLOCK));
        let filled = batches.try_for_each(|(batch, blocks)| {
            let mut bytes = vec![0; batch.len() * slot_bytes];
            let pairs = bytes.par_chunks_mut(BRICKS_PER_BLOCK * slot_bytes).zip(blocks);
            pairs
                .try_for_each(|(bytes, block)| lz4_flex::decompress_into(block, bytes).map(drop))
                .map_err(|_| Error::WrongState("a step of history is damaged in memory"))?;
            self.device.write_slots(layer, batch, &bytes)
        });
        filled.inspect_err(|_| self.slots[layer as usize].release_all(&slots))?;
        (patch.device_bytes, patch.host_bytes) = ((slots.len() * slot_bytes) as u64, 0);
        patch.contents = Contents::Slots(slots.clone());
        Ok(slots)
    }
}
