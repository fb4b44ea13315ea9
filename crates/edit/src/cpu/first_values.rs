//! A box of a layer as it was when the transaction began, read as floats.
//! The twin of kernels/first_values.cuh.

use rayon::prelude::*;
use voxcarve_volume::{BRICK_EDGE, Encoding, Progress, Texel, try_zeros, with_texels};

use super::layer::View;
use super::write::Codec;
use crate::backend::{Channel, FirstValues, NO_SLOT};
use crate::error::Result;

pub struct Reader<'a> {
    source: &'a FirstValues,
    layer: View<'a>,
    codec: Codec,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a FirstValues, layer: View<'a>, encoding: Encoding) -> Self {
        Self { source, layer, codec: Codec::new(encoding) }
    }

    /// The values of the whole field.
    pub fn all(&self, progress: &Progress) -> Result<Vec<f32>> {
        let shape = self.source.shape;
        let mut values = try_zeros(shape.len())?;
        values.par_chunks_mut(shape.plane_len()).enumerate().try_for_each(|(z, plane)| {
            for (y, row) in plane.chunks_mut(shape.pitch()).enumerate() {
                self.read_row(y, z, row);
            }
            progress.check()
        })?;
        Ok(values)
    }

    /// The field's rows at one y.
    pub fn sheet(&self, y: usize) -> Vec<f32> {
        let shape = self.source.shape;
        let mut values = vec![0.0; shape.pitch() * shape.size()[2]];
        for (z, row) in values.chunks_mut(shape.pitch()).enumerate() {
            self.read_row(y, z, row);
        }
        values
    }

    fn read_row(&self, y: usize, z: usize, values: &mut [f32]) {
        let [first_x, first_y, first_z] = self.source.shape.bounds().min;
        let first = [first_x, first_y + y, first_z + z];
        with_texels!(self.layer.texels, texels => self.read_from(texels, first, values));
    }

    fn read_from<T: Texel>(&self, texels: &[T], [x, y, z]: [usize; 3], values: &mut [f32]) {
        let [nx, ny, _] = self.layer.dims;
        self.decode(&texels[(z * ny + y) * nx..][x..nx], values);
        if self.source.slots.is_empty() {
            return;
        }
        let [across, down, _] = self.layer.dims.map(|edge| edge.div_ceil(BRICK_EDGE));
        let first_brick = (z / BRICK_EDGE * down + y / BRICK_EDGE) * across + x / BRICK_EDGE;
        let row_in_brick = z % BRICK_EDGE * BRICK_EDGE + y % BRICK_EDGE;
        for (values, &slot) in values.chunks_mut(BRICK_EDGE).zip(&self.source.slots[first_brick..])
        {
            if slot != NO_SLOT {
                self.decode(&self.layer.pool.read_row::<T>(slot, row_in_brick), values);
            }
        }
    }

    #[inline]
    fn decode<T: Texel>(&self, texels: &[T], values: &mut [f32]) {
        let codec = self.codec;
        for (value, &texel) in values.iter_mut().zip(texels) {
            // Adding zero makes -0 into +0, so that equal values have equal bits.
            *value = codec.decode(texel) + 0.0;
        }
        match self.source.channel {
            Channel::Value | Channel::Label => {}
            Channel::FiniteOrZero => values
                .iter_mut()
                .for_each(|value| *value = if value.is_finite() { *value } else { 0.0 }),
            Channel::IsFinite => {
                values.iter_mut().for_each(|value| *value = f32::from(value.is_finite()))
            }
        }
    }
}
