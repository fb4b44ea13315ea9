//! The few operations that a back end provides, and the plain values that describe them.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::{DeviceBuffer, Surface};
use voxcarve_volume::{BRICK_EDGE, Binning, Progress, Texels, VoxelBox};

use crate::Layer;
use crate::error::{Error, Result};
use crate::plan::{Ball, LassoPlan, SegmentIndex, Selection};

/// A place in a layer's pool for one copy of a brick: 16 x 16 x 16 texels, zero outside the volume.
pub type Slot = u32;
pub const NO_SLOT: Slot = u32::MAX;
pub const SLOTS_PER_PAGE: usize = 512;

/// A layer's voxels, a pool of brick copies for each, and scratch memory. All of it stays where the
/// back end runs.
pub trait Device: Send {
    fn add_layer(&mut self, layer: Layer, source: Source) -> Result<()>;
    fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels>;
    fn write_all(&mut self, layer: Layer, texels: &Texels) -> Result<()>;
    /// Reads a layer for the last time.
    fn take_layer(&mut self, layer: Layer) -> Result<Texels>;
    fn stored_range(&mut self) -> Result<Option<[f32; 2]>>;
    fn histogram(&mut self, binning: &Binning) -> Result<Vec<u64>>;

    fn add_page(&mut self, layer: Layer, page: usize) -> Result<()>;
    fn drop_page(&mut self, layer: Layer, page: usize);
    fn copy_slots(&mut self, layer: Layer, slots: &[Slot]) -> Result<Scratch<u8>>;
    fn write_slots(&mut self, layer: Layer, slots: &[Slot], bytes: &[u8]) -> Result<()>;

    /// Writes voxels, and reports on each job. It fails, if at all, before the first write.
    fn write(&mut self, pass: &Pass, write: &Write) -> Result<Vec<Report>>;

    fn select(&mut self, pass: &Pass) -> Result<Mask>;
    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask) -> Result<Mask>;
    fn lasso(&mut self, plan: &LassoPlan, progress: &Progress) -> Result<Mask>;
    fn grow(&mut self, mask: &Mask, ball: &Ball, progress: &Progress) -> Result<Mask>;
    fn islands(
        &mut self,
        mask: &Mask,
        joins: Joins,
        keep: Keep,
        progress: &Progress,
    ) -> Result<Mask>;

    /// Reads the scan as it was when the transaction began.
    fn gather(&mut self, jobs: &[Job], shape: FieldShape, channel: Channel) -> Result<Field>;
    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field>;
    fn blur(&mut self, field: Field, weights: &[Vec<f32>; 3], progress: &Progress)
    -> Result<Field>;
    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field>;
    fn median(&mut self, field: &Field, progress: &Progress) -> Result<Field>;

    /// The layer as a CUDA surface, until the next `release_textures`.
    fn surface(&mut self, _layer: Layer) -> Result<(&Surface, &voxcarve_interop::Stream)> {
        Err(Error::NeedsCuda)
    }

    /// Ends a call from the host: gives any mapped texture back to GL.
    fn release_textures(&mut self) -> Result<()> {
        Ok(())
    }

    /// Ends a step: gives scratch memory back to the system, but for `spare_bytes`.
    fn release_memory(&mut self, _spare_bytes: usize) {}

    /// Starts timing kernels, and returns what was measured since the last call.
    fn take_profile(&mut self) -> Result<Option<crate::Profile>> {
        Ok(None)
    }
}

/// Where a layer's voxels come from.
pub enum Source {
    Array(Texels),
    /// A GL texture for CUDA to register.
    Texture(u32),
}

/// One brick's part in a pass.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    pub brick: [u16; 3],
    /// The `before` slot is reserved but empty: the layer still holds the transaction's first values.
    pub fresh: u16,
    pub before: Slot,
    /// What [`Target::SourceBrick`] reads.
    pub source: Slot,
}

impl Job {
    #[inline]
    pub fn origin(&self) -> [usize; 3] {
        self.brick.map(|at| usize::from(at) * BRICK_EDGE)
    }

    /// The slot that holds the transaction's first values, if the layer no longer does.
    #[inline]
    pub fn kept(&self) -> Option<Slot> {
        (self.before != NO_SLOT && self.fresh == 0).then_some(self.before)
    }
}

pub struct Pass<'a> {
    /// The layer that the jobs' slots belong to, and that a write changes.
    pub layer: Layer,
    /// In rising order of brick.
    pub jobs: &'a [Job],
    pub selection: &'a Selection,
    pub segment_index: &'a SegmentIndex,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Constant(f32),
    Field(&'a Field),
    SourceBrick,
}

#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub target: Target<'a>,
    pub strength: f32,
    /// Whether a voxel at full weight becomes its target even if either is not finite.
    pub is_exact: bool,
    /// Keeps what earlier updates wrote wherever this one would move a voxel less far.
    pub extends: bool,
    /// Fills a fresh slot even if its brick does not change.
    pub keeps_unchanged: bool,
}

