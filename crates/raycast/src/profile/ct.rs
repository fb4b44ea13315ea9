//! Recognises Hounsfield units, however the scan is cropped, masked or padded.

use super::sample::Sample;
use super::sorted::Sorted;

const AIR_HU: f64 = -1000.0;

/// No material lies below this, so what does is padding.
const PADDING_HU: f64 = -1100.0;

/// What a CT holds, as far as that decides its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CtKind {
    Body,
    /// Bone so dense that contrast can be told from it, as in a head.
    DenseBone,
    /// An organ or a block of tissue, with no bone to show.
    SoftTissue,
    /// Lung with little else.
    Lung,
    /// The air around the body has been replaced by a value of tissue, or by NaN. The skin then has
    /// no values of its own.
    Masked,
}

pub(super) struct Ct {
    pub kind: CtKind,
    /// The value of air, or the least value of a scan that was clipped to a window.
    pub air: f64,
}

impl Ct {
    pub fn recognise(sample: &Sample) -> Option<Self> {
        let all = &sample.sorted;
        let low = all.filtered(|value| value <= PADDING_HU);
        let padding = low.longest_run().map_or(0, |run| run.count);
        // Masks and padding are often 0, which would pass for water.
        let measured = all.filtered(|value| value > PADDING_HU && value != 0.0);
        if low.count() - padding > measured.count() / 4 {
            return None;
        }

        let least = measured.runs().next()?;
        let is_clipped = least.value < -50.0 && least.count * 10 > measured.count();
        let tissue = if is_clipped { measured.above(least.value) } else { measured.clone() };
        let has_air = has_air_peak(&measured);
        if !has_air && !has_lung_peak(&tissue) && !has_tissue_peak(&measured, &tissue) {
            return None;
        }

        let air = if has_air {
            measured.filtered(|value| value <= -850.0).median()?
        } else if is_clipped {
            least.value
        } else {
            AIR_HU
        };
        Some(Self { kind: kind_of(sample, &tissue, air), air })
    }
}

fn has_air_peak(measured: &Sorted) -> bool {
    let air = measured.fraction_within(PADDING_HU, -850.0);
    air > 0.01
        && air > 2.0 * measured.fraction_within(-850.0, -600.0)
        && measured.fraction_above(-600.0) > 0.0
}

/// Lung stands above the values between it and soft tissue, and is not the tail of a peak at 0.
fn has_lung_peak(tissue: &Sorted) -> bool {
    let lung = tissue.fraction_within(-950.0, -600.0);
    lung > 0.05 && lung > 1.5 * tissue.fraction_within(-550.0, -200.0)
}

/// Fat and soft tissue peak on either side of 0. Differences, statistical maps and noise peak at
/// 0, and MR has no values as low as fat.
fn has_tissue_peak(measured: &Sorted, tissue: &Sorted) -> bool {
    let density = |centre: i32| {
        let centre = f64::from(centre);
        tissue.fraction_within(centre - 15.0, centre + 15.0)
    };
    let fat = (-120..=-70).step_by(10).map(density).fold(0.0, f64::max);
    let soft = (30..=200).step_by(10).map(density).fold(0.0, f64::max);
    let valley = (-50..=0).step_by(10).map(density).fold(1.0, f64::min);
    // A smooth map with an offset, such as a field map, has one peak and no whole numbers.
    let is_whole = tissue.runs().all(|run| run.value.fract() == 0.0);
    let has_both_peaks = fat.min(soft) > valley;
    let has_bone = tissue.fraction_above(300.0) > 0.002;
    // Smoothing fills the valley, but leaves a cliff below fat and a long tail of bone.
    let is_lopsided = has_bone
        && tissue.fraction_within(-130.0, -60.0)
            > 0.03 + 3.0 * tissue.fraction_within(-300.0, -130.0);
    let least_rise = if is_lopsided { 0.85 } else { 1.3 };
    measured.fraction_below(-40.0) > 0.002
        && tissue.fraction_within(-200.0, 500.0) > 0.7
        && fat.max(soft) > least_rise * density(0)
        && fat.max(soft) > 0.12
        && (is_whole || has_both_peaks || has_bone)
}

fn kind_of(sample: &Sample, tissue: &Sorted, air: f64) -> CtKind {
    let body = tissue.fraction_above(-200.0);
    let bone = tissue.above(150.0);
    if tissue.fraction_within(-900.0, -500.0) > 1.5 * body {
        CtKind::Lung
    } else if air > -700.0 || is_masked(sample) {
        CtKind::Masked
    } else if tissue.fraction_above(150.0) < 0.01 * body {
        CtKind::SoftTissue
    } else if bone.median() > Some(500.0) {
        CtKind::DenseBone
    } else {
        CtKind::Body
    }
}

/// Whether 0 or NaN surrounds the body with no air between.
fn is_masked(sample: &Sample) -> bool {
    let measured = sample.sorted.filtered(|value| value != 0.0);
    measured.count() * 10 < sample.count() * 9
        && sample.outer_values(1, |value| value != 0.0).median() > Some(-500.0)
}
