//! The text in a header, which can name a person, and the offer to clear it.

use egui::{Label, RichText, ScrollArea, Ui};
use voxcarve_document::Document;
use voxcarve_edit::Layer;
use voxcarve_io::Header;

use crate::services::Notices;
use crate::ui::widgets;

/// Each field or extension that holds something, with what it holds.
fn contents(header: &Header) -> Vec<(String, String)> {
    let texts = header.texts().into_iter().map(|found| (found.field.into_owned(), found.text));
    let extensions = header.extensions().into_iter().map(|extension| {
        let bytes = widgets::count(extension.bytes.len() as u64);
        (format!("{} extension, {bytes} bytes", extension.kind()), extension.preview())
    });
    texts.chain(extensions).collect()
}

/// Returns whether the dialog is done with.
pub fn show(ui: &mut Ui, document: &mut Document, notices: &mut Notices) -> bool {
    let mut found = document.header(Layer::Scan).map(contents).unwrap_or_default();
    let layers = document.label_layers();
    for layer in &layers {
        let name = if layers.len() == 1 { "labels" } else { layer.name };
        let of_layer = document.label_layer_header(layer.id).map(contents).unwrap_or_default();
        found.extend(of_layer.into_iter().map(|(place, text)| (format!("{name}: {place}"), text)));
    }
    if found.is_empty() {
        ui.label("The header holds no text and no extensions.");
        return widgets::close_button(ui);
    }
    ui.label("These can name a person, a place or a date. They are saved unless you clear them.");
    if document.header(Layer::Scan).is_some_and(|header| !header.can_be_saved()) {
        ui.label(
            "A DICOM scan's text is never saved, though a DICOM SEG names the patient and study.",
        );
    }
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 260.0).show(ui, |ui| {
        for (place, text) in found {
            ui.add_space(4.0);
            widgets::hint(ui, &place);
            ui.add(Label::new(RichText::new(text).monospace()).wrap().selectable(true));
        }
    });
    ui.add_space(4.0);
    widgets::hint(ui, "Clearing cannot be undone. It changes only files saved from now on.");
    widgets::dialog_buttons(ui, |ui| {
        let clears = widgets::primary_button(ui, "Clear them").clicked();
        if clears {
            document.clear_header_text();
            notices.info("The header's text is cleared. Save to write the scan without it.");
        }
        clears | ui.button("Keep them").clicked()
    })
}
