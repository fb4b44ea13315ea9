//! Reorders a label file that has its scan's voxels, with the axes in another order or direction.

use std::array::from_fn;

use nalgebra::{Matrix4, Vector4};
use rayon::prelude::*;
use voxcarve_volume::Grid;

/// How far apart, in voxels, two centres may be and still count as the same. Headers round to `f32`, and tools
/// that pass an affine through a quaternion lose more.
const TOLERANCE_VOXELS: f64 = 0.05;

/// Where each voxel of a scan lies in its label file.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisOrder {
    scan_dims: [usize; 3],
    /// The offset in the file of the scan's first voxel.
    first: isize,
    /// How that offset changes with a step along each of the scan's axes.
    strides: [isize; 3],
}

impl AxisOrder {
    /// `None` unless each voxel of one grid is a voxel of the other.
    pub fn between(file: &Grid, scan: &Grid) -> Option<Self> {
        let file_from_scan = file.voxel_from_world() * scan.world_from_voxel();
        let file_dims = file.dims();
        let scan_dims = scan.dims();
        let mut rounded: Matrix4<f64> = file_from_scan.map(f64::round);
        // No step is ever taken along an axis of one voxel, so its direction does not matter.
        for axis in (0..3).filter(|&axis| scan_dims[axis] == 1) {
            rounded.column_mut(axis).fill(0.0);
        }
        let corner_fits = |corner: usize| {
            let at = |axis: usize| ((corner >> axis & 1) * (scan_dims[axis] - 1)) as f64;
            let corner = Vector4::new(at(0), at(1), at(2), 1.0);
            let whole = rounded * corner;
            (whole - file_from_scan * corner).amax() <= TOLERANCE_VOXELS
                && (0..3).all(|axis| (0.0..file_dims[axis] as f64).contains(&whole[axis]))
        };
        let steps = rounded.fixed_view::<3, 3>(0, 0).abs();
        let is_permutation = steps.row_sum().max() <= 1.0 && steps.column_sum().max() <= 1.0;
        let is_same = file.voxel_count() == scan.voxel_count() && (0..8).all(corner_fits);
        let offset = |column: usize| {
            let [x, y, z] = from_fn(|row| rounded[(row, column)] as isize);
            (z * file_dims[1] as isize + y) * file_dims[0] as isize + x
        };
        (is_same && is_permutation).then(|| Self {
            scan_dims,
            first: offset(3),
            strides: from_fn(offset),
        })
    }

    /// The offsets in the file of the voxels in one of the scan's rows.
    fn row(&self, row: usize) -> impl Iterator<Item = usize> + use<> {
        let [width, height, _] = self.scan_dims;
        let [along_x, along_y, along_z] = self.strides;
        let start =
            self.first + (row % height) as isize * along_y + (row / height) as isize * along_z;
        (0..width as isize).map(move |x| (start + x * along_x) as usize)
    }

    /// The file's labels in the scan's order.
    pub fn to_scan_order(self, file: &[u16]) -> Vec<u16> {
        let mut scan = vec![0; file.len()];
        scan.par_chunks_mut(self.scan_dims[0]).enumerate().for_each(|(row, labels)| {
            labels.iter_mut().zip(self.row(row)).for_each(|(label, at)| *label = file[at]);
        });
        scan
    }

    /// Labels that are in the scan's order, put in the file's.
    pub fn to_file_order(self, scan: &[u16]) -> Vec<u16> {
        let mut file = vec![0; scan.len()];
        for (row, labels) in scan.chunks(self.scan_dims[0]).enumerate() {
            labels.iter().zip(self.row(row)).for_each(|(label, at)| file[at] = *label);
        }
        file
    }
}
