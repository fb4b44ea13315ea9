//! The list of labels, the look of the active one, and how all of them are drawn.

use anyhow::Result;
use egui::{Button, ScrollArea, TextEdit, Ui, vec2};
use voxcarve_raycast::{Mode, TransferFunction};

use crate::label_picker;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::tasks::{self, EraseLabel, FindLabel, LoadLabels, MeasureLabels};
use crate::ui::widgets;

/// A longer list scrolls, and can be searched.
const ROWS_SHOWN: usize = 10;

#[derive(Default)]
pub struct LabelPanel {
    search: String,
    /// The label that was last scrolled into sight.
    scrolled_to: u16,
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
        let from_buttons = self.buttons(ui, scan, services);
        let from_list = self.list(ui, scan, services);
        ui.separator();
        services.notices.report(style_controls(ui, scan));
        let from_actions = actions(ui, scan, services);
        ui.separator();
        self.display(ui, scan);
        ui.separator();
        let measure = Button::new("Measure all labels…");
        let measures = ui.add_enabled(scan.canvas.document.has_labels(), measure).clicked();
        let from_measure = measures.then(|| Request::start(MeasureLabels::default()));
        from_buttons.or(from_list).or(from_actions).or(from_measure)
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let mut request = None;
        ui.horizontal(|ui| {
            if ui.button("New label").clicked() {
                self.search.clear();
                services.notices.report(scan.subject.new_label(&mut scan.canvas.document));
            }
            if ui.button("Load…").on_hover_text("A label file on this scan's grid").clicked() {
                request = Some(Request::start(LoadLabels::choose(&mut services.dialogs)));
            }
            ui.menu_button("Names", |ui| {
                if ui.button("Import ITK-SNAP descriptions…").clicked() {
                    request = Some(Request::start(tasks::import_label_names()));
                }
                if ui.button("Export ITK-SNAP descriptions…").clicked() {
                    request = Some(Request::start(tasks::export_label_names(scan)));
                }
            });
        });
        request
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let labels = scan.canvas.document.label_names();
        let active = scan.subject.active_label();
        let mut rows: Vec<u16> = labels.listed().map(|(label, _)| label).collect();
        if rows.len() > ROWS_SHOWN {
            let field = TextEdit::singleline(&mut self.search).hint_text("Search");
            ui.add(field.desired_width(f32::INFINITY)).accessible_name("Search the labels");
            let sought = self.search.to_lowercase();
            rows.retain(|&label| {
                sought.is_empty() || labels.title(label).to_lowercase().contains(&sought)
            });
        }
        let row_height = ui.spacing().interact_size.y;
        let height = row_height * ROWS_SHOWN as f32;
        let mut area = ScrollArea::vertical().max_height(height).auto_shrink([false, true]);
        if std::mem::replace(&mut self.scrolled_to, active) != active
            && let Ok(row) = rows.binary_search(&active)
        {
            area = area.vertical_scroll_offset((row as f32 * row_height - height / 2.0).max(0.0));
        }
        let mut request = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 0.0);
            area.show_rows(ui, row_height, rows.len(), |ui, shown| {
                for &label in &rows[shown] {
                    let from_row = ui.horizontal(|ui| self.row(ui, label, scan, services)).inner;
                    request = request.take().or(from_row);
                }
            });
        });
        request
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        label: u16,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let mut style = scan.canvas.document.label_names().style(label);
        let title = scan.canvas.document.label_names().title(label);
        let shows = ui.add(egui::Checkbox::without_text(&mut style.visible));
        if shows.accessible_name(format!("Show {title}")).on_hover_text("Show or hide").changed() {
            services.notices.report(scan.canvas.document.restyle_label(label, style));
        }
        let entry = label_picker::entry(ui, scan.canvas.document.label_names(), label);
        let button = Button::selectable(label == scan.subject.active_label(), entry).right_text("");
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let response = ui.add(button.truncate().min_size(size)).accessible_name(title);
        if response.clicked() {
            self.scrolled_to = label;
            scan.subject.choose_label(label, &mut scan.canvas.document);
        }
        if response.double_clicked() { find_label(scan, services) } else { None }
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
    let mut changed = widgets::row(ui, "Name", "Saved beside the labels, with the colour", |ui| {
        ui.spacing_mut().interact_size.x = 28.0;
        let recoloured =
            ui.color_edit_button_srgb(&mut style.rgb).accessible_name("Colour").changed();
        let field = TextEdit::singleline(&mut style.name).desired_width(f32::INFINITY);
        let mut output = field.show(ui);
        if output.response.gained_focus() {
            let whole = egui::text::CCursorRange::select_all(&output.galley);
            output.state.cursor.set_char_range(Some(whole));
            output.state.store(ui.ctx(), output.response.id);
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

/// The buttons that act on the active label's voxels.
fn actions(ui: &mut Ui, scan: &mut OpenScan, services: &mut Services) -> Option<Request> {
    let has_labels = scan.canvas.document.has_labels();
    widgets::row(ui, "", "", |ui| {
        let mut button =
            |name, tip| ui.add_enabled(has_labels, Button::new(name)).on_hover_text(tip).clicked();
        let finds = button("Go to it", "Move the crosshair into this label");
        let erases = button("Erase all", "Erase every voxel of this label. It can be undone.");
        if finds {
            return find_label(scan, services);
        }
        erases.then(|| Request::start(EraseLabel::new(scan.subject.active_label())))
    })
}

fn find_label(scan: &mut OpenScan, services: &mut Services) -> Option<Request> {
    let search = FindLabel::start(scan, &mut services.jobs);
    services.notices.report(search).map(Request::start)
}
