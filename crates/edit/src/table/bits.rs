//! Sets of voxels on the host, as bit masks.

use std::ops::Range;

use voxcarve_volume::try_zeros;

use crate::backend::MaskShape;
use crate::error::Result;

/// A bit mask of a scan, or with a depth of 1, of one slice.
pub struct Bits {
    shape: MaskShape,
    words: Vec<u32>,
}

/// Voxels in a row.
#[derive(Clone, Debug)]
pub struct Run {
    pub xs: Range<usize>,
    pub y: usize,
    pub z: usize,
}

impl Bits {
    pub fn empty(dims: [usize; 3]) -> Result<Self> {
        let shape = MaskShape::new(dims);
        Ok(Self { shape, words: try_zeros(shape.words())? })
    }

    pub fn from_words(dims: [usize; 3], words: Vec<u32>) -> Self {
        Self { shape: MaskShape::new(dims), words }
    }

    #[cfg(test)]
    pub fn of_voxels(dims: [usize; 3], voxels: &[[usize; 3]]) -> Self {
        let mut bits = Self::empty(dims).unwrap();
        voxels.iter().for_each(|&voxel| bits.insert(voxel));
        bits
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn dims(&self) -> [usize; 3] {
        self.shape.dims()
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn has(&self, [x, y, z]: [usize; 3]) -> bool {
        self.words[self.shape.row(y, z) + x / 32] >> (x % 32) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, [x, y, z]: [usize; 3]) {
        self.words[self.shape.row(y, z) + x / 32] |= 1 << (x % 32);
    }

    /// The index of each word that a run has a part of, and that part's bits.
    #[inline]
    pub(super) fn words_of(&self, run: &Run) -> impl Iterator<Item = (usize, u32)> + use<> {
        let row = self.shape.row(run.y, run.z);
        let Range { start, end } = run.xs;
        (start / 32..end.div_ceil(32)).map(move |word| {
            let from_start = u32::MAX << start.saturating_sub(word * 32);
            let to_end = u32::MAX >> (word * 32 + 32).saturating_sub(end);
            (row + word, from_start & to_end)
        })
    }

    pub fn add_run(&mut self, run: &Run) {
        self.words_of(run).for_each(|(at, bits)| self.words[at] |= bits);
    }

    /// Copies a row, given by its y and z, from a mask of the same width.
    pub fn copy_row(&mut self, [y, z]: [usize; 2], from: &Self, [from_y, from_z]: [usize; 2]) {
        let length = self.shape.row_words();
        let row = &from.words[from.shape.row(from_y, from_z)..][..length];
        self.words[self.shape.row(y, z)..][..length].copy_from_slice(row);
    }

    pub fn add(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    pub fn without(&self, other: &Self) -> Result<Self> {
        let mut rest = Self::empty(self.dims())?;
        for (rest, (word, other)) in rest.words.iter_mut().zip(self.words.iter().zip(&other.words))
        {
            *rest = word & !other;
        }
        Ok(rest)
    }

    /// The runs of a row, in order.
    pub fn runs(&self, y: usize, z: usize) -> impl Iterator<Item = Run> {
        let row = &self.words[self.shape.row(y, z)..][..self.shape.row_words()];
        let end = self.dims()[0];
        // The first set bit from `x` on, after `flip` has turned some bits over.
        let next = move |mut x: usize, flip: u32| {
            while x < end {
                let bits = (row[x / 32] ^ flip) >> (x % 32);
                if bits != 0 {
                    return end.min(x + bits.trailing_zeros() as usize);
                }
                x = (x / 32 + 1) * 32;
            }
            end
        };
        let mut x = 0;
        std::iter::from_fn(move || {
            let start = next(x, 0);
            x = next(start, u32::MAX);
            (start < end).then_some(Run { xs: start..x, y, z })
        })
    }
}
