//! The constants of the two stages.
//!
//! They were searched for together, by Dice, on the cases that docs/segmentation.md lists. None is in
//! the scan's units: values are measured against noise, lengths in cells, and times against the usual.

use crate::backend::seeds::Diffusion;

/// The strength above which a cell of the first stage starts the second race as a seed.
pub const SURE_STRENGTH: f32 = 0.36;

/// What the first stage's strength adds to the second's score.
pub const EARLIER_WEIGHT: f32 = 0.31;

const MOMENTUM: f32 = 0.7;

pub struct Stage {
    /// The width, in units of noise, over which values count as alike.
    pub value_width: f32,
    /// How likely a value is to be the structure's if its rivals have it just as often; 1 is even.
    pub structure_prior: f32,
    pub structure: Racer,
    pub surroundings: Racer,
    /// What the square of the slope adds to the surroundings' pace, and the most that it can.
    pub steepness_pace: f32,
    pub greatest_steepness_pace: f32,
    /// What full evidence adds to a score.
    pub value_weight: f32,
    pub roughness_weight: f32,
    pub bias: f32,
    /// What a cell loses for lying beyond all seeds.
    pub beyond_penalty: f32,
    pub strength_per_score: f32,
    pub greatest_score: f32,
    /// The step, in units of noise, that diffusion takes for an edge.
    diffusion_edge: f32,
    least_tie: f32,
    score_tie: f32,
}

pub struct Racer {
    /// What a cell that looks wholly like the other side adds to the time for a step into it.
    pub value_pace: f32,
    pub roughness_pace: f32,
    /// The time to climb or descend one unit of noise, and one of evidence.
    pub time_per_noise: f32,
    pub time_per_evidence: f32,
    /// How much the logarithm of its time counts against it, and what is added to the time first.
    pub time_weight: f32,
    pub time_floor: f32,
    /// How much the logarithm of its usual time counts against it.
    pub usual_weight: f32,
}

impl Stage {
    pub fn diffusion(&self, noise: f32) -> Diffusion {
        Diffusion {
            per_edge: 1.0 / (self.diffusion_edge * noise),
            least_tie: self.least_tie,
            score_tie: self.score_tie,
            momentum: MOMENTUM,
        }
    }
}

/// The first goes mostly by look, and finds the body of a structure. The second goes by edges, and
/// finds its outline.
pub const STAGES: [Stage; 2] = [
    Stage {
        value_width: 0.52,
        structure_prior: 0.59,
        structure: Racer {
            value_pace: 0.71,
            roughness_pace: 8.0,
            time_per_noise: 0.1,
            time_per_evidence: 12.0,
            time_weight: 0.84,
            time_floor: 0.12,
            usual_weight: 0.38,
        },
        surroundings: Racer {
            value_pace: 2.5,
            roughness_pace: 1.3,
            time_per_noise: 0.38,
            time_per_evidence: 150.0,
            time_weight: 0.6,
            time_floor: 0.017,
            usual_weight: 0.4,
        },
        steepness_pace: 0.06,
        greatest_steepness_pace: 29.0,
        value_weight: 0.18,
        roughness_weight: 0.39,
        bias: -0.88,
        beyond_penalty: 1.2,
        strength_per_score: 1.7,
        greatest_score: 1.1,
        diffusion_edge: 0.97,
        least_tie: 0.0045,
        score_tie: 0.42,
    },
    Stage {
        value_width: 0.13,
        structure_prior: 0.93,
        structure: Racer {
            value_pace: 0.35,
            roughness_pace: 1.0,
            time_per_noise: 1.4,
            time_per_evidence: 16.0,
            time_weight: 1.23,
            time_floor: 0.12,
            usual_weight: 0.43,
        },
        surroundings: Racer {
            value_pace: 0.071,
            roughness_pace: 1.4,
            time_per_noise: 7.3,
            time_per_evidence: 70.0,
            time_weight: 0.51,
            time_floor: 0.076,
            usual_weight: 0.35,
        },
        steepness_pace: 0.86,
        greatest_steepness_pace: 110.0,
        value_weight: 0.02,
        roughness_weight: 0.039,
        bias: -0.47,
        beyond_penalty: 1.2,
        strength_per_score: 2.2,
        greatest_score: 0.83,
        diffusion_edge: 0.86,
        least_tie: 0.00022,
        score_tie: 0.057,
    },
];
