//! From a race to each cell's strength and winner. The twin of kernels/seeds_weigh.cuh.

use rayon::prelude::*;
use voxcarve_volume::{Progress, try_copy, try_par_collect, try_zeros};

use super::likeness;
use super::rows::RowReader;
use crate::backend::seeds::{
    Cells, Diffusion, Odds, Outcome, Race, Scoring, UNREACHED, Weighing, rough_log,
};
use crate::error::Result;

/// A score that no neighbours outweigh.
const SEED_SCORE: f32 = 1e9;

/// The penalty for lying beyond the seeds sets in over this many cells on each side of the last.
const BEYOND_FADE_CELLS: f32 = 3.0;

/// How strongly a cell is tied to its own strength, as a share of its other ties. Without it the
/// strengths would swing like a chequerboard.
const DAMPING: f32 = 0.1;

pub fn weigh(
    cells: &Cells,
    race: &Race,
    odds: &[Odds],
    weighing: &Weighing,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let scoring = &weighing.scoring;
    let mut scores = scores(cells, race, odds, weighing)?;
    let first_strength = |score: &f32| (score * scoring.strength_per_score).clamp(-1.0, 1.0);
    let mut strengths = try_par_collect(scores.par_iter().map(first_strength))?;
    let greatest = scoring.greatest_score;
    for (score, &seed) in scores.iter_mut().zip(cells.seeds.host()) {
        *score = if seed == 0 { score.clamp(-greatest, greatest) } else { *score };
    }
    let mut previous = try_copy(&strengths)?;
    for step in 0..weighing.diffusion_steps {
        progress.report(step, weighing.diffusion_steps)?;
        diffuse(cells, &weighing.diffusion, &scores, &strengths, &mut previous);
        std::mem::swap(&mut strengths, &mut previous);
    }
    Ok(strengths)
}

fn scores(cells: &Cells, race: &Race, odds: &[Odds], weighing: &Weighing) -> Result<Vec<f32>> {
    let scoring = &weighing.scoring;
    let grid = &cells.grid;
    let seeds = cells.seeds.host();
    let bins = cells.bins.host();
    let owners = race.owners.host();
    let times = race.times.host();
    let surroundings_times = race.surroundings_times.host();
    let earlier = weighing.earlier_strengths.map(|strengths| strengths.host());
    let score = |cell: [usize; 3]| {
        let offset = grid.offset_of(cell);
        match seeds[offset] {
            0 => {}
            seed if seed == cells.surroundings => return -SEED_SCORE,
            _ => return SEED_SCORE,
        }
        let odds = &odds[owners[offset] as usize];
        let late = rough_log(times[offset] * odds.per_time + scoring.time_floors[0]);
        let surroundings_time = surroundings_times[offset] * odds.per_surroundings_time;
        let rival_late = rough_log(surroundings_time + scoring.time_floors[1]);
        let by_race = scoring.time_weights[1] * rival_late - scoring.time_weights[0] * late;
        let [value_bin, roughness_bin] = bins[offset].map(usize::from);
        let by_look = odds.by_value[value_bin] + odds.by_roughness[roughness_bin];
        let by_place = odds.bias - odds.beyond_penalty * share_beyond_seeds(scoring, cell);
        let by_earlier = earlier.map_or(0.0, |earlier| scoring.earlier_weight * earlier[offset]);
        by_race + by_look + by_place + by_earlier
    };
    let mut scores = try_zeros(grid.len())?;
    scores.par_chunks_mut(grid.plane_len()).enumerate().for_each(|(z, plane)| {
        for (y, row) in plane.chunks_mut(grid.size()[0]).enumerate() {
            for (x, cell) in row.iter_mut().enumerate() {
                *cell = score([x, y, z]);
            }
        }
    });
    Ok(scores)
}

#[inline]
fn share_beyond_seeds(scoring: &Scoring, cell: [usize; 3]) -> f32 {
    let mut greatest = 0.0_f32;
    for (axis, at) in cell.into_iter().enumerate() {
        let at = at as f32;
        let cells = (scoring.first_seed[axis] - at).max(at - scoring.last_seed[axis]);
        let share = ((cells + BEYOND_FADE_CELLS) * (0.5 / BEYOND_FADE_CELLS)).min(1.0);
        greatest = greatest.max(scoring.beyond_weights[axis] * share);
    }
    greatest
}

/// Overwrites the previous strengths with the next.
fn diffuse(
    cells: &Cells,
    diffusion: &Diffusion,
    scores: &[f32],
    strengths: &[f32],
    previous: &mut [f32],
) {
    let grid = &cells.grid;
    let width = grid.size()[0];
    let values = cells.values.host();
    previous.par_chunks_mut(grid.plane_len()).enumerate().for_each(|(z, plane)| {
        let mut value_reader = RowReader::new(values, grid, f32::NAN);
        let mut strength_reader = RowReader::new(strengths, grid, 0.0);
        let mut pulls = vec![0.0; width];
        let mut ties = vec![0.0; width];
        for (y, previous) in plane.chunks_mut(width).enumerate() {
            let values = value_reader.around(y, z);
            let strengths = strength_reader.around(y, z);
            pulls.fill(0.0);
            ties.fill(0.0);
            for (axis, closeness) in grid.closeness.into_iter().enumerate() {
                for (side_values, side_strengths) in
                    values.sides[axis].into_iter().zip(strengths.sides[axis])
                {
                    let steps = side_values.iter().zip(values.here).map(|(side, here)| side - here);
                    let sums = pulls.iter_mut().zip(&mut ties);
                    for ((step, strength), (pull, total)) in steps.zip(side_strengths).zip(sums) {
                        let like = likeness(step * diffusion.per_edge);
                        let tie = closeness * (like * like + diffusion.least_tie);
                        let tie = if step.is_nan() { 0.0 } else { tie };
                        *pull += tie * strength;
                        *total += tie;
                    }
                }
            }
            let scores = &scores[grid.offset_of([0, y, z])..][..width];
            let previous = &mut previous[..width];
            let here = &strengths.here[..width];
            for x in 0..width {
                let own_tie = DAMPING * ties[x];
                let pull = pulls[x] + own_tie * here[x] + diffusion.score_tie * scores[x];
                let mean = pull / (ties[x] + own_tie + diffusion.score_tie);
                let next = mean + diffusion.momentum * (here[x] - previous[x]);
                previous[x] = next.clamp(-1.0, 1.0);
            }
        }
    });
}

pub fn winners(cells: &Cells, Outcome { race, strengths }: &Outcome) -> Result<Vec<u16>> {
    let times = race.surroundings_times.host();
    let cell_states = race.owners.host().par_iter().zip(strengths.host()).zip(times);
    let winner = |((&owner, &strength), &surroundings_time): ((&u32, &f32), &f32)| {
        let is_contested = surroundings_time < UNREACHED;
        let is_lost = is_contested && (owner == 0 || strength <= 0.0);
        if is_lost { cells.surroundings } else { owner as u16 }
    };
    Ok(try_par_collect(cell_states.map(winner))?)
}
