//! Cuts away one side of a plane, which is drawn as a line in any view, or all that the 3D view
//! hides.

use anyhow::Result;
use egui::{Button, CursorIcon, Painter, Pos2, Ui};
use voxcarve_canvas::{Canvas, SLICE_AXES, Slices, lengths};
use voxcarve_edit::{Edit, Layer, Region};
use voxcarve_raycast::{ClipPlane, StandardView, ViewSettings};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3, Vector4};

use super::subject_controls::Setting;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{outline, preview_controls, subject_controls};
use crate::request::Request;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::view_space::hidden::{half_space, shown_part};
use crate::view_space::planes::{paint_plane, point_and_normal};
use crate::view_space::shapes::ClipShapes;
use crate::view_space::{Pointer, ViewFrame};

const ICON: Icon = &[Arc([12., 12.], 8., [120., 330.]), Line(&[[3., 22.], [22., 3.]])];

/// A shorter drag, in points, gives no direction to speak of.
const SHORTEST_LINE: f32 = 8.0;

enum Cut {
    /// A point, and the unit normal toward what is cut away.
    Plane((Point3<f64>, Vector3<f64>)),
    Hidden(Region),
}

#[derive(Default)]
pub(super) struct PlaneCut {
    cut: Option<Cut>,
    shift_mm: f64,
    /// What was turned off in the 3D view, where it would hide whether the cut is made.
    turned_off: ClipShapes,
    line_start: Option<Pos2>,
    /// Whether the cut was placed anew since the options were last shown.
    redrawn: bool,
}

/// The plane that a view sees edge-on as a line, facing away from the middle of the scan.
fn plane_along(view: &ViewFrame, ends: [Pos2; 2], grid: &Grid) -> (Point3<f64>, Vector3<f64>) {
    let [from, to] = ends.map(|pos| view.clip(pos)).map(|[x, y]| Vector3::new(x, y, 1.0));
    let line = from.cross(&to);
    let plane = view.clip_from_world().transpose() * Vector4::new(line.x, line.y, 0.0, line.z);
    let plane = plane / plane.xyz().norm();
    let centre = grid.centre_mm();
    let centre_height = plane.dot(&centre.to_homogeneous());
    (centre - plane.xyz() * centre_height, -plane.xyz() * centre_height.signum())
}

/// The way to a side of the crosshair. Turned slices take their sides with them.
fn toward_side(side: StandardView, slices: &Slices) -> Vector3<f64> {
    let direction = side.direction();
    if !slices.is_turned() {
        return direction;
    }
    let normals = SLICE_AXES.map(|axis| slices.plane(axis).normal());
    let cosines = Vector3::from(normals.map(|normal| normal.dot(&direction)));
    normals[cosines.iamax()] * cosines[cosines.iamax()].signum()
}

impl PlaneCut {
    fn shifted(&self) -> Option<ClipPlane> {
        let Some(Cut::Plane((point, normal))) = self.cut else { return None };
        Some(ClipPlane::new((point - normal * self.shift_mm).into(), normal.into()))
    }

    fn place(&mut self, cut: Cut) {
        self.cut = Some(cut);
        self.shift_mm = 0.0;
        self.redrawn = true;
    }

    fn place_at_clip_plane(&mut self, view: &mut ViewSettings) {
        self.turned_off.put_back(view);
        self.turned_off.clip = view.clip.take();
        if let Some(clip) = self.turned_off.clip {
            self.place(Cut::Plane(point_and_normal(&clip)));
        }
    }

    fn place_on_hidden(&mut self, canvas: &mut Canvas) {
        self.turned_off.put_back(&mut canvas.view);
        self.place(Cut::Hidden(!Region::And(shown_part(canvas))));
        self.turned_off = ClipShapes::take_from(&mut canvas.view);
    }

