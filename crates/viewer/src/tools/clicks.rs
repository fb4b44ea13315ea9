//! Clicks that seed a preview. Each one keeps the preview before it, as a paint bucket would.

use anyhow::Result;
use voxcarve_edit::Layer;
use voxcarve_volume::nalgebra::Point3;

use super::tool::ToolContext;
use crate::view_space::Pointer;

#[derive(Default)]
pub(super) struct Clicks {
    waiting: Option<Pointer>,
}

impl Clicks {
    /// Returns false if the press was off the volume.
    pub fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        let is_on_volume = pointer.hit(context.canvas)?.is_some();
        if is_on_volume {
            context.preview.apply();
            self.waiting = Some(pointer.clone());
        }
        Ok(is_on_volume)
    }

    /// The last click, once the preview before it is applied.
    pub fn take(&mut self, context: &ToolContext) -> Option<Pointer> {
        self.waiting.take_if(|_| !context.preview.is_active())
    }
}

/// Makes the label under the pointer the active one.
pub(super) fn pick_label(pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
    if let Some((_, label)) = label_under(pointer, context)? {
        context.choose_label(label);
    }
    Ok(())
}

/// The labelled voxel that the user means, and its label. In 3D it may lie just under the surface.
pub(super) fn label_under(
    pointer: &Pointer,
    context: &mut ToolContext,
) -> Result<Option<(Point3<f64>, u16)>> {
    let voxels = pointer.voxels(context.canvas)?;
    let document = &mut context.canvas.document;
    Ok(voxels.into_iter().find_map(|voxel| {
        let label = document.value_at(Layer::Labels, voxel)? as u16;
        let centre_mm = document.grid().world_mm(voxel.map(|index| index as f64));
        (label != 0 && document.label_names().style(label).visible).then_some((centre_mm, label))
    }))
}
