//! Moves copies of bricks between a back end's slots and host memory, where they are compressed.

use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{check_room, try_zeros};

use super::Engine;
use crate::Layer;
use crate::backend::Slot;
use crate::error::{Error, Result};

/// Bricks go to and from the host in batches, which bounds the memory that moving them takes.
pub const BRICKS_PER_BATCH: usize = 2048;
pub const BRICKS_PER_BLOCK: usize = 64;

/// The contents of some slots, as LZ4 blocks.
pub struct Compressed {
    blocks: Vec<Vec<u8>>,
    count: usize,
    slot_bytes: usize,
}

impl Compressed {
    pub fn bytes(&self) -> u64 {
        self.blocks.iter().map(|block| block.len() as u64).sum()
    }

    /// Fills `bytes` with the batch of bricks that starts at index `first`.
    pub(super) fn read_batch(&self, first: usize, bytes: &mut [u8]) -> Result<()> {
        let blocks = &self.blocks[first / BRICKS_PER_BLOCK..];
        let pairs = bytes.par_chunks_mut(BRICKS_PER_BLOCK * self.slot_bytes).zip(blocks);
        pairs
            .try_for_each(|(bytes, block)| lz4_flex::decompress_into(block, bytes).map(drop))
            .map_err(|_| Error::WrongState("a step of history is damaged in memory"))
    }
}

impl Engine {
    pub(super) fn compress(&mut self, layer: Layer, slots: &[Slot]) -> Result<Compressed> {
        let slot_bytes = self.slot_bytes(layer);
        let mut blocks = Vec::new();
        for batch in slots.chunks(BRICKS_PER_BATCH) {
            let bytes = self.device.copy_slots(layer, batch)?.download()?;
            check_room(bytes.len())?;
            blocks.par_extend(bytes.par_chunks(BRICKS_PER_BLOCK * slot_bytes).map(compress_block));
        }
        Ok(Compressed { blocks, count: slots.len(), slot_bytes })
    }

    /// Returns new slots that hold the bricks.
    pub(super) fn decompress(&mut self, layer: Layer, bricks: &Compressed) -> Result<Vec<Slot>> {
        self.upload_bricks(layer, bricks.count, |batch, bytes| {
            bricks.read_batch(batch.start, bytes)
        })
    }

    /// Returns `count` new slots. `fill` writes the bricks with the given indices into zeroed memory.
    pub(super) fn upload_bricks(
        &mut self,
        layer: Layer,
        count: usize,
        fill: impl Fn(Range<usize>, &mut [u8]) -> Result<()>,
    ) -> Result<Vec<Slot>> {
        let slot_bytes = self.slot_bytes(layer);
        let slots = self.reserve(layer, count)?;
        let filled = (0..count).step_by(BRICKS_PER_BATCH).try_for_each(|first| {
            let batch = first..count.min(first + BRICKS_PER_BATCH);
            let mut bytes = try_zeros(batch.len() * slot_bytes)?;
            fill(batch.clone(), &mut bytes)?;
            self.device.write_slots(layer, &slots[batch], &bytes)
        });
        filled.inspect_err(|_| self.slots[layer as usize].release_all(&slots))?;
        Ok(slots)
    }
}

fn compress_block(block: &[u8]) -> Vec<u8> {
    // The compressor's vector has room for the worst case, so it is copied to one that fits.
    lz4_flex::compress(block).as_slice().to_vec()
}
