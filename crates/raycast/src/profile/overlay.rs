//! Chooses the first look of a volume that is laid over a scan.

use std::ops::Range;

use voxcarve_volume::Volume;

use super::sample::Sample;
use super::sorted::Sorted;
use super::{Kind, ScanProfile};
use crate::{ColourMap, OverlayStyle, Sampling};

/// The median magnitude of normal noise, in standard deviations.
const MEDIAN_DEVIATIONS: f64 = 0.6745;

/// A map's threshold is this many standard deviations of its noise.
const THRESHOLD_DEVIATIONS: f64 = 3.0;

/// A map whose values spread this much is taken to hold z or t, whose noise has a deviation of 1.
const Z_DEVIATIONS: Range<f64> = 0.6..2.0;

/// Values below this fraction of the bright end are too faint to show.
const FAINT: f64 = 0.15;

/// A volume is a map of blobs if less of it than this is brighter than faint.
const SPARSE: f64 = 0.08;

/// With fewer values than this, the sample may have missed small blobs.
const FEW_VALUES: usize = 500;

/// What an overlay's values look like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayProfile {
    /// The least and the greatest finite value.
    pub range: [f64; 2],
    /// The look that suits them.
    pub style: OverlayStyle,
}

impl OverlayProfile {
    /// Tells a statistical map, a scan, a mask and an atlas apart.
    pub fn of(volume: &Volume) -> Self {
        let sample = Sample::of(volume);
        let profile = ScanProfile::of_sample(&sample);
        let range = profile.range;
        let faint = profile.value_at(FAINT).max(profile.empty_up_to.unwrap_or(f64::MIN));
        let background = profile.background;
        let is_around_zero = background.abs() < FAINT * (range[1] - range[0]);
        let is_sparse =
            sample.sorted.above(faint).count() < (SPARSE * sample.count() as f64) as usize;
        // Then the sample has missed whatever there is.
        let seems_empty = sample.sorted.runs().all(|run| run.value == 0.0);
        // A map that was clipped has a plateau at its least value, which in a scan would be padding.
        let is_signed = background == 0.0 && range[0] < -FAINT * range[1];
        let scan = |range| OverlayStyle { colour_map: ColourMap::Hot, ..veil(range) };
        let style = match profile.kind {
            _ if seems_empty => map_style(&sample, range),
            Kind::Atlas if !is_signed => {
                OverlayStyle { colours_by_number: true, ..veil([0.0, range[1]]) }
            }
            Kind::Colour => veil([(FAINT * range[1]).floor(), range[1]]),
            Kind::Ct(_) => scan(profile.window().ends()),
            Kind::Mask if range[0] >= 0.0 => mask_style([profile.bright, range[1]]),
            Kind::Signed | Kind::Sparse if is_around_zero => map_style(&sample, range),
            _ if is_signed || is_around_zero && is_sparse => map_style(&sample, range),
            _ => scan(rounded_outwards([faint, profile.value_at(1.2).max(faint)], background)),
        };
        // Values near the limits of a float overflow the sums above.
        let style = if style.validate().is_ok() { style } else { OverlayStyle::default() };
        Self { range, style }
    }
}

/// Half opaque, so that the scan shows through what covers much of it.
fn veil(range: [f64; 2]) -> OverlayStyle {
    OverlayStyle { range, opacity: 0.5, ..OverlayStyle::default() }
}

/// Green, which leaves the warm and the cool colours to a map.
fn mask_style(range: [f64; 2]) -> OverlayStyle {
    OverlayStyle { colour_map: ColourMap::Green, sampling: Sampling::Nearest, ..veil(range) }
}

/// Warm and cool blobs, from where they stand out of the noise.
fn map_style(sample: &Sample, range: [f64; 2]) -> OverlayStyle {
    let magnitudes = magnitudes(sample);
    let (Some(least), Some(median)) = (magnitudes.quantile(0.0), magnitudes.median()) else {
        return OverlayStyle::default();
    };
    let peak = magnitudes.quantile(0.9999).unwrap_or(median);
    if least == peak && range[0] >= 0.0 {
        return mask_style([least, range[1]]);
    }
    // A map that has been thresholded shows whole. Blending with its zeros would shrink its blobs.
    let is_thresholded = least > 0.3 * median;
    let deviation = median / MEDIAN_DEVIATIONS;
    let threshold = if is_thresholded {
        least
    } else if Z_DEVIATIONS.contains(&deviation) {
        THRESHOLD_DEVIATIONS.min(0.8 * peak)
    } else {
        (THRESHOLD_DEVIATIONS * deviation).clamp(FAINT * peak, 0.5 * peak)
    };
    let strong = magnitudes.above(threshold).quantile(0.98).unwrap_or(peak);
    OverlayStyle {
        range: rounded_outwards([threshold, strong], 0.0),
        negative_colour_map: (range[0] <= -threshold).then_some(ColourMap::BlueCyan),
        sampling: if is_thresholded { Sampling::Nearest } else { Sampling::Linear },
        ..OverlayStyle::default()
    }
}

/// The absolute values of the voxels that are not 0.
fn magnitudes(sample: &Sample) -> Sorted {
    let magnitude = |value: f64| Some(value.abs()).filter(|&magnitude| magnitude > 0.0);
    let sampled = Sorted::new(sample.points().filter_map(|point| magnitude(sample.value(point))));
    if sampled.count() >= FEW_VALUES {
        return sampled;
    }
    let volume = sample.volume;
    let all = (0..volume.texels().len()).filter_map(|at| magnitude(volume.shown_value_at(at)));
    Sorted::new(all.take(sample.count()))
}

/// Rounds each end outwards, to two significant digits of its distance from the background.
fn rounded_outwards([low, high]: [f64; 2], background: f64) -> [f64; 2] {
    let rounded = |value: f64, round: fn(f64) -> f64| {
        let decimals = 1.0 - (value - background).abs().log10().floor();
        // Only whole powers of ten are exact.
        let power = 10_f64.powf(decimals.abs());
        let rounded = if decimals > 0.0 {
            round(value * power) / power
        } else {
            round(value / power) * power
        };
        if rounded.is_finite() { rounded } else { value }
    };
    [rounded(low, f64::floor), rounded(high, f64::ceil)]
}
