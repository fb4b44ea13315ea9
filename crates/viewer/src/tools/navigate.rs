//! The tool that edits nothing. It takes no gesture, so every drag navigates.

use anyhow::Result;
use egui::{CursorIcon, Key, Label, Ui};
use voxcarve_canvas::lengths;

use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use crate::request::Request;
use crate::ui::icons::{Icon, Mark::Loop};
use crate::ui::widgets;

const ICON: Icon = &[Loop(&[[5., 3.], [20., 11.], [13., 13.], [10., 20.]])];

pub(super) struct Navigate;

impl Tool for Navigate {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Navigate",
            key: Some(Key::Num1),
            icon: ICON,
            hint: "Drag to rotate in 3D. Click to move the crosshair, or drag its dots to turn it.",
            cursor: CursorIcon::Default,
            needs: Needs::Nothing,
            target: Target::Nothing,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        let grid = *context.canvas.document.grid();
        let slices = &mut context.canvas.slices;
        let mut world_mm = slices.crosshair_mm();
        let mut voxel =
            grid.voxel_from_world().transform_point(&world_mm).map(|at| at.round() + 0.0);
        if widgets::coordinates(
            ui,
            "Voxel",
            "The crosshair's voxel, counted from 0",
            &mut voxel,
            250.0,
        ) {
            slices.set_crosshair(grid.world_mm(voxel.into()));
        }
        let span_mm = widgets::position_span(lengths::finest_mm(&grid));
        if widgets::coordinates(
            ui,
            "RAS mm",
            "The crosshair's place in the world",
            &mut world_mm,
            span_mm,
        ) {
            slices.set_crosshair(world_mm);
        }
        let size = grid.dims().map(|edge| edge.to_string()).join(" × ");
        widgets::row(ui, "Size", "Voxels along each axis", |ui| ui.label(size));
        let spacing = grid.spacing_mm().map(|mm| widgets::rounded(mm, mm.max(1.0).min(mm * 10.0)));
        widgets::row(ui, "Spacing", "Of the voxels", |ui| {
            ui.add(Label::new(spacing.join(" × ") + " mm").wrap())
        });
        Ok(None)
    }
}
