//! The one rule for which numbers are labels, in files and in arrays alike.
//!
//! Writers such as nibabel rescale labels to fill an integer type, which leaves each up to half a
//! stored step from its whole number. Every voxel of a label is then off by the same amount, and
//! that tells such a file from probabilities or interpolated labels, in which many values would
//! round to one.

use rayon::prelude::*;
use voxcarve_volume::{Scaling, VoxelFormat, VoxelType};

use super::wide::nearest_number;

/// A value this near to a whole number has only the noise of arithmetic on it.
pub(super) const NOISE: f64 = 0.01;

/// A value this far from a whole number is as near to the next.
const HALFWAY: f64 = 0.499;

pub(super) const VOXELS_PER_TASK: usize = 1 << 18;

/// Why voxels are not labels.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum NotLabels {
    #[error("it has {0} frames, not one")]
    Frames(usize),
    #[error("its voxels are {0}")]
    VoxelType(&'static str),
    #[error("it holds {value}, and labels are whole numbers from 0 to {highest}")]
    Value { value: f64, highest: u32 },
    #[error("it holds more than 65535 different labels")]
    TooMany,
    #[error(
        "it holds both {0} and {1}, which would round to one label. Labels are whole numbers; \
         threshold probabilities first, and resample labels by nearest neighbour"
    )]
    Merged(f64, f64),
    #[error(
        "it holds {value} and is stored in steps of {step}, too coarse to tell one label from the \
         next; save the labels again as uint16"
    )]
    Coarse { value: f64, step: f64 },
}

/// NaN, which tools write outside a mask, counts as label 0.
#[inline]
fn nearest_label(value: f64) -> u16 {
    (value + 0.5) as u16
}

/// How far a value is from its label. For NaN it is 0.
#[inline]
fn rounding_error(value: f64) -> f64 {
    (value - f64::from(nearest_label(value))).abs().max(0.0)
}

/// Fills `labels`, one for each of `voxels`, if rounding their scaled values is unambiguous.
pub fn round_to_labels(
    format: VoxelFormat,
    scaling: Scaling,
    voxels: &[u8],
    labels: &mut [u16],
) -> Result<(), NotLabels> {
    use VoxelType::{Complex64, Complex128, Rgb, Rgba};
    if matches!(format.voxel_type, Rgb | Rgba | Complex64 | Complex128) {
        return Err(NotLabels::VoxelType(format.voxel_type.name()));
    }
    if format.voxel_type == VoxelType::U8 && scaling == Scaling::IDENTITY {
        // The usual label file, in which every voxel is a label as it is.
        let parts = labels.par_chunks_mut(VOXELS_PER_TASK).zip(voxels.par_chunks(VOXELS_PER_TASK));
        parts.for_each(|(labels, voxels)| {
            labels.iter_mut().zip(voxels).for_each(|(label, &voxel)| *label = voxel.into());
        });
        return Ok(());
    }
    let round_part = |(labels, voxels): (&mut [u16], &[u8])| {
        let mut index = 0;
        let mut are_whole = true;
        format.for_each_number(voxels, |stored| {
            let value = scaling.value(stored);
            labels[index] = nearest_label(value);
            are_whole &= rounding_error(value) <= NOISE;
            index += 1;
        });
        are_whole
    };
    let parts = voxels.par_chunks(VOXELS_PER_TASK * format.voxel_type.bytes());
    let rounded = labels.par_chunks_mut(VOXELS_PER_TASK).zip(parts).map(round_part);
    if rounded.reduce(|| true, |first, second| first && second) {
        return Ok(());
    }
    check_unambiguous(format, scaling, voxels)
}

fn check_unambiguous(
    format: VoxelFormat,
    scaling: Scaling,
    voxels: &[u8],
) -> Result<(), NotLabels> {
    let step = stored_step(format, scaling);
    // NaN until a voxel has that label.
    let mut first_values = vec![f64::NAN; 1 << 16];
    let mut check = |value: f64| {
        let first = &mut first_values[usize::from(nearest_label(value))];
        if first.is_nan() {
            *first = value;
        }
        check_value(value, *first, step, u16::MAX.into())
    };
    for part in voxels.chunks(VOXELS_PER_TASK * format.voxel_type.bytes()) {
        let mut outcome = Ok(());
        format.for_each_number(part, |stored| {
            outcome = outcome.and_then(|()| check(scaling.value(stored)));
        });
        outcome?;
    }
    Ok(())
}

/// The least difference between two values that can be stored, or 0 for floats.
pub(super) fn stored_step(format: VoxelFormat, scaling: Scaling) -> f64 {
    if format.voxel_type.encoding().is_integer() { scaling.slope.abs() } else { 0.0 }
}

/// `first` is the first value that was found for the same label.
#[inline]
pub(super) fn check_value(
    value: f64,
    first: f64,
    step: f64,
    highest: u32,
) -> Result<(), NotLabels> {
    let error = (value - f64::from(nearest_number(value).min(highest))).abs();
    if error >= HALFWAY {
        Err(NotLabels::Value { value, highest })
    } else if error > NOISE && step > 1.0 {
        Err(NotLabels::Coarse { value, step })
    } else if (value - first).abs() > 2.0 * NOISE {
        Err(NotLabels::Merged(first, value))
    } else {
        Ok(())
    }
}
