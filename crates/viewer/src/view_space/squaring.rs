//! Squaring the slices to a line, which the Ruler and the Slices tab both offer.

use anyhow::{Context, Result};
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_volume::nalgebra::Point3;

/// Returns what to tell the user: which of the three views looks along the line.
pub fn square_slices(canvas: &mut Canvas, ends_mm: [Point3<f64>; 2]) -> Result<String> {
    let axis = canvas.slices.square_to(ends_mm).context("the slices cannot be squared")?;
    let name = ViewId::Slice(axis).name().to_lowercase();
    Ok(format!("The {name} view is square to the line. Step through it to walk along the line."))
}
