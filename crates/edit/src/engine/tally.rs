//! Measuring labels: as they show now for the caller, and as the draft found them for an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use voxcarve_volume::{BRICK_EDGE, Grid, VoxelBox};

use super::{Engine, owned};
use crate::error::Result;
use crate::plan::LabelSet;
use crate::tally::{LabelArray, stats_of};
use crate::{LabelExtent, LabelStats, Layer};

/// The extents of the labels that show, kept for each slab of bricks, so that a brush stroke costs a
/// count of only the slabs that it wrote.
pub struct ExtentCache {
    slabs: Vec<Option<Vec<LabelExtent>>>,
    whole: Option<Arc<[LabelExtent]>>,
}

impl ExtentCache {
    pub fn new(grid: &Grid) -> Self {
        Self { slabs: vec![None; grid.bricks().counts()[2]], whole: None }
    }

    pub fn forget(&mut self, written: &VoxelBox) {
        if !written.is_empty() {
            self.slabs[written.min[2] / BRICK_EDGE..written.end[2].div_ceil(BRICK_EDGE)].fill(None);
            self.whole = None;
        }
    }
}

impl Engine {
    pub fn label_stats(&mut self) -> Result<Vec<LabelStats>> {
        self.require(Layer::Labels)?;
        let scan = self.scan;
        let Some(exact) = self.shown_exact_values().cloned() else {
            return Ok(stats_of(self.device.label_moments()?, &scan));
        };
        // The back ends know only the rounded values.
        let labels = owned(self.read_box(Layer::Labels, &scan.grid.bounds())?)?;
        let texels = self.read_box(Layer::Scan, &scan.grid.bounds())?;
        let labels = LabelArray::new(&scan.grid, &labels);
        Ok(stats_of(labels.moments(&texels, scan.encoding, Some(&exact)), &scan))
    }

    pub fn label_extents(&mut self) -> Result<Arc<[LabelExtent]>> {
        self.require(Layer::Labels)?;
        if let Some(whole) = &self.extents.whole {
            return Ok(whole.clone());
        }
        let mut whole = BTreeMap::<u16, LabelExtent>::new();
        for (slab, parts) in self.extents.slabs.iter_mut().enumerate() {
            if parts.is_none() {
                *parts = Some(self.device.label_extents(slab..slab + 1)?);
            }
            for part in parts.iter().flatten() {
                whole.entry(part.label).and_modify(|extent| extent.merge(part)).or_insert(*part);
            }
        }
        Ok(self.extents.whole.insert(whole.into_values().collect()).clone())
    }

    /// A box around the voxels that had one of some labels when the draft began.
    pub(super) fn first_box_of_labels(&mut self, labels: &LabelSet) -> Result<VoxelBox> {
        let whole = self.scan.grid.bounds();
        if labels.contains(0) {
            return Ok(whole);
        }
        if self.draft.first_extents.is_none() {
            if self.draft.layer == Layer::Labels && self.draft.changed > 0 {
                return Ok(whole);
            }
            if !self.host_shares_labels {
                self.draft.first_extents = Some(self.label_extents()?);
            }
        }
        let extents = self.first_label_extents()?;
        let wanted = extents.iter().filter(|extent| labels.contains(extent.label));
        Ok(wanted.fold(VoxelBox::EMPTY, |all, extent| all.union(&extent.bounds)))
    }

    /// The labels as the last step left them, in rising order. They are counted once for each draft,
    /// and not taken from the cache, since a host may have written its own texture.
    pub(super) fn first_label_extents(&mut self) -> Result<Arc<[LabelExtent]>> {
        if let Some(extents) = &self.draft.first_extents {
            return Ok(extents.clone());
        }
        let grid = self.scan.grid;
        let extents = if self.draft.layer == Layer::Labels && self.draft.changed > 0 {
            let labels = self.read_committed(Layer::Labels, &grid.bounds())?;
            LabelArray::new(&grid, &labels).extents(0..grid.dims()[2])
        } else {
            self.device.label_extents(0..grid.bricks().counts()[2])?
        };
        Ok(self.draft.first_extents.insert(extents.into()).clone())
    }
}
