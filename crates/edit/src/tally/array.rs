//! Tallies labels that are in host memory as one array.

use std::borrow::Cow;
use std::ops::Range;

use voxcarve_volume::{Encoding, ExactValues, Grid, Texels};

use super::LabelExtent;
use super::chunks::{Part, extents, moments};
use super::sums::Moments;

/// A whole label layer.
pub struct LabelArray<'a> {
    pub dims: [usize; 3],
    pub labels: &'a [u16],
}

impl<'a> LabelArray<'a> {
    pub fn new(grid: &Grid, labels: &'a Texels) -> Self {
        Self { dims: grid.dims(), labels: bytemuck::cast_slice(labels.as_bytes()) }
    }

    /// The labels' parts within some planes, which may reach past the last.
    pub fn extents(&self, planes: Range<usize>) -> Vec<LabelExtent> {
        extents(self.dims, self.labels, planes)
    }

    /// Each label, with the stored values under it.
    pub fn moments(
        &self,
        scan: &Texels,
        encoding: Encoding,
        exact: Option<&ExactValues>,
    ) -> Vec<(LabelExtent, Moments)> {
        let whole = |_| Part {
            first_offset: 0,
            labels: Cow::Borrowed(self.labels),
            texels: Cow::Borrowed(scan),
        };
        moments(self.dims, encoding, exact, &whole)
    }
}
