//! Launches the kernels in kernels/seeds.cu.

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::{Argument, DeviceBuffer};
use voxcarve_kernels::SEEDS;
use voxcarve_volume::{Progress, VoxelBox};

use super::Cuda;
use super::arguments::MaskArgument;
use super::launcher::{TILE, Threads};
use crate::backend::seeds::{
    Bins, CellGrid, Cells, Floats, Odds, Outcome, Race, RaceStart, SeededVoxels, Seeding,
    ShrunkCells, Terrain, Vote, Weighing,
};
use crate::backend::{Field, FieldShape, Mask, Scratch};
use crate::error::Result;

/// A sweep has few threads and each has much to do, so small blocks spread them over the whole GPU.
const LINES_PER_BLOCK: [u32; 3] = [32, 2, 1];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct VoxelsArgument {
    values: u64,
    labels: u64,
    stamps: u64,
    number_of_label: u64,
    shape: FieldShape,
}
const _: () = assert!(size_of::<VoxelsArgument>() == 64);

impl VoxelsArgument {
    fn new(voxels: &SeededVoxels, number_of_label: &DeviceBuffer) -> Self {
        Self {
            values: voxels.values.values.address(),
            labels: voxels.labels.values.address(),
            stamps: voxels.stamps.address(),
            number_of_label: number_of_label.address(),
            shape: voxels.values.shape,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CellsArgument {
    values: u64,
    bins: u64,
    seeds: u64,
    grid: CellGrid,
    surroundings: u32,
    padding: u32,
}
const _: () = assert!(size_of::<CellsArgument>() == 104);

impl CellsArgument {
    fn new(cells: &Cells) -> Self {
        Self {
            values: cells.values.address(),
            bins: cells.bins.address(),
            seeds: cells.seeds.address(),
            grid: cells.grid,
            surroundings: cells.surroundings.into(),
            padding: 0,
        }
    }
}

/// `Race` in kernels/cells.cuh.
fn race_argument(race: &Race) -> [u64; 3] {
    [race.owners.address(), race.times.address(), race.surroundings_times.address()]
}

impl Cuda {
    fn cell_array<T>(&self, grid: &CellGrid) -> Result<Scratch<T>> {
        Ok(Scratch::Gpu(self.gpu.buffer::<T>(grid.len())?))
    }

    /// Runs a kernel that has a thread for each cell.
    ///
    /// # Safety
    /// As for `Launcher::launch`.
    unsafe fn for_each_cell(
        &mut self,
        grid: &CellGrid,
        kernel: &str,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.gpu.launch(SEEDS, kernel, Threads::at_least(grid.len()), arguments) }
    }

    /// Runs `denoise` or `roughness`, which take the same arguments.
    fn filter_cells(
        &mut self,
        kernel: &str,
        grid: &CellGrid,
        values: &Floats,
        scale: f32,
    ) -> Result<Floats> {
        let results = self.cell_array(grid)?;
        // SAFETY: both arrays have a float for each cell.
        unsafe {
            self.for_each_cell(grid, kernel, &[grid, &values.address(), &scale, &results.address()])
        }?;
        Ok(results)
    }

    fn sample_words<T: Pod>(&mut self, of: &Scratch<T>, offsets: &[u32]) -> Result<Vec<T>> {
        const { assert!(size_of::<T>() == size_of::<u32>()) };
        if offsets.is_empty() {
            return Ok(Vec::new());
        }
        let words = self.gpu.upload(offsets)?;
        let threads = Threads::at_least(offsets.len());
        let count = offsets.len() as u32;
        // SAFETY: the offsets are those of cells, and each word takes the place of its offset.
        unsafe {
            self.gpu.launch(SEEDS, "sample", threads, &[&of.address(), &words.address(), &count])
        }?;
        Scratch::Gpu(words).download()
    }
}

impl Seeding for Cuda {
    fn blank_stamps(&mut self, shape: FieldShape) -> Result<Scratch<u16>> {
        Ok(Scratch::Gpu(self.gpu.zeroed::<u16>(shape.len())?))
    }

    fn stamp(
        &mut self,
        voxels: &mut SeededVoxels,
        mask: &Mask,
        bounds: &VoxelBox,
        number: u16,
    ) -> Result<()> {
        let shape = voxels.labels.shape;
        assert!(shape.bounds().encloses(bounds));
        let corners = [bounds.min, bounds.end].map(|corner| corner.map(|at| at as u32));
        let stamps = voxels.stamps.address();
        // SAFETY: the box lies within the stamps, and so within the volume.
        unsafe {
            self.gpu.launch(
                SEEDS,
                "stamp",
                Threads::covering(bounds.size(), TILE),
                &[&MaskArgument::of(mask), &corners, &u32::from(number), &shape, &stamps],
            )
        }
    }

    fn shrink(&mut self, voxels: &SeededVoxels, grid: &CellGrid) -> Result<ShrunkCells> {
        assert!(voxels.values.shape.bounds().encloses(&grid.voxels()));
        let number_of_label = self.gpu.upload(&voxels.number_of_label)?;
        let voxels = VoxelsArgument::new(voxels, &number_of_label);
        let values = self.cell_array(grid)?;
        let seeds = self.cell_array(grid)?;
        // SAFETY: the cells lie within the voxels, and every label has a number.
        unsafe {
            self.for_each_cell(
                grid,
                "shrink",
                &[&voxels, grid, &values.address(), &seeds.address()],
            )
        }?;
        Ok(ShrunkCells { values, seeds })
    }

    fn denoise(&mut self, grid: &CellGrid, values: &Floats, per_edge: f32) -> Result<Floats> {
        self.filter_cells("denoise", grid, values, per_edge)
    }

    fn roughness(&mut self, grid: &CellGrid, values: &Floats, per_noise: f32) -> Result<Floats> {
        self.filter_cells("roughness", grid, values, per_noise)
    }

    fn bin(
        &mut self,
        grid: &CellGrid,
        values: &Floats,
        roughness: &Floats,
        bins: &Bins,
    ) -> Result<Scratch<[u8; 2]>> {
        let limits = self.gpu.upload(std::slice::from_ref(bins))?;
        let binned = self.cell_array(grid)?;
        // SAFETY: the three arrays have an entry for each cell.
        unsafe {
            self.for_each_cell(
                grid,
                "bin",
                &[
                    grid,
                    &values.address(),
                    &roughness.address(),
                    &limits.address(),
                    &binned.address(),
                ],
            )
        }?;
        Ok(binned)
    }

    fn sample_floats(&mut self, of: &Floats, offsets: &[u32]) -> Result<Vec<f32>> {
        self.sample_words(of, offsets)
    }

    fn sample_owners(&mut self, race: &Race, offsets: &[u32]) -> Result<Vec<u32>> {
        self.sample_words(&race.owners, offsets)
    }

    fn race(
        &mut self,
        cells: &Cells,
        terrains: &[[Terrain; 2]],
        start: &RaceStart,
        progress: &Progress,
    ) -> Result<Race> {
        progress.check()?;
        let grid = &cells.grid;
        let cells = CellsArgument::new(cells);
        let terrains = self.gpu.upload(terrains)?;
        let race = Race {
            owners: self.cell_array(grid)?,
            times: self.cell_array(grid)?,
            surroundings_times: self.cell_array(grid)?,
        };
        let arrays = race_argument(&race);
        let earlier_owners = start.earlier.map_or(0, |earlier| earlier.race.owners.address());
        let earlier_strengths = start.earlier.map_or(0, |earlier| earlier.strengths.address());
        // SAFETY: each array has an entry for each cell, or is null where the kernel allows that.
        unsafe {
            self.for_each_cell(
                grid,
                "start_race",
                &[&cells, &earlier_owners, &earlier_strengths, &start.sure_strength, &arrays],
            )
        }?;
        let [width, height, depth] = grid.size();
        let lines = [[height, depth, 1], [width, depth, 1], [width, height, 1]];
        for kernel in ["sweep_structures", "sweep_surroundings"] {
            for axis in std::iter::repeat_n([2_u32, 1, 0], start.rounds).flatten() {
                let threads = Threads::covering(lines[axis as usize], LINES_PER_BLOCK);
                let arguments: [&dyn Argument; 4] = [&cells, &terrains.address(), &axis, &arrays];
                // SAFETY: there are terrains for every number, and so for every owner.
                unsafe { self.gpu.launch(SEEDS, kernel, threads, &arguments) }?;
            }
        }
        Ok(race)
    }

    fn weigh(
        &mut self,
        cells: &Cells,
        race: &Race,
        odds: &[Odds],
        weighing: &Weighing,
        progress: &Progress,
    ) -> Result<Floats> {
        progress.check()?;
        let grid = &cells.grid;
        let cells = CellsArgument::new(cells);
        let odds = self.gpu.upload(odds)?;
        let earlier = weighing.earlier_strengths.map_or(0, Scratch::address);
        let scores: Floats = self.cell_array(grid)?;
        let mut strengths: Floats = self.cell_array(grid)?;
        let mut previous: Floats = self.cell_array(grid)?;
        // SAFETY: each array has an entry for each cell, and there are odds for every owner.
        unsafe {
            self.for_each_cell(
                grid,
                "score",
                &[
                    &cells,
                    &race_argument(race),
                    &odds.address(),
                    &weighing.scoring,
                    &earlier,
                    &scores.address(),
                    &strengths.address(),
                    &previous.address(),
                ],
            )
        }?;
        for _ in 0..weighing.diffusion_steps {
            // SAFETY: each array has an entry for each cell.
            unsafe {
                self.for_each_cell(
                    grid,
                    "diffuse",
                    &[
                        &cells,
                        &weighing.diffusion,
                        &scores.address(),
                        &strengths.address(),
                        &previous.address(),
                    ],
                )
            }?;
            std::mem::swap(&mut strengths, &mut previous);
        }
        Ok(strengths)
    }

    fn winners(&mut self, cells: &Cells, outcome: &Outcome) -> Result<Vec<u16>> {
        let winners = self.cell_array(&cells.grid)?;
        // SAFETY: each array has an entry for each cell.
        unsafe {
            self.for_each_cell(
                &cells.grid,
                "choose_winners",
                &[
                    &CellsArgument::new(cells),
                    &race_argument(&outcome.race),
                    &outcome.strengths.address(),
                    &winners.address(),
                ],
            )
        }?;
        winners.download()
    }

    fn enlarge(&mut self, voxels: SeededVoxels, cells: &Cells, vote: &Vote) -> Result<Field> {
        assert!(voxels.values.shape.bounds().encloses(&cells.grid.voxels()));
        let number_of_label = self.gpu.upload(&voxels.number_of_label)?;
        let label_of_number = self.gpu.upload(vote.label_of_number)?;
        let winners = self.gpu.upload(vote.winners)?;
        // SAFETY: the cells lie within the voxels, every label has a number, and every number a label.
        unsafe {
            self.gpu.launch(
                SEEDS,
                "enlarge",
                Threads::covering(cells.grid.voxels().size(), TILE),
                &[
                    &VoxelsArgument::new(&voxels, &number_of_label),
                    &CellsArgument::new(cells),
                    &winners.address(),
                    &vote.strengths.address(),
                    &vote.per_difference,
                    &label_of_number.address(),
                    &u32::from(vote.background),
                ],
            )
        }?;
        Ok(voxels.labels)
    }
}
