//! Grow from seeds.
//!
//! The box is cut into cells, so that the work hardly grows with the scan. One label is taken for the
//! *surroundings*, and the others are *structures*. Then, in each of two stages:
//!
//! 1. The structures race outward from their seeds, each fast through values like its own and slow
//!    across edges (geodesic distances, as in Bai and Sapiro, 2007). The first to reach a cell owns it.
//! 2. The surroundings run a race of their own. A single race, as in GrowCut, tells only who came
//!    first, so one gap in an edge lets a whole neighbour in. Two times tell by how much.
//! 3. The times and the cell's look make a score for its owner, and the scores diffuse, though hardly
//!    across edges. That drains narrow leaks and smooths borders, as the random walker does (Grady, 2006).
//!
//! The second stage starts from what the first was sure of. Last, islands without a seed are dropped,
//! and each voxel takes the label of the nearby cells that it is most like (joint bilateral upsampling,
//! Kopf et al., 2007).
//!
//! Here labels go by *numbers* that count up without gaps, so that they can index tables. 0 is no
//! seed, and [`OUTSIDE`] is all that does not grow. A cell's *strength* is its score after diffusion,
//! and its owner wins it if that is positive.
//!
//! Whatever touches every cell or voxel is a pass of the back end. The host reads only samples, from
//! which it makes the passes' tables, and the cells' seeds and winners.

mod appearance;
mod image;
mod islands;
mod odds;
mod seeds;
mod stage;
#[cfg(test)]
mod tests;

use voxcarve_volume::{Progress, VoxelBox, try_collect};

use self::appearance::Appearance;
use self::image::Image;
use self::seeds::SeedCells;
use self::stage::{STAGES, Stage};
use super::SegmentError;
use crate::backend::Field;
use crate::backend::seeds::{
    CellGrid, Cells, OUTSIDE, Outcome, RaceStart, SeededVoxels, Seeding, ShrunkCells, Vote,
    Weighing,
};
use crate::error::Result;

/// The most cells that a box is cut into.
pub const MAX_CELLS: usize = 1 << 21;

/// Each round lets a path turn a few more corners.
const RACE_ROUNDS: usize = 5;

const DIFFUSION_STEPS: usize = 20;

/// The difference between a voxel and a cell, in units of noise, that quarters the cell's vote.
const VOTE_TOLERANCE: f32 = 3.0;

/// What is to grow, and where.
pub struct GrowthPlan {
    pub bounds: VoxelBox,
    pub spacing_mm: [f64; 3],
    pub max_cells: usize,
    /// The label that each number stands for. The entries for no seed and for [`OUTSIDE`] are 0.
    pub label_of_number: Vec<u16>,
    /// Of the labels that count as outside, the one that becomes 0.
    pub background: u16,
    /// Whether it is enough to have only outside seeds, which then erase the labels under them.
    pub may_only_erase: bool,
}

/// Gives each voxel of the box the label of the seeds that it belongs with. Voxels keep their labels,
/// except for the background and those under a seed that the edit brings. Nothing grows into a voxel
/// that is not finite.
pub fn grow_seeds(
    device: &mut dyn Seeding,
    voxels: SeededVoxels,
    plan: &GrowthPlan,
    progress: &Progress,
) -> Result<Field> {
    progress.check()?;
    let grid = CellGrid::new(&plan.bounds, plan.spacing_mm, plan.max_cells);
    let shrunk = device.shrink(&voxels, &grid)?;
    let seeds = SeedCells::find(&grid, &shrunk.seeds.on_host()?, plan.label_of_number.len())?;
    match Vec::from_iter(seeds.numbers())[..] {
        [OUTSIDE] if plan.may_only_erase => return erase(device, voxels, grid, shrunk, plan),
        [] | [OUTSIDE] => return Err(SegmentError::NoSeeds.into()),
        [only] => return Err(SegmentError::OneLabel(plan.label_of_number[only as usize]).into()),
        _ => {}
    }
    let image = Image::new(device, grid, shrunk, &seeds)?;

    let [first, second] = &STAGES;
    let appearance = Appearance::of_seeds(&image, &seeds, first)?;
    let rough = run(device, &image, &seeds, first, &appearance, None, &progress.stage(0, 2))?;
    let appearance = Appearance::of_outcome(device, &image, &seeds, second, &rough)?;
    let second_half = progress.stage(1, 2);
    let outcome = run(device, &image, &seeds, second, &appearance, Some(&rough), &second_half)?;
    drop(rough);

    let mut winners = device.winners(&image.cells, &outcome)?;
    islands::drop_unseeded(&grid, &seeds, &mut winners)?;
    let vote = Vote {
        winners: &winners,
        strengths: &outcome.strengths,
        per_difference: 1.0 / (VOTE_TOLERANCE * image.noise),
        label_of_number: &plan.label_of_number,
        background: plan.background,
    };
    device.enlarge(voxels, &image.cells, &vote)
}

/// With outside seeds alone there is no race to run: the outside wins every cell.
fn erase(
    device: &mut dyn Seeding,
    voxels: SeededVoxels,
    grid: CellGrid,
    shrunk: ShrunkCells,
    plan: &GrowthPlan,
) -> Result<Field> {
    // A vote that all cells agree on reads neither their bins nor their strengths.
    let bins = device.bin(&grid, &shrunk.values, &shrunk.values, &bytemuck::Zeroable::zeroed())?;
    let cells =
        Cells { grid, bins, values: shrunk.values, seeds: shrunk.seeds, surroundings: OUTSIDE };
    let vote = Vote {
        winners: &try_collect(std::iter::repeat_n(OUTSIDE, grid.len()))?,
        strengths: &cells.values,
        per_difference: 0.0,
        label_of_number: &plan.label_of_number,
        background: plan.background,
    };
    device.enlarge(voxels, &cells, &vote)
}

fn run(
    device: &mut dyn Seeding,
    image: &Image,
    seeds: &SeedCells,
    stage: &Stage,
    appearance: &Appearance,
    earlier: Option<&Outcome>,
    progress: &Progress,
) -> Result<Outcome> {
    let cells = &image.cells;
    let terrains = appearance.terrains(image, stage)?;
    let start = RaceStart { earlier, sure_strength: stage::SURE_STRENGTH, rounds: RACE_ROUNDS };
    let race = device.race(cells, &terrains, &start, &progress.stage(0, 2))?;
    let odds = odds::of_race(device, &race, seeds, appearance, stage)?;
    let weighing = Weighing {
        scoring: odds::scoring(&cells.grid, seeds, stage),
        earlier_strengths: earlier.map(|earlier| &earlier.strengths),
        diffusion: stage.diffusion(image.noise),
        diffusion_steps: DIFFUSION_STEPS,
    };
    let strengths = device.weigh(cells, &race, &odds, &weighing, &progress.stage(1, 2))?;
    Ok(Outcome { race, strengths })
}
