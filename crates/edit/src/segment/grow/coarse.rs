use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, VoxelBox, try_copy, try_par_collect};

use crate::segment::lattice::Lattice;

/// A grid of cells, each a box of voxels and as near a cube as can be.
pub(super) struct Coarse {
    pub cells: Lattice,
    voxels: Lattice,
    factors: [usize; 3],
}

impl Coarse {
    pub fn new(voxels: Lattice, max_cells: usize) -> Self {
        let mut cells = voxels;
        let mut factors = [1; 3];
        while cells.bounds().voxel_count() > max_cells {
            let divisible = (0..3).filter(|&axis| cells.dims[axis] > 1);
            let Some(axis) =
                divisible.min_by(|&a, &b| cells.spacing_mm[a].total_cmp(&cells.spacing_mm[b]))
            else {
                break;
            };
            factors[axis] += 1;
            cells.dims[axis] = voxels.dims[axis].div_ceil(factors[axis]);
            cells.spacing_mm[axis] = voxels.spacing_mm[axis] * factors[axis] as f32;
        }
        Self { cells, voxels, factors }
    }

    fn offsets(&self, cell: usize) -> impl Iterator<Item = usize> {
        let cell = self.cells.voxel(cell);
        let whole = self.voxels.bounds();
        let min = from_fn(|axis| cell[axis] * self.factors[axis]);
        let inside = VoxelBox { min, end: from_fn(|axis| min[axis] + self.factors[axis]) };
        inside.intersection(&whole).voxels().map(move |voxel| whole.offset_of(voxel))
    }

    fn each_cell<T: Send>(
        &self,
        summary: impl Fn(usize) -> T + Sync + Send,
    ) -> Result<Vec<T>, OutOfMemory> {
        try_par_collect((0..self.cells.bounds().voxel_count()).into_par_iter().map(summary))
    }

    /// The mean of each cell's finite values.
    pub fn values(&self, values: &[f32]) -> Result<Vec<f32>, OutOfMemory> {
        self.each_cell(|cell| {
            let finite =
                self.offsets(cell).map(|offset| values[offset]).filter(|value| value.is_finite());
            let (sum, count) = finite
                .fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
            (sum / count) as f32
        })
    }

    /// The label of each cell's seeds, if they agree.
    pub fn seeds(&self, seeds: &[u16]) -> Result<Vec<u16>, OutOfMemory> {
        self.each_cell(|cell| {
            let mut found =
                self.offsets(cell).map(|offset| seeds[offset]).filter(|&seed| seed != 0);
            found.next().filter(|&first| found.all(|seed| seed == first)).unwrap_or(0)
        })
    }

    /// The seeds, and the labels of the cells that are not at a border.
    pub fn interiors(
        &self,
        cell_labels: &[u16],
        seeds: &[u16],
        values: &[f32],
    ) -> Result<Vec<u16>, OutOfMemory> {
        let mut labels = try_copy(seeds)?;
        for (cell, &label) in cell_labels.iter().enumerate() {
            let mut is_interior =
                self.offsets(cell).all(|offset| [0, label].contains(&seeds[offset]));
            self.cells.each_neighbour(cell, |neighbour, _| {
                is_interior &= cell_labels[neighbour] == label
            });
            if is_interior {
                self.offsets(cell)
                    .filter(|&offset| values[offset].is_finite())
                    .for_each(|offset| labels[offset] = label);
            }
        }
        Ok(labels)
    }
}
