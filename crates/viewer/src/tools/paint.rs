//! The label brushes: Paint, Erase, and the one whose strokes are filled between.

use anyhow::Result;
use egui::{Color32, CursorIcon, Key, Painter, Ui};
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_volume::WorldAxis;

use super::clicks::pick_label;
use super::stroking::Stroking;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{length_controls, preview_controls, straight_slices};
use crate::bindings::Command;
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
const ERASE: Icon = &[
    Loop(&[[14., 3.], [22., 11.], [13., 20.], [8., 20.], [2.5, 14.5]]),
    Line(&[[7.5, 9.5], [15.5, 17.5]]),
    Line(&[[13., 20.], [22., 20.]]),
];
const BETWEEN: Icon = &[
    Line(&[[7., 4.], [17., 4.]]),
    Line(&[[3., 20.], [21., 20.]]),
    Dot([7., 12.], 1.3),
    Dot([12., 12.], 1.3),
    Dot([17., 12.], 1.3),
];

const FILL_BETWEEN: &str = "Fill between slices";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Paint,
    Erase,
    Between,
}

pub(super) struct Paint {
    kind: Kind,
    /// Whether Erase and Between work on every label, and not only the active one.
    every_label: bool,
    /// The slices that Between fills between; `None` finds them.
    slices: Option<WorldAxis>,
    stroking: Stroking,
    /// Whether a stroke has put a preview aside, which comes back when it ends.
    interrupted: bool,
}

impl Paint {
    pub fn plain() -> Self {
        Self::new(Kind::Paint)
    }

    pub fn eraser() -> Self {
        Self::new(Kind::Erase)
    }

    pub fn between_slices() -> Self {
        Self::new(Kind::Between)
    }

    fn new(kind: Kind) -> Self {
        let stroking = Stroking::default();
        Self { kind, every_label: false, slices: None, stroking, interrupted: false }
    }

    /// Alt turns painting into erasing, and erasing into painting.
    fn erases(&self, pointer: Option<&Pointer>) -> bool {
        (self.kind == Kind::Erase) != pointer.is_some_and(|pointer| pointer.modifiers.alt)
    }

    /// A ball would leave no gaps between slices to fill.
    fn tip(&self, brush: &BrushSettings) -> BrushTip {
        let tip = brush.tip(Layer::Labels);
        BrushTip { single_slice: tip.single_slice || self.kind == Kind::Between, ..tip }
    }

    /// Only Between needs straight slices.
    fn check_slices(&self, direction: Option<WorldAxis>, canvas: &Canvas) -> Result<()> {
        match self.kind {
            Kind::Between => straight_slices::check(FILL_BETWEEN, direction, canvas),
            Kind::Paint | Kind::Erase => Ok(()),
        }
    }

    fn choose_labels(&mut self, ui: &mut Ui, name: &str, tip: &str) {
        widgets::row(ui, name, tip, |ui| {
            let choices = [(false, "This label"), (true, "All labels")];
            widgets::segments(ui, &mut self.every_label, &choices)
        });
    }
}

impl Tool for Paint {
    fn info(&self) -> ToolInfo {
        let (name, key, icon, hint) = match self.kind {
            Kind::Paint => {
                let hint =
                    "Drag to paint the label. Alt erases it, and Shift + click picks another.";
                ("Paint", Some(Key::Num9), PAINT, hint)
            }
            Kind::Erase => {
                let hint =
                    "Drag to erase the label. Alt paints it, and Shift + click picks another.";
                ("Erase", Some(Key::E), ERASE, hint)
            }
            Kind::Between => {
                let hint =
                    "Fill between slices: paint the label on every few slices, then preview.";
                ("Between", None, BETWEEN, hint)
            }
        };
        let target = if self.every_label { Target::AllLabels } else { Target::Label };
        let cursor = CursorIcon::Crosshair;
        ToolInfo { name, key, icon, hint, cursor, needs: Needs::Values, target }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        label_picker::active(ui, context.subject, &mut context.canvas.document)?;
        context.brush.radius_control(ui, Layer::Labels);
        match self.kind {
            Kind::Paint => context.brush.shape_control(ui),
            Kind::Erase => {
                context.brush.shape_control(ui);
                self.choose_labels(ui, "Erases", "Locked and hidden labels are never erased");
            }
            Kind::Between => {
                self.choose_labels(ui, "Fill", "Which labels are filled");
                let tip = "The slices that were painted on";
                length_controls::slice_direction(ui, tip, "Automatic", &mut self.slices);
            }
        }
        if let Err(refusal) = self.check_slices(self.slices, context.canvas) {
            straight_slices::explain(ui, refusal, context)?;
        }
        let edit = self.edit(context);
        Ok(preview_controls::show(ui, context.preview, edit))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        self.check_slices(self.slices, context.canvas).ok()?;
        let label = (!self.every_label).then_some(context.subject.active_label());
        let action = Action::FillBetween { label, slices: self.slices };
        (self.kind == Kind::Between).then(|| Edit::new(FILL_BETWEEN, Region::All, action))
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        context.subject.layer = Layer::Labels;
        if pointer.modifiers.shift {
            pick_label(pointer, context)?;
            return Ok(true);
        }
        if let ViewId::Slice(axis) = pointer.view.id {
            self.check_slices(Some(axis), context.canvas)?;
        }
        // Rotating from off the volume must not put the preview aside.
        if pointer.view.plane().is_none() && pointer.hit(context.canvas)?.is_none() {
            return Ok(false);
        }
        let label = context.subject.active_label();
        let erases = self.erases(Some(pointer));
        let erases_any = self.kind == Kind::Erase && self.every_label;
        let erased = (!erases_any).then_some(Region::Label(label));
        self.interrupted = context.preview.is_active();
        let edit_of = |stroke| match erases {
            true => Edit::new("Erase", limited(stroke, erased), Action::Paint(0)),
            false => Edit::new("Paint", stroke, Action::Paint(label)),
        };
        self.stroking.press(pointer, context, self.tip(context.brush), edit_of)
    }

    fn drag(&mut self, pointer: &Pointer, _: &mut ToolContext) -> Result<()> {
        self.stroking.drag(pointer)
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

    fn take_command(&mut self, command: Command, context: &mut ToolContext) -> Result<bool> {
        if command == Command::Apply {
            self.check_slices(self.slices, context.canvas)?;
        }
        Ok(false)
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        let [red, green, blue] = context.label_names().style(context.subject.active_label()).rgb;
        let colour =
            if self.erases(pointer) { Color32::WHITE } else { Color32::from_rgb(red, green, blue) };
        let tip = self.tip(context.brush);
        self.stroking.overlay(painter, view, pointer, context.canvas, tip, colour)
    }
}
