//! The values of a frame whose `f32` texels are rounded, as those of a float64 file are.
//!
//! Each voxel has a full-precision number here, at first the file's own. As long as the texel
//! equals that number rounded to `f32`, the number is the voxel's value. Once an edit has written
//! another texel, the texel is the value. So most writes need change nothing here.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::{OutOfMemory, VoxelFormat, try_collect};

const CHUNK_VOXELS: usize = 1 << 14;

type Chunk = Arc<Vec<f64>>;

/// One frame's stored values at full precision. A clone copies none of them.
#[derive(Clone)]
pub struct ExactValues {
    format: VoxelFormat,
    /// Every frame, as the file stores it.
    file: Arc<Vec<u8>>,
    /// The frame's voxels, counted over all frames.
    voxels: Range<usize>,
    /// The chunks that no longer have the file's numbers. It is empty until there is one.
    edited: Arc<Vec<Option<Chunk>>>,
}

impl ExactValues {
    /// The values of some voxels of a file of scalars.
    pub fn new(format: VoxelFormat, file: Arc<Vec<u8>>, voxels: Range<usize>) -> Self {
        Self { format, file, voxels, edited: Arc::default() }
    }

    /// The texel that an edit writes for a stored value.
    #[inline]
    pub fn texel_of(stored: f64) -> f32 {
        if stored.is_finite() { (stored as f32).clamp(f32::MIN, f32::MAX) } else { stored as f32 }
    }

    /// The stored value of a voxel that has this texel.
    #[inline]
    pub fn stored(&self, offset: usize, texel: f32) -> f64 {
        let number = self.number(offset);
        // A value past the range of `f32` is read from a file as infinity.
        let is_rounding = number as f32 == texel
            || Self::texel_of(number) == texel
            || number.is_nan() && texel.is_nan();
        if is_rounding { number } else { texel.into() }
    }

    /// A voxel's stored value in the file.
    #[inline]
    pub fn original(&self, offset: usize) -> f64 {
        self.format.number_at(&self.file, self.voxels.start + offset)
    }

    #[inline]
    fn number(&self, offset: usize) -> f64 {
        match self.edited.get(offset / CHUNK_VOXELS) {
            Some(Some(chunk)) => chunk[offset % CHUNK_VOXELS],
            _ => self.original(offset),
        }
    }

    /// A copy in which some voxels have new values. `changes` is given a range of offsets, and
    /// returns the offset and the new stored value of each voxel in it that changes.
    pub fn changed(
        &self,
        changes: impl Fn(Range<usize>) -> Vec<(usize, f64)> + Sync,
    ) -> Result<Self, OutOfMemory> {
        let count = self.voxels.len();
        let change_chunk = |index: usize| {
            let offsets = index * CHUNK_VOXELS..count.min((index + 1) * CHUNK_VOXELS);
            let changes = changes(offsets.clone());
            if changes.is_empty() {
                return Ok(self.edited.get(index).cloned().flatten());
            }
            let mut chunk = try_collect(offsets.map(|offset| self.number(offset)))?;
            for (offset, stored) in changes {
                chunk[offset % CHUNK_VOXELS] = stored;
            }
            Ok(Some(Arc::new(chunk)))
        };
        let chunks = (0..count.div_ceil(CHUNK_VOXELS)).into_par_iter().map(change_chunk);
        // Any one chunk is small, so the error names what all of them could take.
        let edited = chunks
            .collect::<Result<Vec<_>, OutOfMemory>>()
            .map_err(|_| OutOfMemory::needing(count * size_of::<f64>()))?;
        Ok(Self { edited: Arc::new(edited), ..self.clone() })
    }

    /// The memory that these values hold and `other` does not share.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        let own_bytes =
            |(index, chunk): (usize, &Option<Chunk>)| match (chunk, other.edited.get(index)) {
                (Some(own), Some(Some(others))) if Arc::ptr_eq(own, others) => 0,
                (Some(own), _) => size_of_val(own.as_slice()),
                (None, _) => 0,
            };
        size_of_val(self.edited.as_slice())
            + self.edited.iter().enumerate().map(own_bytes).sum::<usize>()
    }
}

impl PartialEq for ExactValues {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |offset| self.number(offset).to_bits() == other.number(offset).to_bits();
        self.voxels.len() == other.voxels.len() && (0..self.voxels.len()).all(is_same)
    }
}

impl std::fmt::Debug for ExactValues {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "ExactValues({} of {})", self.voxels.len(), self.format.voxel_type.name())
    }
}
