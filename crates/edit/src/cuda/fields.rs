//! Launches the kernels that make fields.

use voxcarve_kernels::{FILTER, READ};
use voxcarve_volume::Progress;

use super::Cuda;
use super::launcher::{TILE, Threads};
use crate::Layer;
use crate::backend::{Channel, Field, FieldShape, Fields, Job, Scratch};
use crate::error::Result;

impl Cuda {
    fn new_field(&self, shape: FieldShape) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.buffer::<f32>(shape.len())?) })
    }
}

impl Fields for Cuda {
    fn gather(&mut self, jobs: &[Job], shape: FieldShape, channel: Channel) -> Result<Field> {
        let (scan, list, field) =
            (self.layers.argument(Layer::Scan)?, self.gpu.upload(jobs)?, self.new_field(shape)?);
        // SAFETY: the jobs are the bricks that touch the field, whose pitch holds their whole rows.
        unsafe {
            let threads = Threads::blocks(jobs.len());
            self.gpu.launch(
                READ,
                "gather",
                threads,
                &[&list.address(), &scan, &(channel as u32), &shape, &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.upload(&values[..shape.len()])?) })
    }

    fn blur(&mut self, field: Field, weights: &[Vec<f32>; 3], _: &Progress) -> Result<Field> {
        let (shape, [width, height, depth]) = (field.shape, field.shape.size());
        let (mut from, mut to) = (field, self.new_field(shape)?);
        // As in kernels/filter.cu, a thread makes 8 results across rows, or 4 along one.
        let threads = [
            [width.div_ceil(4), height, depth],
            [width, height.div_ceil(8), depth],
            [width, depth.div_ceil(8), height],
        ];
        for axis in [2, 1, 0] {
            let (taps, reach) = (self.gpu.upload(&weights[axis])?, weights[axis].len() as u32 - 1);
            let (threads, [input, output]) = (
                Threads::covering(threads[axis], TILE),
                [&from, &to].map(|it| it.values.address()),
            );
            // SAFETY: both fields have this shape, and there is a weight for each tap.
            unsafe {
                self.gpu.launch(
                    FILTER,
                    "blur",
                    threads,
                    &[&shape, &(axis as u32), &taps.address(), &reach, &input, &output],
                )
            }?;
            (from, to) = (to, from);
        }
        Ok(from)
    }

    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field> {
        let count = numerators.shape.len().min(denominators.shape.len());
        let [above, below] = [&numerators, denominators].map(|field| field.values.address());
        // SAFETY: both fields have this many values.
        unsafe {
            self.gpu.launch(
                FILTER,
                "divide",
                Threads::at_least(count),
                &[&above, &below, &(count as u64)],
            )
        }?;
        Ok(numerators)
    }

    fn median(&mut self, field: &Field, _: &Progress) -> Result<Field> {
        let (shape, medians) = (field.shape, self.new_field(field.shape)?);
        let may_be_non_finite = u32::from(!self.scan.encoding.is_integer());
        let (threads, [input, output]) = (
            Threads::covering(shape.size(), TILE),
            [field, &medians].map(|it| it.values.address()),
        );
        // SAFETY: both fields have this shape.
        unsafe {
            self.gpu.launch(
                FILTER,
                "median",
                threads,
                &[&shape, &may_be_non_finite, &input, &output],
            )
        }?;
        Ok(medians)
    }
}
