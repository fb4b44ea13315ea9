//! Edits of a scan whose texels are rounded, as those of a float64 file are.
//!
//! The back ends see only `f32`. So the host tests ranges on the exact values and gives the back end
//! a mask, and it notes the exact target of each voxel that an edit selects. Only what is computed
//! from several numbers, a blend or a Gaussian mean, has the precision of `f32`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use voxcarve_volume::{ExactValues, Texels, VoxelBox, try_zeros};

use super::Engine;
use crate::backend::{Mask, MaskShape};
use crate::error::Result;
use crate::plan::Selection;
use crate::{Action, Edit, Layer, Region};

/// The exact values that the draft would leave.
pub struct DraftValues {
    pub values: ExactValues,
    /// How many voxels change by too little to change their texels.
    pub changed_below_texels: u64,
}

/// A box of the scan as the last step left it.
pub(super) struct CommittedBox<'a> {
    pub bounds: VoxelBox,
    whole: VoxelBox,
    texels: Cow<'a, Texels>,
    values: &'a ExactValues,
}

impl CommittedBox<'_> {
    #[inline]
    fn texel(&self, voxel: [usize; 3]) -> f32 {
        f32::from_bits(self.texels.bits(self.bounds.offset_of(voxel)))
    }

    #[inline]
    pub fn stored(&self, voxel: [usize; 3]) -> f64 {
        self.values.stored(self.whole.offset_of(voxel), self.texel(voxel))
    }

    /// What the back ends' median picks, before it was rounded. A voxel that is not finite stays.
    fn median(&self, voxel: [usize; 3]) -> f64 {
        let own = self.stored(voxel);
        if !own.is_finite() {
            return own;
        }
        let mut finite = [0.0; 27];
        let mut count = 0;
        for step in VoxelBox::whole([3; 3]).voxels() {
            let neighbour = std::array::from_fn(|axis| {
                (voxel[axis] + step[axis]).saturating_sub(1).min(self.whole.end[axis] - 1)
            });
            finite[count] = self.stored(neighbour);
            count += usize::from(finite[count].is_finite());
        }
        *finite[..count].select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1
    }
}

impl Engine {
    /// Gives each frame its exact values, or none if the list is empty.
    pub fn set_exact_values(&mut self, frames: Vec<ExactValues>) {
        self.scan.has_exact_values = !frames.is_empty();
        self.exact = frames;
    }

    /// A frame's exact values as the last step left them.
    pub fn exact_values(&self, frame: usize) -> Option<ExactValues> {
        self.exact.get(frame).cloned()
    }

    /// The exact values that show now, with the draft.
    pub fn shown_exact_values(&self) -> Option<&ExactValues> {
        let drafted = self.draft.exact.as_ref().map(|draft| &draft.values);
        drafted.or(self.exact.get(self.frames.shown()))
    }

