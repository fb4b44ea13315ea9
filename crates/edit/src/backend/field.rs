//! Boxes of floats, which filters work on.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use voxcarve_volume::{BRICK_EDGE, Progress, VoxelBox};

use super::{Scratch, Slot};
use crate::Layer;
use crate::error::Result;
use crate::plan::Tap;

pub trait Fields {
    fn gather(&mut self, source: &FirstValues, progress: &Progress) -> Result<Field>;
    /// As [`Self::gather`] and then [`Self::blur`], with less traffic to memory.
    fn gather_blurred(
        &mut self,
        source: &FirstValues,
        weights: &[Vec<f32>; 3],
        progress: &Progress,
    ) -> Result<Field>;
    fn gather_medians(&mut self, source: &FirstValues, progress: &Progress) -> Result<Field>;
    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field>;
    fn blur(&mut self, field: Field, weights: &[Vec<f32>; 3], progress: &Progress)
    -> Result<Field>;
    fn convolve(&mut self, field: &Field, taps: &[Tap], progress: &Progress) -> Result<Field>;
    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field>;
}

/// A box of a layer as it was when the transaction began.
pub struct FirstValues {
    pub shape: FieldShape,
    pub channel: Channel,
    /// For each brick of the volume, the slot of its first values if the layer no longer holds
    /// them. It is empty if the layer holds them all.
    pub slots: Vec<Slot>,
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
        let min = bounds.min.map(|at| at as u32);
        let size = bounds.size().map(|edge| edge as u32);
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
    Label,
}

impl Channel {
    pub fn layer(self) -> Layer {
        if matches!(self, Self::Label) { Layer::Labels } else { Layer::Scan }
    }
}
