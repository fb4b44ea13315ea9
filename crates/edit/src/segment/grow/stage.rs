//! The constants of the two stages.
//!
//! They were tuned together for the best Dice score, on the cases that docs/segmentation.md lists.
//! None is in the scan's units: values are measured against noise, lengths in cells, and a race's
//! times against its typical time. A *pace* is the time that a racer takes for a unit of length.

use crate::backend::seeds::Diffusion;

/// The strength above which a cell of the first stage starts the second race as a seed.
pub const SURE_STRENGTH: f32 = 0.39;

/// What the first stage's strength adds to the second's score.
pub const EARLIER_WEIGHT: f32 = 0.41;

const MOMENTUM: f32 = 0.7;

pub struct Stage {
    /// The width, in units of noise, over which values count as alike.
    pub value_width: f32,
    /// How likely a value is to be the structure's if its rivals have it just as often; 1 is even.
    pub structure_prior: f32,
    pub structure: RaceWeights,
    pub surroundings: RaceWeights,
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
    /// This and the next are as in [`Diffusion`].
    least_tie: f32,
    score_tie: f32,
}

/// The constants of one of the two races.
pub struct RaceWeights {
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
        value_width: 0.61,
        structure_prior: 0.59,
        structure: RaceWeights {
            value_pace: 0.5,
            roughness_pace: 8.0,
            time_per_noise: 0.081,
            time_per_evidence: 11.0,
            time_weight: 0.88,
            time_floor: 0.12,
            usual_weight: 0.4,
        },
        surroundings: RaceWeights {
            value_pace: 3.9,
            roughness_pace: 1.6,
            time_per_noise: 0.43,
            time_per_evidence: 160.0,
            time_weight: 0.68,
            time_floor: 0.017,
            usual_weight: 0.41,
        },
        steepness_pace: 0.06,
        greatest_steepness_pace: 25.0,
        value_weight: 0.15,
        roughness_weight: 0.38,
        bias: -0.83,
        beyond_penalty: 1.1,
        strength_per_score: 1.6,
        greatest_score: 0.74,
        diffusion_edge: 0.79,
        least_tie: 0.0043,
        score_tie: 0.59,
    },
    Stage {
        value_width: 0.11,
        structure_prior: 0.89,
        structure: RaceWeights {
            value_pace: 0.32,
            roughness_pace: 0.78,
            time_per_noise: 1.4,
            time_per_evidence: 16.0,
            time_weight: 1.02,
            time_floor: 0.12,
            usual_weight: 0.49,
        },
        surroundings: RaceWeights {
            value_pace: 0.05,
            roughness_pace: 1.5,
            time_per_noise: 6.7,
            time_per_evidence: 84.0,
            time_weight: 0.43,
            time_floor: 0.07,
            usual_weight: 0.38,
        },
        steepness_pace: 1.0,
        greatest_steepness_pace: 150.0,
        value_weight: 0.016,
        roughness_weight: 0.0,
        bias: -0.36,
        beyond_penalty: 1.2,
        strength_per_score: 3.0,
        greatest_score: 0.83,
        diffusion_edge: 0.93,
        least_tie: 0.00024,
        score_tie: 0.052,
    },
];
