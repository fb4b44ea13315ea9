//! Statistics of a list of values.

use voxcarve_volume::Histogram;

/// Finite values in rising order.
#[derive(Clone, Debug, Default)]
pub(super) struct Sorted(Vec<f64>);

/// A value, and how often it occurs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub value: f64,
    pub count: usize,
}

impl Sorted {
    /// Leaves out what is not finite.
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn quantile(&self, fraction: f64) -> Option<f64> {
        self.0.get((fraction * self.0.len().saturating_sub(1) as f64) as usize).copied()
    }

    pub fn median(&self) -> Option<f64> {
        self.quantile(0.5)
    }

    pub fn filtered(&self, is_kept: impl Fn(f64) -> bool) -> Self {
        Self(self.0.iter().copied().filter(|&value| is_kept(value)).collect())
    }

    pub fn above(&self, low: f64) -> Self {
        Self(self.0[self.count_up_to(low)..].to_vec())
    }

    /// The fraction of the values that are above `low`, up to and including `high`.
    pub fn fraction_within(&self, low: f64, high: f64) -> f64 {
        let count = self.count_up_to(high).saturating_sub(self.count_up_to(low));
        count as f64 / self.0.len().max(1) as f64
    }

    pub fn fraction_above(&self, low: f64) -> f64 {
        self.fraction_within(low, f64::INFINITY)
    }

    pub fn fraction_below(&self, high: f64) -> f64 {
        self.fraction_within(f64::NEG_INFINITY, high.next_down())
    }

    fn count_up_to(&self, limit: f64) -> usize {
        self.0.partition_point(|&value| value <= limit)
    }

    /// Each distinct value, in rising order.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.0.chunk_by(|a, b| a == b).map(|run| Run { value: run[0], count: run.len() })
    }

    pub fn longest_run(&self) -> Option<Run> {
        self.runs().max_by_key(|run| run.count)
    }

    /// The brighter of Otsu's two classes, with outliers kept from deciding the split.
    pub fn foreground(&self, background: f64) -> Self {
        let range = [background, self.above(background).quantile(0.995).unwrap_or(background)];
        let mut histogram = Histogram { range, counts: vec![0; 128] };
        for value in &self.0 {
            let bin = (value - range[0]) / (range[1] - range[0]) * 128.0;
            histogram.counts[(bin as usize).min(127)] += 1;
        }
        self.above(histogram.otsu().max(background))
    }
}
