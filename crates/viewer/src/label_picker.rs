//! Controls for choosing a label.

use anyhow::Result;
use egui::text::LayoutJob;
use egui::{Color32, ComboBox, TextFormat, TextStyle, Ui};
use voxcarve_document::{Document, LabelNames};

use crate::scan::Subject;
use crate::ui::{theme, widgets};

/// A label's title after a square of its colour.
pub fn entry(ui: &Ui, labels: &LabelNames, label: u16) -> LayoutJob {
    let [red, green, blue] = labels.style(label).rgb;
    let font = TextStyle::Button.resolve(ui.style());
    let mut job = LayoutJob::default();
    job.append("■ ", 0.0, TextFormat::simple(font.clone(), Color32::from_rgb(red, green, blue)));
    job.append(&labels.title(label), 0.0, TextFormat::simple(font, theme::TEXT));
    job
}

/// One line for each label, inside a drop-down list. Returns the one that was clicked.
pub fn list(ui: &mut Ui, labels: &LabelNames, chosen: Option<u16>) -> Option<u16> {
    let mut clicked = None;
    for (label, _) in labels.listed() {
        let line = ui.selectable_label(chosen == Some(label), entry(ui, labels, label));
        if line.accessible_name(labels.title(label)).clicked() {
            clicked = Some(label);
        }
    }
    clicked
}

/// The row that chooses the active label, or makes a new one.
pub fn active(ui: &mut Ui, subject: &mut Subject, document: &mut Document) -> Result<()> {
    let active = subject.active_label();
    let mut outcome = Ok(());
    widgets::row(ui, "Active", "The label that tools paint and change", |ui| {
        let combo = ComboBox::from_id_salt("active label").width(ui.available_width()).truncate();
        combo.selected_text(entry(ui, document.label_names(), active)).show_ui(ui, |ui| {
            if ui.button("New label").clicked() {
                outcome = subject.new_label(document);
            }
            if let Some(label) = list(ui, document.label_names(), Some(active)) {
                subject.choose_label(label, document);
            }
        });
    });
    if !document.label_names().style(active).visible {
        ui.colored_label(theme::WARNING, "This label is hidden.");
    }
    outcome
}