impl<'a> Write<'a> {
    /// Makes each selected voxel its target, and every other its first value.
    pub fn exactly(target: Target<'a>) -> Self {
        Self { target, strength: 1.0, is_exact: true, extends: false, keeps_unchanged: false }
    }

    /// The constant, if every selected voxel simply becomes it.
    pub fn as_fill(&self, selection: &Selection) -> Option<f32> {
        let is_plain = self.strength >= 1.0 && !self.extends && selection.strokes.is_none();
        match self.target {
            Target::Constant(constant) if is_plain => Some(constant),
            _ => None,
        }
    }
}

/// What a write did to one brick.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Report {
    /// For each axis, a bit for each coordinate at which a voxel was written.
    pub written: [u16; 3],
    /// The voxels that now differ from the transaction's first values.
    pub changed: u16,
}

impl Report {
    #[inline]
    pub fn wrote_any(&self) -> bool {
        self.written[0] != 0
    }

    /// Stretches a box over the voxels that were written, of which there are some.
    #[inline]
    pub fn widen(&self, bounds: &mut VoxelBox, job: &Job) {
        for axis in 0..3 {
            let (origin, bits) = (usize::from(job.brick[axis]) * BRICK_EDGE, self.written[axis]);
            // Few bricks of a large edit reach past those before them.
            if origin < bounds.min[axis] || origin + BRICK_EDGE > bounds.end[axis] {
                bounds.min[axis] = bounds.min[axis].min(origin + bits.trailing_zeros() as usize);
                bounds.end[axis] =
                    bounds.end[axis].max(origin + BRICK_EDGE - bits.leading_zeros() as usize);
            }
        }
    }
}

/// Scratch memory, in the hands of the back end that made it.
#[derive(Debug)]
pub enum Scratch<T> {
    Host(Vec<T>),
    Gpu(DeviceBuffer),
}

impl<T: Pod> Scratch<T> {
    /// Brings the values to the host, on any thread.
    pub fn download(self) -> Result<Vec<T>> {
        match self {
            Self::Host(values) => Ok(values),
            Self::Gpu(buffer) => Ok(buffer.to_vec()?),
        }
    }

    pub fn host(&self) -> &[T] {
        let Self::Host(values) = self else { unreachable!("GPU memory given to the CPU") };
        values
    }

    pub fn into_host(self) -> Vec<T> {
        let Self::Host(values) = self else { unreachable!("GPU memory given to the CPU") };
        values
    }

    pub fn address(&self) -> u64 {
        let Self::Gpu(buffer) = self else { unreachable!("host memory given to the GPU") };
        buffer.address()
    }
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

/// Which islands to keep.
#[derive(Clone, Copy, Debug)]
pub enum Keep {
    Largest,
    At([usize; 3]),
    AtLeast(u64),
    /// Those at neither end of any axis that joins.
    Enclosed,
}

/// The error for a mask with more runs than can be numbered.
pub fn too_many_runs(runs: u64) -> Error {
    let limit = u32::MAX - 1;
    crate::InvalidEdit(format!(
        "the region has {runs} separate runs of voxels, and the limit is {limit}"
    ))
    .into()
}

/// A box of stored values, as floats.
#[derive(Debug)]
pub struct Field {
    pub shape: FieldShape,
    pub values: Scratch<f32>,
}

/// A box whose first x and pitch are multiples of 16, so that it holds whole rows of bricks.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FieldShape {
    min: [u32; 3],
    size: [u32; 3],
    pitch: u32,
    padding: u32,
}

impl FieldShape {
    pub fn around(mut bounds: VoxelBox) -> Self {
        bounds.min[0] -= bounds.min[0] % BRICK_EDGE;
        let (min, size) = (bounds.min.map(|at| at as u32), bounds.size().map(|edge| edge as u32));
        Self { min, size, pitch: size[0].next_multiple_of(BRICK_EDGE as u32), padding: 0 }
    }

    #[inline]
    pub fn bounds(&self) -> VoxelBox {
        let min = self.min.map(|at| at as usize);
        VoxelBox { min, end: from_fn(|axis| min[axis] + self.size[axis] as usize) }
    }

    #[inline]
    pub fn size(&self) -> [usize; 3] {
        self.size.map(|edge| edge as usize)
    }

    #[inline]
    pub fn pitch(&self) -> usize {
        self.pitch as usize
    }

    #[inline]
    pub fn plane_len(&self) -> usize {
        self.pitch() * self.size[1] as usize
    }

    pub fn len(&self) -> usize {
        self.plane_len() * self.size[2] as usize
    }

    /// Where a voxel of the volume is.
    #[inline]
    pub fn offset_of(&self, voxel: [usize; 3]) -> usize {
        let [x, y, z] = from_fn(|axis| voxel[axis] - self.min[axis] as usize);
        z * self.plane_len() + y * self.pitch() + x
    }
}

/// What a field is made from.
#[derive(Clone, Copy, Debug)]
pub enum Channel {
    Value,
    FiniteOrZero,
    IsFinite,
}
