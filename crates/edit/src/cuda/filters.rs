//! Launches the filters that read a layer themselves.
//!
//! They work a slab of planes at a time, so that the only whole field is the result. A second
//! would not fit in the memory that is kept between edits, and asking the system for it takes
//! longer than the kernels do.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use voxcarve_kernels::{MEDIAN, NARROW_GAUSSIAN};

use super::Cuda;
use super::launcher::{TILE, Threads};
use crate::backend::{Field, FieldShape, FirstValues};
use crate::error::Result;

// As in kernels/narrow_gaussian.cu.
const MAX_REACH: usize = 16;
const SLAB_PLANES: usize = 64;
const COLUMNS: [usize; 2] = [32, 4];
const PLANE_TILE: [usize; 2] = [128, 32];
const RUN: usize = 16;

/// As in kernels/median.cu.
const WALK: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct NarrowWeights {
    of_tap: [f32; MAX_REACH + 1],
    reach: u32,
}
const _: () = assert!(size_of::<NarrowWeights>() == 72);

impl NarrowWeights {
    /// `None` if the Gaussian reaches too far along any axis.
    pub fn of_each_axis(weights: &[Vec<f32>; 3]) -> Option<[Self; 3]> {
        let of_axis = |weights: &[f32]| {
            let mut of_tap = [0.0; MAX_REACH + 1];
            of_tap.get_mut(..weights.len())?.copy_from_slice(weights);
            Some(Self { of_tap, reach: weights.len() as u32 - 1 })
        };
        Some([of_axis(&weights[0])?, of_axis(&weights[1])?, of_axis(&weights[2])?])
    }

    /// The reach of the smallest kernel that has room for them.
    fn room(&self) -> usize {
        if self.reach as usize <= MAX_REACH / 2 { MAX_REACH / 2 } else { MAX_REACH }
    }
}

fn slabs(shape: FieldShape) -> impl Iterator<Item = Range<usize>> {
    let depth = shape.size()[2];
    (0..depth).step_by(SLAB_PLANES).map(move |first| first..(first + SLAB_PLANES).min(depth))
}

fn address_of_plane(field: &Field, plane: usize) -> u64 {
    field.values.address() + (plane * field.shape.plane_len() * size_of::<f32>()) as u64
}

impl Cuda {
    pub(super) fn narrow_gaussian(
        &mut self,
        source: &FirstValues,
        [along_x, along_y, along_z]: &[NarrowWeights; 3],
    ) -> Result<Field> {
        let shape = source.shape;
        let [width, height, depth] = shape.size();
        let (source, _slots) = self.first_values(source)?;
        let blurred = self.new_field(shape)?;
        let slab = self.gpu.buffer::<f32>(shape.plane_len() * depth.min(SLAB_PLANES))?;
        let tiles = |[across, down]: [usize; 2], planes| {
            Threads::grid_of_blocks([width.div_ceil(across), height.div_ceil(down), planes])
        };
        let z_kernel = format!("blur_along_z_{}", along_z.room());
        let room = along_x.room().max(along_y.room());
        let plane_kernel = format!("blur_in_planes_{room}");
        let runs_in_tile = (PLANE_TILE[0] / 2 + room) * PLANE_TILE[1] / RUN;
        for planes in slabs(shape) {
            let [first, count] = [planes.start, planes.len()].map(|it| it as u32);
            let output = address_of_plane(&blurred, planes.start);
            // SAFETY: the slab has room for these planes, and the field has them from `output` on.
            unsafe {
                self.gpu.launch(
                    NARROW_GAUSSIAN,
                    &z_kernel,
                    tiles(COLUMNS, 1),
                    &[&source, along_z, &first, &count, &slab.address()],
                )?;
                self.gpu.launch(
                    NARROW_GAUSSIAN,
                    &plane_kernel,
                    tiles(PLANE_TILE, planes.len()).with_block_of(runs_in_tile),
                    &[&shape, along_y, along_x, &slab.address(), &output],
                )?;
            }
        }
        Ok(blurred)
    }

    pub(super) fn medians(&mut self, source: &FirstValues) -> Result<Field> {
        let shape = source.shape;
        let [width, height, depth] = shape.size();
        let (source, _slots) = self.first_values(source)?;
        let medians = self.new_field(shape)?;
        let slab = self.gpu.buffer::<f32>(shape.plane_len() * depth.min(SLAB_PLANES + 2))?;
        let kernel =
            if self.scan.encoding.is_integer() { "median_of_integers" } else { "median_of_floats" };
        for planes in slabs(shape) {
            let read = planes.start.saturating_sub(1)..(planes.end + 1).min(depth);
            let [read_count, first, count] =
                [read.len(), planes.start - read.start, planes.len()].map(|it| it as u32);
            let output = address_of_plane(&medians, planes.start);
            // SAFETY: the slab has room for these planes and their two neighbours, and the field
            // has them from `output` on.
            unsafe {
                self.gather_planes(&source, read, slab.address())?;
                self.gpu.launch(
                    MEDIAN,
                    kernel,
                    Threads::covering(
                        [width.div_ceil(2), height, planes.len().div_ceil(WALK)],
                        TILE,
                    ),
                    &[&shape, &slab.address(), &read_count, &first, &count, &output],
                )?;
            }
        }
        Ok(medians)
    }
}
