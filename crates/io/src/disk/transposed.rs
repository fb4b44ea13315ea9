//! Arrays whose axes are stored in another order than the one that is wanted, as when a file has
//! each voxel's frames side by side.

use std::io::{self, Write};

use rayon::prelude::*;
use voxcarve_volume::{Progress, thread_pool, try_zeros};

use super::gzip::{Piece, PieceWriter};
use crate::error::Cause;

const PIECE_BYTES: usize = 1 << 20;
const PIECES_PER_BATCH: usize = 16;

/// A change in the order of an array's axes. Axes are listed fastest first.
#[derive(Clone, Debug)]
pub(crate) struct Transposition {
    /// The length of each axis of the source.
    lengths: Vec<usize>,
    /// Which axis of the source each axis of the result is.
    order: Vec<usize>,
    element_bytes: usize,
}

impl Transposition {
    pub fn new(lengths: Vec<usize>, order: Vec<usize>, element_bytes: usize) -> Self {
        Self { lengths, order, element_bytes }
    }

    /// Whether it moves no element.
    pub fn is_identity(&self) -> bool {
        self.order.iter().filter(|&&axis| self.lengths[axis] > 1).is_sorted()
    }

    pub fn inverse(&self) -> Self {
        let lengths = self.order.iter().map(|&axis| self.lengths[axis]).collect();
        let mut order = Vec::from_iter(0..self.order.len());
        order.sort_by_key(|&place| self.order[place]);
        Self { lengths, order, ..*self }
    }

    /// Fills `part` with the result's whole elements, from its byte `start` on.
    pub fn fill(&self, source: &[u8], start: usize, part: &mut [u8]) {
        if self.is_identity() {
            return part.copy_from_slice(&source[start..][..part.len()]);
        }
        // A constant size makes each copy one instruction.
        match self.element_bytes {
            1 => self.fill_with(1, source, start, part),
            2 => self.fill_with(2, source, start, part),
            4 => self.fill_with(4, source, start, part),
            size => self.fill_with(size, source, start, part),
        }
    }

    #[inline(always)]
    fn fill_with(&self, size: usize, source: &[u8], start: usize, part: &mut [u8]) {
        let mut counters = Vec::new();
        let mut rest = start / size;
        for &axis in self.order.iter().filter(|&&axis| self.lengths[axis] > 1) {
            let length = self.lengths[axis];
            let stride = size * self.lengths[..axis].iter().product::<usize>();
            counters.push(Counter { index: rest % length, length, stride });
            rest /= length;
        }
        let mut offset: usize = counters.iter().map(|axis| axis.index * axis.stride).sum();
        for element in part.chunks_exact_mut(size) {
            element.copy_from_slice(&source[offset..offset + size]);
            for axis in &mut counters {
                axis.index += 1;
                offset += axis.stride;
                if axis.index < axis.length {
                    break;
                }
                axis.index = 0;
                offset -= axis.length * axis.stride;
            }
        }
    }

    /// Writes the whole result, in pieces that are made and compressed in parallel.
    pub fn write(
        &self,
        source: &[u8],
        out: &mut PieceWriter<impl Write>,
        progress: &Progress,
    ) -> Result<(), Cause> {
        let pool = thread_pool().map_err(io::Error::other)?;
        let codec = out.compression();
        let piece_bytes = PIECE_BYTES.next_multiple_of(self.element_bytes);
        let make = |&start: &usize| {
            let length = piece_bytes.min(source.len() - start);
            let mut bytes = try_zeros(length).map_err(io::Error::other)?;
            self.fill(source, start, &mut bytes);
            Piece::new(bytes, codec)
        };
        let starts = Vec::from_iter((0..source.len()).step_by(piece_bytes));
        for batch in starts.chunks(PIECES_PER_BATCH) {
            progress.report(batch[0], source.len())?;
            let pieces: io::Result<Vec<_>> = pool.install(|| batch.par_iter().map(make).collect());
            pieces?.iter().try_for_each(|piece| out.write_piece(piece))?;
        }
        Ok(progress.report(source.len(), source.len())?)
    }
}

/// The place along one axis of the result.
struct Counter {
    index: usize,
    length: usize,
    /// The bytes in the source between one index and the next.
    stride: usize,
}
