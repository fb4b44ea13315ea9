//! From an edit to a write: its selection, its target and its bricks.

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use super::split::Split;
use crate::backend::{Channel, Field, FieldShape, NO_SLOT, Target, Write};
use crate::changes::sorted_union;
use crate::error::{Error, Result};
use crate::plan::{Gaussian, Selection, Softness, StoredRange, applied_points, stored_target};
use crate::{Action, Edit, Frames, Layer};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Above,
    Below,
}

impl Engine {
    /// Makes the draft this edit of the first values. If it fails, the draft is as it was.
    pub fn update(&mut self, edit: &Edit, progress: &Progress) -> Result<()> {
        self.check(edit)?;
        let frame = self.frame_of(edit);
        let layer = edit.action.layer();
        if frame == self.frames.shown() && layer == self.draft.layer {
            self.update_here(edit, progress)
        } else {
            self.update_elsewhere(frame, layer, |engine| engine.update_here(edit, progress))
        }
    }

    /// Fails if the edit is invalid, or needs what this engine lacks.
    pub(super) fn check(&self, edit: &Edit) -> Result<()> {
        edit.validate()?;
        if edit.uses_labels() {
            self.require(Layer::Labels)?;
        }
        if let Some(name) = edit.volume_names().iter().find(|&&it| !self.has_volume(it)) {
            return Err(Error::NoSuchVolume((*name).to_owned()));
        }
        if edit.action == Action::Restore && !self.keeps_history {
            return Err(Error::NoHistory("restore"));
        }
        self.frames.check(self.frame_of(edit))
    }

    pub(super) fn frame_of(&self, edit: &Edit) -> usize {
        match edit.frames {
            Some(Frames::One(frame)) => frame,
            _ => self.frames.shown(),
        }
    }

    /// An update on the draft's own frame and layer. All that can fail comes before the write.
    fn update_here(&mut self, edit: &Edit, progress: &Progress) -> Result<()> {
        let earlier = self.draft.edit.as_ref().filter(|_| !self.draft.is_outdated);
        let applied = earlier.and_then(|earlier| applied_points(earlier, edit));
        let softness =
            if self.draft.layer == Layer::Scan { Softness::Kept } else { Softness::Hardened };
        let (mut selection, mut masked_parts) =
            Selection::plan(&edit.region, softness, applied.unwrap_or(0), &self.scan)?;
        let beyond_limit = self.exactly_beyond(&edit.action);
        masked_parts.extend(&beyond_limit);

        let mask_stages = usize::from(!masked_parts.is_empty());
        let field_stages = usize::from(needs_field(&edit.action));
        let stage = |index| progress.stage(index, mask_stages + field_stages);
        if !selection.bounds.is_empty() {
            if selection.strokes.is_some() {
                self.narrow_stroke(&mut selection, &masked_parts, &stage(0))?;
            } else {
                self.narrow(&mut selection, &masked_parts, &stage(0))?;
            }
        }
        self.check_precision(edit, &selection)?;
        let field;
        let filled;
        let target = match edit.action {
            Action::Set(value) => Target::Constant(stored_target(value, &self.scan)),
            Action::Lower(value) | Action::Raise(value) if beyond_limit.is_some() => {
                Target::Constant(stored_target(value, &self.scan))
            }
            Action::Lower(value) => self.limit(&mut selection, value, Side::Above),
            Action::Raise(value) => self.limit(&mut selection, value, Side::Below),
            Action::Paint(label) => Target::Constant(label.into()),
            Action::Restore => Target::SourceBrick,
            Action::FillBetween { label, slices } => {
                filled = self.filled_labels(label, slices, &mut selection, &stage(mask_stages))?;
                filled.target()
            }
            _ => {
                field = self.field_for(&edit.action, &mut selection, &stage(mask_stages))?;
                if field.is_none() {
                    // No voxel has a target, so none may be written.
                    selection.bounds = VoxelBox::EMPTY;
                }
                field.as_ref().map_or(Target::Constant(0.0), Target::Field)
            }
        };
        let exact = self.exact_values_after(edit, &selection, applied.is_some())?;
        progress.check()?;

        let mut bricks = selection.bricks(&self.scan);
        let restores = edit.action == Action::Restore;
        if restores {
            self.load_first_copies()?;
            let first_copy_of = self.first_copy_of();
            bricks.retain(|&brick| first_copy_of(brick) != NO_SLOT);
        }
        if applied.is_none() {
            // What the last update wrote and this one does not must go back.
            bricks = sorted_union(bricks, self.draft.kept.bricks.clone());
        }
        let mut sources = Vec::new();
        if restores {
            sources.extend(bricks.iter().copied().map(self.first_copy_of()));
        }
        let is_exact = match target {
            Target::Constant(_) => !self.scan.encoding.is_integer(),
            Target::Field(_) => false,
            Target::SourceBrick => true,
        };
        let write = Write {
            target,
            strength: edit.strength as f32,
            is_exact,
            extends: applied.is_some(),
            keeps_unchanged: false,
        };
        self.write(&bricks, &sources, &selection, &write)?;
        self.draft.exact = exact;
        self.written.changed = self.draft.changed_values();
        self.draft.edit = Some(edit.clone());
        self.draft.is_withdrawn = false;
        self.draft.is_outdated = false;
        Ok(())
    }

