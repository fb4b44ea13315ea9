//! The passes of grow from seeds. `segment/grow` says what they are for, and runs them in order.
//!
//! Each pass gives every cell a result that depends on no other thread's timing, so the back ends
//! agree. The structs that kernels read are declared again in kernels/cells.cuh.

mod cell_grid;
mod tables;

use voxcarve_volume::{Progress, VoxelBox};

pub use self::cell_grid::CellGrid;
pub use self::tables::{
    Bins, Diffusion, Odds, ROUGHNESS_BINS, Scoring, Terrain, VALUE_BINS, rough_log,
};
use super::{Field, FieldShape, Mask, Scratch};
use crate::error::Result;

/// The time of a cell that a race has not reached.
pub const UNREACHED: f32 = 1e30;

/// The number of the seeds that mark what is not wanted. Those of growing labels follow it.
pub const OUTSIDE: u16 = 1;

pub trait Seeding {
    /// A zero for each voxel of a field.
    fn blank_stamps(&mut self, shape: FieldShape) -> Result<Scratch<u16>>;
    /// Makes seeds of a mask's voxels, which all lie in `bounds`.
    fn stamp(
        &mut self,
        voxels: &mut SeededVoxels,
        mask: &Mask,
        bounds: &VoxelBox,
        number: u16,
    ) -> Result<()>;
    /// The mean of each cell's finite values, and its seed.
    fn shrink(&mut self, voxels: &SeededVoxels, grid: &CellGrid) -> Result<ShrunkCells>;

    /// The mean of each cell and its neighbours, in which a step of 1 / `per_edge` has half weight.
    fn denoise(&mut self, grid: &CellGrid, values: &Floats, per_edge: f32) -> Result<Floats>;
    /// The logarithm of each cell's slope, in units of 1 / `per_noise`.
    fn roughness(&mut self, grid: &CellGrid, values: &Floats, per_noise: f32) -> Result<Floats>;
    /// The bins of each cell's value and roughness.
    fn bin(
        &mut self,
        grid: &CellGrid,
        values: &Floats,
        roughness: &Floats,
        bins: &Bins,
    ) -> Result<Scratch<[u8; 2]>>;

    fn sample_floats(&mut self, of: &Floats, offsets: &[u32]) -> Result<Vec<f32>>;
    fn sample_owners(&mut self, race: &Race, offsets: &[u32]) -> Result<Vec<u32>>;

    /// Races the structures against each other, and then the surroundings alone. `terrains` has
    /// those two for each number.
    fn race(
        &mut self,
        cells: &Cells,
        terrains: &[[Terrain; 2]],
        start: &RaceStart,
        progress: &Progress,
    ) -> Result<Race>;
    /// Scores each cell by a race, and diffuses the scores into strengths. `odds` has a row for each
    /// number.
    fn weigh(
        &mut self,
        cells: &Cells,
        race: &Race,
        odds: &[Odds],
        weighing: &Weighing,
        progress: &Progress,
    ) -> Result<Floats>;
    /// The number that wins each cell, or 0 where no race came.
    fn winners(&mut self, cells: &Cells, outcome: &Outcome) -> Result<Vec<u16>>;
    /// Each voxel's label, by a vote of the cells around it.
    fn enlarge(&mut self, voxels: SeededVoxels, cells: &Cells, vote: &Vote) -> Result<Field>;
}

/// A float for each cell.
pub type Floats = Scratch<f32>;

/// The scan and its seeds in a box. The three arrays have one shape.
///
/// Seeds go by *numbers*, which count from [`OUTSIDE`] without gaps. 0 is no seed.
pub struct SeededVoxels {
    pub values: Field,
    pub labels: Field,
    /// Numbers that replace those of the labels.
    pub stamps: Scratch<u16>,
    /// The number of each of the 65,536 labels. A label whose number is 0 keeps its voxels, but
    /// they are not seeds.
    pub number_of_label: Vec<u16>,
}

pub struct ShrunkCells {
    /// NaN where a cell has no finite value.
    pub values: Floats,
    /// The greatest stamp in the cell, or else its labels' number if they agree.
    pub seeds: Scratch<u16>,
}

pub struct Cells {
    pub grid: CellGrid,
    pub values: Floats,
    pub bins: Scratch<[u8; 2]>,
    pub seeds: Scratch<u16>,
    /// The number that all others, the *structures*, are told apart from.
    pub surroundings: u16,
}

pub struct RaceStart<'a> {
    /// An earlier outcome. Cells that it gave to a structure with a strength above `sure_strength`
    /// start as seeds of that structure.
    pub earlier: Option<&'a Outcome>,
    pub sure_strength: f32,
    /// How often each axis is swept in both directions.
    pub rounds: usize,
}

pub struct Race {
    /// The structure that reached each cell first, and when.
    pub owners: Scratch<u32>,
    pub times: Floats,
    pub surroundings_times: Floats,
}

pub struct Weighing<'a> {
    pub scoring: Scoring,
    pub earlier_strengths: Option<&'a Floats>,
    pub diffusion: Diffusion,
    pub diffusion_steps: usize,
}

pub struct Outcome {
    pub race: Race,
    /// From -1 for the surroundings to 1 for the cell's owner.
    pub strengths: Floats,
}

pub struct Vote<'a> {
    pub winners: &'a [u16],
    pub strengths: &'a Floats,
    /// A cell whose value differs from the voxel's by 1 / `per_difference` has a quarter of a vote.
    pub per_difference: f32,
    pub label_of_number: &'a [u16],
    /// Of the labels that count as outside, the one that becomes 0. The others keep their voxels.
    pub background: u16,
}
