//! From an edit to a write: its selection, its target and its bricks.

use voxcarve_volume::{Encoding, Progress, Texels, VoxelBox};

use super::Engine;
use crate::backend::{Channel, Field, FieldShape, NO_SLOT, Target, Write};
use crate::changes::sorted_union;
use crate::error::{Error, Result};
use crate::plan::{
    Selection, Softness, StoredRange, applied_points, gaussian_weights, stored_target,
};
use crate::{Action, Edit, Frames, Layer};

impl Engine {
    /// Makes the draft this edit of the first values. If it fails, the draft is as it was.
    pub fn update(&mut self, edit: &Edit, progress: &Progress) -> Result<()> {
        self.prepare_for(edit)?;
        let applied = self.draft.edit.as_ref().and_then(|earlier| applied_points(earlier, edit));
        let softness =
            if self.draft.layer == Layer::Scan { Softness::Kept } else { Softness::Hardened };
        let (mut selection, rest) =
            Selection::plan(&edit.region, softness, applied.unwrap_or(0), &self.scan)?;

        let has_field = !matches!(
            edit.action,
            Action::Set(_)
                | Action::Lower(_)
                | Action::Raise(_)
                | Action::Paint(_)
                | Action::Restore
        );
        let (mask_stages, field_stages) = (usize::from(!rest.is_empty()), usize::from(has_field));
        let stage = |index| progress.stage(index, mask_stages + field_stages);
        if !selection.bounds.is_empty() {
            selection.mask = self.mask_of_all(&rest, &stage(0))?;
        }
        let field;
        let target = match edit.action {
            Action::Set(value) => Target::Constant(stored_target(value, &self.scan)),
            Action::Lower(value) => {
                self.limit(&mut selection, value, self.scan.scaling.slope > 0.0)
            }
            Action::Raise(value) => {
                self.limit(&mut selection, value, self.scan.scaling.slope < 0.0)
            }
            Action::Paint(label) => Target::Constant(label.into()),
            Action::Restore => Target::SourceBrick,
            _ => {
                field = self.field_for(&edit.action, &mut selection.bounds, &stage(mask_stages))?;
                field.as_ref().map_or(Target::Constant(0.0), Target::Field)
            }
        };
        progress.check()?;

        let mut bricks = selection.bricks(&self.scan);
        let originals =
            self.originals.get(&self.frames.shown()).filter(|_| edit.action == Action::Restore);
        let original = |brick: &u32| originals.map_or(NO_SLOT, |slots| slots[*brick as usize]);
        if edit.action == Action::Restore {
            bricks.retain(|brick| original(brick) != NO_SLOT);
        }
        if applied.is_none() {
            // What the last update wrote and this one does not must go back.
            bricks = sorted_union(bricks, self.draft.bricks.clone());
        }
        let sources: Vec<_> =
            originals.map_or(Vec::new(), |_| bricks.iter().map(original).collect());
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
        self.written.changed = self.draft.changed;
        (self.draft.edit, self.draft.is_withdrawn) = (Some(edit.clone()), false);
        Ok(())
    }

    /// Checks an edit, and moves the draft to its frame and layer.
    pub(super) fn prepare_for(&mut self, edit: &Edit) -> Result<()> {
        edit.validate()?;
        self.require(if edit.uses_labels() { Layer::Labels } else { Layer::Scan })?;
        if edit.action == Action::Restore && !self.keeps_history {
            return Err(Error::NoHistory("restore"));
        }
        if let Some(Frames::One(frame)) = edit.frames {
            self.show_frame(frame)?;
        }
        self.draft_on(edit.action.layer())
    }

    /// Lowering to a value is setting the voxels that are above it, and likewise raising.
    fn limit(
        &self,
        selection: &mut Selection,
        value: f64,
        is_stored_ceiling: bool,
    ) -> Target<'static> {
        let target = stored_target(value, &self.scan);
        let [least, greatest] = if is_stored_ceiling {
            [target.next_up(), f32::MAX]
        } else {
            [f32::MIN, target.next_down()]
        };
        selection.keep_inside(StoredRange::new(least, greatest, self.scan.encoding), &self.scan);
        Target::Constant(target)
    }

    /// The targets within `bounds`, which shrinks to where there are any.
    fn field_for(
        &mut self,
        action: &Action,
        bounds: &mut VoxelBox,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        let dims = self.scan.grid.dims();
        let around = |margin| FieldShape::around(bounds.grown(margin, dims));
        Ok(Some(match *action {
            _ if bounds.is_empty() => return Ok(None),
            Action::Median => {
                let values = self.gather(around([1; 3]), Channel::Value)?;
                self.device.median(&values, progress)?
            }
            Action::Smooth { sigma_mm } => {
                let weights = gaussian_weights(sigma_mm, &self.scan.grid)?;
                self.smooth(
                    around(weights.each_ref().map(|weights| weights.len() - 1)),
                    &weights,
                    progress,
                )?
            }
            _ => {
                let proposal = self.propose(action, progress)?;
                *bounds = bounds.intersection(&proposal.bounds);
                let (shape, values) =
                    padded_field(&proposal.bounds, &proposal.labels, Encoding::U16);
                self.device.field_from_host(shape, values)?
            }
        }))
    }

    fn smooth(
        &mut self,
        shape: FieldShape,
        weights: &[Vec<f32>; 3],
        progress: &Progress,
    ) -> Result<Field> {
        let is_integer = self.scan.encoding.is_integer();
        let mut blurred = |channel, progress: &Progress| {
            let values = self.gather(shape, channel)?;
            self.device.blur(values, weights, progress)
        };
        if is_integer {
            return blurred(Channel::Value, progress);
        }
        // Dividing by the weight of the finite neighbours leaves the others out.
        let sums = blurred(Channel::FiniteOrZero, &progress.stage(0, 2))?;
        let finite_shares = blurred(Channel::IsFinite, &progress.stage(1, 2))?;
        self.device.divide(sums, &finite_shares)
    }

    fn gather(&mut self, shape: FieldShape, channel: Channel) -> Result<Field> {
        let bricks: Vec<u32> = self.scan.grid.bricks().touching(&shape.bounds()).collect();
        let jobs = self.jobs(Layer::Scan, &bricks);
        self.device.gather(&jobs, shape, channel)
    }

    /// Makes the draft a box of given texels.
    pub fn write_box(&mut self, layer: Layer, bounds: &VoxelBox, texels: &Texels) -> Result<()> {
        self.draft_on(layer)?;
        if bounds.is_empty() {
            return Ok(());
        }
        let (shape, values) = padded_field(bounds, texels, self.scan.encoding_of(layer));
        let (field, selection) =
            (self.device.field_from_host(shape, values)?, Selection::of_box(*bounds));
        self.write(
            &selection.bricks(&self.scan),
            &[],
            &selection,
            &Write::exactly(Target::Field(&field)),
        )
    }
}

fn padded_field(bounds: &VoxelBox, texels: &Texels, encoding: Encoding) -> (FieldShape, Vec<f32>) {
    let (shape, width) = (FieldShape::around(*bounds), bounds.size()[0]);
    let mut values = vec![0.0; shape.len()];
    for (row, (y, z)) in bounds.rows().enumerate() {
        let values = &mut values[shape.offset_of([bounds.min[0], y, z])..][..width];
        for (x, value) in values.iter_mut().enumerate() {
            *value = encoding.decode(texels.bits(row * width + x));
        }
    }
    (shape, values)
}
