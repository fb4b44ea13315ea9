//! Smooths shapes: a region, or several labels together.
//!
//! Labels are smoothed in two steps. Their union is smoothed as one region, and each voxel of that
//! takes the label with the greatest Gaussian mean. If label 0 simply competed with the others, it
//! would win wherever it has a third of the mean and two labels share the rest, and so cut a groove
//! along every seam.

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use crate::backend::{Channel, Field, FieldShape, Mask, Votes};
use crate::error::Result;
use crate::plan::{Gaussian, LabelSet, Selection};

/// More than any mean of zeros and ones.
const UNBEATABLE: f32 = 2.0;

impl Engine {
    pub(super) fn gaussian_means(
        &mut self,
        values: Field,
        gaussian: &Gaussian,
        progress: &Progress,
    ) -> Result<Field> {
        if gaussian.taps.is_empty() {
            return self.device.blur(values, &gaussian.weights, progress);
        }
        let values = self.device.blur(values, &gaussian.weights, &progress.stage(0, 2))?;
        self.device.convolve(&values, &gaussian.taps, &progress.stage(1, 2))
    }

    /// The voxels where a mask's mean is at least a half.
    pub(super) fn smoothed(
        &mut self,
        mask: &Mask,
        gaussian: &Gaussian,
        progress: &Progress,
    ) -> Result<Mask> {
        let Some(bounds) = self.device.mask_bounds(mask)? else { return self.nothing() };
        let bounds = bounds.grown(gaussian.reach(), self.scan.grid.dims());
        let means = self.means_of_mask(mask, bounds, gaussian, progress)?;
        self.device.mask_of_field(&means)
    }

    /// The targets of `smooth_labels`. The selection shrinks to the voxels that may change.
    pub(super) fn smoothed_labels(
        &mut self,
        sigma_mm: f64,
        listed: Option<&[u16]>,
        selection: &mut Selection,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        let gaussian = Gaussian::new(sigma_mm, &self.scan.grid)?;
        let mut extents = self.first_label_extents()?.to_vec();
        if let Some(listed) = listed {
            let changeable = LabelSet::of_labels(&[listed, &[0]].concat());
            extents.retain(|extent| changeable.contains(extent.label));
            selection.keep_labels(changeable);
        }
        // Outside the box around the labels, their union's mean is under a half, so nothing
        // changes.
        let bounds = extents.iter().fold(VoxelBox::EMPTY, |all, extent| all.union(&extent.bounds));
        selection.bounds = selection.bounds.intersection(&bounds);
        if selection.bounds.is_empty() {
            return Ok(None);
        }
        // A brush smooths a small part of a large label, and only this is read for it.
        let dims = self.scan.grid.dims();
        let within_reach = selection.bounds.grown(gaussian.reach(), dims);
        let shape = FieldShape::around(selection.bounds);
        let box_of_means =
            |bounds: &VoxelBox| bounds.grown(gaussian.reach(), dims).intersection(&within_reach);
        extents.retain(|extent| !extent.bounds.intersection(&within_reach).is_empty());
        let labels = Vec::from_iter(extents.iter().map(|extent| extent.label));

        let stages = if labels.len() > 1 { 2 } else { 1 };
        let before = self.mask_of_labels(&labels, within_reach)?;
        let means =
            self.means_of_mask(&before, within_reach, &gaussian, &progress.stage(0, stages))?;
        let union = self.device.mask_of_field(&means)?;
        drop(means);
        if let [only] = labels[..] {
            return self.device.field_of_mask(&union, shape, only.into()).map(Some);
        }

        let outside = self.inverse(&union, self.box_around(shape.bounds()))?;
        let mut votes = Votes {
            means: self.device.field_of_mask(&outside, shape, UNBEATABLE)?,
            labels: self.device.field_of_mask(&union, shape, 0.0)?,
        };
        // In rising order, so that the lowest label wins a tie.
        for (index, extent) in extents.iter().enumerate() {
            let stage = progress.stage(1, 2).stage(index, extents.len());
            stage.check()?;
            let bounds = box_of_means(&extent.bounds);
            let means = self.means_of_label(extent.label, bounds, &gaussian, &stage)?;
            self.device.vote(&mut votes, &means, extent.label)?;
        }
        Ok(Some(votes.labels))
    }

    fn means_of_label(
        &mut self,
        label: u16,
        bounds: VoxelBox,
        gaussian: &Gaussian,
        progress: &Progress,
    ) -> Result<Field> {
        let labels = self.first_values(FieldShape::around(bounds), Channel::Label);
        let ones = self.device.field_of_label(&labels, label)?;
        self.gaussian_means(ones, gaussian, progress)
    }

    /// The means of a mask within a box, whose edge is repeated.
    fn means_of_mask(
        &mut self,
        mask: &Mask,
        bounds: VoxelBox,
        gaussian: &Gaussian,
        progress: &Progress,
    ) -> Result<Field> {
        let ones = self.device.field_of_mask(mask, FieldShape::around(bounds), 1.0)?;
        self.gaussian_means(ones, gaussian, progress)
    }
}
