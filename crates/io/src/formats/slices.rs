//! Hands over, in order, the voxels of slices that are decoded in parallel.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rayon::prelude::*;
use voxcarve_volume::try_zeros;

use crate::error::{At, Cause, Result};

const SLICES_PER_THREAD: usize = 4;

/// Slices of one size that can each be decoded alone.
pub(super) trait DecodeSlices: Send + Sync {
    /// Fills `voxels` with slice `index`, counted over all frames.
    fn decode(&self, index: usize, voxels: &mut [u8]) -> Result<()>;

    /// The file that holds a slice.
    fn path(&self, index: usize) -> PathBuf;
}

/// Keeps a few slices for each thread, so reading takes little memory of its own.
pub(super) struct SliceQueue<D> {
    pub decoder: D,
    slice_count: usize,
    slice_bytes: usize,
    next_slice: usize,
    batch: Vec<u8>,
    bytes_handed_over: usize,
}

impl<D: DecodeSlices> SliceQueue<D> {
    pub fn new(decoder: D, slice_count: usize, slice_bytes: usize) -> Self {
        let batch = Vec::new();
        Self { decoder, slice_count, slice_bytes, next_slice: 0, batch, bytes_handed_over: 0 }
    }

    /// Fills `buffer` with the next voxels. Panics past the last.
    pub fn read(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        let is_between_slices = self.bytes_handed_over == self.batch.len();
        if is_between_slices && buffer.len().is_multiple_of(self.slice_bytes) {
            return self.decode_into(buffer);
        }
        while !buffer.is_empty() {
            if self.bytes_handed_over == self.batch.len() {
                self.decode_batch()?;
            }
            let ready = &self.batch[self.bytes_handed_over..];
            let (part, rest) = buffer.split_at_mut(ready.len().min(buffer.len()));
            part.copy_from_slice(&ready[..part.len()]);
            self.bytes_handed_over += part.len();
            buffer = rest;
        }
        Ok(())
    }

    fn decode_batch(&mut self) -> Result<()> {
        let first = self.next_slice;
        assert!(first < self.slice_count, "no more voxels are read than the layout has");
        let count =
            (SLICES_PER_THREAD * rayon::current_num_threads()).min(self.slice_count - first);
        if self.batch.is_empty() {
            self.batch = try_zeros(count * self.slice_bytes).at(&self.decoder.path(first))?;
        }
        self.batch.truncate(count * self.slice_bytes);
        let mut batch = std::mem::take(&mut self.batch);
        self.bytes_handed_over = 0;
        self.decode_into(&mut batch)?;
        self.batch = batch;
        Ok(())
    }

    /// Fills `voxels` with the next whole slices.
    fn decode_into(&mut self, voxels: &mut [u8]) -> Result<()> {
        let indices = self.next_slice..self.next_slice + voxels.len() / self.slice_bytes;
        self.next_slice = indices.end;
        let decoder = &self.decoder;
        voxels.par_chunks_mut(self.slice_bytes).zip(indices).try_for_each(|(voxels, index)| {
            let outcome = catch_decoder_panic(|| decoder.decode(index, voxels));
            outcome.unwrap_or_else(|cause| Err(cause).at(&decoder.path(index)))
        })
    }
}

/// Headers are checked before a decoder sees them. This is for what that misses.
pub(super) fn catch_decoder_panic<T>(decode: impl FnOnce() -> T) -> Result<T, Cause> {
    let corrupt = |_| Cause::Pixels("the compressed data is corrupt".to_owned());
    catch_unwind(AssertUnwindSafe(decode)).map_err(corrupt)
}
