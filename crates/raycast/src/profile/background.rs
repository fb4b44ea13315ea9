//! Finds what is empty space in a scan that is not CT: a constant, NaN, padding or noise.

use super::sample::Sample;
use super::sorted::Sorted;

/// Noise ends this many of its spreads above its median.
const NOISE_SPREADS: f64 = 4.0;

pub(super) struct Background {
    pub value: f64,
    /// The value that nearly all noise lies below, if there is noise around the subject.
    pub noise_ceiling: Option<f64>,
    /// A value far below the scan's own that fills the space around it.
    pub padding: Option<f64>,
    /// Whether empty space is exactly one value, or NaN.
    pub is_constant: bool,
    /// The sample, with 0 in place of NaN and padding.
    pub all: Sorted,
    pub foreground: Sorted,
}

/// The outermost values that are not a constant, which are noise if anything is.
#[derive(Clone, Copy)]
struct Rim {
    median: f64,
    /// From the 16th percentile to the median, as the subject may reach the rim and is brighter.
    spread: f64,
}

impl Background {
    pub fn of(sample: &Sample, least: f64) -> Self {
        let padding = padding_of(&sample.sorted);
        let is_missing = |value: f64| !value.is_finite() || Some(value) == padding;
        let present = sample.sorted.filtered(|value| !is_missing(value));
        let has_missing = present.count() * 50 < sample.count() * 49;
        let all = if has_missing {
            let values = sample.points().map(|point| sample.value(point));
            Sorted::new(values.map(|value| if is_missing(value) { 0.0 } else { value }))
        } else {
            present
        };

        let constant = constant_of(&all).or(has_missing.then_some(0.0));
        let varies = |value: f64| !is_missing(value) && Some(value) != constant;
        let rim = Rim::of(sample, varies);
        let is_around_zero = rim.is_some_and(|rim| rim.median.abs() < rim.spread);
        let value = constant.unwrap_or(if is_around_zero { least.max(0.0) } else { least });

        let mut foreground = all.foreground(value);
        let mut noise_ceiling = None;
        if let Some(rim) = rim.filter(|rim| rim.is_a_deep_peak(sample, varies)) {
            // Noise fills the field of view, whereas skin has the subject's shape.
            let fill = sample.box_fill(|value| value.is_finite() && varies(value));
            // Otsu's threshold splits the noise itself where little stands out from it.
            let signal = all.above(rim.median + 1.5 * NOISE_SPREADS * rim.spread);
            if rim.is_near_zero()
                && fill > 0.9
                && foreground.median() < Some(rim.ceiling())
                && signal.count() * 5000 > all.count()
            {
                foreground = signal;
            }
            let typical = foreground.median().unwrap_or(value) - value;
            let is_dim = rim.median - value < 0.45 * typical && rim.ceiling() - value < typical;
            if is_dim && (fill > 0.75 || rim.is_near_zero()) {
                noise_ceiling = Some(rim.ceiling().min(value + 0.65 * typical));
            }
        }
        Self { value, noise_ceiling, padding, is_constant: constant.is_some(), all, foreground }
    }
}

impl Rim {
    fn of(sample: &Sample, varies: impl Fn(f64) -> bool) -> Option<Self> {
        let outer = sample.outer_values(0, varies);
        let median = outer.median()?;
        Some(Self { median, spread: median - outer.quantile(0.16)? })
    }

    fn ceiling(self) -> f64 {
        self.median + NOISE_SPREADS * self.spread
    }

    fn is_near_zero(self) -> bool {
        self.median < 3.0 * self.spread
    }

    /// Whether the rim's values go on inwards, and make a tall peak of their own. In a masked scan
    /// the rim is skin, which is thin and shades into other tissue.
    fn is_a_deep_peak(self, sample: &Sample, varies: impl Fn(f64) -> bool + Copy) -> bool {
        let deeper = sample.outer_values(2, varies).median();
        let values = sample.sorted.filtered(varies);
        let around = |centre: f64| {
            values.fraction_within((centre - self.spread).next_down(), centre + self.spread)
        };
        deeper.is_some_and(|deeper| (deeper - self.median).abs() < self.spread)
            && around(self.median) > 0.15
            && around(self.median) > 3.0 * around(self.ceiling())
    }
}

/// The most frequent value, if at least a tenth of the values are it. The greatest is saturation
/// or a plateau, unless it is 0.
fn constant_of(all: &Sorted) -> Option<f64> {
    let greatest = all.quantile(1.0)?;
    let runs = all.runs().filter(|run| run.value < greatest || run.value == 0.0);
    let longest = runs.max_by_key(|run| run.count)?;
    (longest.count * 10 >= all.count()).then_some(longest.value)
}

/// The least value, if it is frequent, negative and well apart from the others.
fn padding_of(all: &Sorted) -> Option<f64> {
    let least = all.runs().next()?;
    let rest = all.above(least.value);
    let low = rest.quantile(0.02)?;
    let high = rest.quantile(0.995)?;
    let gap = low - least.value;
    let is_apart = gap > high - low || low > -0.1 * high && gap > 0.1 * high;
    let is_frequent = least.count * 100 > all.count();
    (least.value < 0.0 && is_frequent && is_apart).then_some(least.value)
}
