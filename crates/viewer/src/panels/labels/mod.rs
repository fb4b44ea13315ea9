//! The lists of layers and labels, the look of the active label, and how all of them are drawn.

mod form;
mod layers;
mod list;
mod menu;
mod volumes;

use anyhow::Result;
use egui::{Button, TextEdit, Ui};
use voxcarve_io::TableFormat;
use voxcarve_raycast::{Mode, TransferFunction};

pub use self::form::LabelForm;
use self::layers::LayerList;
use self::list::LabelList;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::tasks::{self, CompareLabels, LoadLabels, MeasureLabels};
use crate::ui::widgets;

#[derive(Default)]
pub struct LabelPanel {
    layers: LayerList,
    list: LabelList,
    /// The height of all that is under the list, when it was last shown.
    footer_height: f32,
    /// The 3D view's transfer function, while the scan is hidden.
    hidden_transfer: Option<TransferFunction>,
}

impl LabelPanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let from_layers = self.layers.show(ui, scan);
        let from_buttons = self.buttons(ui, scan, services);
        let from_list = self.list.show(ui, self.footer_height, scan, services);
        let footer_top = ui.min_rect().bottom();
        ui.separator();
        services.notices.report(style_controls(ui, scan));
        ui.separator();
        self.display(ui, scan);
        let from_tables = table_buttons(ui, scan);
        let footer_height = (ui.min_rect().bottom() - footer_top).round() + 1.0;
        if self.footer_height != footer_height {
            self.footer_height = footer_height;
            ui.ctx().request_repaint();
        }
        from_layers.or(from_buttons).or(from_list).or(from_tables)
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let mut request = None;
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            if ui.button("New label").clicked() {
                self.list.clear_search();
                services.notices.report(scan.subject.new_label(&mut scan.canvas.document));
            }
            if ui.button("Load…").on_hover_text("A label file on this scan's grid").clicked() {
                request = Some(Request::start(LoadLabels::choose(&mut services.dialogs)));
            }
            ui.menu_button("Names", |ui| {
                let tip = "Of ITK-SNAP, FreeSurfer, 3D Slicer, MRtrix, FSL or BIDS";
                if ui.button("Import a table…").on_hover_text(tip).clicked() {
                    request = Some(Request::start(tasks::import_label_names()));
                }
                ui.separator();
                for format in TableFormat::ALL {
                    if ui.button(format!("Export as {}…", format.name())).clicked() {
                        request = Some(Request::start(tasks::export_label_names(format, scan)));
                    }
                }
            });
            ui.menu_button("Layers", |ui| {
                let from_menu =
                    layers::adding_menu(ui, &scan.canvas.document, &mut services.dialogs);
                request = request.take().or(from_menu);
            });
        });
        request
    }

    fn display(&mut self, ui: &mut Ui, scan: &mut OpenScan) {
        let active = scan.subject.active_label();
        widgets::row(ui, "Show", "Which labels are drawn", |ui| {
            if ui.button("All").clicked() {
                scan.canvas.document.show_labels(|_| true);
            }
            if ui.button("Only this one").clicked() {
                scan.canvas.document.show_labels(|label| label == active);
            }
        });
        let style = &mut scan.canvas.slice_style;
        let view = &mut scan.canvas.view;
        widgets::row(ui, "On slices", "How labels are drawn on slices", |ui| {
            ui.checkbox(&mut style.fills_labels, "Filled");
            ui.checkbox(&mut style.outlines_labels, "Outline");
        });
        let mut opacity = f64::from(style.label_opacity);
        if widgets::slider(
            ui,
            "Tint",
            "How strong the fill is on slices",
            widgets::percent(&mut opacity),
        ) {
            style.label_opacity = opacity as f32;
        }
        // A preset that is chosen meanwhile brings the scan back by itself.
        self.hidden_transfer
            .take_if(|_| view.transfer.points.iter().any(|point| point.opacity > 0.0));
        let mut hidden = self.hidden_transfer.is_some();
        let checkbox = ui.checkbox(&mut hidden, "Only labels in 3D");
        if checkbox.on_hover_text("Hides the scan, to show the labels within it").changed() {
            if let Some(transfer) = self.hidden_transfer.take() {
                view.transfer = transfer;
            } else {
                self.hidden_transfer = Some(view.transfer.clone());
                view.mode = Mode::Composite;
                view.transfer.points.iter_mut().for_each(|point| point.opacity = 0.0);
            }
        }
    }
}

/// The name, colour and opacity of the active label.
fn style_controls(ui: &mut Ui, scan: &mut OpenScan) -> Result<()> {
    let label = scan.subject.active_label();
    let mut style = scan.canvas.document.label_names().style(label);
    let mut changed = widgets::row(ui, "Name", "Saved with the labels, as the colour is", |ui| {
        ui.spacing_mut().interact_size.x = 28.0;
        let recoloured =
            ui.color_edit_button_srgb(&mut style.rgb).accessible_name("Colour").changed();
        let field = TextEdit::singleline(&mut style.name).desired_width(f32::INFINITY);
        let output = field.show(ui);
        if output.response.gained_focus() {
            widgets::select_all(ui, &output);
        }
        recoloured | output.response.changed()
    });
    let mut opacity = f64::from(style.opacity);
    changed |= widgets::slider(ui, "Opacity", "Of this label", widgets::percent(&mut opacity));
    if changed {
        style.opacity = opacity as f32;
        scan.canvas.document.restyle_label(label, style)?;
    }
    Ok(())
}

fn table_buttons(ui: &mut Ui, scan: &OpenScan) -> Option<Request> {
    let has_labels = scan.canvas.document.has_labels();
    let buttons = ui.horizontal_wrapped(|ui| {
        let mut button =
            |name, tip| ui.add_enabled(has_labels, Button::new(name)).on_hover_text(tip).clicked();
        let measures = button("Measure all labels…", "Each label's size, and the values under it");
        let compares = button("Compare…", "Dice and surface distances against a label file");
        let measure = measures.then(|| Request::start(MeasureLabels::default()));
        measure.or(compares.then(|| Request::start(CompareLabels::default())))
    });
    buttons.inner
}
