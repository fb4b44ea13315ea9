//! Launches the kernels that make fields.

use std::ops::Range;

use voxcarve_interop::DeviceBuffer;
use voxcarve_kernels::{GAUSSIAN, READ};
use voxcarve_volume::Progress;

use super::Cuda;
use super::arguments::FirstValuesArgument;
use super::filters::NarrowWeights;
use super::launcher::{TILE, Threads};
use crate::backend::{Field, FieldShape, Fields, FirstValues, Scratch};
use crate::error::Result;
use crate::plan::Tap;

/// The limit on taps times voxels in one launch, so that a weak GPU's watchdog does not end it.
const TAPS_PER_LAUNCH: usize = 1 << 31;

impl Cuda {
    pub(super) fn new_field(&self, shape: FieldShape) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.buffer::<f32>(shape.len())?) })
    }

    pub(super) fn first_values(
        &mut self,
        source: &FirstValues,
    ) -> Result<(FirstValuesArgument, DeviceBuffer)> {
        let layer = self.layers.argument(source.channel.layer())?;
        FirstValuesArgument::new(&self.gpu, layer, source)
    }

    /// # Safety
    /// The planes are within the source's field, and there is room for them at `target`.
    pub(super) unsafe fn gather_planes(
        &mut self,
        source: &FirstValuesArgument,
        planes: Range<usize>,
        target: u64,
    ) -> Result<()> {
        let threads = block_per_tile(source.shape, planes.len());
        let first = planes.start as u32;
        // SAFETY: the caller's promise. The field's pitch holds whole rows of bricks.
        unsafe { self.gpu.launch(READ, "gather", threads, &[source, &first, &target]) }
    }
}

/// The threads of `copy_tile` in kernels/first_values.cuh.
pub(super) fn block_per_tile(shape: FieldShape, planes: usize) -> Threads {
    let [width, height, _] = shape.size();
    Threads::grid_of_blocks([width.div_ceil(128), height.div_ceil(32), planes])
}

impl Fields for Cuda {
    fn gather(&mut self, source: &FirstValues, _: &Progress) -> Result<Field> {
        let (argument, _slots) = self.first_values(source)?;
        let field = self.new_field(source.shape)?;
        // SAFETY: the field has room for all planes.
        unsafe {
            self.gather_planes(&argument, 0..source.shape.size()[2], field.values.address())
        }?;
        Ok(field)
    }

    fn gather_blurred(
        &mut self,
        source: &FirstValues,
        weights: &[Vec<f32>; 3],
        progress: &Progress,
    ) -> Result<Field> {
        if let Some(weights) = NarrowWeights::of_each_axis(weights) {
            return self.narrow_gaussian(source, &weights);
        }
        let values = self.gather(source, progress)?;
        self.blur(values, weights, progress)
    }

    fn gather_medians(&mut self, source: &FirstValues, _: &Progress) -> Result<Field> {
        self.medians(source)
    }

    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.upload(&values[..shape.len()])?) })
    }

    fn blur(&mut self, field: Field, weights: &[Vec<f32>; 3], _: &Progress) -> Result<Field> {
        let shape = field.shape;
        let [width, height, depth] = field.shape.size();
        let mut from = field;
        let mut to = self.new_field(shape)?;
        // As in kernels/gaussian.cu, a thread makes 8 results across rows, or 4 along one.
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
                    GAUSSIAN,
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
                    GAUSSIAN,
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
                GAUSSIAN,
                "divide",
                Threads::at_least(count),
                &[&above, &below, &(count as u64)],
            )
        }?;
        Ok(numerators)
    }
}
