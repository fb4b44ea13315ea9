//! The tool that edits nothing. It takes no gesture, so every drag navigates.

use anyhow::Result;
use egui::{CursorIcon, Key, Label, Ui};
use voxcarve_canvas::lengths;
use voxcarve_volume::nalgebra::Point3;

use super::tool::{Needs, Tool, ToolContext, ToolInfo};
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
            hint: "Drag to rotate in 3D. Click in any view to move the crosshair.",
            cursor: CursorIcon::Default,
            needs: Needs::Nothing,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        let grid = *context.canvas.document.grid();
        let slices = &mut context.canvas.slices;
        let mut world_mm = slices.crosshair_mm();
        let mut voxel =
            grid.voxel_from_world().transform_point(&world_mm).map(|at| at.round() + 0.0);
        if coordinates(ui, "Voxel", "The crosshair's voxel, counted from 0", &mut voxel, 250.0) {
            slices.set_crosshair(grid.world_mm(voxel.into()));
        }
        let span_mm = (300.0 * lengths::finest_mm(&grid)).clamp(0.1, 99.0);
        if coordinates(ui, "RAS mm", "The crosshair's place in the world", &mut world_mm, span_mm) {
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

fn coordinates(ui: &mut Ui, label: &str, tip: &str, point: &mut Point3<f64>, span: f64) -> bool {
    widgets::row(ui, label, tip, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.spacing_mut().interact_size.x = ((ui.available_width() - 6.0) / 3.0).floor();
        let changed = [0, 1, 2].map(|axis| {
            ui.add(widgets::number(&mut point[axis], span).update_while_editing(false)).changed()
        });
        changed.contains(&true)
    })
}
