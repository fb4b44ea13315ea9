//! Measures labels on a scan that is never in memory as one array of texels.

use std::borrow::Cow;
use std::ops::Range;

use voxcarve_volume::{Encoding, ExactValues, Grid, Scaling, Texels};

use super::chunks::{Part, moments};
use super::{LabelStats, stats_of};
use crate::plan::ScanInfo;

/// A scan and its labels, of which a few rows are asked for at a time, on any thread.
pub struct ScanInParts<'a> {
    /// The scan's grid, which is the labels' too.
    pub grid: Grid,
    /// The encoding of its texels.
    pub encoding: Encoding,
    /// How stored values become its units.
    pub scaling: Scaling,
    /// Its values, if the texels are rounded.
    pub exact: Option<&'a ExactValues>,
    /// Gives the texels at some offsets.
    pub texels: &'a (dyn Fn(Range<usize>) -> Texels + Sync),
    /// Gives the labels at some offsets.
    pub labels: &'a (dyn Fn(Range<usize>) -> Vec<u16> + Sync),
}

impl ScanInParts<'_> {
    /// What [`label_stats`](super::label_stats) gives for the whole arrays, bit for bit.
    pub fn label_stats(&self) -> Vec<LabelStats> {
        let Self { grid, encoding, scaling, exact, texels, labels } = *self;
        let part_with = |offsets: Range<usize>| Part {
            first_offset: offsets.start,
            labels: Cow::Owned(labels(offsets.clone())),
            texels: Cow::Owned(texels(offsets)),
        };
        let scan = ScanInfo { grid, encoding, scaling, has_exact_values: exact.is_some() };
        stats_of(moments(grid.dims(), encoding, exact, &part_with), &scan)
    }
}
