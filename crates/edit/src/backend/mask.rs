//! Sets of voxels as bits.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::DeviceBuffer;
use voxcarve_volume::{GridMap, Progress, Volume, VoxelBox};

use super::{Pass, Scratch};
use crate::error::Result;
use crate::plan::{Ball, Chord, LassoPlan, StoredRange};
use crate::{Connectivity, InvalidEdit};

/// Operations on masks. The time of each depends on the size of the box of the mask that it makes.
pub trait Masks {
    fn select(&mut self, pass: &Pass) -> Result<Mask>;
    /// The voxels whose nearest texel of another volume is in a range.
    fn select_in_volume(&mut self, volume: &mut MaskingVolume, range: &StoredRange)
    -> Result<Mask>;
    /// The part of a combination that lies in a box.
    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask, within: MaskBox) -> Result<Mask>;
    /// The smallest box around a mask's voxels, if it has any.
    fn mask_bounds(&mut self, mask: &Mask) -> Result<Option<VoxelBox>>;
    fn lasso(&mut self, plan: &LassoPlan, progress: &Progress) -> Result<Mask>;
    /// `grow`, `grow_by_chords` and `islands` treat the mask's box as the whole volume.
    fn grow(&mut self, mask: &Mask, ball: &Ball, progress: &Progress) -> Result<Mask>;
    fn grow_by_chords(
        &mut self,
        mask: &Mask,
        chords: &[Chord],
        progress: &Progress,
    ) -> Result<Mask>;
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

/// A set of voxels within a box.
#[derive(Debug)]
pub struct Mask {
    pub within: MaskBox,
    pub words: Scratch<u32>,
}

impl Mask {
    /// The bits of the volume's voxels from this one to the end of its word, for a mask on the host.
    #[inline]
    pub fn bits_from(&self, voxel @ [x, y, z]: [usize; 3]) -> u32 {
        let bounds = self.within.bounds();
        if !bounds.contains(voxel) {
            return 0;
        }
        let row = self.within.shape().row(y - bounds.min[1], z - bounds.min[2]);
        self.words.host()[row + (x - bounds.min[0]) / 32] >> (x % 32)
    }
}

/// A box that holds whole words of the volume's rows, so that masks in different boxes combine
/// without shifting bits. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskBox(VoxelBox);

impl MaskBox {
    pub fn whole(dims: [usize; 3]) -> Self {
        Self(VoxelBox::whole(dims))
    }

    /// The smallest that holds some voxels of a volume.
    pub fn around(voxels: VoxelBox, dims: [usize; 3]) -> Self {
        let mut bounds = if voxels.is_empty() { VoxelBox::whole([1; 3]) } else { voxels };
        bounds.min[0] -= bounds.min[0] % 32;
        bounds.end[0] = bounds.end[0].next_multiple_of(32).min(dims[0]);
        Self(bounds)
    }

    #[inline]
    pub fn bounds(&self) -> VoxelBox {
        self.0
    }

    #[inline]
    pub fn shape(&self) -> MaskShape {
        MaskShape::new(self.0.size())
    }
}

/// One bit per voxel, x fastest. Rows are padded to whole words, and the padding is always zero.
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
}

#[derive(Clone, Copy, Debug)]
pub enum Combination {
    And,
    Or,
    /// The first mask without the second.
    AndNot,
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
    /// The island at this voxel, whose index is relative to the corner of the mask's box.
    At([usize; 3]),
    AtLeast(u64),
    /// The islands that touch neither end of the box, along each axis in [`Joins::axes`].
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
