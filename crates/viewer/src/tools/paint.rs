//! The label brush, alone or with what completes its strokes: growing them as seeds, or filling
//! between the slices that they are on.

use anyhow::Result;
use egui::{Color32, CursorIcon, Key, Painter, Ui};
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_volume::WorldAxis;

use super::clicks::label_under;
use super::shaping::slices_control;
use super::{Needs, Pointer, Stroking, Tool, ToolInfo, lengths, preview_controls};
use crate::document::Document;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{label_picker, widgets};
use crate::views::ViewFrame;
use crate::workspace::{OUTSIDE_SEEDS, Workspace, limited};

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
    /// Paint, Seeds and Between.
    pub fn all(document: &Document) -> [Self; 3] {
        let margin_mm = lengths::round_up(lengths::diagonal_mm(document.grid()) / 30.0);
        [
            Completion::None,
            Completion::Seeds { outside: false, margin_mm },
            Completion::Between { every_label: false, slices: None },
        ]
        .map(|completion| Self {
            completion,
            stroking: Stroking::default(),
            interrupted: false,
        })
    }

    fn label(&self, workspace: &Workspace) -> u16 {
        match self.completion {
            Completion::Seeds { outside: true, .. } => OUTSIDE_SEEDS,
            _ => workspace.labels.active(),
        }
    }

    fn completing_edit(&self, workspace: &Workspace) -> Option<Edit> {
        let (name, action) = match self.completion {
            Completion::None => return None,
            Completion::Seeds { margin_mm, .. } => {
                let background = workspace.labels.is_listed(OUTSIDE_SEEDS).then_some(OUTSIDE_SEEDS);
                ("Grow from seeds", Action::GrowSeeds { margin_mm, background })
            }
            Completion::Between { every_label, slices } => {
                let label = (!every_label).then_some(workspace.labels.active());
                ("Fill between slices", Action::FillBetween { label, slices })
            }
        };
        Some(Edit::new(name, Region::All, action))
    }

    /// Runs `work` with the brush that suits this tool. A ball would leave no gaps to fill.
    fn with_brush<T>(
        &mut self,
        at: &mut Workspace,
        work: impl FnOnce(&mut Stroking, &mut Workspace) -> T,
    ) -> T {
        let chosen = at.brush.single_slice;
        at.brush.single_slice |= matches!(self.completion, Completion::Between { .. });
        let result = work(&mut self.stroking, at);
        at.brush.single_slice = chosen;
        result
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

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        label_picker::active(ui, workspace);
        workspace.brush.radius_control(ui);
        match &mut self.completion {
            Completion::None => workspace.brush.shape_control(ui),
            Completion::Seeds { outside, margin_mm } => {
                workspace.brush.shape_control(ui);
                widgets::row(ui, "Strokes", "Outside strokes vanish when the seeds grow", |ui| {
                    widgets::segments(ui, outside, &[(false, "Inside"), (true, "Outside")])
                });
                let reach = lengths::reach(margin_mm, workspace.canvas.document.grid());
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
                slices_control(ui, "The slices that were painted on", "Automatic", slices);
            }
        }
        if let Some(edit) = self.completing_edit(workspace) {
            preview_controls::show(ui, workspace, false, edit);
        }
        Ok(())
    }

    fn press(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<bool> {
        workspace.subject.layer = Layer::Labels;
        if pointer.modifiers.shift {
            let picked = label_under(pointer, workspace)?;
            picked.inspect(|&(_, label)| workspace.choose_label(label));
            return Ok(true);
        }
        // Rotating from off the volume must not put the preview aside.
        if pointer.view.plane().is_none() && pointer.hit(&mut workspace.canvas)?.is_none() {
            return Ok(false);
        }
        let (label, erases) = (self.label(workspace), pointer.modifiers.alt);
        workspace.list_label(label);
        self.interrupted = workspace.is_previewing();
        let edit_of = |stroke| match erases {
            true => Edit::new("Erase", limited(stroke, [Region::Label(label)]), Action::Paint(0)),
            false => Edit::new("Paint", stroke, Action::Paint(label)),
        };
        self.with_brush(workspace, |stroking, at| stroking.press(pointer, at, 1.0, edit_of))
    }

    fn drag(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<()> {
        self.stroking.drag(pointer, workspace)
    }

    fn release(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<()> {
        self.stroking.release(pointer, workspace)?;
        let resumes = std::mem::take(&mut self.interrupted);
        if let Some(edit) = self.completing_edit(workspace).filter(|_| resumes) {
            workspace.preview(edit);
        }
        Ok(())
    }

    fn update(&mut self, workspace: &mut Workspace) -> Result<()> {
        self.stroking.update(workspace)
    }

    fn cancel(&mut self, workspace: &mut Workspace) -> Result<()> {
        self.interrupted = false;
        self.stroking.cancel(workspace)
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        workspace: &mut Workspace,
    ) -> Result<()> {
        let [red, green, blue] = workspace.labels.style(self.label(workspace)).rgb;
        let erases = pointer.is_some_and(|pointer| pointer.modifiers.alt);
        let colour = if erases { Color32::WHITE } else { Color32::from_rgb(red, green, blue) };
        self.with_brush(workspace, |stroking, at| {
            stroking.overlay(painter, view, pointer, at, colour)
        })
    }
}
