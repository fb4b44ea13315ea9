//! A scan as axial slices, whatever the order of its axes.

use rayon::prelude::*;
use voxcarve_volume::nalgebra::Vector3;
use voxcarve_volume::{Grid, Progress, WorldAxis};

use super::MIN_DEPTH_MM;
use super::bits::{Bits, Run};
use super::islands::Island;
use crate::error::Result;

pub struct AxialSlices {
    grid: Grid,
    /// The grid's axes along a slice's rows, along its columns, and across it.
    axes: [usize; 3],
    pixel_mm: [f64; 2],
}

impl AxialSlices {
    pub fn new(grid: Grid) -> Self {
        let axes = [[1, 2, 0], [0, 2, 1], [0, 1, 2]][grid.nearest_axis(WorldAxis::Axial)];
        Self { grid, axes, pixel_mm: [0, 1].map(|axis| grid.spacing_mm()[axes[axis]]) }
    }

    pub fn pixel_mm(&self) -> [f64; 2] {
        self.pixel_mm
    }

    /// The length of the scan across its slices.
    pub fn depth_mm(&self) -> f64 {
        self.slices_mm(self.grid.dims()[self.axes[2]])
    }

    /// Whether the scan is too thin to tell a sheet from a vessel by its depth.
    pub fn is_slab(&self) -> bool {
        self.depth_mm() < MIN_DEPTH_MM
    }

    /// The length of an island of the scan across the slices.
    pub fn depth_of_mm(&self, island: &Island) -> f64 {
        self.slices_mm(island.span(self.axes[2]) + 1)
    }

    fn slices_mm(&self, count: usize) -> f64 {
        count as f64 * self.grid.slice_spacing_mm()[self.axes[2]]
    }

    /// The diagonal of the box around an island of a slice.
    pub fn width_of_mm(&self, section: &Island) -> f64 {
        let span = self.voxel([section.span(0), section.span(1), 0], 0);
        (self.grid.axes_mm() * Vector3::from(span.map(|steps| steps as f64))).norm()
    }

    #[inline]
    fn voxel(&self, [u, v, _]: [usize; 3], index: usize) -> [usize; 3] {
        let mut voxel = [index; 3];
        voxel[self.axes[0]] = u;
        voxel[self.axes[1]] = v;
        voxel
    }

    /// The y and z of the grid's row that is row `v` of a slice, unless slices cut across its rows.
    fn grid_row(&self, v: usize, index: usize) -> Option<[usize; 2]> {
        let [_, y, z] = self.voxel([0, v, 0], index);
        (self.axes[0] == 0).then_some([y, z])
    }

    pub fn slice(&self, of: &Bits, index: usize) -> Result<Bits> {
        let [width, height, _] = self.axes.map(|axis| self.grid.dims()[axis]);
        let mut slice = Bits::empty([width, height, 1])?;
        for v in 0..height {
            match self.grid_row(v, index) {
                Some(row) => slice.copy_row([v, 0], of, row),
                None => (0..width)
                    .filter(|&u| of.has(self.voxel([u, v, 0], index)))
                    .for_each(|u| slice.insert([u, v, 0])),
            }
        }
        Ok(slice)
    }

    /// Builds a mask of the scan from its slices, which `find` makes in parallel from their indices.
    pub fn gather(
        &self,
        progress: &Progress,
        find: impl Fn(usize) -> Result<Bits> + Sync,
    ) -> Result<Bits> {
        let count = self.grid.dims()[self.axes[2]];
        let batch = 4 * rayon::current_num_threads();
        let mut found = Bits::empty(self.grid.dims())?;
        for first in (0..count).step_by(batch) {
            progress.report(first, count)?;
            let indices = first..count.min(first + batch);
            let slices: Result<Vec<Bits>> = indices.clone().into_par_iter().map(&find).collect();
            for (index, slice) in indices.zip(slices?) {
                for run in (0..slice.dims()[1]).flat_map(|v| slice.runs(v, 0)) {
                    match self.grid_row(run.y, index) {
                        Some([y, z]) => found.add_run(&Run { xs: run.xs, y, z }),
                        None => run.xs.for_each(|u| found.insert(self.voxel([u, run.y, 0], index))),
                    }
                }
            }
        }
        Ok(found)
    }
}
