//! The range and the histogram of an array, on the CPU. `kernels/survey.cu` gives the same results.

use rayon::prelude::*;

use crate::{Encoding, Histogram, Scaling, Texel, Texels, with_texels};

const TEXELS_PER_TASK: usize = 1 << 20;

/// The rule that puts stored values into bins, planned once so that every back end agrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binning {
    /// The least and the greatest stored value that is counted.
    pub stored: [f32; 2],
    /// Bins per stored step.
    pub scale: f32,
    /// The number of bins.
    pub bins: usize,
    range: [f64; 2],
    /// Whether the slope is negative, so that stored values fall as values rise.
    reversed: bool,
}

impl Binning {
    /// The most bins that a histogram has.
    pub const MAX_BINS: usize = 4096;

    /// Plans `bins` bins, kept between 1 and [`Self::MAX_BINS`], over a range in the scan's units.
    pub fn new(range: [f64; 2], bins: usize, scaling: Scaling) -> Self {
        let bins = bins.clamp(1, Self::MAX_BINS);
        let reversed = scaling.slope < 0.0;
        let [first, second] = range.map(|end| scaling.stored(end));
        let [least, greatest] = if reversed { [second, first] } else { [first, second] };
        let scale = if greatest > least { bins as f64 / (greatest - least) } else { 0.0 };
        let stored = [least, greatest].map(|end| (end as f32).clamp(f32::MIN, f32::MAX));
        Self { stored, scale: (scale as f32).min(f32::MAX), bins, range, reversed }
    }

    #[inline]
    fn bin(&self, stored: f32) -> Option<usize> {
        (stored >= self.stored[0] && stored <= self.stored[1])
            .then(|| (((stored - self.stored[0]) * self.scale) as usize).min(self.bins - 1))
    }

    /// Counts an array on the CPU, in order of stored value.
    pub fn count(&self, texels: &Texels, encoding: Encoding) -> Vec<u64> {
        let empty = || vec![0; self.bins];
        let add = |a: Vec<u64>, b| a.iter().zip(b).map(|(a, b): (_, u64)| a + b).collect();
        with_texels!(texels, texels => texels
            .par_chunks(TEXELS_PER_TASK)
            .map(|chunk| self.count_chunk(chunk, encoding))
            .reduce(empty, add))
    }

    fn count_chunk<T: Texel>(&self, chunk: &[T], encoding: Encoding) -> Vec<u64> {
        let mut counts = vec![0; self.bins];
        let mut count = |bits: u32, voxels: u32| {
            if let Some(bin) = self.bin(encoding.decode(bits)) {
                counts[bin] += u64::from(voxels);
            }
        };
        if size_of::<T>() == 4 {
            for &texel in chunk {
                count(texel.into(), 1);
            }
        } else {
            // There are few possible 8- or 16-bit texels, so count each and decode it only once.
            let mut count_of_texel = vec![0; 1 << (8 * size_of::<T>())];
            for &texel in chunk {
                count_of_texel[texel.into() as usize] += 1;
            }
            for (bits, voxels) in (0..).zip(count_of_texel) {
                count(bits, voxels);
            }
        }
        counts
    }

    /// Turns counts in order of stored value into a histogram.
    pub fn histogram(&self, mut counts: Vec<u64>) -> Histogram {
        if self.reversed {
            counts.reverse();
        }
        Histogram { range: self.range, counts }
    }
}

impl Texels {
    /// The least and the greatest finite stored value, if any is finite.
    #[doc(hidden)]
    pub fn stored_range(&self, encoding: Encoding) -> Option<[f32; 2]> {
        with_texels!(self, texels => finite_range(texels, encoding))
    }
}

fn finite_range<T: Texel>(texels: &[T], encoding: Encoding) -> Option<[f32; 2]> {
    let empty = || [f32::INFINITY, f32::NEG_INFINITY];
    let widen = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_chunk = |chunk: &[T]| {
        if size_of::<T>() == 4 {
            let values = chunk.iter().map(|&texel| encoding.decode(texel.into()));
            return values.filter(|value| value.is_finite()).map(|v| [v, v]).fold(empty(), widen);
        }
        // Integers can be compared without decoding them, in a loop that the compiler vectorises.
        let flip = encoding.order_flip();
        let ranks = chunk.iter().map(|&texel| T::from_bits(texel.into() ^ flip));
        let start = [T::from_bits(u32::MAX), T::from_bits(0)];
        let ends = ranks.fold(start, |[least, greatest], at| [least.min(at), greatest.max(at)]);
        ends.map(|rank| encoding.decode(rank.into() ^ flip))
    };
    let range = texels.par_chunks(TEXELS_PER_TASK).map(of_chunk).reduce(empty, widen);
    (range[0] <= range[1]).then_some(range)
}
