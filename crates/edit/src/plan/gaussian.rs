//! A Gaussian that is round in the world.
//!
//! Along an axis at right angles to the others it is a pass of its own. Over sheared axes it does
//! not separate, so it is a list of taps. A wide one would need too many, so part of its variance
//! goes into passes along the axes, after which taps that lie several voxels apart lose nothing.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use voxcarve_volume::nalgebra::{Matrix3, Vector3};
use voxcarve_volume::{Grid, VoxelBox};

use crate::InvalidEdit;

const MAX_REACH_VOXELS: f64 = 1024.0;

/// Taps fill a ball of this many sigmas, which leaves out no more than a cube of 4 sigmas does.
const TAP_REACH_SIGMAS: f64 = 4.5;

/// The most offsets to try as taps. Only a grid that is sheared nearly flat has more.
const MAX_OFFSETS: usize = 1 << 22;

/// A neighbour and its share of a mean.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tap {
    pub offset: [i32; 3],
    pub weight: f32,
}

const _: () = assert!(size_of::<Tap>() == 16, "must match kernels/gaussian.cu");

#[derive(Debug)]
pub struct Gaussian {
    /// For each axis, the weights of a voxel and of its neighbours at each distance, out to 4 sigma.
    pub weights: [Vec<f32>; 3],
    /// What follows those passes. There are none on a grid with no shear.
    pub taps: Vec<Tap>,
}

impl Gaussian {
    pub fn new(sigma_mm: f64, grid: &Grid) -> Result<Self, InvalidEdit> {
        let sigmas = grid.spacing_mm().map(|spacing| (sigma_mm / spacing).max(f64::MIN_POSITIVE));
        // A single slice is its own neighbour at every distance.
        let reach = |sigma: f64, axis: usize| {
            if grid.dims()[axis] == 1 { 0.0 } else { (4.0 * sigma + 0.5).floor() }
        };
        let mut reaches = (0..3).map(|axis| reach(sigmas[axis], axis));
        if let Some(reach) = reaches.find(|&reach| reach > MAX_REACH_VOXELS) {
            return Err(InvalidEdit(format!(
                "sigma_mm {sigma_mm} reaches {reach} voxels in this scan, and the limit is {MAX_REACH_VOXELS}"
            )));
        }
        let (pass_sigmas, taps) = if grid.is_sheared() {
            split(sigmas, &grid.axis_cosines()).ok_or_else(|| {
                InvalidEdit(format!(
                    "this scan's grid is sheared too flat to smooth with sigma_mm {sigma_mm}"
                ))
            })?
        } else {
            (sigmas, Vec::new())
        };
        let weights = from_fn(|axis| {
            let sigma = pass_sigmas[axis];
            let steps = 0..=reach(sigma, axis) as u32;
            let heights = steps.map(|step| (-0.5 * (f64::from(step) / sigma).powi(2)).exp());
            let total = 2.0 * heights.clone().sum::<f64>() - 1.0;
            heights.map(|height| (height / total) as f32).collect()
        });
        Ok(Self { weights, taps })
    }

    /// How many voxels away, along each axis, a voxel's farthest neighbour is.
    pub fn reach(&self) -> [usize; 3] {
        from_fn(|axis| {
            let of_taps = self.taps.iter().map(|tap| tap.offset[axis].unsigned_abs()).max();
            self.weights[axis].len() - 1 + of_taps.unwrap_or(0) as usize
        })
    }
}

/// The sigma of each axis's pass, in voxels, and the taps that make up the rest.
fn split(sigmas: [f64; 3], cosines: &Matrix3<f64>) -> Option<([f64; 3], Vec<Tap>)> {
    // Lengths along each axis are counted in that axis's sigma.
    let mut covariance = cosines.cholesky()?.inverse();
    let overlaps: [f64; 3] = from_fn(|axis| cosines.row(axis).abs().sum());
    // By Gershgorin's theorem, this is at most half of the least variance in any direction.
    let pass_variance = 0.5 / overlaps.into_iter().fold(1.0, f64::max);
    let mut pass_sigmas = sigmas;
    let mut strides = [1; 3];
    let mut reaches = [0; 3];
    for axis in (0..3).filter(|&axis| overlaps[axis] > 1.0) {
        pass_sigmas[axis] = sigmas[axis] * pass_variance.sqrt();
        if pass_sigmas[axis] < 2.0 {
            pass_sigmas[axis] = f64::MIN_POSITIVE;
        } else {
            // Taps one sigma of the pass apart leave a ripple of at most 1e-4.
            strides[axis] = pass_sigmas[axis] as i32;
            covariance[(axis, axis)] -= pass_variance;
        }
        let reach = TAP_REACH_SIGMAS * sigmas[axis] * covariance[(axis, axis)].sqrt();
        if reach > 2.0 * MAX_REACH_VOXELS {
            return None;
        }
        reaches[axis] = reach as i32 / strides[axis];
    }
    let offsets = VoxelBox::whole(reaches.map(|reach| 2 * reach as usize + 1));
    if offsets.voxel_count() > MAX_OFFSETS {
        return None;
    }
    let precision = covariance.cholesky()?.inverse();
    let height_at = |index: [usize; 3]| {
        let offset = from_fn(|axis| (index[axis] as i32 - reaches[axis]) * strides[axis]);
        let in_sigmas = Vector3::from_fn(|axis, _| f64::from(offset[axis]) / sigmas[axis]);
        let squared = in_sigmas.dot(&(precision * in_sigmas));
        (squared <= TAP_REACH_SIGMAS * TAP_REACH_SIGMAS).then(|| (offset, (-0.5 * squared).exp()))
    };
    let heights: Vec<([i32; 3], f64)> = offsets.voxels().filter_map(height_at).collect();
    let total: f64 = heights.iter().map(|(_, height)| height).sum();
    let tap = |(offset, height)| Tap { offset, weight: (height / total) as f32 };
    Some((pass_sigmas, heights.into_iter().map(tap).collect()))
}
