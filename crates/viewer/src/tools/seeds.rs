//! Grows labels from strokes inside and outside them, while those are drawn.

use anyhow::Result;
use egui::{Color32, CursorIcon, Painter, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::{Action, Edit, Layer, Region};

use super::clicks::pick_label;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::trace::{Trace, paint_brush};
use super::{length_controls, seed_marks};
use crate::bindings::Command;
use crate::label_picker;
use crate::request::Request;
use crate::scan::{GrowthOptions, SeedStroke, growth_from};
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::view_space::{Pointer, ViewFrame};

const ICON: Icon = &[
    Dot([12., 12.], 2.2),
    Arc([12., 12.], 5.8, [-50., 50.]),
    Arc([12., 12.], 5.8, [130., 230.]),
    Arc([12., 12.], 10., [-50., 50.]),
    Arc([12., 12.], 10., [130., 230.]),
];

/// Far enough that strokes on one slice find the whole of a kidney in a scan of the abdomen.
const REACH_PER_DIAGONAL: f64 = 0.1;

pub(crate) struct Seeds {
    draws_outside: bool,
    options: GrowthOptions,
    drawing: Option<Drawing>,
}

/// The stroke under the pointer. It joins the others on release.
struct Drawing {
    trace: Trace,
    stroke: SeedStroke,
}

impl Seeds {
    pub const NAME: &str = "Seeds";

    pub fn new(canvas: &Canvas) -> Self {
        let diagonal_mm = lengths::diagonal_mm(canvas.document.grid());
        let reach_mm = length_controls::round_up(diagonal_mm * REACH_PER_DIAGONAL);
        let options = GrowthOptions { reach_mm, from_voxels: false };
        Self { draws_outside: false, options, drawing: None }
    }

    /// The label of a stroke that begins now, or `None` for an outside one. Alt swaps them.
    fn label_at(&self, pointer: Option<&Pointer>, context: &ToolContext) -> Option<u16> {
        let is_swapped = pointer.is_some_and(|pointer| pointer.modifiers.alt);
        (self.draws_outside == is_swapped).then(|| context.subject.active_label())
    }

    fn strokes<'a>(&'a self, context: &'a ToolContext) -> impl Iterator<Item = &'a SeedStroke> {
        context.seeds.strokes().iter().chain(self.drawing.as_ref().map(|drawing| &drawing.stroke))
    }

    /// What to draw next, until there is something to grow.
    fn advice(context: &ToolContext) -> &'static str {
        if context.seeds.is_empty() {
            "Draw a stroke inside the structure."
        } else {
            "Now draw a stroke outside it, with Alt or Outside."
        }
    }

    /// Apply and Discard, and what has come of the strokes.
    fn show_outcome(&self, ui: &mut Ui, context: &mut ToolContext) -> Option<Request> {
        let edit = self.edit(context);
        let mut command = None;
        ui.horizontal(|ui| {
            let apply =
                ui.add_enabled_ui(edit.is_some(), |ui| widgets::primary_button(ui, "Apply"));
            if apply.inner.on_hover_text("Enter").clicked() {
                command = Some(Command::Apply);
            }
            let discard = ui.add_enabled(!context.seeds.is_empty(), egui::Button::new("Discard"));
            if discard.on_hover_text("Takes back every stroke (Esc)").clicked() {
                command = Some(Command::Cancel);
            }
            if let Some(changed) = context.preview.changed() {
                widgets::hint(ui, &format!("{} voxels", widgets::count(changed)));
            }
        });
        match &edit {
            None => {
                ui.colored_label(theme::ACCENT, Self::advice(context));
            }
            Some(edit) => {
                let refusal = context.scope.check(edit, &context.canvas.document).err();
                let failure =
                    context.preview.failure_of(edit, &context.canvas.document).map(str::to_owned);
                if let Some(problem) = refusal.map(|refusal| refusal.to_string()).or(failure) {
                    ui.colored_label(theme::WARNING, problem);
                }
            }
        }
        command.map(Request::Command)
    }

    fn apply(&self, context: &mut ToolContext) -> Result<()> {
        match self.edit(context) {
            Some(edit) => {
                context.scope.check(&edit, &context.canvas.document)?;
                context.preview.show_growth(edit);
                context.preview.apply();
            }
            None => context.notices.info(Self::advice(context)),
        }
        Ok(())
    }
}

