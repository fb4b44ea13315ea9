//! The four brushes that change the scan's values. On a label, Smooth smooths the label.

use anyhow::Result;
use egui::{Color32, CursorIcon, Key, Painter, Ui};
use voxcarve_canvas::Canvas;
use voxcarve_canvas::lengths::mean_spacing_mm;
use voxcarve_edit::{Action, Edit, Layer};

use super::label_smoothing::LabelSmoothing;
use super::stroking::Stroking;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use crate::label_picker;
use crate::request::Request;
use crate::scan::{BrushSettings, BrushTip};
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::widgets;
use crate::view_space::{Pointer, ViewFrame};

const CARVE: Icon = &[
    Line(&[[6., 8.], [2., 8.], [2., 20.], [22., 20.], [22., 8.], [18., 8.]]),
    Arc([12., 8.], 6., [0., 180.]),
];
const ADD: Icon = &[
    Line(&[[6., 12.], [2., 12.], [2., 20.], [22., 20.], [22., 12.], [18., 12.]]),
    Arc([12., 12.], 6., [180., 360.]),
];
const SMOOTH: Icon = &[
    Line(&[[2., 10.], [6., 4.], [10., 10.], [14., 4.], [18., 10.], [22., 4.]]),
    Arc([7., 23.], 7.07, [225., 315.]),
    Arc([17., 13.], 7.07, [45., 135.]),
];
const RESTORE: Icon = &[
    Arc([12., 12.], 8.5, [-150., 165.]),
    Line(&[[4., 3.], [4., 8.5], [9.5, 8.5]]),
    Line(&[[12., 8.], [12., 12.5], [15., 14.5]]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BrushKind {
    Carve,
    Add,
    Smooth,
    Restore,
}

pub(super) struct Brush {
    kind: BrushKind,
    stroking: Stroking,
    strength: f64,
    /// What Carve and Add write.
    value: f64,
    /// Whether Add takes its value from under the pointer at each press.
    takes_value_from_scan: bool,
    sigma_mm: f64,
    label_smoothing: LabelSmoothing,
}

impl Brush {
    pub fn new(kind: BrushKind, canvas: &Canvas) -> Self {
        let profile = &canvas.profile;
        Self {
            kind,
            stroking: Stroking::default(),
            strength: 1.0,
            value: match kind {
                BrushKind::Add => profile.window().ends()[1].min(profile.range()[1]),
                _ => profile.background(),
            },
            takes_value_from_scan: kind == BrushKind::Add,
            sigma_mm: 1.5 * mean_spacing_mm(canvas.document.grid()),
            label_smoothing: LabelSmoothing::new(canvas.document.grid()),
        }
    }

    fn layer(&self, context: &ToolContext) -> Layer {
        self.info().target.brush_layer(context.subject)
    }

    fn label_options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<()> {
        label_picker::active(ui, context.subject, &mut context.canvas.document)?;
        context.brush.radius_control(ui, Layer::Labels);
        self.label_smoothing.controls(ui, context.canvas.document.grid());
        context.brush.shape_control(ui);
        let button = widgets::row(ui, "", "", |ui| ui.button("Smooth all over"));
        if button.on_hover_text("With no brush. Filter can preview this").clicked() {
            context.preview.run(self.label_smoothing.edit(context.subject));
        }
        Ok(())
    }

    fn hardness<'a>(&self, brush: &'a mut BrushSettings) -> &'a mut f64 {
        match self.kind {
            BrushKind::Carve => &mut brush.carve_hardness,
            _ => &mut brush.hardness,
        }
    }
}

impl Tool for Brush {
    fn info(&self) -> ToolInfo {
        let (name, key, icon, hint) = match self.kind {
            BrushKind::Carve => ("Carve", Key::Num2, CARVE, "Drag to take material away."),
            BrushKind::Add => ("Add", Key::Num3, ADD, "Drag to build material up."),
            BrushKind::Smooth => ("Smooth", Key::Num4, SMOOTH, "Drag to even out noise and edges."),
            BrushKind::Restore => {
                ("Restore", Key::Num5, RESTORE, "Drag to bring back the scan as it was opened.")
            }
        };
        let (needs, target) = match self.kind {
            BrushKind::Smooth => (Needs::Values, self.label_smoothing.target()),
            _ => (Needs::EditableValues, Target::Scan),
        };
        ToolInfo { name, key: Some(key), icon, hint, cursor: CursorIcon::Crosshair, needs, target }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        if self.layer(context) == Layer::Labels {
            self.label_options(ui, context)?;
            return Ok(None);
        }
        context.brush.radius_control(ui, Layer::Scan);
        let hardness = widgets::percent(self.hardness(context.brush));
        widgets::slider(ui, "Hardness", "The share of the radius that has full effect", hardness);
        let strength = widgets::percent(&mut self.strength);
        widgets::slider(ui, "Strength", "How far one stroke takes a voxel", strength);
        let document = &context.canvas.document;
        let value = widgets::scan_value(&mut self.value, context.canvas.profile.range());
        match self.kind {
            BrushKind::Carve => {
                let tip =
                    "Voxels above this are lowered to it. It starts as the scan's background.";
                widgets::slider(ui, "Value", tip, value);
            }
            BrushKind::Add => {
                if widgets::slider(ui, "Value", "Voxels below this are raised to it", value) {
                    self.takes_value_from_scan = false;
                }
                widgets::row(ui, "", "", |ui| {
                    ui.checkbox(&mut self.takes_value_from_scan, "Take it from the scan")
                })
                .on_hover_text("Each stroke adds the value that it starts on");
            }
            BrushKind::Smooth => {
                let spacing = mean_spacing_mm(document.grid());
                let sigma = widgets::millimetres(&mut self.sigma_mm, spacing / 2.0..=spacing * 8.0);
                widgets::slider(ui, "Sigma", "The width of the Gaussian", sigma);
            }
            BrushKind::Restore => {}
        }
        context.brush.shape_control(ui);
        Ok(None)
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        let layer = self.layer(context);
        let tip = context.brush.tip(layer);
        if layer == Layer::Labels {
            let mut edit = self.label_smoothing.edit(context.subject);
            return self.stroking.press(pointer, context, tip, |region| {
                edit.region = region;
                edit
            });
        }
        if self.takes_value_from_scan
            && let Some((_, value)) = pointer.material(context.canvas)?
        {
            self.value = value;
        }
        let action = match self.kind {
            BrushKind::Carve => Action::Lower(self.value),
            BrushKind::Add => Action::Raise(self.value),
            BrushKind::Smooth => Action::Smooth { sigma_mm: self.sigma_mm },
            BrushKind::Restore => Action::Restore,
        };
        let name = self.info().name;
        let tip = BrushTip { hardness: *self.hardness(context.brush), ..tip };
        self.stroking.press(pointer, context, tip, |region| {
            Edit::new(name, region, action).with_strength(self.strength)
        })
    }

    fn drag(&mut self, pointer: &Pointer, _: &mut ToolContext) -> Result<()> {
        self.stroking.drag(pointer)
    }

    fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.stroking.release(pointer, context)
    }

    fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        self.stroking.update(context)
    }

    fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        self.stroking.cancel(context)
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        context: &mut ToolContext,
    ) -> Result<()> {
        let tip = context.brush.tip(self.layer(context));
        self.stroking.overlay(
            painter,
            view,
            pointer,
            context.canvas,
            tip,
            Color32::from_rgb(120, 214, 255),
        )
    }
}
