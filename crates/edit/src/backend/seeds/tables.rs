//! What the host works out for the passes to look up.

use bytemuck::{Pod, Zeroable};

pub const VALUE_BINS: usize = 128;
pub const ROUGHNESS_BINS: usize = 32;

/// An approximate natural logarithm, linear between powers of two. It gives the same bits on every
/// back end.
#[inline]
pub fn rough_log(value: f32) -> f32 {
    const PER_BIT: f32 = std::f32::consts::LN_2 / (1 << 23) as f32;
    const AT_ONE: f32 = 88.029_69;
    value.to_bits() as f32 * PER_BIT - AT_ONE
}

/// The upper limit of each bin, rising. Those that are not used are infinite, as the last always is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Bins {
    pub value_limits: [f32; VALUE_BINS],
    pub roughness_limits: [f32; ROUGHNESS_BINS],
}

impl Bins {
    /// NaN goes in the first bins.
    #[inline]
    pub fn of(&self, value: f32, roughness: f32) -> [u8; 2] {
        [
            self.value_limits.partition_point(|&limit| limit < value) as u8,
            self.roughness_limits.partition_point(|&limit| limit < roughness) as u8,
        ]
    }
}

/// The time that one racer takes from a cell to the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Terrain {
    /// From -1 for a value that only rivals have, to 1 for one that only the structure has.
    pub evidence: [f32; VALUE_BINS],
    /// These two add up to the time for each unit of length into a cell.
    pub pace_by_value: [f32; VALUE_BINS],
    pub pace_by_roughness: [f32; ROUGHNESS_BINS],
    pub time_per_value: f32,
    pub time_per_evidence: f32,
}

/// The terms of a cell's score that depend on its owner.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Odds {
    pub by_value: [f32; VALUE_BINS],
    pub by_roughness: [f32; ROUGHNESS_BINS],
    /// These two scale the race times, so that a racer typically reaches its rival's seeds at time
    /// 1.
    pub per_time: f32,
    pub per_surroundings_time: f32,
    pub bias: f32,
    /// What a cell loses for lying beyond all seeds.
    pub beyond_penalty: f32,
}

/// The terms of a cell's score that are the same for all owners.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scoring {
    /// For the structure and then the surroundings: the weight of the logarithm of its time, and
    /// what is added to that time first.
    pub time_weights: [f32; 2],
    pub time_floors: [f32; 2],
    pub earlier_weight: f32,
    /// The first and last cell with a seed along each axis, and how much passing them counts.
    pub first_seed: [f32; 3],
    pub last_seed: [f32; 3],
    pub beyond_weights: [f32; 3],
    /// A cell's first strength is its score times this.
    pub strength_per_score: f32,
    /// The most that a score may pull on a strength as it diffuses.
    pub greatest_score: f32,
}
const _: () = assert!(size_of::<Scoring>() == 64);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Diffusion {
    /// Neighbours that differ by 1 / `per_edge` are tied a quarter as strongly as equal ones.
    pub per_edge: f32,
    pub least_tie: f32,
    /// How strongly a cell is tied to its score.
    pub score_tie: f32,
    /// The share of its last change that a strength repeats.
    pub momentum: f32,
}
