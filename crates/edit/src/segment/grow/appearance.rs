//! The appearance model: how each structure's values and roughness differ from those of its rivals,
//! which are the surroundings and the other structures. The races' step costs follow from it.

use std::array::from_fn;

use voxcarve_volume::try_collect;

use super::image::Image;
use super::seeds::SeedCells;
use super::stage::{RaceWeights, Stage};
use crate::backend::seeds::{Outcome, ROUGHNESS_BINS, Seeding, Terrain, VALUE_BINS};
use crate::error::Result;

/// The width over which roughnesses, which are logarithms, count as alike.
const ROUGHNESS_WIDTH: f32 = 0.046;

/// How much the other structures together count as rivals, where the surroundings count 1.
const PEER_WEIGHT: f32 = 0.22;

/// How much the cells that a structure won count toward its look, where its seeds count 1.
const STRUCTURE_WON_WEIGHT: f32 = 0.78;
/// The same for the cells that the surroundings won.
const SURROUNDINGS_WON_WEIGHT: f32 = 0.26;
/// A pseudo-count that is added to the number of cells won, so that a few cells have little weight.
const PSEUDO_COUNT: f32 = 10.0;
/// [`Look::distinctness`] is this divided by the overlap of two histograms of values.
const DISTINCTNESS_SCALE: f32 = 0.078;
/// This is added to the overlap, which may be 0.
const OVERLAP_FLOOR: f32 = 0.007;
/// How fast roughness and place lose their weight as values become distinct.
const HINT_FADING: f32 = 2.7;

/// A [`Look`] for each number.
pub struct Appearance(Vec<Look>);

pub struct Look {
    /// From -1 for what only rivals have, to 1 for what only the structure has.
    pub value_evidence: [f32; VALUE_BINS],
    pub roughness_evidence: [f32; ROUGHNESS_BINS],
    /// Near 0 if its seeds have the same values as the seeds of the surroundings, and about 10 if
    /// they share none. A distinct structure is followed as far as it goes, however thin.
    pub distinctness: f32,
}

impl Look {
    /// From 1 to near 0: how much roughness and place count.
    pub fn hint_weight(&self) -> f32 {
        1.0 / (1.0 + HINT_FADING * self.distinctness)
    }
}

/// The share of a number's cells in each bin.
#[derive(Clone)]
struct Histograms {
    values: [f32; VALUE_BINS],
    roughnesses: [f32; ROUGHNESS_BINS],
}

impl Histograms {
    fn of_seeds(image: &Image, seeds: &SeedCells, number: usize) -> Self {
        let bins = seeds.part_of(&image.seed_bins, number as u16).iter().flatten();
        let share = 1.0 / bins.clone().count().max(1) as f32;
        let mut counted = Self { values: [0.0; _], roughnesses: [0.0; _] };
        for &[value_bin, roughness_bin] in bins {
            counted.values[usize::from(value_bin)] += share;
            counted.roughnesses[usize::from(roughness_bin)] += share;
        }
        counted
    }
}

impl Appearance {
    pub fn of_seeds(image: &Image, seeds: &SeedCells, stage: &Stage) -> Result<Self> {
        Self::new(image, seeds, stage, &[])
    }

    /// Learns from the cells that each number has won, as well as from its seeds.
    pub fn of_outcome(
        device: &mut dyn Seeding,
        image: &Image,
        seeds: &SeedCells,
        stage: &Stage,
        outcome: &Outcome,
    ) -> Result<Self> {
        let owners = device.sample_owners(&outcome.race, &image.box_offsets)?;
        let strengths = device.sample_floats(&outcome.strengths, &image.box_offsets)?;
        let cells = owners.into_iter().zip(strengths).zip(&image.box_values);
        let won = cells.filter(|(_, value)| !value.is_nan()).map(|((owner, strength), &value)| {
            let winner = if strength > 0.0 { owner as u16 } else { seeds.surroundings };
            WonCell { number: winner.into(), value_bin: image.bins.of(value, 0.0)[0].into() }
        });
        Self::new(image, seeds, stage, &Vec::from_iter(won))
    }

    fn new(image: &Image, seeds: &SeedCells, stage: &Stage, won: &[WonCell]) -> Result<Self> {
        let numbers = 0..seeds.number_count();
        let surroundings = usize::from(seeds.surroundings);
        let of_seeds =
            try_collect(numbers.clone().map(|number| Histograms::of_seeds(image, seeds, number)))?;
        let mut learned = try_collect(of_seeds.iter().cloned())?;
        let mut won_counts = vec![PSEUDO_COUNT; numbers.len()];
        for cell in won {
            won_counts[cell.number] += 1.0;
        }
        for cell in won {
            let weight = if cell.number == surroundings {
                SURROUNDINGS_WON_WEIGHT
            } else {
                STRUCTURE_WON_WEIGHT
            };
            learned[cell.number].values[cell.value_bin] += weight / won_counts[cell.number];
        }
        for histograms in &mut learned {
            histograms.values = density(&histograms.values, &image.bin_values, stage.value_width);
            histograms.roughnesses =
                density(&histograms.roughnesses, &image.bin_roughnesses, ROUGHNESS_WIDTH);
        }

        let structures = Vec::from_iter(seeds.structures().map(|number| &learned[number as usize]));
        let values = Rivals::new(structures.iter().map(|structure| &structure.values));
        let roughnesses = Rivals::new(structures.iter().map(|structure| &structure.roughnesses));
        let look = |number: usize| {
            let own = &learned[number];
            let own_values = own.values.map(|density| density * stage.structure_prior);
            let rival_values = values.of(&own.values, &learned[surroundings].values);
            let rival_roughnesses =
                roughnesses.of(&own.roughnesses, &learned[surroundings].roughnesses);
            let outer_values = &learned[surroundings].values;
            let mut overlap = 0.0;
            for bin in 0..VALUE_BINS {
                let mistaken = of_seeds[number].values[bin] * outer_values[bin]
                    + of_seeds[surroundings].values[bin] * own_values[bin];
                overlap += mistaken / (own_values[bin] + outer_values[bin]).max(f32::MIN_POSITIVE);
            }
            Look {
                value_evidence: evidence(&own_values, &rival_values),
                roughness_evidence: evidence(&own.roughnesses, &rival_roughnesses),
                distinctness: DISTINCTNESS_SCALE / (overlap + OVERLAP_FLOOR),
            }
        };
        Ok(Self(try_collect(numbers.map(look))?))
    }

