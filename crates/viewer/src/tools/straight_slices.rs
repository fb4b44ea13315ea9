//! For the tools that work through the scan's own slices, and so cannot follow turned ones.

use anyhow::{Result, bail};
use egui::Ui;
use voxcarve_canvas::{Canvas, SLICE_AXES, ViewId};
use voxcarve_volume::WorldAxis;

use super::tool::ToolContext;
use crate::ui::theme;

/// Fails if the slices of this direction are not the scan's own or, with no direction, those of any.
pub(super) fn check(work: &str, direction: Option<WorldAxis>, canvas: &Canvas) -> Result<()> {
    let slices = &canvas.slices;
    let meant = SLICE_AXES.into_iter().filter(|&axis| direction.is_none_or(|it| it == axis));
    for axis in meant.rev() {
        let state = if slices.tilt_degrees(axis).is_some() {
            "is turned"
        } else if slices.plane(axis).layer_axis(canvas.document.grid()).is_none() {
            "follows the world's axes. Set Axes to Scan in the Slices tab"
        } else {
            continue;
        };
        let name = ViewId::Slice(axis).name().to_lowercase();
        bail!("{work} works only on the scan's own slices, and the {name} view {state}.");
    }
    Ok(())
}

/// Stands in for a tool's Apply button while [`check`] fails, and offers the way out.
pub(super) fn explain(
    ui: &mut Ui,
    refusal: anyhow::Error,
    context: &mut ToolContext,
) -> Result<()> {
    ui.colored_label(theme::WARNING, refusal.to_string());
    if context.canvas.slices.is_turned() && ui.button("Straighten the slices").clicked() {
        context.canvas.slices.straighten();
    }
    if context.preview.is_active() && !context.preview.is_applying() {
        context.cancel_preview()?;
    }
    Ok(())
}
