//! A row of cells beside the rows of its neighbours, so that loops over them use SIMD.

use crate::backend::seeds::CellGrid;

pub struct RowReader<'a> {
    values: &'a [f32],
    grid: &'a CellGrid,
    /// What lies beyond the grid.
    blank: Vec<f32>,
    /// The row, with a blank at each end.
    padded: Vec<f32>,
}

pub struct Neighbourhood<'a> {
    pub here: &'a [f32],
    /// For each axis, the neighbours before and after.
    pub sides: [[&'a [f32]; 2]; 3],
}

impl<'a> RowReader<'a> {
    pub fn new(values: &'a [f32], grid: &'a CellGrid, blank: f32) -> Self {
        let width = grid.size()[0];
        Self { values, grid, blank: vec![blank; width], padded: vec![blank; width + 2] }
    }

    pub fn around(&mut self, y: usize, z: usize) -> Neighbourhood<'_> {
        let [width, height, depth] = self.grid.size();
        let row = |y: usize, z: usize| {
            if y < height && z < depth {
                &self.values[self.grid.offset_of([0, y, z])..][..width]
            } else {
                &self.blank[..]
            }
        };
        let here = row(y, z);
        self.padded[1..=width].copy_from_slice(here);
        let sides = [
            [&self.padded[..width], &self.padded[2..]],
            [row(y.wrapping_sub(1), z), row(y + 1, z)],
            [row(y, z.wrapping_sub(1)), row(y, z + 1)],
        ];
        Neighbourhood { here, sides }
    }
}
