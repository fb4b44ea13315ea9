//! Cuts away one side of a plane, which is drawn as a line in any view.

use anyhow::Result;
use egui::{Button, CursorIcon, Painter, Pos2, Ui};
use voxcarve_edit::Region;
use voxcarve_raycast::{ClipPlane, StandardView};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3, Vector4};

use super::subject::{self, Setting};
use super::{Needs, Pointer, Tool, ToolInfo, lengths, outline, preview_controls};
use crate::panels::Dialog;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::views::ViewFrame;
use crate::views::handles::{paint_plane, point_and_normal};
use crate::workspace::Workspace;

const ICON: Icon = &[Arc([12., 12.], 8., [120., 330.]), Line(&[[3., 22.], [22., 3.]])];

/// A shorter drag, in points, gives no direction to speak of.
const SHORTEST_LINE: f32 = 8.0;

#[derive(Default)]
pub(super) struct PlaneCut {
    /// A point, and the unit normal toward what is cut away.
    plane: Option<(Point3<f64>, Vector3<f64>)>,
    shift_mm: f64,
    line_start: Option<Pos2>,
    /// Whether the plane was redrawn since the options were last shown.
    redrawn: bool,
}

/// The plane that a view sees edge-on as a line, facing away from the middle of the scan.
fn plane_along(view: &ViewFrame, ends: [Pos2; 2], grid: &Grid) -> (Point3<f64>, Vector3<f64>) {
    let [from, to] = ends.map(|pos| view.clip(pos)).map(|[x, y]| Vector3::new(x, y, 1.0));
    let line = from.cross(&to);
    let plane = view.clip_from_world().transpose() * Vector4::new(line.x, line.y, 0.0, line.z);
    let (plane, centre) = (plane / plane.xyz().norm(), grid.centre_mm());
    let centre_height = plane.dot(&centre.to_homogeneous());
    (centre - plane.xyz() * centre_height, -plane.xyz() * centre_height.signum())
}

impl PlaneCut {
    fn shifted(&self) -> Option<ClipPlane> {
        let (point, normal) = self.plane?;
        Some(ClipPlane::new((point - normal * self.shift_mm).into(), normal.into()))
    }

    fn place(&mut self, plane: (Point3<f64>, Vector3<f64>)) {
        (self.plane, self.shift_mm, self.redrawn) = (Some(plane), 0.0, true);
    }

    fn placements(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let canvas = &mut workspace.canvas;
        let tip = "A side of the crosshair, or what the 3D view's clip plane hides";
        let shown = if self.plane.is_some() { "This plane" } else { "Draw, or choose…" };
        widgets::drop_down(ui, "Cut away", tip, shown, |ui| {
            for &side in StandardView::ALL {
                if ui.button(widgets::title(side.name())).clicked() {
                    self.place((canvas.slices.crosshair_mm(), side.direction()));
                }
            }
            if ui.add_enabled(canvas.view.clip.is_some(), Button::new("What is clipped")).clicked()
            {
                // The clip plane would hide whether the cut is made.
                canvas.view.clip.take().inspect(|clip| self.place(point_and_normal(clip)));
            }
        });
    }
}

/// A cut is often for defacing, which other frames and the header can undo.
fn reminders(ui: &mut Ui, workspace: &mut Workspace) {
    let file = workspace.canvas.document.file();
    if file.frame_count() > 1 && !workspace.edits_all_frames {
        widgets::hint(ui, "Only this frame is cut, unless Edit all frames is on.");
    }
    let has_text = !file.header().texts().is_empty() || !file.header().extensions().is_empty();
    if has_text && ui.small_button("Defacing? The header holds text…").clicked() {
        workspace.open_dialog(Dialog::HeaderText);
    }
}

impl Tool for PlaneCut {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Plane cut",
            key: None,
            icon: ICON,
            hint: "Drag a line in any view to cut off one side of it.",
            cursor: CursorIcon::Crosshair,
            needs: Needs::Values,
        }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        self.plane.take_if(|_| !self.redrawn && !workspace.is_previewing());
        subject::choice(ui, workspace);
        self.placements(ui, workspace);
        if let Some((_, normal)) = &mut self.plane {
            let reach_mm = lengths::diagonal_mm(workspace.canvas.document.grid()) / 2.0;
            let shift = widgets::millimetres(&mut self.shift_mm, -reach_mm..=reach_mm);
            widgets::slider(ui, "Deeper", "Moves the plane, to cut more or less", shift);
            if widgets::row(ui, "", "", |ui| ui.button("Cut the other side")).clicked() {
                (*normal, self.shift_mm) = (-*normal, -self.shift_mm);
            }
        }
        subject::settings(ui, workspace, &[Setting::ClearTo]);
        if let Some(ClipPlane { point_mm, normal, .. }) = self.shifted() {
            let edit =
                subject::remove(workspace, "Plane cut", Region::HalfSpace { point_mm, normal });
            preview_controls::show(ui, workspace, std::mem::take(&mut self.redrawn), edit);
        }
        if !subject::is_label(workspace) {
            reminders(ui, workspace);
        }
        Ok(())
    }

    fn press(&mut self, pointer: &Pointer, _: &mut Workspace) -> Result<bool> {
        self.line_start = Some(pointer.pos);
        Ok(true)
    }

    fn drag(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<()> {
        if let Some(start) = self.line_start.filter(|at| at.distance(pointer.pos) > SHORTEST_LINE) {
            let grid = workspace.canvas.document.grid();
            self.place(plane_along(&pointer.view, [start, pointer.pos], grid));
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut Workspace) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        _: Option<&Pointer>,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let (Some(cut), grid) = (self.shifted(), workspace.canvas.document.grid()) else {
            return Ok(());
        };
        let Some(slice) = view.plane() else {
            paint_plane(painter, view, grid, &cut, theme::WARNING);
            return Ok(());
        };
        let (point, normal) = point_and_normal(&cut);
        let Some(along) = normal.cross(&slice.normal()).try_normalize(1e-3) else { return Ok(()) };
        let across = slice.normal().cross(&along);
        let middle =
            slice.centre_mm + across * (point - slice.centre_mm).dot(&normal) / across.dot(&normal);
        let reach = along * f64::from(view.rect.size().length()) * view.mm_per_point(middle);
        if let Some(ends) = view.project(middle - reach).zip(view.project(middle + reach)) {
            for stroke in outline::strokes(theme::WARNING) {
                painter.line_segment(ends.into(), stroke);
            }
        }
        Ok(())
    }
}