    pub(super) fn committed_box<'a>(
        &'a mut self,
        bounds: VoxelBox,
        values: &'a ExactValues,
    ) -> Result<CommittedBox<'a>> {
        let whole = self.scan.grid.bounds();
        let texels = if self.draft.layer == Layer::Scan && !self.draft.kept.is_empty() {
            Cow::Owned(self.read_committed(Layer::Scan, &bounds)?)
        } else {
            self.read_box(Layer::Scan, &bounds)?
        };
        Ok(CommittedBox { bounds, whole, texels, values })
    }

    /// The voxels whose exact values are in a range. The scan must have such values.
    pub(super) fn exact_range(&mut self, min: Option<f64>, max: Option<f64>) -> Result<Mask> {
        let range = min.unwrap_or(f64::NEG_INFINITY)..=max.unwrap_or(f64::INFINITY);
        let scan = self.scan;
        let [nx, ny, _] = scan.grid.dims();
        let shape = MaskShape::new(scan.grid.dims());
        let values = self.exact[self.frames.shown()].clone();
        let committed = self.committed_box(scan.grid.bounds(), &values)?;
        let mut mask = try_zeros::<u32>(shape.words())?;
        mask.par_chunks_mut(shape.row_words()).enumerate().for_each(|(row, words)| {
            for x in 0..nx {
                let value = scan.scaling.value(committed.stored([x, row % ny, row / ny]));
                words[x / 32] |= u32::from(range.contains(&value)) << (x % 32);
            }
        });
        self.device.mask_from_host(mask)
    }

    /// The voxels that `lower` or `raise` changes, if texels cannot tell which they are.
    pub(super) fn exactly_beyond(&self, action: &Action) -> Option<Region> {
        let is_unclear = self.scan.has_exact_values || self.rounds_target_of(action);
        match *action {
            Action::Lower(limit) if is_unclear => Some(Region::between(limit.next_up(), f64::MAX)),
            Action::Raise(limit) if is_unclear => {
                Some(Region::between(f64::MIN, limit.next_down()))
            }
            _ => None,
        }
    }

    /// The exact values after an edit, if it has exact targets. `extends` says that the selection
    /// adds to that of the draft.
    pub(super) fn exact_values_after(
        &mut self,
        edit: &Edit,
        selection: &Selection,
        extends: bool,
    ) -> Result<Option<DraftValues>> {
        let Some(before) = self.exact_values(self.frames.shown()) else { return Ok(None) };
        let constant = match edit.action {
            _ if edit.strength < 1.0 => return Ok(None),
            Action::Set(value) | Action::Lower(value) | Action::Raise(value) => {
                // Adding zero makes -0, which a negative slope gives, into +0.
                Some(self.scan.scaling.stored(value).clamp(f64::MIN, f64::MAX) + 0.0)
            }
            Action::Restore | Action::Median => None,
            _ => return Ok(None),
        };
        let (earlier, changed_earlier) = match &self.draft.exact {
            Some(draft) if extends => (draft.values.clone(), draft.changed_below_texels),
            _ => (before.clone(), 0),
        };
        if selection.bounds.is_empty() {
            return Ok(Some(DraftValues {
                values: earlier,
                changed_below_texels: changed_earlier,
            }));
        }

        let dims = self.scan.grid.dims();
        let selected = self.select(selection)?;
        let selected = self.words_on_host(&selected)?;
        let committed = self.committed_box(selection.bounds.grown([1; 3], dims), &before)?;
        let changed_below_texels = AtomicU64::new(changed_earlier);
        let values = earlier.changed(|offsets| {
            let mut changes = Vec::new();
            let mut unseen = 0;
            for_each_selected(&selected, dims, offsets, |offset, voxel| {
                let target = match constant {
                    Some(constant) => constant,
                    None if edit.action == Action::Restore => before.original(offset),
                    None => committed.median(voxel),
                };
                let texel = ExactValues::texel_of(target);
                if earlier.stored(offset, texel).to_bits() != target.to_bits() {
                    changes.push((offset, target));
                    unseen += u64::from(committed.texel(voxel).to_bits() == texel.to_bits());
                }
            });
            changed_below_texels.fetch_add(unseen, Relaxed);
            changes
        })?;
        Ok(Some(DraftValues { values, changed_below_texels: changed_below_texels.into_inner() }))
    }
}

/// Visits the offset and the index of each voxel of a mask that lies within a range of offsets.
fn for_each_selected(
    mask: &[u32],
    dims: [usize; 3],
    offsets: Range<usize>,
    mut visit: impl FnMut(usize, [usize; 3]),
) {
    let [nx, ny, _] = dims;
    let row_words = MaskShape::new(dims).row_words();
    for row in offsets.start / nx..offsets.end.div_ceil(nx) {
        let words = &mask[row * row_words..][..row_words];
        if words.iter().all(|&word| word == 0) {
            continue;
        }
        let row_start = row * nx;
        for x in offsets.start.saturating_sub(row_start)..nx.min(offsets.end - row_start) {
            if words[x / 32] >> (x % 32) & 1 == 1 {
                visit(row_start + x, [x, row % ny, row / ny]);
            }
        }
    }
}
