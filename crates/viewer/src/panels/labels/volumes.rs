//! How many voxels each label has, as of the last step.

use std::sync::Arc;

use anyhow::Result;
use voxcarve_edit::LabelExtent;
use voxcarve_volume::Grid;

use crate::scan::OpenScan;
use crate::ui::widgets;

#[derive(Default)]
pub struct LabelVolumes {
    /// The labels that have voxels, in rising order, once they have been counted.
    extents: Option<Arc<[LabelExtent]>>,
    /// The document's revision at the last count.
    revision: Option<u64>,
}

impl LabelVolumes {
    /// Counts again if voxels have changed, and returns whether it did. It never does under a stroke
    /// or a preview, which would slow them, nor before the first picture.
    pub fn refresh(&mut self, scan: &mut OpenScan) -> Result<bool> {
        let document = &mut scan.canvas.document;
        let can_count = document.has_labels()
            && document.started_editor().is_some()
            && !document.in_transaction();
        if !can_count || self.revision == Some(document.revision()) {
            return Ok(false);
        }
        self.revision = Some(document.revision());
        self.extents = None;
        self.extents = Some(document.label_extents()?);
        Ok(true)
    }

    fn voxels(&self, label: u16) -> Option<u64> {
        let extents = self.extents.as_ref()?;
        let found = extents.binary_search_by_key(&label, |extent| extent.label);
        Some(found.map_or(0, |index| extents[index].voxels))
    }

    /// Whether a label is known to have no voxel.
    pub fn is_empty(&self, label: u16) -> bool {
        self.voxels(label) == Some(0)
    }

    /// A label's volume, or nothing if it has none or that is not known.
    pub fn text(&self, label: u16, grid: &Grid) -> String {
        let voxels = self.voxels(label).filter(|&voxels| voxels > 0);
        voxels.map(|voxels| widgets::volume(voxels as f64 * grid.voxel_ml())).unwrap_or_default()
    }
}
