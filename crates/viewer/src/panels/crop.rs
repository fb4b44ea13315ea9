//! The dialog that exports a cropped copy.

use egui::{Key, Ui};
use voxcarve_edit::Layer;
use voxcarve_raycast::CropBox;

use super::response::DialogResponse;
use crate::label_picker;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Notices;
use crate::tasks::{Export, Exported, Extent};
use crate::ui::widgets;

const LAYERS: [(Layer, &str); 2] = [(Layer::Scan, "The scan"), (Layer::Labels, "The labels")];

#[derive(Clone, Copy, PartialEq)]
enum Around {
    Material,
    Label,
    CropBox,
}

pub(crate) struct CropExport {
    layer: Layer,
    around: Around,
    level: f64,
    margin_mm: f64,
}

/// The 3D view's box, unless it hides its inside: a copy of that would hold only what is hidden.
fn kept_box(scan: &OpenScan) -> Option<CropBox> {
    scan.canvas.view.crop.filter(|crop| !crop.inverted)
}

impl CropExport {
    pub fn new(scan: &OpenScan) -> Self {
        let around = kept_box(scan).map_or(Around::Material, |_| Around::CropBox);
        Self { layer: Layer::Scan, around, level: scan.subject.level, margin_mm: 0.0 }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> DialogResponse {
        let entered = !ui.ctx().text_edit_focused() && widgets::take_key(ui.ctx(), Key::Enter);
        let canvas = &scan.canvas;
        let crop = kept_box(scan);
        let range = canvas.profile.range();
        let mut choices = vec![(Around::Material, "Material")];
        if canvas.document.has_labels() {
            widgets::row(ui, "Copy", "The file to make", |ui| {
                widgets::segments(ui, &mut self.layer, &LAYERS)
            });
            choices.push((Around::Label, "A label"));
        }
        choices.extend(crop.map(|_| (Around::CropBox, "The box")));
        widgets::row(ui, "Around", "What the copy must hold", |ui| {
            widgets::segments(ui, &mut self.around, &choices)
        });
        let extent = match (self.around, crop) {
            (Around::CropBox, Some(crop)) => Extent::Box(crop),
            (Around::Label, _) => {
                notices.report(label_picker::active(
                    ui,
                    &mut scan.subject,
                    &mut scan.canvas.document,
                ));
                Extent::Label(scan.subject.active_label())
            }
            _ => {
                let level = widgets::scan_value(&mut self.level, range);
                widgets::slider(
                    ui,
                    "Level",
                    "Material is the voxels with at least this value",
                    level,
                );
                Extent::AtLeast(self.level)
            }
        };
        let margin = widgets::bounded(&mut self.margin_mm, 0.0..=1e4).speed(0.2).suffix(" mm");
        widgets::row(ui, "Border", "How much more to keep on every side", |ui| ui.add(margin));
        if scan.canvas.view.crop.is_none() {
            widgets::hint(ui, "To crop by hand, first turn on Box in the 3D view panel.");
        } else if crop.is_none() {
            widgets::hint(ui, "To crop to the box, first make it hide what is outside it.");
        }
        widgets::dialog_buttons(ui, |ui| {
            let accepted = widgets::primary_button(ui, "Export…").clicked() || entered;
            let cancelled = ui.button("Cancel").clicked();
            if !accepted {
                return DialogResponse::closing_if(cancelled);
            }
            let copy =
                Exported::CroppedCopy { layer: self.layer, extent, margin_mm: self.margin_mm };
            DialogResponse::closing_with(Request::start(Export::new(copy)))
        })
    }
}
