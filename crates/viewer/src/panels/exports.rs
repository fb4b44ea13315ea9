//! The Export and Recipes menus, and the dialog of a cropped copy.

use egui::{Button, Key, Ui};
use voxcarve_edit::Layer;

use super::{Dialog, measurements};
use crate::tools::Mesh;
use crate::ui::{label_picker, widgets};
use crate::workspace::{Extent, Workspace};

const LAYERS: [(Layer, &str); 2] = [(Layer::Scan, "The scan"), (Layer::Labels, "The labels")];

pub fn file_items(ui: &mut Ui, workspace: &mut Workspace) {
    let has_labels = workspace.canvas.document.label_file().is_some();
    if ui.button("Export a mesh…").clicked() {
        workspace.wanted_tool = Some(Mesh::NAME);
    }
    if ui.button("Export a cropped copy…").clicked() {
        workspace.open_dialog(Dialog::Crop(CropExport::new(workspace)));
    }
    if ui.add_enabled(has_labels, Button::new("Export the label as a mask…")).clicked() {
        workspace.export_mask();
    }
    if ui.add_enabled(has_labels, Button::new("Measure the labels…")).clicked() {
        measurements::open(workspace);
    }
    if ui.button("Header text…").on_hover_text("See or clear what could name a person").clicked()
    {
        workspace.open_dialog(Dialog::HeaderText);
    }
}

pub fn recipe_items(ui: &mut Ui, workspace: &mut Workspace) {
    for recipe in voxcarve_data::RECIPES {
        if ui.button(recipe.title).clicked() {
            workspace.attempt(|workspace| workspace.run_built_in_recipe(recipe));
        }
    }
    ui.separator();
    if ui.button("Run a recipe file…").clicked() {
        workspace.choose_recipe();
    }
    let has_steps = !workspace.canvas.document.all_steps_done().is_empty();
    if ui.add_enabled(has_steps, Button::new("Export history as a recipe…")).clicked() {
        workspace.export_recipe();
    }
}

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

impl CropExport {
    fn new(workspace: &Workspace) -> Self {
        let around = workspace.canvas.view.crop.map_or(Around::Material, |_| Around::CropBox);
        Self { layer: Layer::Scan, around, level: workspace.subject.level, margin_mm: 0.0 }
    }

    /// Returns whether the dialog is done with.
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> bool {
        let entered = !ui.ctx().text_edit_focused() && widgets::take_key(ui.ctx(), Key::Enter);
        let canvas = &workspace.canvas;
        let (crop, range) = (canvas.view.crop, canvas.document.profile().range());
        let mut choices = vec![(Around::Material, "Material")];
        if canvas.document.label_file().is_some() {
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
                label_picker::active(ui, workspace);
                Extent::Label(workspace.labels.active())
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
        if crop.is_none() {
            widgets::hint(ui, "To crop by hand, first turn on Box in the 3D view panel.");
        }
        widgets::dialog_buttons(ui, |ui| {
            let accepted = widgets::primary_button(ui, "Export…").clicked() || entered;
            if accepted {
                workspace.export_cropped(self.layer, extent, self.margin_mm);
            }
            accepted | ui.button("Cancel").clicked()
        })
    }
}
