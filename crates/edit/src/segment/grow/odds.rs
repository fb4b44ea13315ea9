//! How the times of the two races, and a cell's look and place, make its score.

use std::array::from_fn;

use voxcarve_volume::try_collect;

use super::appearance::Appearance;
use super::image::mean;
use super::seeds::SeedCells;
use super::stage::Stage;
use crate::backend::seeds::{CellGrid, Odds, Race, Scoring, Seeding, rough_log};
use crate::error::Result;

/// The time that is counted for a seed that a race never reached.
const LONGEST_TIME: f32 = 1e6;

/// The odds of each number.
///
/// A time means little alone: a large or mottled structure has long ones throughout. So each is set
/// against the usual time at which that racer reaches the other's seeds.
pub fn of_race(
    device: &mut dyn Seeding,
    race: &Race,
    seeds: &SeedCells,
    appearance: &Appearance,
    stage: &Stage,
) -> Result<Vec<Odds>> {
    let log_time = |&time: &f32| rough_log(time.min(LONGEST_TIME) + 1.0);
    let outer_seeds = seeds.part_of(&seeds.samples, seeds.surroundings);
    let owners = device.sample_owners(race, outer_seeds)?;
    let times = device.sample_floats(&race.times, outer_seeds)?;
    let surroundings_times = device.sample_floats(&race.surroundings_times, &seeds.samples)?;

    // Each sum starts with the mean of all, which steadies a structure that owns few outer seeds.
    let mut sums = vec![mean(times.iter().map(log_time)); seeds.number_count()];
    let mut counts = vec![1.0; seeds.number_count()];
    for (owner, time) in owners.into_iter().zip(&times) {
        sums[owner as usize] += log_time(time);
        counts[owner as usize] += 1.0;
    }
    let odds = appearance.looks().iter().enumerate().map(|(number, look)| {
        let usual = sums[number] / counts[number];
        let at_own_seeds = seeds.part_of(&surroundings_times, number as u16);
        let surroundings_usual = mean(at_own_seeds.iter().map(log_time));
        let value_weight = stage.value_weight * (1.0 + look.distinctness);
        let roughness_weight = stage.roughness_weight * look.hint_weight();
        Odds {
            by_value: look.value_evidence.map(|evidence| value_weight * evidence),
            by_roughness: look.roughness_evidence.map(|evidence| roughness_weight * evidence),
            per_time: (-f64::from(usual)).exp() as f32,
            per_surroundings_time: (-f64::from(surroundings_usual)).exp() as f32,
            bias: stage.bias + stage.surroundings.usual_weight * surroundings_usual
                - stage.structure.usual_weight * usual,
            beyond_penalty: stage.beyond_penalty * look.hint_weight(),
        }
    });
    Ok(try_collect(odds)?)
}

pub fn scoring(grid: &CellGrid, seeds: &SeedCells, stage: &Stage) -> Scoring {
    let bounds = seeds.bounds();
    let first_seed = bounds.min.map(|at| at as f32);
    let last_seed = bounds.end.map(|at| (at - 1) as f32);
    let spans: [f32; 3] = from_fn(|axis| (last_seed[axis] - first_seed[axis]) * grid.step[axis]);
    let longest = spans.into_iter().fold(1.0, f32::max);
    Scoring {
        time_weights: [stage.structure.time_weight, stage.surroundings.time_weight],
        time_floors: [stage.structure.time_floor, stage.surroundings.time_floor],
        earlier_weight: super::stage::EARLIER_WEIGHT,
        first_seed,
        last_seed,
        // Seeds on one slice say nothing of how far a structure goes beyond it.
        beyond_weights: spans.map(|span| (3.0 * span / longest).min(1.0)),
        strength_per_score: stage.strength_per_score,
        greatest_score: stage.greatest_score,
    }
}
