//! The tables of every label's size and values, and of how it agrees with a reference.

use egui::Ui;
use voxcarve_stats::{ComparisonRow, LabelStats};

use super::label_table;
use super::response::DialogResponse;
use crate::label_picker;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::tasks::{Comparison, Export, Exported};
use crate::ui::{theme, widgets};

pub fn show(ui: &mut Ui, rows: &[LabelStats], scan: &OpenScan) -> DialogResponse {
    let document = &scan.canvas.document;
    let [least, greatest] = scan.canvas.profile.range();
    let value = |value: Option<f64>| {
        value.map_or("none".to_owned(), |value| {
            widgets::voxel_value(value, (greatest - least) / 100.0)
        })
    };
    let headings = ["Voxels", "mL", "Mean", "SD", "Least", "Greatest"];
    label_table::show(ui, headings, rows.len(), |ui, index| {
        let row = &rows[index];
        let [mean, std, min, max] = [row.mean, row.std, row.min, row.max].map(value);
        let name = label_picker::entry(ui, document.label_names(), row.label);
        (name.into(), [widgets::count(row.voxels), amount(row.ml), mean, std, min, max])
    });
    if rows.is_empty() {
        ui.label("No voxel has a label yet.");
    } else if document.frame_count() > 1 {
        widgets::hint(ui, &format!("The values are those of frame {}.", document.frame()));
    }
    buttons(ui, || Exported::LabelStats(rows.to_vec()))
}

pub fn show_comparison(ui: &mut Ui, comparison: &Comparison, scan: &OpenScan) -> DialogResponse {
    let Comparison { reference, rows, notes } = comparison;
    ui.label(format!("The open labels, with {reference} as the reference."));
    for note in notes {
        ui.colored_label(theme::WARNING, note);
    }
    let listed = scan.canvas.document.label_names();
    let headings = ["Dice", "Hausdorff mm", "95 % mm", "mL", "Reference mL"];
    label_table::show(ui, headings, rows.len(), |ui, index| {
        let ComparisonRow { label, name, figures: row, .. } = &rows[index];
        let title =
            name.as_ref().map_or(format!("Label {label}"), |name| format!("{label}  {name}"));
        let rgb = label_picker::colour_of(*label, listed);
        let name = label_picker::titled_entry(ui, rgb, &title, theme::TEXT);
        let [greatest, percentile] =
            [row.hausdorff_mm, row.hausdorff_95_mm].map(|mm| mm.map_or("none".to_owned(), amount));
        let dice = format!("{:.4}", row.dice);
        (name.into(), [dice, greatest, percentile, amount(row.ml), amount(row.reference_ml)])
    });
    if rows.is_empty() {
        ui.label("Neither has any label.");
    }
    buttons(ui, || Exported::Comparison(comparison.clone()))
}

/// A volume or a distance, with more decimals the smaller it is.
fn amount(number: f64) -> String {
    widgets::rounded(number, number.min(99.0))
}

fn buttons(ui: &mut Ui, exported: impl FnOnce() -> Exported) -> DialogResponse {
    widgets::dialog_buttons(ui, |ui| {
        let exports = widgets::primary_button(ui, "Export CSV…").clicked();
        let export = || Request::start(Export::new(exported()));
        DialogResponse { request: exports.then(export), closes: ui.button("Close").clicked() }
    })
}
