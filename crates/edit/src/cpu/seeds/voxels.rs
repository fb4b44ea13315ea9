//! From voxels to cells and back. The twin of kernels/seeds_voxels.cuh.

use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::{VoxelBox, try_zeros};

use super::likeness;
use crate::backend::seeds::{CellGrid, Cells, OUTSIDE, SeededVoxels, ShrunkCells, Vote};
use crate::backend::{Field, Mask, Scratch};
use crate::error::Result;

/// Leaves room for the differences between values, and for their sums.
const GREATEST_VALUE: f64 = 1e30;

/// The vote of a cell that has no strength either way.
const LEAST_VOTE: f32 = 0.05;

const NEIGHBOURS: usize = 27;

pub fn stamp(voxels: &mut SeededVoxels, mask: &Mask, bounds: &VoxelBox, number: u16) {
    let shape = voxels.labels.shape;
    let stamps = voxels.stamps.host_mut();
    for voxel in bounds.voxels() {
        if mask.bits_from(voxel) & 1 == 1 {
            stamps[shape.offset_of(voxel)] = number;
        }
    }
}

pub fn shrink(voxels: &SeededVoxels, grid: &CellGrid) -> Result<ShrunkCells> {
    let mut values = try_zeros(grid.len())?;
    let mut seeds = try_zeros(grid.len())?;
    let width = grid.size()[0];
    let shape = voxels.values.shape;
    let voxel_values = voxels.values.values.host();
    let labels = voxels.labels.values.host();
    let stamps = voxels.stamps.host();
    let number_of_label = &voxels.number_of_label;
    let rows = values.par_chunks_mut(width).zip(seeds.par_chunks_mut(width));
    rows.enumerate().for_each(|(row, (values, seeds))| {
        let [_, y, z] = grid.cell_at(row * width);
        for (x, (value, seed)) in values.iter_mut().zip(seeds).enumerate() {
            let inside = grid.voxels_of([x, y, z]);
            let mut cell = CellSummary::default();
            for (y, z) in inside.rows() {
                let first = shape.offset_of([inside.min[0], y, z]);
                for at in first..first + inside.size()[0] {
                    cell.add(voxel_values[at], number_of_label[labels[at] as usize], stamps[at]);
                }
            }
            *value = cell.mean();
            *seed = cell.seed();
        }
    });
    Ok(ShrunkCells { values: Scratch::Host(values), seeds: Scratch::Host(seeds) })
}

#[derive(Default)]
struct CellSummary {
    sum: f64,
    finite: u32,
    number: u16,
    has_several_numbers: bool,
    stamp: u16,
}

impl CellSummary {
    #[inline]
    fn add(&mut self, value: f32, number: u16, stamp: u16) {
        if value.is_finite() {
            self.sum += f64::from(value);
            self.finite += 1;
        }
        if number != 0 {
            self.has_several_numbers |= self.number != 0 && self.number != number;
            self.number = number;
        }
        self.stamp = self.stamp.max(stamp);
    }

    /// NaN if no value is finite.
    fn mean(&self) -> f32 {
        (self.sum / f64::from(self.finite)).clamp(-GREATEST_VALUE, GREATEST_VALUE) as f32
    }

    fn seed(&self) -> u16 {
        if self.stamp != 0 || self.has_several_numbers { self.stamp } else { self.number }
    }
}

