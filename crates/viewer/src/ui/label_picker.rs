//! Controls for choosing a label.

use egui::text::LayoutJob;
use egui::{Color32, ComboBox, TextFormat, TextStyle, Ui};

use super::{theme, widgets};
use crate::workspace::{Labels, Workspace};

/// A label's title after a square of its colour.
pub fn entry(ui: &Ui, labels: &Labels, label: u16) -> LayoutJob {
    let ([red, green, blue], font) =
        (labels.style(label).rgb, TextStyle::Button.resolve(ui.style()));
    let mut job = LayoutJob::default();
    job.append("■ ", 0.0, TextFormat::simple(font.clone(), Color32::from_rgb(red, green, blue)));
    job.append(&labels.title(label), 0.0, TextFormat::simple(font, theme::TEXT));
    job
}

/// One line for each label, inside a drop-down list. Returns the one that was clicked.
pub fn list(ui: &mut Ui, labels: &Labels, chosen: Option<u16>) -> Option<u16> {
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
pub fn active(ui: &mut Ui, workspace: &mut Workspace) {
    let active = workspace.labels.active();
    widgets::row(ui, "Active", "The label that tools paint and change", |ui| {
        let combo = ComboBox::from_id_salt("active label").width(ui.available_width()).truncate();
        combo.selected_text(entry(ui, &workspace.labels, active)).show_ui(ui, |ui| {
            if ui.button("New label").clicked() {
                workspace.attempt(Workspace::new_label);
            }
            if let Some(label) = list(ui, &workspace.labels, Some(active)) {
                workspace.choose_label(label);
            }
        });
    });
    if !workspace.labels.style(active).visible {
        ui.colored_label(theme::WARNING, "This label is hidden.");
    }
}
