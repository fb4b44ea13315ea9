use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, try_par_collect};

use crate::segment::lattice::Lattice;

/// The step, in units of noise, that denoising takes for an edge.
const EDGE: f32 = 3.0;

/// The scan in units of its own noise, so that no setting depends on the modality or the scaling.
pub(super) struct Image {
    pub lattice: Lattice,
    /// Denoised values, NaN where the scan's are not finite.
    pub values: Vec<f32>,
}

impl Image {
    pub fn new(values: &[f32], seeds: &[u16], lattice: Lattice) -> Result<Self, OutOfMemory> {
        let noise = noise(values, seeds, &lattice);
        let scaled = |&value: &f32| {
            if value.is_finite() { (value / noise).clamp(-1e9, 1e9) } else { f32::NAN }
        };
        let mut image = Self { lattice, values: try_par_collect(values.par_iter().map(scaled))? };
        for _ in 0..2 {
            image.values = image.denoised()?;
        }
        Ok(image)
    }

    /// The mean of each voxel and those of its neighbours that are not across an edge.
    fn denoised(&self) -> Result<Vec<f32>, OutOfMemory> {
        let closeness = self.closeness();
        let mean = |(offset, &value): (usize, &f32)| {
            let mut shift = 0.0;
            let mut total = 1.0;
            self.lattice.each_neighbour(offset, |neighbour, axis| {
                let step = self.values[neighbour] - value;
                if !step.is_nan() {
                    let weight = closeness[axis] * likeness(step / EDGE);
                    shift += weight * step;
                    total += weight;
                }
            });
            value + shift / total
        };
        try_par_collect(self.values.par_iter().enumerate().map(mean))
    }

    /// How strongly neighbours along each axis are tied, from 1 for the nearest.
    pub fn closeness(&self) -> [f32; 3] {
        let finest = self.lattice.spacing_mm.into_iter().fold(f32::MAX, f32::min);
        self.lattice.spacing_mm.map(|step| (finest / step) * (finest / step))
    }
}

/// 1 for no difference, falling to a half at a difference of 1. It is 0 for NaN.
#[inline]
pub(super) fn likeness(difference: f32) -> f32 {
    if difference.is_nan() { 0.0 } else { 1.0 / (1.0 + difference * difference) }
}

/// The median step from a seed to a neighbour. A scan without noise gets a small share of the range
/// of its seeds instead.
fn noise(values: &[f32], seeds: &[u16], lattice: &Lattice) -> f32 {
    let mut steps = Vec::new();
    let mut least = f32::MAX;
    let mut greatest = f32::MIN;
    let seeded =
        || (0..values.len()).filter(|&offset| seeds[offset] != 0 && values[offset].is_finite());
    for offset in seeded().step_by(seeded().count() / 100_000 + 1) {
        least = least.min(values[offset]);
        greatest = greatest.max(values[offset]);
        lattice.each_neighbour(offset, |neighbour, _| {
            steps.push((values[neighbour] - values[offset]).abs())
        });
    }
    steps.retain(|step| step.is_finite());
    steps.sort_unstable_by(f32::total_cmp);
    let median = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
    [median, greatest / 200.0 - least / 200.0].into_iter().find(|&noise| noise > 0.0).unwrap_or(1.0)
}
