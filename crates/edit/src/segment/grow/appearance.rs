use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, try_par_collect, try_zeros};

use super::image::{Image, likeness};

const BINS: usize = 256;

/// How well each value suits each label, learned from the voxels that have one.
pub(super) struct Appearance {
    bins: Vec<u8>,
    suits: Vec<[f32; BINS]>,
}

impl Appearance {
    pub fn new(image: &Image, labels: &[u16], label_count: usize) -> Result<Self, OutOfMemory> {
        // Bins hold equal numbers of voxels, so that neither metal nor air can crowd out soft tissue.
        let step = (image.values.len() / 20_000) | 1;
        let mut sample: Vec<_> =
            image.values.iter().copied().step_by(step).filter(|value| !value.is_nan()).collect();
        sample.sort_unstable_by(f32::total_cmp);
        let mut centres: Vec<_> = (0..BINS)
            .filter_map(|bin| {
                sample.get(bin * sample.len().saturating_sub(1) / (BINS - 1)).copied()
            })
            .collect();
        centres.dedup();
        let limits: Vec<_> = centres.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let bin_of = |value: &f32| limits.partition_point(|limit| limit < value) as u8;
        let bins = try_par_collect(image.values.par_iter().map(bin_of))?;

        let mut counts = try_zeros::<[u64; BINS]>(label_count)?;
        for ((&label, &bin), value) in labels.iter().zip(&bins).zip(&image.values) {
            counts[usize::from(label)][usize::from(bin)] += u64::from(!value.is_nan());
        }
        let mut suits = try_par_collect(counts.par_iter().map(|counts| density(counts, &centres)))?;
        for bin in 0..BINS {
            let best = suits[1..].iter().map(|suits| suits[bin]).fold(f32::MIN_POSITIVE, f32::max);
            suits.iter_mut().for_each(|suits| suits[bin] /= best);
        }
        Ok(Self { bins, suits })
    }

    /// From 0, to 1 if no label suits the voxel better.
    #[inline]
    pub fn suits(&self, label: u16, offset: usize) -> f32 {
        self.suits[usize::from(label)][usize::from(self.bins[offset])]
    }
}

/// A histogram smoothed with a long tail, so that a value that no label has goes to the nearest.
fn density(counts: &[u64; BINS], centres: &[f32]) -> [f32; BINS] {
    let total = counts.iter().sum::<u64>().max(1) as f32;
    let mut density = [0.0; BINS];
    for (&count, from) in counts.iter().zip(centres).filter(|(count, _)| **count > 0) {
        for (density, to) in density.iter_mut().zip(centres) {
            let near = likeness(to - from);
            *density += count as f32 / total * near * near;
        }
    }
    density
}
