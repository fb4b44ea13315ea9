//! The passes of grow from seeds. Each file is the twin of the one in `kernels/` that it names.

mod cells;
mod race;
mod rows;
mod voxels;
mod weigh;

use rayon::prelude::*;
use voxcarve_volume::{Progress, VoxelBox, try_collect, try_par_collect, try_zeros};

use super::Cpu;
use crate::backend::seeds::{
    Bins, CellGrid, Cells, Floats, Odds, Outcome, Race, RaceStart, SeededVoxels, Seeding,
    ShrunkCells, Terrain, Vote, Weighing,
};
use crate::backend::{Field, FieldShape, Mask, Scratch};
use crate::error::Result;

impl Seeding for Cpu {
    fn blank_stamps(&mut self, shape: FieldShape) -> Result<Scratch<u16>> {
        Ok(Scratch::Host(try_zeros(shape.len())?))
    }

    fn stamp(
        &mut self,
        voxels: &mut SeededVoxels,
        mask: &Mask,
        bounds: &VoxelBox,
        number: u16,
    ) -> Result<()> {
        voxels::stamp(voxels, mask, bounds, number);
        Ok(())
    }

    fn shrink(&mut self, voxels: &SeededVoxels, grid: &CellGrid) -> Result<ShrunkCells> {
        voxels::shrink(voxels, grid)
    }

    fn denoise(&mut self, grid: &CellGrid, values: &Floats, per_edge: f32) -> Result<Floats> {
        cells::denoise(grid, values.host(), per_edge).map(Scratch::Host)
    }

    fn roughness(&mut self, grid: &CellGrid, values: &Floats, per_noise: f32) -> Result<Floats> {
        cells::roughness(grid, values.host(), per_noise).map(Scratch::Host)
    }

    fn bin(
        &mut self,
        _: &CellGrid,
        values: &Floats,
        roughness: &Floats,
        bins: &Bins,
    ) -> Result<Scratch<[u8; 2]>> {
        let pairs = values.host().par_iter().zip(roughness.host());
        let binned = pairs.map(|(&value, &roughness)| bins.of(value, roughness));
        Ok(Scratch::Host(try_par_collect(binned)?))
    }

    fn sample_floats(&mut self, of: &Floats, offsets: &[u32]) -> Result<Vec<f32>> {
        sample(of.host(), offsets)
    }

    fn sample_owners(&mut self, race: &Race, offsets: &[u32]) -> Result<Vec<u32>> {
        sample(race.owners.host(), offsets)
    }

    fn race(
        &mut self,
        cells: &Cells,
        terrains: &[[Terrain; 2]],
        start: &RaceStart,
        progress: &Progress,
    ) -> Result<Race> {
        race::race(cells, terrains, start, progress)
    }

    fn weigh(
        &mut self,
        cells: &Cells,
        race: &Race,
        odds: &[Odds],
        weighing: &Weighing,
        progress: &Progress,
    ) -> Result<Floats> {
        weigh::weigh(cells, race, odds, weighing, progress).map(Scratch::Host)
    }

    fn winners(&mut self, cells: &Cells, outcome: &Outcome) -> Result<Vec<u16>> {
        weigh::winners(cells, outcome)
    }

    fn enlarge(&mut self, voxels: SeededVoxels, cells: &Cells, vote: &Vote) -> Result<Field> {
        Ok(voxels::enlarge(voxels, cells, vote))
    }
}

fn sample<T: Copy>(values: &[T], offsets: &[u32]) -> Result<Vec<T>> {
    Ok(try_collect(offsets.iter().map(|&offset| values[offset as usize]))?)
}

/// 1 for no difference, falling to a half at a difference of 1.
#[inline]
fn likeness(difference: f32) -> f32 {
    1.0 / (1.0 + difference * difference)
}
