//! Distances between points on a slice or on the surface in 3D.

use anyhow::Result;
use egui::{Align2, CursorIcon, Painter, Ui, vec2};
use voxcarve_canvas::Measurement;

use super::outline;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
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

#[derive(Default)]
pub(super) struct Ruler {
    dragged: Option<Drag>,
}

struct Drag {
    line: usize,
    end: usize,
    /// What Esc goes back to.
    lines_before: Vec<Measurement>,
}

/// The flags that make `voxcarve render` draw these lines.
fn render_flags(lines: &[Measurement]) -> String {
    let flag = |line: &Measurement| {
        let ends = line.ends_mm.iter().flat_map(|end| end.iter());
        let numbers: Vec<_> = ends.map(|&mm| (mm as f32).to_string()).collect();
        format!("--measure {}", numbers.join(","))
    };
    lines.iter().map(flag).collect::<Vec<_>>().join(" ")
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
            target: Target::Nothing,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        let mut number = 0;
        context.measurements.retain(|line| {
            number += 1;
            widgets::row(ui, &format!("Line {number}"), "", |ui| {
                if ui.button(line.text()).on_hover_text("Go to it").clicked() {
                    let [from, to] = line.ends_mm;
                    context.canvas.slices.set_crosshair(from.lerp(&to, 0.5));
                }
                !ui.button("Remove").clicked()
            })
        });
        if !context.measurements.is_empty() {
            let tip = "Copy the flags that make voxcarve render draw these lines";
            if ui.button("Copy for render").on_hover_text(tip).clicked() {
                ui.ctx().copy_text(render_flags(context.measurements));
            }
        }
        Ok(None)
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        let before = context.measurements.clone();
        let view = &pointer.view;
        let grid = context.canvas.document.grid();
        let is_grabbed = |&index: &usize| {
            let line = &before[index / 2];
            let pos = view.project(line.ends_mm[index % 2]);
            let is_near = pos.is_some_and(|pos| pos.distance(pointer.pos) < GRAB_RADIUS);
            is_near && line.shown_ends(view.plane(), grid)[index % 2]
        };
        if let Some(index) = (0..2 * before.len()).rfind(is_grabbed) {
            self.dragged = Some(Drag { line: index / 2, end: index % 2, lines_before: before });
        } else if let Some(start) = pointer.hit(context.canvas)? {
            self.dragged = Some(Drag { line: before.len(), end: 1, lines_before: before });
            context.measurements.push(Measurement { ends_mm: [start; 2] });
        }
        Ok(self.dragged.is_some())
    }

    fn drag(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        let point = pointer.hit(context.canvas)?.or(pointer.view.on_plane(pointer.pos));
        if let Some((drag, point)) = self.dragged.as_ref().zip(point)
            && let Some(line) = context.measurements.get_mut(drag.line)
        {
            line.ends_mm[drag.end] = point;
        }
        Ok(())
    }

    fn release(&mut self, _: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.dragged = None;
        context.measurements.retain(|line| line.ends_mm[0] != line.ends_mm[1]);
        Ok(())
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        if let Some(drag) = self.dragged.take() {
            *context.measurements = drag.lines_before;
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
        for line in context.measurements.iter() {
            let shown = line.shown_ends(view.plane(), context.canvas.document.grid());
            if !shown.contains(&true) {
                continue;
            }
            let [Some(from), Some(to)] = line.ends_mm.map(|end| view.project(end)) else {
                continue;
            };
            for stroke in outline::strokes(theme::WARNING) {
                painter.line_segment([from, to], stroke);
            }
            for (pos, _) in [from, to].into_iter().zip(shown).filter(|(_, shown)| *shown) {
                painter.circle_filled(pos, 3.0, theme::WARNING);
            }
            let beside = from.lerp(to, 0.5) + vec2(6.0, -4.0);
            annotations::label(painter, beside, Align2::LEFT_BOTTOM, &line.text(), 13.0);
        }
        Ok(())
    }
}
