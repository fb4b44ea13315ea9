//! The list of labels, the look of the active one, and how all of them are drawn.

use anyhow::Result;
use egui::{Button, ScrollArea, TextEdit, Ui, vec2};
use voxcarve_raycast::{Mode, TransferFunction};

use super::measurements;
use crate::ui::{label_picker, widgets};
use crate::workspace::Workspace;

/// A longer list scrolls, and can be searched.
const ROWS_SHOWN: usize = 10;

#[derive(Default)]
pub struct LabelPanel {
    search: String,
    /// The label that was last scrolled into sight.
    followed: u16,
    /// The 3D view's transfer function, while the scan is hidden.
    put_aside: Option<TransferFunction>,
}

impl LabelPanel {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        ui.horizontal(|ui| {
            if ui.button("New label").clicked() {
                self.search.clear();
                workspace.attempt(Workspace::new_label);
            }
            if ui.button("Load…").on_hover_text("A label file on this scan's grid").clicked() {
                workspace.choose_labels();
            }
            ui.menu_button("Names", |ui| {
                if ui.button("Import ITK-SNAP descriptions…").clicked() {
                    workspace.import_label_names();
                }
                if ui.button("Export ITK-SNAP descriptions…").clicked() {
                    workspace.export_label_names();
                }
            });
        });
        self.list(ui, workspace);
        ui.separator();
        workspace.attempt(|workspace| active_label(ui, workspace));
        ui.separator();
        self.display(ui, workspace);
        ui.separator();
        let exists = workspace.canvas.document.label_file().is_some();
        if ui.add_enabled(exists, Button::new("Measure all labels…")).clicked() {
            measurements::open(workspace);
        }
    }

    fn list(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let (labels, active) = (&workspace.labels, workspace.labels.active());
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
        if std::mem::replace(&mut self.followed, active) != active
            && let Ok(row) = rows.binary_search(&active)
        {
            area = area.vertical_scroll_offset((row as f32 * row_height - height / 2.0).max(0.0));
        }
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 0.0);
            area.show_rows(ui, row_height, rows.len(), |ui, shown| {
                for &label in &rows[shown] {
                    ui.horizontal(|ui| self.row(ui, label, workspace));
                }
            });
        });
    }

    fn row(&mut self, ui: &mut Ui, label: u16, workspace: &mut Workspace) {
        let (mut style, title) = (workspace.labels.style(label), workspace.labels.title(label));
        let shows = ui.add(egui::Checkbox::without_text(&mut style.visible));
        if shows.accessible_name(format!("Show {title}")).on_hover_text("Show or hide").changed() {
            workspace.attempt(|workspace| workspace.restyle_label(label, style));
        }
        let entry = label_picker::entry(ui, &workspace.labels, label);
        let button = Button::selectable(label == workspace.labels.active(), entry).right_text("");
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let response = ui.add(button.truncate().min_size(size)).accessible_name(title);
        if response.clicked() {
            self.followed = label;
            workspace.choose_label(label);
        }
        if response.double_clicked() {
            workspace.attempt(Workspace::find_label);
        }
    }

    fn display(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let active = workspace.labels.active();
        widgets::row(ui, "Show", "Which labels are drawn", |ui| {
            if ui.button("All").clicked() {
                workspace.show_labels(|_| true);
            }
            if ui.button("Only this one").clicked() {
                workspace.show_labels(|label| label == active);
            }
        });
        let (style, view) = (&mut workspace.canvas.slice_style, &mut workspace.canvas.view);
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
        self.put_aside.take_if(|_| view.transfer.points.iter().any(|point| point.opacity > 0.0));
        let mut hidden = self.put_aside.is_some();
        let checkbox = ui.checkbox(&mut hidden, "Only labels in 3D");
        if checkbox.on_hover_text("Hides the scan, to show the labels within it").changed() {
            if let Some(transfer) = self.put_aside.take() {
                view.transfer = transfer;
            } else {
                (self.put_aside, view.mode) = (Some(view.transfer.clone()), Mode::Composite);
                view.transfer.points.iter_mut().for_each(|point| point.opacity = 0.0);
            }
        }
    }
}

fn active_label(ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
    let label = workspace.labels.active();
    let mut style = workspace.labels.style(label);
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
        workspace.restyle_label(label, style)?;
    }
    let exists = workspace.canvas.document.label_file().is_some();
    widgets::row(ui, "", "", |ui| {
        let mut button =
            |name, tip| ui.add_enabled(exists, Button::new(name)).on_hover_text(tip).clicked();
        if button("Go to it", "Move the crosshair into this label") {
            workspace.find_label()?;
        }
        if button("Erase all", "Erase every voxel of this label. It can be undone.") {
            workspace.erase_label();
        }
        Ok(())
    })
}
