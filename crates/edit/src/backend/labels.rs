//! Measuring labels, and smoothing their shapes.

use std::ops::Range;

use super::{Field, FieldShape, FirstValues, Mask};
use crate::LabelExtent;
use crate::error::Result;
use crate::tally::Moments;

/// These read the layers as they show now, and give each label but 0 in rising order.
pub trait Tallies {
    /// The labels' parts within some slabs of 16 planes.
    fn label_extents(&mut self, slabs: Range<usize>) -> Result<Vec<LabelExtent>>;
    /// Each label, with the stored values under it.
    fn label_moments(&mut self) -> Result<Vec<(LabelExtent, Moments)>>;
}

pub trait Smoothing {
    /// A field that is `value` within a mask, and 0 elsewhere.
    fn field_of_mask(&mut self, mask: &Mask, shape: FieldShape, value: f32) -> Result<Field>;
    /// A field that is 1 where a label was when the transaction began.
    fn field_of_label(&mut self, labels: &FirstValues, label: u16) -> Result<Field>;
    /// The voxels where a field is at least 0.5.
    fn mask_of_field(&mut self, field: &Field) -> Result<Mask>;
    /// Gives a label the voxels where its mean is greater than the greatest so far.
    fn vote(&mut self, votes: &mut Votes, means: &Field, label: u16) -> Result<()>;
}

/// For each voxel of a box, the greatest mean so far and whose it is. The two have one shape.
pub struct Votes {
    pub means: Field,
    pub labels: Field,
}
