use rayon::prelude::*;

use crate::{Encoding, Scaling, Texel, Texels, with_texels};

const TEXELS_PER_TASK: usize = 1 << 20;

/// Counts of values in equal bins.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// The first bin's lower edge and the last bin's upper edge, in the scan's units.
    pub range: [f64; 2],
    /// Voxels in each bin.
    pub counts: Vec<u64>,
}

impl Histogram {
    /// The value at a position measured in bins: `edge(0.5)` is the middle of the first.
    pub fn edge(&self, bins: f64) -> f64 {
        self.range[0] + (self.range[1] - self.range[0]) * bins / self.counts.len() as f64
    }

    /// The value that this share (0 to 1) of the counted voxels lies below.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut wanted = share * self.counts.iter().sum::<u64>() as f64;
        for (bin, &count) in self.counts.iter().enumerate() {
            if count > 0 && wanted <= count as f64 {
                return self.edge(bin as f64 + wanted / count as f64);
            }
            wanted -= count as f64;
        }
        self.range[1]
    }

    /// The threshold with the greatest variance between its two classes (Otsu, 1979). Where empty
    /// bins part the classes, it is the middle of the gap.
    pub fn otsu(&self) -> f64 {
        let bins = || self.counts.iter().enumerate().map(|(bin, &n)| (bin as f64, n as f64));
        let total: f64 = bins().map(|(_, count)| count).sum();
        let total_moment: f64 = bins().map(|(bin, count)| bin * count).sum();
        let (mut below, mut moment) = (0.0, 0.0);
        let (mut best, mut first, mut last) = (0.0, 0.0, self.counts.len() as f64);
        for (bin, count) in bins() {
            below += count;
            moment += bin * count;
            let above = total - below;
            let variance =
                below * above * (moment / below - (total_moment - moment) / above).powi(2);
            if variance > best {
                (best, first) = (variance, bin + 1.0);
            }
            if variance == best && best > 0.0 {
                last = bin + 1.0;
            }
        }
        self.edge((first + last) / 2.0)
    }
}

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
            chunk.iter().for_each(|&texel| count(texel.into(), 1));
        } else {
            // Narrow texels have few values, and each needs only one decoding.
            let mut of_texel = vec![0; 1 << (8 * size_of::<T>())];
            chunk.iter().for_each(|&texel| of_texel[texel.into() as usize] += 1);
            (0..).zip(of_texel).for_each(|(bits, voxels)| count(bits, voxels));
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

fn decode<T: Texel>(texel: T, encoding: Encoding) -> f32 {
    encoding.decode(texel.into())
}

pub(crate) fn finite_range<T: Texel>(texels: &[T], encoding: Encoding) -> Option<[f32; 2]> {
    let none = || [f32::INFINITY, f32::NEG_INFINITY];
    let widen = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_chunk = |chunk: &[T]| {
        if size_of::<T>() == 4 {
            let values = chunk.iter().map(|&texel| decode(texel, encoding));
            return values.filter(|value| value.is_finite()).map(|v| [v, v]).fold(none(), widen);
        }
        // Integers compare without decoding, which vectorises.
        let flip = encoding.order_flip();
        let ranks = chunk.iter().map(|&texel| T::from_bits(texel.into() ^ flip));
        let start = [T::from_bits(u32::MAX), T::from_bits(0)];
        let ends = ranks.fold(start, |[least, greatest], at| [least.min(at), greatest.max(at)]);
        ends.map(|rank| encoding.decode(rank.into() ^ flip))
    };
    let range = texels.par_chunks(TEXELS_PER_TASK).map(of_chunk).reduce(none, widen);
    (range[0] <= range[1]).then_some(range)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, Volume};

    #[test]
    fn values_that_are_not_finite_stay_out() {
        let texels = [1.0, f32::NAN, 9.0, f32::INFINITY, 2.0].map(f32::to_bits).to_vec();
        let grid = Grid::with_spacing([5, 1, 1], [1.0; 3]).unwrap();
        let scaling = Scaling { slope: -1.0, intercept: 0.0 };
        let volume = Volume::new(grid, Encoding::F32, scaling, texels.into()).unwrap();
        assert_eq!(volume.value_range(), Some([-9.0, -1.0]));
        assert_eq!(volume.histogram([-9.0, -1.0], 4).counts, [1, 0, 0, 2]);
    }

    #[test]
    fn otsu_takes_the_middle_of_a_gap() {
        let histogram = Histogram { range: [0.0, 8.0], counts: vec![5, 9, 0, 0, 0, 0, 4, 4] };
        assert_eq!(histogram.otsu(), 4.0);
        assert_eq!(histogram.quantile(1.0), 8.0);
    }
}
