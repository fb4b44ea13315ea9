//! The size of each label, and the values under it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{Volume, VolumeError};

/// The size of one label, and statistics of the scan's finite values under it. Those are `None` if
/// no value is finite.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct LabelStats {
    /// The label.
    pub label: u16,
    /// How many voxels have it, whatever their values.
    pub voxels: u64,
    /// Their volume.
    pub ml: f64,
    /// The mean value.
    pub mean: Option<f64>,
    /// The population's standard deviation.
    pub std: Option<f64>,
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
}

/// Measures each label but 0, in ascending order. `labels` are in the scan's voxel order.
pub fn label_stats(scan: &Volume, labels: &[u16]) -> Result<Vec<LabelStats>, VolumeError> {
    // Chunks of a fixed size, merged in order, give the same sums on any number of threads.
    const CHUNK: usize = 1 << 18;
    let needed = scan.grid().voxel_count();
    if labels.len() != needed {
        return Err(VolumeError::Count { needed, given: labels.len() });
    }
    let tally_chunk = |(index, labels): (usize, &[u16])| {
        let mut tallies = BTreeMap::<u16, Tally>::new();
        let mut start = index * CHUNK;
        for run in labels.chunk_by(u16::eq) {
            if run[0] != 0 {
                let tally = tallies.entry(run[0]).or_default();
                for offset in start..start + run.len() {
                    tally.merge(Tally::of(scan.value_at(offset)));
                }
            }
            start += run.len();
        }
        tallies
    };
    let chunks = Vec::from_iter(labels.chunks(CHUNK).enumerate());
    let mut tallies = BTreeMap::<u16, Tally>::new();
    // A chunk can hold every label, so only a few chunks' tallies are kept at a time.
    for batch in chunks.chunks(2 * rayon::current_num_threads()) {
        let of_chunks: Vec<_> = batch.par_iter().copied().map(tally_chunk).collect();
        for (label, tally) in of_chunks.into_iter().flatten() {
            tallies.entry(label).or_default().merge(tally);
        }
    }
    let voxel_ml = scan.grid().voxel_ml();
    let row = |(label, Tally { voxels, finite, mean, squares, range }): (u16, Tally)| LabelStats {
        label,
        voxels,
        ml: voxels as f64 * voxel_ml,
        mean: range.map(|_| mean),
        std: range.map(|_| (squares / finite).sqrt()),
        min: range.map(|[min, _]| min),
        max: range.map(|[_, max]| max),
    };
    Ok(tallies.into_iter().map(row).collect())
}

#[derive(Default)]
struct Tally {
    voxels: u64,
    /// How many of the voxels have a finite value.
    finite: f64,
    mean: f64,
    /// The sum of squared differences from the mean.
    squares: f64,
    range: Option<[f64; 2]>,
}

impl Tally {
    fn of(value: f64) -> Self {
        let range = value.is_finite().then_some([value; 2]);
        Self { voxels: 1, finite: 1.0, mean: value, squares: 0.0, range }
    }

    /// The update of Chan, Golub and LeVeque, which stays precise when the spread is small and the
    /// mean is large.
    fn merge(&mut self, other: Self) {
        self.voxels += other.voxels;
        let Some([min, max]) = other.range else { return };
        let step = other.mean - self.mean;
        let share = other.finite / (self.finite + other.finite);
        self.squares += other.squares + step * self.finite * step * share;
        self.mean += step * share;
        self.finite += other.finite;
        self.range =
            Some(self.range.map_or([min, max], |[low, high]| [low.min(min), high.max(max)]));
    }
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::{Encoding, Grid, Scaling};

    use super::*;

    #[test]
    fn values_are_scaled_and_those_not_finite_count_only_as_voxels() {
        let grid = Grid::with_spacing([5, 1, 1], [-10.0, 10.0, 20.0]).unwrap();
        let stored = [1.0, 3.0, f32::NAN, 50.0, f32::INFINITY].map(f32::to_bits).to_vec();
        let scaling = Scaling { slope: -2.0, intercept: 1e9 };
        let scan = Volume::new(grid, Encoding::F32, scaling, stored.into()).unwrap();
        let [nine, highest] = label_stats(&scan, &[9, 9, 9, 0, u16::MAX]).unwrap()[..] else {
            panic!("there are two labels");
        };
        assert_eq!(nine.label, 9);
        assert_eq!(nine.voxels, 3);
        assert_eq!(nine.ml, 6.0);
        assert_eq!(
            [nine.mean, nine.std, nine.min, nine.max],
            [1e9 - 4.0, 2.0, 1e9 - 6.0, 1e9 - 2.0].map(Some)
        );
        assert_eq!(highest.voxels, 1);
        assert_eq!([highest.mean, highest.std], [None; 2]);
        assert_eq!(label_stats(&scan, &[1]), Err(VolumeError::Count { needed: 5, given: 1 }));
    }
}
