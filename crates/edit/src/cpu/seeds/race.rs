//! Races from the seeds, by sweeping lines of cells. The twin of kernels/seeds_race.cuh.
//!
//! Within a sweep no line reads another, so it does not matter which thread takes which, or when.

use rayon::prelude::*;
use voxcarve_volume::{Progress, try_par_collect, try_zeros};

use crate::backend::Scratch;
use crate::backend::seeds::{CellGrid, Cells, Race, RaceStart, Terrain, UNREACHED};
use crate::error::Result;

pub fn race(
    cells: &Cells,
    terrains: &[[Terrain; 2]],
    start: &RaceStart,
    progress: &Progress,
) -> Result<Race> {
    let seeds = cells.seeds.host();
    let earlier =
        start.earlier.map(|earlier| (earlier.race.owners.host(), earlier.strengths.host()));
    let first_owner = |offset: usize| match (seeds[offset], earlier) {
        (0, Some((owners, strengths))) if strengths[offset] > start.sure_strength => owners[offset],
        (seed, _) if seed == cells.surroundings => 0,
        (seed, _) => seed.into(),
    };
    let time_if = |has_started: bool| if has_started { 0.0 } else { UNREACHED };
    let mut owners = try_par_collect((0..seeds.len()).into_par_iter().map(first_owner))?;
    let mut times = try_par_collect(owners.par_iter().map(|&owner| time_if(owner != 0)))?;
    let mut surroundings_times = try_zeros(seeds.len())?;
    for (time, &seed) in surroundings_times.iter_mut().zip(seeds) {
        *time = time_if(seed == cells.surroundings);
    }

    let course = Course::<true>::new(cells, terrains);
    course.run(&mut times, &mut owners, start.rounds, &progress.stage(0, 2))?;
    let course = Course::<false>::new(cells, terrains);
    course.run(&mut surroundings_times, &mut owners, start.rounds, &progress.stage(1, 2))?;
    Ok(Race {
        owners: Scratch::Host(owners),
        times: Scratch::Host(times),
        surroundings_times: Scratch::Host(surroundings_times),
    })
}

/// One race. With `OF_STRUCTURES`, each structure uses its own terrain and owns the cells that it
/// reaches first. Otherwise the surroundings race, on the terrain set for each cell's owner.
struct Course<'a, const OF_STRUCTURES: bool> {
    grid: &'a CellGrid,
    values: &'a [f32],
    bins: &'a [[u8; 2]],
    terrains: &'a [[Terrain; 2]],
}

/// A row of cells along x.
struct Row<'a> {
    offset: usize,
    times: &'a mut [f32],
    owners: &'a mut [u32],
}

#[derive(Clone, Copy)]
struct Racer {
    offset: usize,
    time: f32,
    owner: u32,
}

impl Row<'_> {
    #[inline]
    fn racer(&self, x: usize) -> Racer {
        Racer { offset: self.offset + x, time: self.times[x], owner: self.owners[x] }
    }
}

impl<'a, const OF_STRUCTURES: bool> Course<'a, OF_STRUCTURES> {
    fn new(cells: &'a Cells, terrains: &'a [[Terrain; 2]]) -> Self {
        Self { grid: &cells.grid, values: cells.values.host(), bins: cells.bins.host(), terrains }
    }

    fn run(
        &self,
        times: &mut [f32],
        owners: &mut [u32],
        rounds: usize,
        progress: &Progress,
    ) -> Result<()> {
        let [width, height, _] = self.grid.size();
        for round in 0..rounds {
            progress.report(round, rounds)?;
            let mut rows_at_y: Vec<Vec<Row>> = (0..height).map(|_| Vec::new()).collect();
            for (index, row) in rows(0, times, owners, width).enumerate() {
                rows_at_y[index % height].push(row);
            }
            rows_at_y.into_par_iter().for_each(|mut rows| self.sweep_across(&mut rows, 2));

            let plane_len = self.grid.plane_len();
            let planes = times.par_chunks_mut(plane_len).zip(owners.par_chunks_mut(plane_len));
            planes.enumerate().for_each(|(z, (times, owners))| {
                let mut rows = Vec::from_iter(rows(z * plane_len, times, owners, width));
                self.sweep_across(&mut rows, 1);
                rows.iter_mut().for_each(|row| self.sweep_along(row));
            });
        }
        Ok(())
    }

    /// From each row to the next along an axis, and back.
    fn sweep_across(&self, rows: &mut [Row], axis: usize) {
        let length = self.grid.step[axis];
        let forward = (1..rows.len()).map(|to| [to - 1, to]);
        let back = (1..rows.len()).rev().map(|from| [from, from - 1]);
        for pair in forward.chain(back) {
            let [from, to] = rows.get_disjoint_mut(pair).expect("two rows are neighbours");
            for x in 0..from.times.len() {
                self.advance(from.racer(x), to, x, length);
            }
        }
    }

    fn sweep_along(&self, row: &mut Row) {
        let length = self.grid.step[0];
        let width = row.times.len();
        for x in 1..width {
            self.advance(row.racer(x - 1), row, x, length);
        }
        for x in (1..width).rev() {
            self.advance(row.racer(x), row, x - 1, length);
        }
    }

    #[inline(always)]
    fn advance(&self, from: Racer, row: &mut Row, x: usize, length: f32) {
        // A step takes at least its length in time, so most cells can be skipped here.
        if from.time + length >= row.times[x] {
            return;
        }
        let to = row.offset + x;
        let terrain = match OF_STRUCTURES {
            true => &self.terrains[from.owner as usize][0],
            false => &self.terrains[row.owners[x] as usize][1],
        };
        let [value_bin, roughness_bin] = self.bins[to].map(usize::from);
        let pace = terrain.pace_by_value[value_bin] + terrain.pace_by_roughness[roughness_bin];
        let value_step = (self.values[to] - self.values[from.offset]).abs();
        let evidence_before = terrain.evidence[usize::from(self.bins[from.offset][0])];
        let evidence_step = (terrain.evidence[value_bin] - evidence_before).abs();
        let climb = terrain.time_per_value * value_step + terrain.time_per_evidence * evidence_step;
        // A step to or from NaN takes NaN, which is never earlier.
        let time = from.time + (length * pace + climb);
        if time < row.times[x] {
            row.times[x] = time;
            if OF_STRUCTURES {
                row.owners[x] = from.owner;
            }
        }
    }
}

fn rows<'a>(
    offset: usize,
    times: &'a mut [f32],
    owners: &'a mut [u32],
    width: usize,
) -> impl Iterator<Item = Row<'a>> {
    let pairs = times.chunks_mut(width).zip(owners.chunks_mut(width));
    pairs.enumerate().map(move |(y, (times, owners))| Row {
        offset: offset + y * width,
        times,
        owners,
    })
}
