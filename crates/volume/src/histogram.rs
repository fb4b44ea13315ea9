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

    /// The value that this fraction (0 to 1) of the counted voxels lies below.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let mut wanted = fraction * self.counts.iter().sum::<u64>() as f64;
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
        let mut count_below = 0.0;
        let mut moment_below = 0.0;
        let mut best_variance = 0.0;
        let mut first_best_edge = 0.0;
        let mut last_best_edge = self.counts.len() as f64;
        for (bin, count) in bins() {
            count_below += count;
            moment_below += bin * count;
            let count_above = total - count_below;
            let variance = count_below
                * count_above
                * (moment_below / count_below - (total_moment - moment_below) / count_above)
                    .powi(2);
            if variance > best_variance {
                best_variance = variance;
                first_best_edge = bin + 1.0;
            }
            if variance == best_variance && best_variance > 0.0 {
                last_best_edge = bin + 1.0;
            }
        }
        self.edge((first_best_edge + last_best_edge) / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Encoding, Grid, Scaling, Volume};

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