    pub fn looks(&self) -> &[Look] {
        &self.0
    }

    /// For each number: its own terrain, and that of the surroundings in the cells that it owns.
    pub fn terrains(&self, image: &Image, stage: &Stage) -> Result<Vec<[Terrain; 2]>> {
        // The surroundings are slow where the scan is steep, so they are slow to cross a wall.
        let steepness_pace: [f32; ROUGHNESS_BINS] = from_fn(|bin| {
            let roughness = image.bin_roughnesses.get(bin).copied().unwrap_or(0.0);
            let pace = f64::from(stage.steepness_pace) * (2.0 * f64::from(roughness)).exp();
            (pace / (1.0 + pace / f64::from(stage.greatest_steepness_pace))) as f32
        });
        let terrains = self.0.iter().zip(&image.noise_of_number).map(|(look, own_noise)| {
            // A structure that is mottled itself takes less notice of steps.
            let evenness = image.noise / own_noise;
            let mut structure = terrain(look, &stage.structure, Side::Structure);
            structure.time_per_value *= evenness * evenness.sqrt() / image.noise;
            structure.time_per_evidence *= 1.0 + look.distinctness;
            let mut surroundings = terrain(look, &stage.surroundings, Side::Surroundings);
            surroundings.time_per_value /= image.noise;
            surroundings.time_per_evidence *= 1.0 + 0.5 * look.distinctness;
            for (pace, steep) in surroundings.pace_by_roughness.iter_mut().zip(steepness_pace) {
                *pace += steep;
            }
            [structure, surroundings]
        });
        Ok(try_collect(terrains)?)
    }
}

struct WonCell {
    number: usize,
    value_bin: usize,
}

#[derive(Clone, Copy)]
enum Side {
    Structure,
    Surroundings,
}

fn terrain(look: &Look, weights: &RaceWeights, side: Side) -> Terrain {
    let misfit = |evidence: f32| {
        let against = match side {
            Side::Structure => (-evidence).max(0.0),
            Side::Surroundings => evidence.max(0.0),
        };
        against * against
    };
    let roughness_pace = |evidence| weights.roughness_pace * misfit(evidence * look.hint_weight());
    Terrain {
        evidence: look.value_evidence,
        pace_by_value: look
            .value_evidence
            .map(|evidence| 1.0 + weights.value_pace * misfit(evidence)),
        pace_by_roughness: look.roughness_evidence.map(roughness_pace),
        time_per_value: weights.time_per_noise,
        time_per_evidence: weights.time_per_evidence,
    }
}

/// The sum of the structures' densities, from which each one's rivals follow.
struct Rivals<const BINS: usize> {
    sum: [f64; BINS],
    structures: usize,
}

impl<const BINS: usize> Rivals<BINS> {
    fn new<'a>(densities: impl Iterator<Item = &'a [f32; BINS]>) -> Self {
        let mut rivals = Self { sum: [0.0; BINS], structures: 0 };
        for density in densities {
            rivals.structures += 1;
            for (sum, &density) in rivals.sum.iter_mut().zip(density) {
                *sum += f64::from(density);
            }
        }
        rivals
    }

    fn of(&self, own: &[f32; BINS], surroundings: &[f32; BINS]) -> [f32; BINS] {
        let peers = self.structures.saturating_sub(1);
        let weight = if peers == 0 { 0.0 } else { PEER_WEIGHT / peers as f32 };
        from_fn(|bin| {
            let of_peers = (self.sum[bin] - f64::from(own[bin])).max(0.0);
            surroundings[bin] + weight * of_peers as f32
        })
    }
}

/// A kernel density estimate from a histogram. The kernel has a long tail, so that a value that no
/// seed has is given to the structure with the nearest values.
fn density<const BINS: usize>(shares: &[f32; BINS], middles: &[f32], width: f32) -> [f32; BINS] {
    let total: f32 = shares.iter().sum();
    let mut density = [0.0; BINS];
    for (&share, from) in shares.iter().zip(middles).filter(|(share, _)| **share > 0.0) {
        for (density, to) in density.iter_mut().zip(middles) {
            let apart = (to - from) / width;
            let near = 1.0 / (1.0 + apart * apart);
            *density += share / total * near * near;
        }
    }
    density
}

fn evidence<const BINS: usize>(own: &[f32; BINS], rivals: &[f32; BINS]) -> [f32; BINS] {
    from_fn(|bin| (own[bin] - rivals[bin]) / own[bin].max(rivals[bin]).max(f32::MIN_POSITIVE))
}
