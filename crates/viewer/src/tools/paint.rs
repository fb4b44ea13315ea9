//! The label brush, alone or with what completes its strokes: growing them as seeds, or filling
//! between the slices that they are on.

use anyhow::Result;
use egui::{Color32, CursorIcon, Key, Painter, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_document::OUTSIDE_SEEDS;
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_volume::WorldAxis;

use super::clicks::label_under;
use super::stroking::Stroking;
use super::tool::{Needs, Tool, ToolContext, ToolInfo};
use super::{length_controls, preview_controls};
use crate::label_picker;
use crate::request::Request;
use crate::scan::{BrushSettings, BrushTip, limited};
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;
use crate::view_space::{Pointer, ViewFrame};

const PAINT: Icon = &[
    Loop(&[[19., 2.5], [21.5, 5.], [12., 15.], [9., 12.]]),
    Dot([7.5, 17.], 3.2),
    Line(&[[2., 21.], [7.5, 19.6]]),
];
const SEEDS: Icon = &[
    Dot([12., 12.], 2.2),
    Arc([12., 12.], 5.8, [-50., 50.]),
    Arc([12., 12.], 5.8, [130., 230.]),
    Arc([12., 12.], 10., [-50., 50.]),
    Arc([12., 12.], 10., [130., 230.]),
];
const BETWEEN: Icon = &[
    Line(&[[7., 4.], [17., 4.]]),
    Line(&[[3., 20.], [21., 20.]]),
    Dot([7., 12.], 1.3),
    Dot([12., 12.], 1.3),
    Dot([17., 12.], 1.3),
];

enum Completion {
    None,
    Seeds { outside: bool, margin_mm: f64 },
    Between { every_label: bool, slices: Option<WorldAxis> },
}

pub(super) struct Paint {
    completion: Completion,
    stroking: Stroking,
    /// Whether a stroke has put a preview aside, which comes back when it ends.
    interrupted: bool,
}

impl Paint {
    pub fn plain() -> Self {
        Self::completed_by(Completion::None)
    }

    pub fn seeds(canvas: &Canvas) -> Self {
        let diagonal_mm = lengths::diagonal_mm(canvas.document.grid());
        let margin_mm = length_controls::round_up(diagonal_mm / 30.0);
        Self::completed_by(Completion::Seeds { outside: false, margin_mm })
    }

    pub fn between_slices() -> Self {
        Self::completed_by(Completion::Between { every_label: false, slices: None })
    }

    fn completed_by(completion: Completion) -> Self {
        Self { completion, stroking: Stroking::default(), interrupted: false }
    }

    fn label(&self, context: &ToolContext) -> u16 {
        match self.completion {
            Completion::Seeds { outside: true, .. } => OUTSIDE_SEEDS,
            _ => context.subject.active_label(),
        }
    }

    /// A label has no soft edge, and a ball would leave no gaps between slices to fill.
    fn tip(&self, brush: &BrushSettings) -> BrushTip {
        let is_between = matches!(self.completion, Completion::Between { .. });
        BrushTip { hardness: 1.0, single_slice: brush.single_slice || is_between, ..brush.tip() }
    }
}

impl Tool for Paint {
    fn info(&self) -> ToolInfo {
        let (name, key, icon, hint) = match self.completion {
            Completion::None => {
                let hint =
                    "Drag to paint the label. Alt erases it, and Shift + click picks another.";
                ("Paint", Some(Key::Num9), PAINT, hint)
            }
            Completion::Seeds { .. } => {
                let hint = "Grow from seeds: paint strokes inside a structure and outside it, then \
                            preview. More strokes correct it.";
                ("Seeds", None, SEEDS, hint)
            }
            Completion::Between { .. } => {
                let hint =
                    "Fill between slices: paint the label on every few slices, then preview.";
                ("Between", None, BETWEEN, hint)
            }
        };
        ToolInfo { name, key, icon, hint, cursor: CursorIcon::Crosshair, needs: Needs::Values }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        label_picker::active(ui, context.subject, &mut context.canvas.document)?;
        context.brush.radius_control(ui);
        match &mut self.completion {
            Completion::None => context.brush.shape_control(ui),
            Completion::Seeds { outside, margin_mm } => {
                context.brush.shape_control(ui);
                widgets::row(ui, "Strokes", "Outside strokes vanish when the seeds grow", |ui| {
                    widgets::segments(ui, outside, &[(false, "Inside"), (true, "Outside")])
                });
                let reach = length_controls::reach(margin_mm, context.canvas.document.grid());
                widgets::slider(ui, "Reach", "How far beyond the strokes labels may grow", reach);
            }
            Completion::Between { every_label, slices } => {
                widgets::row(ui, "Fill", "Which labels are filled", |ui| {
                    widgets::segments(
                        ui,
                        every_label,
                        &[(false, "This label"), (true, "All labels")],
                    )
                });
                length_controls::slice_direction(
                    ui,
                    "The slices that were painted on",
                    "Automatic",
                    slices,
                );
            }
        }
        let edit = self.edit(context);
        Ok(preview_controls::show(ui, context.preview, edit))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        let (name, action) = match self.completion {
            Completion::None => return None,
            Completion::Seeds { margin_mm, .. } => {
                let background =
                    context.label_names().is_listed(OUTSIDE_SEEDS).then_some(OUTSIDE_SEEDS);
                ("Grow from seeds", Action::GrowSeeds { margin_mm, background })
            }
            Completion::Between { every_label, slices } => {
                let label = (!every_label).then_some(context.subject.active_label());
                ("Fill between slices", Action::FillBetween { label, slices })
            }
        };
        Some(Edit::new(name, Region::All, action))
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        context.subject.layer = Layer::Labels;
        if pointer.modifiers.shift {
            if let Some((_, label)) = label_under(pointer, context)? {
                context.choose_label(label);
            }
            return Ok(true);
        }
        // Rotating from off the volume must not put the preview aside.
        if pointer.view.plane().is_none() && pointer.hit(context.canvas)?.is_none() {
            return Ok(false);
        }
        let label = self.label(context);
        let erases = pointer.modifiers.alt;
        context.canvas.document.list_label(label);
        self.interrupted = context.preview.is_active();
        let edit_of = |stroke| match erases {
            true => Edit::new("Erase", limited(stroke, [Region::Label(label)]), Action::Paint(0)),
            false => Edit::new("Paint", stroke, Action::Paint(label)),
        };
        self.stroking.press(pointer, context, self.tip(context.brush), edit_of)
    }

    fn drag(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.stroking.drag(pointer, context)
    }

    fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.stroking.release(pointer, context)?;
        let resumes = std::mem::take(&mut self.interrupted);
        if let Some(edit) = self.edit(context).filter(|_| resumes) {
            context.preview.show(edit);
        }
        Ok(())
    }

    fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        self.stroking.update(context)
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        self.interrupted = false;
        self.stroking.cancel(context)
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        let [red, green, blue] = context.label_names().style(self.label(context)).rgb;
        let erases = pointer.is_some_and(|pointer| pointer.modifiers.alt);
        let colour = if erases { Color32::WHITE } else { Color32::from_rgb(red, green, blue) };
        let tip = self.tip(context.brush);
        self.stroking.overlay(painter, view, pointer, context.canvas, tip, colour)
    }
}
