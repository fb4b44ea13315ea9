//! Launches the kernels that make fields.

use voxcarve_kernels::{FILTER, READ};
use voxcarve_volume::Progress;

use super::Cuda;
use super::launcher::{TILE, Threads};
use crate::backend::{Channel, Field, FieldShape, Fields, Job, Scratch};
use crate::error::Result;
use crate::plan::Tap;

/// The most taps of all voxels in one launch, so that a weak GPU's watchdog does not end it.
const TAPS_PER_LAUNCH: usize = 1 << 31;

impl Cuda {
    pub(super) fn new_field(&self, shape: FieldShape) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.buffer::<f32>(shape.len())?) })
    }
}

impl Fields for Cuda {
    fn gather(
        &mut self,
        jobs: &[Job],
        shape: FieldShape,
        channel: Channel,
        _: &Progress,
    ) -> Result<Field> {
        let layer = self.layers.argument(channel.layer())?;
        let list = self.gpu.upload(jobs)?;
        let field = self.new_field(shape)?;
        // SAFETY: the jobs are the bricks that touch the field, whose pitch holds their whole rows.
        unsafe {
            let threads = Threads::blocks(jobs.len());
            self.gpu.launch(
                READ,
                "gather",
                threads,
                &[&list.address(), &layer, &(channel as u32), &shape, &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.upload(&values[..shape.len()])?) })
    }

    fn blur(&mut self, field: Field, weights: &[Vec<f32>; 3], _: &Progress) -> Result<Field> {
        let shape = field.shape;
        let [width, height, depth] = field.shape.size();
        let mut from = field;
        let mut to = self.new_field(shape)?;
        // As in kernels/filter.cu, a thread makes 8 results across rows, or 4 along one.
        let threads = [
            [width.div_ceil(4), height, depth],
            [width, height.div_ceil(8), depth],
            [width, depth.div_ceil(8), height],
        ];
        for axis in [2, 1, 0] {
            let taps = self.gpu.upload(&weights[axis])?;
            let reach = weights[axis].len() as u32 - 1;
            let threads = Threads::covering(threads[axis], TILE);
            let input = from.values.address();
            let output = to.values.address();
            // SAFETY: both fields have this shape, and there is a weight for each tap.
            unsafe {
                self.gpu.launch(
                    FILTER,
                    "blur",
                    threads,
                    &[&shape, &(axis as u32), &taps.address(), &reach, &input, &output],
                )
            }?;
            std::mem::swap(&mut from, &mut to);
        }
        Ok(from)
    }

    fn convolve(&mut self, field: &Field, taps: &[Tap], progress: &Progress) -> Result<Field> {
        let shape = field.shape;
        let [width, height, depth] = shape.size();
        let sums = self.new_field(shape)?;
        let list = self.gpu.upload(taps)?;
        let count = taps.len() as u32;
        let input = field.values.address();
        let output = sums.values.address();
        let planes = (TAPS_PER_LAUNCH / (shape.plane_len() * taps.len())).max(1);
        for first_z in (0..depth).step_by(planes) {
            progress.check()?;
            let threads = Threads::covering([width, height, planes.min(depth - first_z)], TILE);
            // SAFETY: both fields have this shape, and the planes are within it.
            unsafe {
                self.gpu.launch(
                    FILTER,
                    "convolve",
                    threads,
                    &[&shape, &(first_z as u32), &list.address(), &count, &input, &output],
                )
            }?;
        }
        Ok(sums)
    }

    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field> {
        let count = numerators.shape.len().min(denominators.shape.len());
        let above = numerators.values.address();
        let below = denominators.values.address();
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
        let shape = field.shape;
        let medians = self.new_field(field.shape)?;
        let may_be_non_finite = u32::from(!self.scan.encoding.is_integer());
        let threads = Threads::covering(shape.size(), TILE);
        let input = field.values.address();
        let output = medians.values.address();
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
