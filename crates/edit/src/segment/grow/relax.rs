//! Each label diffuses, though hardly across edges, and each voxel takes the label that is
//! strongest there and suits it.
//!
//! A long diffusion approaches the random walker (Grady, 2006), which drains leaks through narrow
//! gaps. A short one is a step of threshold dynamics (Merriman, Bence and Osher, 1992), which
//! shortens borders.

use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, Progress, VoxelBox, try_copy, try_with_capacity, try_zeros};

use super::appearance::Appearance;
use super::image::{Image, likeness};
use crate::SegmentError;

/// The step, in units of noise, that a change from suiting a label to not suiting it counts as.
const SUITABILITY_EDGE: f32 = 3.5;

#[derive(Clone, Copy)]
pub(super) struct Diffusion {
    sweeps: usize,
    /// The factor of successive over-relaxation, from 1 to under 2.
    over_relaxation: f32,
    /// How many voxels past its bounding box a label diffuses.
    reach: usize,
}

impl Diffusion {
    pub const LONG: Self = Self { sweeps: 100, over_relaxation: 1.85, reach: 12 };
    pub const SHORT: Self = Self { sweeps: 4, over_relaxation: 1.0, reach: 3 };
}

pub(super) fn relax(
    image: &Image,
    appearance: &Appearance,
    seeds: &[u16],
    labels: &[u16],
    diffusion: Diffusion,
    progress: &Progress,
) -> Result<Vec<u16>, SegmentError> {
    let whole = image.lattice.bounds();
    let mut relaxed = try_copy(labels)?;
    let mut best = try_zeros::<f32>(labels.len())?;
    let present = image.lattice.label_bounds(labels);
    for (stage, (&label, bounds)) in present.iter().enumerate() {
        let bounds = bounds.grown([diffusion.reach; 3], whole.end);
        let offsets = || bounds.voxels().map(|voxel| whole.offset_of(voxel));
        let graph = Graph::new(image, appearance, seeds, label, &bounds)?;
        let mut strengths = try_with_capacity(bounds.voxel_count())?;
        strengths.extend(offsets().map(|offset| f32::from(labels[offset] == label)));
        for sweep in 0..diffusion.sweeps {
            progress.stage(stage, present.len()).report(sweep, diffusion.sweeps)?;
            graph.sweep(&mut strengths, diffusion.over_relaxation);
        }
        for (offset, strength) in offsets().zip(strengths) {
            let score = strength * (1.0 + appearance.suits(label, offset));
            if seeds[offset] == 0 && labels[offset] != 0 && score > best[offset] {
                relaxed[offset] = label;
                best[offset] = score;
            }
        }
    }
    Ok(relaxed)
}

/// How freely one label passes between the voxels of a box.
struct Graph {
    size: [usize; 3],
    /// The weight of the edge from each voxel to the next along each axis; 0 at the box's end.
    weights: Vec<[f32; 3]>,
    is_seed: Vec<bool>,
}

impl Graph {
    fn new(
        image: &Image,
        appearance: &Appearance,
        seeds: &[u16],
        label: u16,
        bounds: &VoxelBox,
    ) -> Result<Self, OutOfMemory> {
        let whole = image.lattice.bounds();
        let closeness = image.closeness();
        let strides = image.lattice.strides();
        let weight = |voxel: [usize; 3], axis: usize| {
            if voxel[axis] + 1 == bounds.end[axis] {
                return 0.0;
            }
            let from = whole.offset_of(voxel);
            let to = from + strides[axis];
            let step = image.values[to] - image.values[from];
            let change =
                SUITABILITY_EDGE * (appearance.suits(label, to) - appearance.suits(label, from));
            let like = likeness((step * step + change * change).sqrt());
            closeness[axis] * like * like
        };
        let mut rows = try_with_capacity(bounds.size()[1] * bounds.size()[2])?;
        rows.extend(bounds.rows());
        let mut weights = try_zeros::<[f32; 3]>(bounds.voxel_count())?;
        weights.par_chunks_mut(bounds.size()[0]).zip(rows).for_each(|(weights, (y, z))| {
            for (x, weights) in (bounds.min[0]..).zip(weights) {
                *weights = from_fn(|axis| weight([x, y, z], axis));
            }
        });
        let mut is_seed = try_with_capacity(bounds.voxel_count())?;
        is_seed.extend(bounds.voxels().map(|voxel| seeds[whole.offset_of(voxel)] != 0));
        Ok(Self { size: bounds.size(), weights, is_seed })
    }

    /// Updates the even slices and then the odd ones, so the order of the threads does not matter.
    fn sweep(&self, strengths: &mut [f32], over_relaxation: f32) {
        for parity in 0..2 {
            let mut moving = Vec::new();
            let mut fixed = vec![None; self.size[2] + 2];
            for (z, slice) in strengths.chunks_mut(self.size[0] * self.size[1]).enumerate() {
                if z % 2 == parity {
                    moving.push((z, slice));
                } else {
                    fixed[z + 1] = Some(&*slice);
                }
            }
            moving.into_par_iter().for_each(|(z, slice)| {
                self.update(z, slice, [fixed[z], fixed[z + 2]], over_relaxation)
            });
        }
    }

    fn update(
        &self,
        z: usize,
        slice: &mut [f32],
        [below, above]: [Option<&[f32]>; 2],
        over_relaxation: f32,
    ) {
        /// Keeps a voxel whose weights are all 0 as it is.
        const INERTIA: f32 = 1e-4;
        let width = self.size[0];
        let area = slice.len();
        for at in (0..area).filter(|at| !self.is_seed[z * area + at]) {
            let offset = z * area + at;
            let here = slice[at];
            let mut flow = 0.0;
            let mut total = INERTIA;
            let mut pull = |weight: f32, strength: f32| {
                flow += weight * (strength - here);
                total += weight;
            };
            if let Some(below) = below {
                pull(self.weights[offset - area][2], below[at]);
            }
            if let Some(above) = above {
                pull(self.weights[offset][2], above[at]);
            }
            for (axis, step) in [(1, width), (0, 1)] {
                if at + step < area {
                    pull(self.weights[offset][axis], slice[at + step]);
                }
                if at >= step {
                    pull(self.weights[offset - step][axis], slice[at - step]);
                }
            }
            let moved = here + flow * (over_relaxation / total);
            // Subnormal floats would slow the sweep many times over.
            slice[at] = if moved.abs() < 1e-9 { 0.0 } else { moved };
        }
    }
}
