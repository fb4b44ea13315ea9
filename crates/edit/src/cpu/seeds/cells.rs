//! Filters on the cells' values. The twin of kernels/seeds_cells.cuh.

use rayon::prelude::*;
use voxcarve_volume::try_zeros;

use super::likeness;
use super::rows::RowReader;
use crate::backend::seeds::{CellGrid, rough_log};
use crate::error::Result;

/// Added to each squared slope, in units of noise, so that very gentle slopes all count alike.
const LEAST_SQUARED_SLOPE: f32 = 0.02;
const GREATEST_SQUARED_SLOPE: f32 = 1e20;

pub fn denoise(grid: &CellGrid, values: &[f32], per_edge: f32) -> Result<Vec<f32>> {
    let width = grid.size()[0];
    let mut means = try_zeros::<f32>(grid.len())?;
    means.par_chunks_mut(grid.plane_len()).enumerate().for_each(|(z, plane)| {
        let mut reader = RowReader::new(values, grid, f32::NAN);
        let mut totals = vec![0.0; width];
        for (y, shifts) in plane.chunks_mut(width).enumerate() {
            let around = reader.around(y, z);
            totals.fill(1.0);
            for (sides, closeness) in around.sides.into_iter().zip(grid.closeness) {
                for side in sides {
                    for x in 0..width {
                        let step = side[x] - around.here[x];
                        let weight = closeness * likeness(step * per_edge);
                        shifts[x] += if step.is_nan() { 0.0 } else { weight * step };
                        totals[x] += if step.is_nan() { 0.0 } else { weight };
                    }
                }
            }
            for x in 0..width {
                shifts[x] = around.here[x] + shifts[x] / totals[x];
            }
        }
    });
    Ok(means)
}

pub fn roughness(grid: &CellGrid, values: &[f32], per_noise: f32) -> Result<Vec<f32>> {
    let width = grid.size()[0];
    let or_zero = |step: f32| if step.is_nan() { 0.0 } else { step };
    let mut roughness = try_zeros::<f32>(grid.len())?;
    roughness.par_chunks_mut(grid.plane_len()).enumerate().for_each(|(z, plane)| {
        let mut reader = RowReader::new(values, grid, f32::NAN);
        for (y, squares) in plane.chunks_mut(width).enumerate() {
            let around = reader.around(y, z);
            for ([before, after], closeness) in around.sides.into_iter().zip(grid.closeness) {
                for x in 0..width {
                    let here = around.here[x];
                    let rise = or_zero(after[x] - here) + or_zero(here - before[x]);
                    let slope = rise * 0.5 * per_noise;
                    squares[x] += closeness * (slope * slope);
                }
            }
            for (square, here) in squares.iter_mut().zip(around.here) {
                let bounded = (*square + LEAST_SQUARED_SLOPE).min(GREATEST_SQUARED_SLOPE);
                *square = if here.is_nan() { f32::NAN } else { 0.5 * rough_log(bounded) };
            }
        }
    });
    Ok(roughness)
}
