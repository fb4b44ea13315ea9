//! Sets of voxels as bits.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::DeviceBuffer;
use voxcarve_volume::{GridMap, Progress, Volume, VoxelBox};

use super::{Pass, Scratch};
use crate::error::Result;
use crate::plan::{Ball, Chord, LassoPlan, StoredRange};
use crate::{Connectivity, InvalidEdit};

pub trait Masks {
    fn select(&mut self, pass: &Pass) -> Result<Mask>;
    /// The voxels whose nearest texel of another volume is in a range.
    fn select_in_volume(&mut self, volume: &mut MaskingVolume, range: &StoredRange)
    -> Result<Mask>;
    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask) -> Result<Mask>;
    /// The smallest box around a mask's voxels, if it has any.
    fn mask_bounds(&mut self, mask: &Mask) -> Result<Option<VoxelBox>>;
    fn lasso(&mut self, plan: &LassoPlan, progress: &Progress) -> Result<Mask>;
    fn grow(&mut self, mask: &Mask, ball: &Ball, progress: &Progress) -> Result<Mask>;
    fn grow_sheared(&mut self, mask: &Mask, chords: &[Chord], progress: &Progress) -> Result<Mask>;
    fn islands(
        &mut self,
        mask: &Mask,
        joins: Joins,
        keep: Keep,
        progress: &Progress,
    ) -> Result<Mask>;
}

/// Another volume, which regions can name.
pub struct MaskingVolume {
    pub voxels: Arc<Volume>,
    /// Where the scan's voxels lie in it.
    pub map: GridMap,
    /// Its texels, from their first use on the GPU, so that another range needs no upload.
    pub on_gpu: Option<DeviceBuffer>,
}

/// One bit per voxel, x fastest. Rows are padded to whole words, and the padding is always zero.
pub type Mask = Scratch<u32>;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MaskShape {
    dims: [u32; 3],
    row_words: u32,
}

impl MaskShape {
    pub fn new(dims: [usize; 3]) -> Self {
        Self { dims: dims.map(|edge| edge as u32), row_words: dims[0].div_ceil(32) as u32 }
    }

    #[inline]
    pub fn dims(&self) -> [usize; 3] {
        self.dims.map(|edge| edge as usize)
    }

    #[inline]
    pub fn row_words(&self) -> usize {
        self.row_words as usize
    }

    #[inline]
    pub fn plane_words(&self) -> usize {
        self.row_words() * self.dims[1] as usize
    }

    pub fn words(&self) -> usize {
        self.plane_words() * self.dims[2] as usize
    }

    /// The index of a row's first word.
    #[inline]
    pub fn row(&self, y: usize, z: usize) -> usize {
        z * self.plane_words() + y * self.row_words()
    }

    /// The smallest box around a mask's voxels, if it has any.
    pub fn bounds_of(&self, mask: &[u32]) -> Option<VoxelBox> {
        let rows = VoxelBox::whole(self.dims()).rows().zip(mask.chunks(self.row_words()));
        let of_rows = rows.filter_map(|((y, z), words)| {
            let first = words.iter().position(|&word| word != 0)?;
            let last = words.iter().rposition(|&word| word != 0)?;
            let min_x = first * 32 + words[first].trailing_zeros() as usize;
            let end_x = (last + 1) * 32 - words[last].leading_zeros() as usize;
            Some(VoxelBox { min: [min_x, y, z], end: [end_x, y + 1, z + 1] })
        });
        of_rows.reduce(|all, row| all.union(&row))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Combination {
    And,
    Or,
    /// Of the first mask alone.
    Not,
}

/// Which neighbours belong to one island.
#[derive(Clone, Copy, Debug)]
pub struct Joins {
    pub axes: [bool; 3],
    /// Only with all three axes.
    pub diagonals: bool,
}

impl From<Connectivity> for Joins {
    fn from(connectivity: Connectivity) -> Self {
        Self { axes: [true; 3], diagonals: connectivity == Connectivity::Corners }
    }
}

/// Which islands to keep.
#[derive(Clone, Copy, Debug)]
pub enum Keep {
    Largest,
    At([usize; 3]),
    AtLeast(u64),
    /// Those at neither end of any axis that joins.
    Enclosed,
}

/// Refuses a mask with more runs than can be numbered.
pub fn run_count(runs: u64) -> Result<u32> {
    const LIMIT: u32 = u32::MAX - 1;
    u32::try_from(runs).ok().filter(|&count| count <= LIMIT).ok_or_else(|| {
        let cause =
            format!("the region has {runs} separate runs of voxels, and the limit is {LIMIT}");
        InvalidEdit(cause).into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masks_bounds_are_exact() {
        let shape = MaskShape::new([70, 3, 4]);
        let mut mask = vec![0; shape.words()];
        assert_eq!(shape.bounds_of(&mask), None);
        for [x, y, z] in [[31, 2, 1], [64, 1, 2]] {
            mask[shape.row(y, z) + x / 32] |= 1 << (x % 32);
        }
        assert_eq!(shape.bounds_of(&mask), Some(VoxelBox { min: [31, 1, 1], end: [65, 3, 3] }));
    }
}
