//! The grid that the user has asked for.

use anyhow::{Result, anyhow};
use voxcarve_document::Document;
use voxcarve_document::regrid::{Crop, GridChange};
use voxcarve_edit::{Interpolation, Layer, check_overlap};
use voxcarve_volume::{Grid, VoxelBox};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RegridOptions {
    /// The box is found anew when the copy is made, as a preview may have been applied by then.
    pub crop: Option<Crop>,
    pub change: GridChange,
    /// Another volume's grid, in place of the crop and the change.
    pub like: Option<Grid>,
    pub interpolation: Interpolation,
    /// The value of voxels that the scan does not reach.
    pub background: f64,
}

impl RegridOptions {
    /// `kept` is what [`kept_by`] gives for the crop.
    pub fn grid(&self, scan: &Grid, kept: Option<VoxelBox>) -> Result<Grid> {
        let grid = self.like.map_or_else(|| GridChange { kept, ..self.change }.of(scan), Ok)?;
        check_overlap("The new grid", &grid, scan)?;
        Ok(grid)
    }
}

/// The box around what a crop must hold, in the frame shown or the active labels.
pub fn kept_by(crop: Crop, document: &mut Document) -> Result<VoxelBox> {
    let searched = match crop {
        Crop::AtLeast(_) => Some(document.copy_layer(Layer::Scan)?),
        Crop::Label { .. } => Some(document.copy_layer(Layer::Labels)?),
        Crop::Box { .. } => None,
    };
    let kept = crop.bounds(document.grid(), searched.as_ref());
    kept.ok_or_else(|| anyhow!("There is nothing to crop to: {}", crop.why_empty()))
}
