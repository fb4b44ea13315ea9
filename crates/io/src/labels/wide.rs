//! Rounds voxels to labels whose numbers may be too large to be their own codes.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use voxcarve_volume::{Scaling, VoxelFormat};

use super::numbers::LabelNumbers;
use super::rounding::{NotLabels, VOXELS_PER_TASK, check_value, round_to_labels, stored_step};

/// NaN, which tools write outside a mask, counts as label 0.
#[inline]
pub(super) fn nearest_number(value: f64) -> u32 {
    (value + 0.5) as u32
}

/// As [`round_to_labels`], for numbers up to `u32::MAX`. Returns what the codes stand for.
pub fn round_to_numbered_labels(
    format: VoxelFormat,
    scaling: Scaling,
    voxels: &[u8],
    codes: &mut [u16],
) -> Result<LabelNumbers, NotLabels> {
    match round_to_labels(format, scaling, voxels, codes) {
        Ok(()) => return Ok(LabelNumbers::default()),
        Err(NotLabels::Value { value, .. }) if value > u16::MAX.into() => {}
        Err(NotLabels::Value { value, .. }) => {
            return Err(NotLabels::Value { value, highest: u32::MAX });
        }
        Err(error) => return Err(error),
    }
    let parts = || voxels.par_chunks(VOXELS_PER_TASK * format.voxel_type.bytes());
    let nothing = || FirstValues { step: stored_step(format, scaling), by_number: BTreeMap::new() };
    let found = parts()
        .try_fold(nothing, |found, part| found.with_voxels(format, scaling, part))
        .try_reduce(nothing, FirstValues::merged)?;
    let mut numbers = LabelNumbers::default();
    numbers
        .include(found.by_number.into_keys(), &BTreeSet::new())
        .map_err(|_| NotLabels::TooMany)?;

    codes.par_chunks_mut(VOXELS_PER_TASK).zip(parts()).for_each(|(codes, part)| {
        let mut index = 0;
        let mut last_number = 0;
        let mut code = 0;
        format.for_each_number(part, |stored| {
            let number = nearest_number(scaling.value(stored));
            if number != last_number {
                last_number = number;
                code = numbers.code(number).unwrap_or(0);
            }
            codes[index] = code;
            index += 1;
        });
    });
    Ok(numbers)
}

/// The first value that was found for each label.
struct FirstValues {
    step: f64,
    by_number: BTreeMap<u32, f64>,
}

impl FirstValues {
    fn add(&mut self, value: f64) -> Result<(), NotLabels> {
        let number = nearest_number(value);
        let first = *self.by_number.entry(number).or_insert(value);
        // One entry may be for 0.
        if self.by_number.len() > 1 << 16 {
            return Err(NotLabels::TooMany);
        }
        check_value(value, first, self.step, u32::MAX)
    }

    fn with_voxels(
        mut self,
        format: VoxelFormat,
        scaling: Scaling,
        voxels: &[u8],
    ) -> Result<Self, NotLabels> {
        let mut outcome = Ok(());
        let mut last = f64::NAN;
        format.for_each_number(voxels, |stored| {
            if stored != last && !stored.is_nan() && outcome.is_ok() {
                last = stored;
                outcome = self.add(scaling.value(stored));
            }
        });
        outcome.map(|()| self)
    }

    fn merged(mut self, later: Self) -> Result<Self, NotLabels> {
        later.by_number.into_values().try_for_each(|value| self.add(value))?;
        Ok(self)
    }
}
