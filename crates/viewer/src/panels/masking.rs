//! The one set of limits for all tools.

use egui::{CollapsingHeader, RichText, Ui};
use voxcarve_canvas::Canvas;
use voxcarve_document::LabelNames;

use crate::label_picker;
use crate::scan::{Area, MaskSource, Masking, OpenScan, Overwrite, Side, VolumeMask};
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
        volume(ui, &mut masking.volume, &scan.canvas);
        overwrite(ui, &mut masking.overwrite, labels);
        ui.checkbox(&mut masking.changes_hidden, "Change hidden labels too")
            .on_hover_text("Otherwise tools and recipes leave them alone, as they do locked ones");
        if masking.is_on() && ui.button("Turn masking off").clicked() {
            masking.turn_off();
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
        one_or_any_label(ui, "Of", &mut masking.area_label, labels);
    }
}

fn one_or_any_label(ui: &mut Ui, name: &str, chosen: &mut Option<u16>, labels: &LabelNames) {
    let shown = chosen.map_or("Any label".to_owned(), |label| labels.title(label));
    widgets::drop_down(ui, name, "The label that the area is of", &shown, |ui| {
        ui.selectable_value(chosen, None, "Any label");
        *chosen = label_picker::list(ui, labels, *chosen).or(*chosen);
    });
}

/// It shows only where there is something to mask by.
fn volume(ui: &mut Ui, chosen: &mut Option<VolumeMask>, canvas: &Canvas) {
    let document = &canvas.document;
    let overlays = document.volumes().iter().map(|overlay| MaskSource::Overlay(overlay.id));
    let layers = document.label_layers().into_iter().map(|layer| MaskSource::LabelLayer(layer.id));
    let named = |source: MaskSource| Some((source, source.name(document)?));
    let sources = Vec::from_iter(overlays.chain(layers).filter_map(named));
    if sources.is_empty() && chosen.is_none() {
        return;
    }
    let before = chosen.map(|mask| mask.source);
    let mut source = before;
    let name = source.map(|source| source.name(document));
    let shown = name.as_ref().map_or("No volume", |name| name.as_deref().unwrap_or("Missing"));
    let tip = "An overlay or another label layer that limits tools, and recipes too";
    widgets::drop_down(ui, "Mask by", tip, shown, |ui| {
        ui.selectable_value(&mut source, None, "No volume");
        for (listed, name) in sources {
            ui.selectable_value(&mut source, Some(listed), name);
        }
    });
    if source != before {
        // The choice of inside or outside stays when another mask is chosen.
        let side = chosen.map_or(Side::Inside, |mask| mask.side);
        let first = source.and_then(|source| first_mask(source, canvas));
        *chosen = first.map(|mask| VolumeMask { side, ..mask });
    }
    let Some(mask) = chosen else { return };
    if mask.source.name(document).is_none() {
        ui.label(RichText::new(mask.why_lost(document)).small().color(theme::WARNING));
        return;
    }
    let sides = [(Side::Inside, "Only inside"), (Side::Outside, "Only outside")];
    widgets::row(ui, "Edit", "Which side of the mask may change", |ui| {
        widgets::segments(ui, &mut mask.side, &sides)
    });
    match mask.source {
        MaskSource::Overlay(_) => {
            widgets::range_sliders(ui, ["Mask from", "Mask to"], &mut mask.values, mask.range);
        }
        MaskSource::LabelLayer(id) => {
            let Some(layer) = document.label_layer(id) else { return };
            let mut label = (mask.values != VolumeMask::ANY_LABEL).then_some(mask.values[0] as u16);
            one_or_any_label(ui, "Its label", &mut label, layer.names);
            mask.values = label.map_or(VolumeMask::ANY_LABEL, |label| [label.into(); 2]);
        }
    }
}

fn first_mask(source: MaskSource, canvas: &Canvas) -> Option<VolumeMask> {
    Some(match source {
        MaskSource::Overlay(id) => {
            let threshold = canvas.overlay_style(id).map(|style| style.range[0]);
            VolumeMask::of_overlay(canvas.document.volume(id)?, threshold)
        }
        MaskSource::LabelLayer(id) => VolumeMask::of_label_layer(id),
    })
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
