//! The dialogs of a label's menu.

use anyhow::{Context, Result, ensure};
use egui::{Key, Ui};
use voxcarve_canvas::lengths::{coarsest_mm, finest_mm, greatest_margin_mm, mean_spacing_mm};
use voxcarve_document::LabelNames;

use crate::label_picker;
use crate::panels::response::DialogResponse;
use crate::request::{LabelDialog, Request};
use crate::scan::OpenScan;
use crate::tasks::{ChangeLabel, LabelChange, Operand};
use crate::ui::{theme, widgets};

pub struct LabelForm {
    label: u16,
    dialog: LabelDialog,
    /// The label to merge into, or that the operand is around.
    other: Option<u16>,
    /// The new number, as it is typed.
    number: String,
    is_by_values: bool,
    values: [f64; 2],
    fills_holes: bool,
    margin_mm: f64,
    sigma_mm: f64,
}

impl LabelForm {
    pub fn new(label: u16, dialog: LabelDialog, scan: &OpenScan) -> Self {
        let grid = scan.canvas.document.grid();
        Self {
            label,
            dialog,
            other: None,
            number: String::new(),
            is_by_values: false,
            values: scan.scope.masking.values.unwrap_or(widgets::OPEN_RANGE),
            fills_holes: true,
            margin_mm: coarsest_mm(grid),
            sigma_mm: mean_spacing_mm(grid),
        }
    }

    pub fn title(&self) -> &'static str {
        match self.dialog {
            LabelDialog::Merge => "Merge a label",
            LabelDialog::Subtract => "Subtract from a label",
            LabelDialog::Intersect => "Intersect a label",
            LabelDialog::Renumber => "Renumber a label",
            LabelDialog::Smooth => "Smooth a label",
            LabelDialog::SmoothAll => "Smooth all labels together",
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scan: &OpenScan) -> DialogResponse {
        // Enter in a number's field only ends the typing.
        let is_typing = ui.ctx().text_edit_focused();
        self.controls(ui, scan);
        let names = scan.canvas.document.label_names();
        let change = self.change(names).and_then(|change| {
            change.check(self.label, names)?;
            Ok(change)
        });
        match &change {
            Err(reason) => ui.colored_label(theme::MUTED, reason.to_string()),
            Ok(LabelChange::MergeInto(other)) if self.dialog == LabelDialog::Renumber => {
                let taken =
                    format!("{} is taken by {}.", names.number(*other), names.name_of(*other));
                ui.colored_label(theme::WARNING, taken + " Merging gives it these voxels.")
            }
            Ok(change) => ui.label(change.step_name(self.label, names) + "."),
        };
        let verb = match (self.dialog, &change) {
            (LabelDialog::Merge, _) | (_, Ok(LabelChange::MergeInto(_))) => "Merge",
            (LabelDialog::Subtract, _) => "Subtract",
            (LabelDialog::Intersect, _) => "Intersect",
            (LabelDialog::Renumber, _) => "Renumber",
            (LabelDialog::Smooth | LabelDialog::SmoothAll, _) => "Smooth",
        };
        let takes_enter = match self.dialog {
            // A number that is taken turns this into a merge, which only a click confirms.
            LabelDialog::Renumber => matches!(change, Ok(LabelChange::Renumber(_))),
            LabelDialog::Merge => true,
            _ => !is_typing,
        };
        widgets::dialog_buttons(ui, |ui| {
            let button = ui.add_enabled_ui(change.is_ok(), |ui| widgets::primary_button(ui, verb));
            if ui.button("Cancel").clicked() {
                return DialogResponse::closing();
            }
            let is_entered = takes_enter && widgets::take_key(ui.ctx(), Key::Enter);
            match change {
                Ok(change) if button.inner.clicked() || is_entered => {
                    let task = ChangeLabel::new(self.label, change);
                    DialogResponse::closing_with(Request::start(task))
                }
                _ => DialogResponse::default(),
            }
        })
    }