    /// Narrows the selection to the voxels on one side of a value, and makes that their target.
    fn limit(&self, selection: &mut Selection, value: f64, side: Side) -> Target<'static> {
        let target = stored_target(value, &self.scan);
        // A negative slope turns the order of stored values round.
        let is_stored_above = (side == Side::Above) == (self.scan.scaling.slope > 0.0);
        let [least, greatest] = if is_stored_above {
            [target.next_up(), f32::MAX]
        } else {
            [f32::MIN, target.next_down()]
        };
        selection.keep_inside(StoredRange::new(least, greatest, self.scan.encoding), &self.scan);
        Target::Constant(target)
    }

    /// The targets of a selection, which shrinks to where there are any.
    fn field_for(
        &mut self,
        action: &Action,
        selection: &mut Selection,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        use Action::{FillBetween, Lower, Paint, Raise, Restore, Set};
        let dims = self.scan.grid.dims();
        let bounds = selection.bounds;
        let around = |margin| FieldShape::around(bounds.grown(margin, dims));
        match *action {
            _ if bounds.is_empty() => Ok(None),
            Set(_) | Lower(_) | Raise(_) | Paint(_) | Restore | FillBetween { .. } => Ok(None),
            Action::Median => {
                let values = self.first_values(around([1; 3]), Channel::Value);
                self.device.gather_medians(&values, progress).map(Some)
            }
            Action::Smooth { sigma_mm } => {
                let gaussian = Gaussian::new(sigma_mm, &self.scan.grid)?;
                self.smooth(around(gaussian.reach()), &gaussian, progress).map(Some)
            }
            Action::GrowSeeds { .. } | Action::GrowLabels(_) => {
                self.grown_labels(action, &mut selection.bounds, progress)
            }
            Action::SmoothLabels { sigma_mm, ref labels } => {
                self.smoothed_labels(sigma_mm, labels.as_deref(), selection, progress)
            }
            Action::SplitIslands { label, first_label, connectivity, min_ml } => {
                let split = Split { label, first_label, connectivity, min_ml };
                self.numbered_islands(split, selection, progress)
            }
        }
    }

    fn smooth(
        &mut self,
        shape: FieldShape,
        gaussian: &Gaussian,
        progress: &Progress,
    ) -> Result<Field> {
        let is_integer = self.scan.encoding.is_integer();
        let mut blurred = |channel, progress: &Progress| {
            let values = self.first_values(shape, channel);
            if gaussian.taps.is_empty() {
                return self.device.gather_blurred(&values, &gaussian.weights, progress);
            }
            let values = self.device.gather(&values, progress)?;
            self.gaussian_means(values, gaussian, progress)
        };
        if is_integer {
            return blurred(Channel::Value, progress);
        }
        // Dividing by the weight of the finite neighbours leaves the others out.
        let sums = blurred(Channel::FiniteOrZero, &progress.stage(0, 2))?;
        let finite_shares = blurred(Channel::IsFinite, &progress.stage(1, 2))?;
        self.device.divide(sums, &finite_shares)
    }

    pub(super) fn gather(
        &mut self,
        shape: FieldShape,
        channel: Channel,
        progress: &Progress,
    ) -> Result<Field> {
        let source = self.first_values(shape, channel);
        self.device.gather(&source, progress)
    }
}

/// Whether each voxel has a target of its own, which must be worked out first.
fn needs_field(action: &Action) -> bool {
    use Action::{Lower, Paint, Raise, Restore, Set};
    !matches!(action, Set(_) | Lower(_) | Raise(_) | Paint(_) | Restore)
}