    fn placements(&mut self, ui: &mut Ui, context: &mut ToolContext) {
        let canvas = &mut *context.canvas;
        let tip = "A side of the crosshair, or what the 3D view hides";
        let shown = match self.cut {
            Some(Cut::Plane(_)) => "This plane",
            Some(Cut::Hidden(_)) => "What was hidden",
            None => "Draw, or choose…",
        };
        widgets::drop_down(ui, "Cut away", tip, shown, |ui| {
            for &side in StandardView::ALL {
                if ui.button(widgets::title(side.name())).clicked() {
                    self.turned_off.put_back(&mut canvas.view);
                    let normal = toward_side(side, &canvas.slices);
                    self.place(Cut::Plane((canvas.slices.crosshair_mm(), normal)));
                }
            }
            let clips = canvas.view.clip.is_some();
            if ui.add_enabled(clips, Button::new("What is clipped")).clicked() {
                self.place_at_clip_plane(&mut canvas.view);
            }
            let hides = !canvas.view.hiding().is_empty();
            if ui.add_enabled(hides, Button::new("All that is hidden")).clicked() {
                self.place_on_hidden(canvas);
            }
        });
    }
}

/// A cut is often for defacing, so this warns that other frames and the header may still identify
/// the person.
fn reminders(ui: &mut Ui, context: &ToolContext) -> Option<Request> {
    let document = &context.canvas.document;
    if document.frame_count() > 1 && !context.scope.all_frames {
        widgets::hint(ui, "Only this frame is cut, unless Edit all frames is on.");
    }
    let has_text = document.header(Layer::Scan).is_some_and(|header| header.has_text());
    let is_clicked = has_text && ui.small_button("Defacing? The header holds text…").clicked();
    is_clicked.then_some(Request::HeaderTextDialog)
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
            target: Target::ScanOrLabel,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        if !self.redrawn && !context.preview.is_active() {
            self.cut = None;
            self.turned_off = ClipShapes::default();
        }
        subject_controls::active_label(ui, context)?;
        self.placements(ui, context);
        if let Some(Cut::Plane((_, normal))) = &mut self.cut {
            let reach_mm = lengths::diagonal_mm(context.canvas.document.grid()) / 2.0;
            let shift = widgets::millimetres(&mut self.shift_mm, -reach_mm..=reach_mm);
            widgets::slider(ui, "Deeper", "Moves the plane, to cut more or less", shift);
            if widgets::row(ui, "", "", |ui| ui.button("Cut the other side")).clicked() {
                *normal = -*normal;
                self.shift_mm = -self.shift_mm;
            }
        }
        subject_controls::settings(ui, context, &[Setting::ClearTo]);
        let edit = self.edit(context);
        let redrawn = std::mem::take(&mut self.redrawn);
        let request = preview_controls::show_after_controls(ui, context.preview, edit, redrawn);
        if context.subject.is_label() {
            return Ok(request);
        }
        Ok(request.or(reminders(ui, context)))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        Some(match self.cut.as_ref()? {
            Cut::Plane(_) => context.subject.remove("Plane cut", half_space(self.shifted()?)),
            Cut::Hidden(region) => context.subject.remove("Cut what is hidden", region.clone()),
        })
    }

    fn press(&mut self, pointer: &Pointer, _: &mut ToolContext) -> Result<bool> {
        self.line_start = Some(pointer.pos);
        Ok(true)
    }

    fn drag(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        if let Some(start) = self.line_start.filter(|at| at.distance(pointer.pos) > SHORTEST_LINE) {
            self.turned_off.put_back(&mut context.canvas.view);
            let grid = context.canvas.document.grid();
            self.place(Cut::Plane(plane_along(&pointer.view, [start, pointer.pos], grid)));
        }
        Ok(())
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        self.turned_off.put_back(&mut context.canvas.view);
        *self = Self::default();
        Ok(())
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        _: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        let Some(cut) = self.shifted() else { return Ok(()) };
        let grid = context.canvas.document.grid();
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
