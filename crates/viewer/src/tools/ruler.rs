//! Distances between points on a slice or on the surface in 3D.

use anyhow::Result;
use egui::{Align2, CursorIcon, Painter, Ui, vec2};
use voxcarve_volume::nalgebra::Point3;

use super::outline;
use super::tool::{Needs, Tool, ToolContext, ToolInfo};
use crate::request::Request;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::view_space::{Pointer, ViewFrame, annotations};

const ICON: Icon = &[
    Loop(&[[2., 8.], [22., 8.], [22., 16.], [2., 16.]]),
    Line(&[[7., 8.], [7., 12.]]),
    Line(&[[12., 8.], [12., 13.]]),
    Line(&[[17., 8.], [17., 12.]]),
];
const GRAB_RADIUS: f32 = 8.0;

type Ends = [Point3<f64>; 2];

#[derive(Default)]
pub(super) struct Ruler {
    lines: Vec<Ends>,
    dragged: Option<Drag>,
}

struct Drag {
    line: usize,
    end: usize,
    /// What Esc goes back to.
    lines_before: Vec<Ends>,
}

fn length([from, to]: &Ends) -> String {
    let mm = (to - from).norm();
    format!("{} mm", widgets::rounded(mm, mm.min(99.0)))
}

/// Whether a view shows a point: 3D shows all, and a slice its own.
fn shows(view: &ViewFrame, point: Point3<f64>, context: &ToolContext) -> bool {
    view.plane().is_none_or(|plane| {
        let off_plane_mm = (point - plane.centre_mm).dot(&plane.normal()).abs();
        off_plane_mm <= plane.spacing_mm(context.canvas.document.grid()) / 2.0
    })
}

impl Tool for Ruler {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Ruler",
            key: None,
            icon: ICON,
            hint: "Drag on a slice or on the surface to measure. Drag an end to move it.",
            cursor: CursorIcon::Crosshair,
            needs: Needs::Nothing,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        let mut number = 0;
        self.lines.retain(|ends| {
            number += 1;
            widgets::row(ui, &format!("Line {number}"), "", |ui| {
                if ui.button(length(ends)).on_hover_text("Go to it").clicked() {
                    context.canvas.slices.set_crosshair(ends[0].lerp(&ends[1], 0.5));
                }
                !ui.button("Remove").clicked()
            })
        });
        Ok(None)
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        let before = self.lines.clone();
        let view = &pointer.view;
        let is_grabbed = |&end: &Point3<f64>| {
            let near = view.project(end).is_some_and(|pos| pos.distance(pointer.pos) < GRAB_RADIUS);
            near && shows(view, end, context)
        };
        if let Some(index) = before.as_flattened().iter().rposition(is_grabbed) {
            self.dragged = Some(Drag { line: index / 2, end: index % 2, lines_before: before });
        } else if let Some(start) = pointer.hit(context.canvas)? {
            self.dragged = Some(Drag { line: before.len(), end: 1, lines_before: before });
            self.lines.push([start; 2]);
        }
        Ok(self.dragged.is_some())
    }

    fn drag(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        let point = pointer.hit(context.canvas)?.or(pointer.view.on_plane(pointer.pos));
        if let Some((drag, point)) = self.dragged.as_ref().zip(point)
            && let Some(ends) = self.lines.get_mut(drag.line)
        {
            ends[drag.end] = point;
        }
        Ok(())
    }

    fn release(&mut self, _: &Pointer, _: &mut ToolContext) -> Result<()> {
        self.dragged = None;
        self.lines.retain(|[from, to]| from != to);
        Ok(())
    }

    fn cancel(&mut self, _: &mut ToolContext) -> Result<()> {
        if let Some(drag) = self.dragged.take() {
            self.lines = drag.lines_before;
        }
        Ok(())
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        _: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        for ends in &self.lines {
            let shown = ends.map(|end| shows(view, end, context));
            if !shown.contains(&true) {
                continue;
            }
            let [Some(from), Some(to)] = ends.map(|end| view.project(end)) else { continue };
            for stroke in outline::strokes(theme::WARNING) {
                painter.line_segment([from, to], stroke);
            }
            for (pos, _) in [from, to].into_iter().zip(shown).filter(|(_, shown)| *shown) {
                painter.circle_filled(pos, 3.0, theme::WARNING);
            }
            let beside = from.lerp(to, 0.5) + vec2(6.0, -4.0);
            annotations::label(painter, beside, Align2::LEFT_BOTTOM, &length(ends), 13.0);
        }
        Ok(())
    }
}
