//! Refuses the edits that `f32` would get wrong by more than a rounding error.

use rayon::prelude::*;
use voxcarve_volume::{Encoding, VoxelType};

use super::Engine;
use crate::error::Result;
use crate::plan::Selection;
use crate::{Action, Edit, InvalidEdit, Layer, Region};

/// The largest rounding error that is accepted, as a share of the range of the scan's values.
const TOLERANCE: f64 = 1e-3;

/// The range of some finite values, and the worst error of rounding them to `f32`.
#[derive(Clone, Copy)]
pub struct Rounding {
    least: f64,
    greatest: f64,
    /// The value that moves most, and how far. That is infinite if it overflows.
    worst: f64,
    error: f64,
}

impl Rounding {
    const NONE: Self =
        Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY, worst: 0.0, error: 0.0 };

    fn of(value: f64) -> Self {
        if !value.is_finite() {
            return Self::NONE;
        }
        let error = (f64::from(value as f32) - value).abs();
        Self { least: value, greatest: value, worst: value, error }
    }

    fn merged(self, other: Self) -> Self {
        let worse = if other.error > self.error { other } else { self };
        Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            ..worse
        }
    }

    fn overflows(&self) -> bool {
        self.error.is_infinite()
    }

    fn loses_contrast(&self) -> bool {
        self.least < self.greatest && self.error > TOLERANCE * (self.greatest - self.least)
    }
}

impl Engine {
    /// Whether the action writes a 32- or 64-bit integer that a texel cannot hold.
    pub(super) fn rounds_target_of(&self, action: &Action) -> bool {
        /// From here on, the number that was asked for may not have survived becoming an `f64`.
        const AMBIGUOUS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let encoding = self.scan.encoding;
        let Some(value) = constant_of(action).filter(|_| encoding != Encoding::F32) else {
            return false;
        };
        let target = self.scan.scaling.stored(value).round_ties_even();
        let [least, greatest] = encoding.limits().map(f64::from);
        // A wide type's greatest texel is one past its greatest value, and is saved as that.
        let is_clamped = target <= least || target >= greatest - 1.0;
        !is_clamped && (f64::from(target as f32) != target || target.abs() >= AMBIGUOUS)
    }

    pub(super) fn check_precision(&mut self, edit: &Edit, selection: &Selection) -> Result<()> {
        if selection.bounds.is_empty() {
            return Ok(());
        }
        if self.rounds_target_of(&edit.action)
            && let Some(value) = constant_of(&edit.action)
            && self.select(selection)?.words.download()?.iter().any(|&word| word != 0)
        {
            let name = VoxelType::holding(self.scan.encoding).name();
            return Err(InvalidEdit(format!(
                "{value} is not exact in the 32-bit floats that edits of {name} voxels use; keep \
                 stored values within ±16777216, or convert the scan to float64"
            ))
            .into());
        }
        if self.scan.has_exact_values && self.scan.encoding == Encoding::F32 {
            self.check_arithmetic(edit)?;
        }
        Ok(())
    }

    /// Blends and filters compute with the texels of a float64 scan.
    fn check_arithmetic(&mut self, edit: &Edit) -> Result<()> {
        let filters = matches!(
            edit.action,
            Action::Smooth { .. }
                | Action::Median
                | Action::GrowSeeds { .. }
                | Action::GrowLabels(_)
        );
        let blends = edit.action.layer() == Layer::Scan
            && (edit.strength < 1.0 || has_soft_stroke(&edit.region));
        if !filters && !blends {
            return Ok(());
        }
        let mut rounding = self.rounding_of_frame()?;
        if let Some(value) = constant_of(&edit.action) {
            let target = Rounding::of(self.scan.scaling.stored(value));
            rounding = if target.overflows() { target } else { rounding };
        }
        let only_picks = edit.action == Action::Median && !blends;
        let cause = if rounding.overflows() {
            "is beyond the range of"
        } else if rounding.loses_contrast() && !only_picks {
            "cannot be told from the scan's other values in"
        } else {
            return Ok(());
        };
        let value = self.scan.scaling.value(rounding.worst);
        Err(InvalidEdit(format!(
            "the value {value:?} {cause} the 32-bit floats that filters, soft strokes and partial \
             strengths use; rescale the scan first, or use set, lower and raise at full strength"
        ))
        .into())
    }

    /// It is kept until the draft ends, so that a stroke surveys the frame only once.
    fn rounding_of_frame(&mut self) -> Result<Rounding> {
        if let Some(rounding) = self.draft.rounding {
            return Ok(rounding);
        }
        let values = self.exact[self.frames.shown()].clone();
        let committed = self.committed_box(self.scan.grid.bounds(), &values)?;
        let [nx, ny, nz] = committed.bounds.size();
        let of_row = |row: usize| {
            let stored = (0..nx).map(|x| committed.stored([x, row % ny, row / ny]));
            stored.map(Rounding::of).fold(Rounding::NONE, Rounding::merged)
        };
        let rows = (0..ny * nz).into_par_iter().map(of_row);
        let rounding = rows.reduce(|| Rounding::NONE, Rounding::merged);
        Ok(*self.draft.rounding.insert(rounding))
    }
}

fn constant_of(action: &Action) -> Option<f64> {
    match *action {
        Action::Set(value) | Action::Lower(value) | Action::Raise(value) => Some(value),
        _ => None,
    }
}

fn has_soft_stroke(region: &Region) -> bool {
    let is_soft = |part: &Region| matches!(part, Region::Stroke(stroke) if stroke.hardness < 1.0);
    is_soft(region) || matches!(region, Region::And(parts) if parts.iter().any(is_soft))
}
