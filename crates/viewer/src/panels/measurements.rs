//! The table of every label's size and values.

use egui::{Align, Label, Layout, RichText, ScrollArea, Ui, WidgetText, vec2};
use voxcarve_stats::LabelStats;

use super::response::DialogResponse;
use crate::label_picker;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::tasks::{Export, Exported};
use crate::ui::widgets;

pub const WIDTH: f32 = 720.0;
const NAME_WIDTH: f32 = 190.0;
const NUMBER_WIDTH: f32 = 80.0;
const ROW_HEIGHT: f32 = 18.0;

pub fn show(ui: &mut Ui, rows: &[LabelStats], scan: &OpenScan) -> DialogResponse {
    let document = &scan.canvas.document;
    let [least, greatest] = scan.canvas.profile.range();
    let value = |value: Option<f64>| {
        value.map_or("none".to_owned(), |value| {
            widgets::voxel_value(value, (greatest - least) / 100.0)
        })
    };
    let headings = ["Voxels", "mL", "Mean", "SD", "Least", "Greatest"];
    line(ui, RichText::new("Label").weak().into(), headings.map(|text| RichText::new(text).weak()));
    let height = ui.ctx().content_rect().height() - 220.0;
    let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    area.auto_shrink([false, true]).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
        for row in &rows[shown] {
            let ml = widgets::rounded(row.ml, row.ml.min(99.0));
            let [mean, std, min, max] = [row.mean, row.std, row.min, row.max].map(value);
            let numbers = [widgets::count(row.voxels), ml, mean, std, min, max];
            let name = label_picker::entry(ui, scan.canvas.document.label_names(), row.label);
            line(ui, name.into(), numbers.map(RichText::new));
        }
    });
    if rows.is_empty() {
        ui.label("No voxel has a label yet.");
    } else if document.frame_count() > 1 {
        widgets::hint(ui, &format!("The values are those of frame {}.", document.frame()));
    }
    widgets::dialog_buttons(ui, |ui| {
        let exports = widgets::primary_button(ui, "Export CSV…").clicked();
        let export = || Request::start(Export::new(Exported::Measurements(rows.to_vec())));
        DialogResponse { request: exports.then(export), closes: ui.button("Close").clicked() }
    })
}

fn line(ui: &mut Ui, name: WidgetText, numbers: [RichText; 6]) {
    let cell = |ui: &mut Ui, width, layout, text: WidgetText| {
        ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), layout, |ui| {
            ui.set_min_size(vec2(width, ROW_HEIGHT));
            ui.add(Label::new(text).truncate());
        });
    };
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    ui.horizontal(|ui| {
        cell(ui, NAME_WIDTH, Layout::left_to_right(Align::Center), name);
        for number in numbers {
            cell(ui, NUMBER_WIDTH, Layout::right_to_left(Align::Center), number.into());
        }
    });
}
