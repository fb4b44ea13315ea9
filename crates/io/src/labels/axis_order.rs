//! Two grids that hold the same voxels, with their axes in another order or direction.

use std::array::from_fn;

use nalgebra::{Matrix4, Vector4};
use rayon::prelude::*;
use voxcarve_volume::Grid;

/// How far apart, in voxels, two centres may be and still be one. Headers round to `f32`, and tools
/// that pass an affine through a quaternion lose more.
const SLACK_VOXELS: f64 = 0.05;

/// Where each voxel of a target grid lies in a source array.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisOrder {
    target_dims: [usize; 3],
    first: isize,
    strides: [isize; 3],
}

impl AxisOrder {
    /// `None` unless each voxel of one grid is a voxel of the other.
    pub fn between(source: &Grid, target: &Grid) -> Option<Self> {
        let source_from_target = source.voxel_from_world() * target.world_from_voxel();
        let (source_dims, target_dims) = (source.dims(), target.dims());
        let mut rounded: Matrix4<f64> = source_from_target.map(f64::round);
        // The step along an axis of one voxel leads nowhere.
        for axis in (0..3).filter(|&axis| target_dims[axis] == 1) {
            rounded.column_mut(axis).fill(0.0);
        }
        let corner_fits = |corner: usize| {
            let at = |axis: usize| ((corner >> axis & 1) * (target_dims[axis] - 1)) as f64;
            let corner = Vector4::new(at(0), at(1), at(2), 1.0);
            let whole = rounded * corner;
            (whole - source_from_target * corner).amax() <= SLACK_VOXELS
                && (0..3).all(|axis| (0.0..source_dims[axis] as f64).contains(&whole[axis]))
        };
        let steps = rounded.fixed_view::<3, 3>(0, 0).abs();
        let is_permutation = steps.row_sum().max() <= 1.0 && steps.column_sum().max() <= 1.0;
        let is_same = source.voxel_count() == target.voxel_count() && (0..8).all(corner_fits);
        let offset = |column: usize| {
            let [x, y, z] = from_fn(|row| rounded[(row, column)] as isize);
            (z * source_dims[1] as isize + y) * source_dims[0] as isize + x
        };
        (is_same && is_permutation).then(|| Self {
            target_dims,
            first: offset(3),
            strides: from_fn(offset),
        })
    }

    fn row(&self, row: usize) -> impl Iterator<Item = usize> + use<> {
        let ([width, height, _], [along_x, along_y, along_z]) = (self.target_dims, self.strides);
        let start =
            self.first + (row % height) as isize * along_y + (row / height) as isize * along_z;
        (0..width as isize).map(move |x| (start + x * along_x) as usize)
    }

    /// A source array in the target's order.
    pub fn to_target(self, source: &[u16]) -> Vec<u16> {
        let mut target = vec![0; source.len()];
        target.par_chunks_mut(self.target_dims[0]).enumerate().for_each(|(row, labels)| {
            labels.iter_mut().zip(self.row(row)).for_each(|(label, at)| *label = source[at]);
        });
        target
    }

    /// A target array in the source's order.
    pub fn to_source(self, target: &[u16]) -> Vec<u16> {
        let mut source = vec![0; target.len()];
        for (row, labels) in target.chunks(self.target_dims[0]).enumerate() {
            labels.iter().zip(self.row(row)).for_each(|(label, at)| source[at] = *label);
        }
        source
    }
}
