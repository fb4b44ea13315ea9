//! Which cells are seeds, as the host needs to know it.

use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{VoxelBox, try_reserve};

use crate::backend::seeds::{CellGrid, OUTSIDE};
use crate::error::Result;

/// About how many seeds are sampled in all.
const SAMPLES: usize = 1 << 16;
const MIN_SAMPLES_PER_NUMBER: usize = 64;
const MAX_SAMPLES_PER_NUMBER: usize = 4096;

pub struct SeedCells {
    of_number: Vec<SeedsOfNumber>,
    /// The number that the structures are told apart from: [`OUTSIDE`] if it has seeds, and
    /// otherwise the one whose seeds lie farthest apart.
    pub surroundings: u16,
    /// The offsets of some of each number's seeds, by rising number.
    pub samples: Vec<u32>,
}

#[derive(Clone, Default)]
struct SeedsOfNumber {
    runs: Vec<Run>,
    bounds: VoxelBox,
    /// Its part of [`SeedCells::samples`].
    sampled: Range<usize>,
}

/// Neighbours along x that have one number.
#[derive(Clone, Copy)]
struct Run {
    offset: u32,
    len: u32,
    number: u16,
}

impl Run {
    fn offsets(&self) -> Range<u32> {
        self.offset..self.offset + self.len
    }
}

impl SeedCells {
    pub fn find(grid: &CellGrid, seeds: &[u16], number_count: usize) -> Result<Self> {
        let width = grid.size()[0];
        let seeded_rows: Vec<(usize, &[u16])> = (seeds.par_chunks(width).enumerate())
            .with_min_len(1024)
            .filter(|(_, row)| row.iter().fold(0, |any, seed| any | seed) != 0)
            .collect();
        let mut of_number = vec![SeedsOfNumber::default(); number_count];
        for run in seeded_rows.into_iter().flat_map(|(index, row)| runs_of(index * width, row)) {
            let seeds = &mut of_number[usize::from(run.number)];
            let min @ [x, y, z] = grid.cell_at(run.offset as usize);
            let cells = VoxelBox { min, end: [x + run.len as usize, y + 1, z + 1] };
            seeds.bounds = seeds.bounds.union(&cells);
            try_reserve(&mut seeds.runs, 1)?;
            seeds.runs.push(run);
        }

        let per_number =
            (SAMPLES / number_count).clamp(MIN_SAMPLES_PER_NUMBER, MAX_SAMPLES_PER_NUMBER);
        let mut samples = Vec::new();
        for seeds in &mut of_number {
            let count: usize = seeds.runs.iter().map(|run| run.len as usize).sum();
            let offsets = seeds.runs.iter().flat_map(Run::offsets);
            let first = samples.len();
            try_reserve(&mut samples, count.min(per_number))?;
            samples.extend(offsets.step_by(count.div_ceil(per_number).max(1)));
            seeds.sampled = first..samples.len();
        }

        let reach = |number: &usize| of_number[*number].bounds.size().iter().sum::<usize>();
        let widest = (0..number_count).max_by_key(reach).unwrap_or(0) as u16;
        let has_outside = !of_number[usize::from(OUTSIDE)].runs.is_empty();
        Ok(Self { surroundings: if has_outside { OUTSIDE } else { widest }, of_number, samples })
    }

    /// How many numbers there are, with 0 and those that have no seeds.
    pub fn number_count(&self) -> usize {
        self.of_number.len()
    }

    /// The numbers that have seeds.
    pub fn numbers(&self) -> impl Iterator<Item = u16> {
        let seeded = self.of_number.iter().enumerate().filter(|(_, seeds)| !seeds.runs.is_empty());
        seeded.map(|(number, _)| number as u16)
    }

    pub fn structures(&self) -> impl Iterator<Item = u16> {
        self.numbers().filter(|&number| number != self.surroundings)
    }

    /// One number's part of an array that has an entry for each sample.
    pub fn part_of<'a, T>(&self, sampled: &'a [T], number: u16) -> &'a [T] {
        &sampled[self.of_number[usize::from(number)].sampled.clone()]
    }

    /// The cells around all seeds.
    pub fn bounds(&self) -> VoxelBox {
        self.of_number.iter().fold(VoxelBox::EMPTY, |all, seeds| all.union(&seeds.bounds))
    }

    /// The first cell of each run of a structure's seeds.
    pub fn structure_run_starts(&self) -> impl Iterator<Item = usize> {
        let runs = self.structures().flat_map(|number| &self.of_number[usize::from(number)].runs);
        runs.map(|run| run.offset as usize)
    }
}

fn runs_of(first_offset: usize, row: &[u16]) -> impl Iterator<Item = Run> {
    let mut next_offset = first_offset as u32;
    let runs = row.chunk_by(u16::eq).map(move |cells| {
        let run = Run { offset: next_offset, len: cells.len() as u32, number: cells[0] };
        next_offset += run.len;
        run
    });
    runs.filter(|run| run.number != 0)
}