pub fn enlarge(voxels: SeededVoxels, cells: &Cells, vote: &Vote) -> Field {
    let SeededVoxels { values, mut labels, stamps, number_of_label } = voxels;
    let grid = &cells.grid;
    let shape = values.shape;
    let values = values.values.host();
    let stamps = stamps.host();
    let slab_len = grid.voxels_per_cell()[2] * shape.plane_len();
    let slabs = labels.values.host_mut().par_chunks_mut(slab_len);
    slabs.enumerate().for_each(|(z, slab)| {
        let [width, height, _] = grid.size();
        for cell in (VoxelBox { min: [0, 0, z], end: [width, height, z + 1] }).voxels() {
            let voters = Voters::around(cell, cells, vote);
            let inside = grid.voxels_of(cell);
            for voxel in inside.voxels() {
                let at = shape.offset_of(voxel);
                let target = &mut slab[at - z * slab_len];
                let before = *target as u16;
                let painted = number_of_label[usize::from(before)];
                let number = match (stamps[at], painted) {
                    (0, 0) if before != 0 => continue,
                    (0, 0) if !values[at].is_finite() => 0,
                    (0, 0) => voters.choice(values[at], from_fn(|a| voxel[a] - inside.min[a])),
                    (0, painted) => painted,
                    (stamp, _) => stamp,
                };
                let is_kept = number == OUTSIDE && painted == OUTSIDE && before != vote.background;
                if !is_kept {
                    *target = f32::from(vote.label_of_number[usize::from(number)]);
                }
            }
        }
    });
    labels
}

/// A cell and those that touch it, x fastest. At the grid's edge the last cell is repeated.
struct Voters<'a> {
    cells: &'a Cells,
    vote: &'a Vote<'a>,
    offsets: [usize; NEIGHBOURS],
    winners: [u16; NEIGHBOURS],
    is_unanimous: bool,
}

impl<'a> Voters<'a> {
    #[inline]
    fn around(cell: [usize; 3], cells: &'a Cells, vote: &'a Vote) -> Self {
        let size = cells.grid.size();
        let strides = cells.grid.strides();
        let [xs, ys, zs]: [[usize; 3]; 3] = from_fn(|axis| {
            let at = cell[axis];
            [at.saturating_sub(1), at, (at + 1).min(size[axis] - 1)].map(|at| at * strides[axis])
        });
        let offsets: [usize; NEIGHBOURS] = from_fn(|i| xs[i % 3] + ys[i / 3 % 3] + zs[i / 9]);
        let winners = offsets.map(|offset| vote.winners[offset]);
        let is_unanimous = winners.iter().fold(0, |bits, winner| bits | (winner ^ winners[0])) == 0;
        Self { cells, vote, offsets, winners, is_unanimous }
    }

    /// The number with the most votes for a voxel, which is `within` voxels into the cell.
    #[inline]
    fn choice(&self, value: f32, within: [usize; 3]) -> u16 {
        let own = self.winners[NEIGHBOURS / 2];
        if self.is_unanimous {
            return own;
        }
        let votes = self.votes(value, within);
        let mut chosen = own;
        let mut most = 0.0;
        let mut candidate = self.winners.into_iter().min();
        while let Some(number) = candidate {
            let mut total = 0.0;
            for (winner, vote) in self.winners.into_iter().zip(votes) {
                total += if winner == number { vote } else { 0.0 };
            }
            if total > most {
                most = total;
                chosen = number;
            }
            candidate = self.winners.into_iter().filter(|&winner| winner > number).min();
        }
        chosen
    }

    /// A cell counts for more the nearer it is, the more like the voxel, and the surer of itself.
    fn votes(&self, value: f32, within: [usize; 3]) -> [f32; NEIGHBOURS] {
        let per_cell = self.cells.grid.voxels_per_cell();
        let [along_x, along_y, along_z] = from_fn(|axis| nearness(within[axis], per_cell[axis]));
        let values = self.cells.values.host();
        let strengths = self.vote.strengths.host();
        from_fn(|i| {
            let offset = self.offsets[i];
            let difference = values[offset] - value;
            let like = likeness(difference * self.vote.per_difference);
            let near = along_x[i % 3] * along_y[i / 3 % 3] * along_z[i / 9];
            let vote = near * (like * like) * (strengths[offset].abs() + LEAST_VOTE);
            if difference.is_nan() { 0.0 } else { vote }
        })
    }
}

/// The weights of the cell before, the voxel's own and the one after: a quadratic B-spline.
#[inline]
fn nearness(within: usize, per_cell: usize) -> [f32; 3] {
    let after = (within as f32 + 0.5) / per_cell as f32;
    let before = 1.0 - after;
    [0.5 * before * before, 0.5 + before * after, 0.5 * after * after]
}