    fn controls(&mut self, ui: &mut Ui, scan: &OpenScan) {
        let names = scan.canvas.document.label_names();
        let name = names.name_of(self.label);
        match self.dialog {
            LabelDialog::Merge => {
                ui.label(format!("Give the voxels of {name} to:"));
                self.other = label_picker::list(ui, names, self.other).or(self.other);
            }
            LabelDialog::Subtract => {
                ui.label(format!("Erase {name} where it is:"));
                self.operand_controls(ui, scan);
            }
            LabelDialog::Intersect => {
                ui.label(format!("Keep {name} only where it is:"));
                self.operand_controls(ui, scan);
            }
            LabelDialog::Renumber => {
                ui.label(format!("Give {name} another number than {}.", names.number(self.label)));
                widgets::row(ui, "Number", "From 1 to 4294967295", |ui| {
                    let field = ui.text_edit_singleline(&mut self.number);
                    if ui.memory(|memory| memory.focused().is_none()) {
                        field.request_focus();
                    }
                });
            }
            LabelDialog::Smooth => {
                ui.label(format!("Round the shape of {name}. Other labels keep their voxels."));
                self.sigma_control(ui, scan);
            }
            LabelDialog::SmoothAll => {
                ui.label("Labels that touch still touch. Locked and hidden ones are spared.");
                self.sigma_control(ui, scan);
            }
        }
    }

    fn operand_controls(&mut self, ui: &mut Ui, scan: &OpenScan) {
        let kinds = [(false, "Near another label"), (true, "In a range of values")];
        widgets::segments(ui, &mut self.is_by_values, &kinds);
        if self.is_by_values {
            let range = scan.canvas.profile.range();
            widgets::range_sliders(ui, ["At least", "At most"], &mut self.values, range);
            return;
        }
        let document = &scan.canvas.document;
        self.other = label_picker::list(ui, document.label_names(), self.other).or(self.other);
        let greatest = greatest_margin_mm(document.grid());
        let margin = widgets::millimetres(&mut self.margin_mm, 0.0..=greatest);
        widgets::slider(ui, "Within", "The distance from the other label", margin);
        ui.checkbox(&mut self.fills_holes, "Or enclosed by it");
    }

    fn sigma_control(&mut self, ui: &mut Ui, scan: &OpenScan) {
        let grid = scan.canvas.document.grid();
        let range = finest_mm(grid) / 2.0..=8.0 * coarsest_mm(grid);
        let tip = "The Gaussian's standard deviation. Parts that are thinner than it vanish.";
        widgets::slider(ui, "Sigma", tip, widgets::millimetres(&mut self.sigma_mm, range));
    }

    /// The error says what the user has yet to fill in.
    fn change(&self, names: &LabelNames) -> Result<LabelChange> {
        Ok(match self.dialog {
            LabelDialog::Merge => LabelChange::MergeInto(self.other.context("Choose a label.")?),
            LabelDialog::Subtract => LabelChange::Subtract(self.operand()?),
            LabelDialog::Intersect => LabelChange::Intersect(self.operand()?),
            LabelDialog::Renumber => {
                let number = self.number.trim().parse().ok().filter(|&number| number != 0);
                let number = number.context("Type a whole number from 1 to 4294967295.")?;
                ensure!(number != names.number(self.label), "That is its number now.");
                let taken = names.code(number).filter(|&code| names.is_listed(code));
                taken.map_or(LabelChange::Renumber(number), LabelChange::MergeInto)
            }
            LabelDialog::Smooth => LabelChange::Smooth { sigma_mm: self.sigma_mm },
            LabelDialog::SmoothAll => LabelChange::SmoothAll { sigma_mm: self.sigma_mm },
        })
    }

    fn operand(&self) -> Result<Operand> {
        if self.is_by_values {
            ensure!(self.values != widgets::OPEN_RANGE, "Move an end of the range.");
            return Ok(Operand::Values(self.values));
        }
        let label = self.other.context("Choose a label.")?;
        Ok(Operand::Around { label, fills_holes: self.fills_holes, margin_mm: self.margin_mm })
    }
}
