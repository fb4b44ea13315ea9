//! The one set of limits for all tools.

use egui::{CollapsingHeader, RichText, Ui};
use voxcarve_document::LabelNames;

use crate::label_picker;
use crate::scan::{Area, Masking, OpenScan, Overwrite};
use crate::ui::{theme, widgets};

pub fn show(ui: &mut Ui, scan: &mut OpenScan) {
    // A forgotten mask looks like a broken tool, so it shows even when folded away.
    let title = match scan.scope.masking.is_on() {
        true => RichText::new("Masking is on").color(theme::WARNING),
        false if scan.scope.masking.changes_hidden => {
            RichText::new("Masking: hidden labels change").color(theme::WARNING)
        }
        false => RichText::new("Masking").strong(),
    };
    CollapsingHeader::new(title).id_salt("masking").show_unindented(ui, |ui| {
        let masking = &mut scan.scope.masking;
        let labels = scan.canvas.document.label_names();
        let mut by_value = masking.values.is_some();
        widgets::row(ui, "Values", "Tools change only voxels with these values", |ui| {
            widgets::segments(ui, &mut by_value, &[(false, "Any"), (true, "A range")])
        });
        masking.values = by_value.then(|| masking.values.unwrap_or(widgets::OPEN_RANGE));
        if let Some(ends) = &mut masking.values {
            let range = scan.canvas.profile.range();
            widgets::range_sliders(ui, ["At least", "At most"], ends, range);
        }
        area(ui, masking, labels);
        overwrite(ui, &mut masking.overwrite, labels);
        ui.checkbox(&mut masking.changes_hidden, "Change hidden labels too")
            .on_hover_text("Otherwise tools and recipes leave them alone, as they do locked ones");
        if masking.is_on() && ui.button("Turn masking off").clicked() {
            *masking = Masking { changes_hidden: masking.changes_hidden, ..Masking::default() };
        }
    });
    ui.separator();
}

fn area(ui: &mut Ui, masking: &mut Masking, labels: &LabelNames) {
    let areas = [
        (Area::Everywhere, "Everywhere"),
        (Area::Inside, "Inside a label"),
        (Area::Outside, "Outside a label"),
    ];
    let shown = areas[masking.area as usize].1;
    widgets::drop_down(ui, "Area", "Where tools may change anything", shown, |ui| {
        for (area, name) in areas {
            ui.selectable_value(&mut masking.area, area, name);
        }
    });
    if masking.area != Area::Everywhere {
        let chosen = &mut masking.area_label;
        let shown = chosen.map_or("Any label".to_owned(), |label| labels.title(label));
        widgets::drop_down(ui, "Of", "The label that the area is of", &shown, |ui| {
            ui.selectable_value(chosen, None, "Any label");
            *chosen = label_picker::list(ui, labels, *chosen).or(*chosen);
        });
    }
}

fn overwrite(ui: &mut Ui, chosen: &mut Overwrite, labels: &LabelNames) {
    let name = |choice| match choice {
        Overwrite::All => "Any other label".to_owned(),
        Overwrite::Nothing => "No other label".to_owned(),
        Overwrite::Only(label) => format!("Only {}", labels.title(label)),
    };
    let tip = "Which labels a tool may paint over. It may always paint unlabelled voxels.";
    widgets::drop_down(ui, "Overwrite", tip, name(*chosen), |ui| {
        for choice in [Overwrite::All, Overwrite::Nothing] {
            ui.selectable_value(chosen, choice, name(choice));
        }
        ui.weak("Only");
        let only = if let Overwrite::Only(label) = *chosen { Some(label) } else { None };
        if let Some(label) = label_picker::list(ui, labels, only) {
            *chosen = Overwrite::Only(label);
        }
    });
}