impl Tool for Seeds {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: Self::NAME,
            key: Some(egui::Key::G),
            icon: ICON,
            hint: "Draw inside a structure and outside it. The label follows each stroke.",
            cursor: CursorIcon::Crosshair,
            needs: Needs::Values,
            target: Target::Label,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        label_picker::active(ui, context.subject, &mut context.canvas.document)?;
        widgets::row(ui, "Strokes", "Alt draws the other kind", |ui| {
            widgets::segments(ui, &mut self.draws_outside, &[(false, "Inside"), (true, "Outside")])
        });
        context.brush.radius_control(ui, Layer::Labels);
        context.brush.shape_control(ui);
        let reach =
            length_controls::reach(&mut self.options.reach_mm, context.canvas.document.grid());
        let tip = "How far beyond its seeds a label may grow";
        widgets::slider(ui, "Reach", tip, reach);
        let tip = "The label keeps the voxels that it has. They can be seeds too, if they are \
                   strokes of Paint; a finished label would spread from its whole outline";
        widgets::row(ui, "Grow from", tip, |ui| {
            let sources = [(false, "Strokes"), (true, "Label too")];
            widgets::segments(ui, &mut self.options.from_voxels, &sources)
        });
        // The controls may have changed what grows.
        self.update(context)?;
        Ok(self.show_outcome(ui, context))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        growth_from(self.strokes(context), context.subject.active_label(), self.options)
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        context.subject.layer = Layer::Labels;
        if pointer.modifiers.shift {
            pick_label(pointer, context)?;
            return Ok(true);
        }
        let tip = context.brush.tip(Layer::Labels);
        let Some(trace) = Trace::begin(pointer, context.canvas, tip)? else { return Ok(false) };
        let label = self.label_at(Some(pointer), context);
        if let Some(label) = label {
            let painting = Edit::new("", Region::All, Action::Paint(label));
            context.scope.check(&painting, &context.canvas.document)?;
            context.explain_protected_label(trace.points_mm().iter().flatten().copied());
        }
        let stroke = SeedStroke {
            label,
            line: trace.stroke(),
            limits: trace.limits().to_vec(),
            slice: pointer.view.plane().copied().filter(|_| tip.single_slice),
        };
        self.drawing = Some(Drawing { trace, stroke });
        Ok(true)
    }

    fn drag(&mut self, pointer: &Pointer, _: &mut ToolContext) -> Result<()> {
        if let Some(Drawing { trace, stroke }) = &mut self.drawing {
            trace.drag(pointer)?;
            stroke.line = trace.stroke();
        }
        Ok(())
    }

    fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        if let Some(Drawing { mut trace, stroke }) = self.drawing.take() {
            trace.end(pointer)?;
            context.seeds.push(SeedStroke { line: trace.stroke(), ..stroke });
        }
        // A key that comes in the same frame must find the preview of this stroke.
        self.update(context)
    }

    fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        if context.preview.is_applying() {
            return Ok(());
        }
        let document = &context.canvas.document;
        match self.edit(context).filter(|edit| context.scope.check(edit, document).is_ok()) {
            Some(edit) if context.preview.failure_of(&edit, document).is_some() => {
                context.cancel_preview()?
            }
            Some(edit) => {
                context.preview.show_growth(edit);
                context.preview.let_updates_finish(self.drawing.is_some());
            }
            None => context.cancel_preview()?,
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut ToolContext) -> Result<()> {
        self.drawing = None;
        Ok(())
    }

    fn take_command(&mut self, command: Command, context: &mut ToolContext) -> Result<bool> {
        if context.preview.is_applying() {
            return Ok(false);
        }
        let history = context.canvas.document.history();
        let has_strokes = !context.seeds.is_empty();
        match command {
            Command::Cancel | Command::Undo if self.drawing.is_some() => self.drawing = None,
            Command::Apply | Command::Redo if self.drawing.is_some() => {}
            Command::Cancel if has_strokes => {
                context.seeds.discard(history);
                context.notices.info("The seed strokes are discarded. Redo brings them back.");
            }
            Command::Undo if has_strokes => context.seeds.undo(history),
            Command::Redo if has_strokes || context.seeds.can_redo(history) => context.seeds.redo(),
            Command::Apply => self.apply(context)?,
            _ => return Ok(false),
        }
        self.update(context)?;
        Ok(true)
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        if self.drawing.is_some() || !context.canvas.hides_labels() {
            for stroke in self.strokes(context) {
                seed_marks::paint(painter, view, stroke, &context.canvas.document);
            }
        }
        let label = match &self.drawing {
            Some(drawing) => drawing.stroke.label,
            None => self.label_at(pointer, context),
        };
        let colour = label.map_or(seed_marks::OUTSIDE_RIM, |label| {
            let [red, green, blue] = context.label_names().style(label).rgb;
            Color32::from_rgb(red, green, blue)
        });
        let trace = self.drawing.as_ref().map(|drawing| &drawing.trace);
        let tip = context.brush.tip(Layer::Labels);
        paint_brush(trace, painter, view, pointer, context.canvas, tip, colour)
    }
}
