//! The list of label layers, which shows only while there are several, and their menus.

use egui::containers::menu::{MenuConfig, SubMenuButton};
use egui::{Align, Button, Checkbox, Key, Layout, Popup, PopupCloseBehavior, RichText};
use egui::{ScrollArea, TextEdit, Ui, vec2};
use voxcarve_document::{Document, LabelLayerId, LabelLayerInfo};

use crate::bindings::Command;
use crate::label_picker;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Dialogs;
use crate::tasks::{AddMasks, BringLabel, ChangeLayers, CompareLabels, LayerChange};
use crate::tasks::{LoadLabels, Save, SaveMode, Transfer};
use crate::ui::icons;
use crate::ui::widgets;

/// A longer list scrolls.
const ROWS_SHOWN: f32 = 4.5;

#[derive(Default)]
pub struct LayerList {
    renaming: Option<Renaming>,
}

struct Renaming {
    layer: LabelLayerId,
    typed: String,
    has_had_focus: bool,
}

/// What was asked for in a layer's row.
enum RowAction {
    Show(bool),
    StartRenaming,
    Rename(String),
    StopComparing,
    Other(Request),
}

fn change(change: LayerChange) -> Request {
    Request::start(ChangeLayers::new(change))
}

/// The menu that adds layers and masks, and saves layers together.
pub fn adding_menu(ui: &mut Ui, document: &Document, dialogs: &mut Dialogs) -> Option<Request> {
    let mut request = None;
    let tip = "Labels of different layers can overlap";
    if ui.button("New layer").on_hover_text(tip).clicked() {
        request = Some(change(LayerChange::New));
    }
    let active = document.active_label_layer();
    if ui.add_enabled(active.is_some(), Button::new("Duplicate this layer")).clicked() {
        request = active.map(|id| change(LayerChange::Duplicate(id)));
    }
    if ui.button("Add a layer from a file…").on_hover_text("Such as a reference").clicked() {
        request = Some(Request::start(LoadLabels::choose_layer(dialogs)));
    }
    ui.separator();
    let tip = "Its voxels that are not 0 become one label of this layer, named after the file";
    if ui.button("Add a mask as a label…").on_hover_text(tip).clicked() {
        request = Some(Request::start(AddMasks::choose_file(dialogs)));
    }
    if ui.button("Add a folder of masks…").on_hover_text("One label for each file").clicked() {
        request = Some(Request::start(AddMasks::choose_folder(dialogs)));
    }
    ui.separator();
    let save = ui.add_enabled(active.is_some(), Button::new("Save all layers in one file…"));
    if save.on_hover_text("3D Slicer's .seg.nrrd or, for a DICOM scan, a DICOM SEG").clicked() {
        request = Some(Request::start(Save::new(SaveMode::LayersTogether)));
    }
    request
}

impl LayerList {
    pub fn show(&mut self, ui: &mut Ui, scan: &mut OpenScan) -> Option<Request> {
        let document = &scan.canvas.document;
        let layers = document.label_layers();
        if layers.len() < 2 {
            self.renaming = None;
            return None;
        }
        let mut clicked = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(1.0, 0.0);
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            let height = ROWS_SHOWN * ui.spacing().interact_size.y;
            ScrollArea::vertical().id_salt("layers").max_height(height).show(ui, |ui| {
                for layer in &layers {
                    let is_reference = document.reference_label_layer() == Some(layer.id);
                    let row = |ui: &mut Ui| self.row(ui, layer, is_reference);
                    let action = ui.push_id(layer.id, |ui| ui.horizontal(row).inner).inner;
                    clicked = clicked.take().or(action.map(|action| (layer.id, action)));
                }
            });
        });
        ui.separator();
        clicked.and_then(|(layer, action)| self.act(layer, action, scan))
    }

    fn act(
        &mut self,
        layer: LabelLayerId,
        action: RowAction,
        scan: &mut OpenScan,
    ) -> Option<Request> {
        let document = &mut scan.canvas.document;
        match action {
            RowAction::Show(is_shown) => document.show_label_layer(layer, is_shown),
            RowAction::StartRenaming => {
                let typed = document.label_layer(layer)?.name.to_owned();
                self.renaming = Some(Renaming { layer, typed, has_had_focus: false });
            }
            RowAction::Rename(name) => document.rename_label_layer(layer, &name),
            RowAction::StopComparing => {
                document.set_reference_label_layer(None);
                let turns_off = scan.canvas.highlights_differences();
                return turns_off.then_some(Request::Command(Command::Differences));
            }
            RowAction::Other(request) => return Some(request),
        }
        None
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        layer: &LabelLayerInfo,
        is_reference: bool,
    ) -> Option<RowAction> {
        let name = layer.name;
        let mut is_shown = layer.is_shown || layer.is_active;
        let shows = ui.add_enabled(!layer.is_active, Checkbox::without_text(&mut is_shown));
        let shows =
            shows.accessible_name(format!("Show layer {name}")).on_hover_text("Show or hide");
        let mut action = shows.changed().then_some(RowAction::Show(is_shown));
        if self.renaming.as_ref().is_some_and(|renaming| renaming.layer == layer.id) {
            return self.name_field(ui).or(action);
        }
        let from_right = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            let opener = icons::button(ui, icons::MENU, &format!("Menu of layer {name}"));
            let title = if layer.is_unsaved { format!("{name}*") } else { name.to_owned() };
            let role = match (layer.is_active, is_reference) {
                (true, _) => "active",
                (_, true) => "reference",
                _ => "",
            };
            let button = Button::selectable(layer.is_active, title)
                .right_text(RichText::new(role).small().weak())
                .truncate();
            let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
            let file = layer.file.map_or("In no file yet".into(), |file| file.to_string_lossy());
            let button = ui.add_sized(size, button).accessible_name(format!("Layer {name}"));
            (opener, button.on_hover_text(format!("{name}\n{file}")))
        });
        let (opener, button) = from_right.inner;
        if button.double_clicked() {
            action = Some(RowAction::StartRenaming);
        } else if button.clicked() && !layer.is_active {
            action = Some(RowAction::Other(change(LayerChange::Activate(layer.id))));
        }
        for popup in [Popup::menu(&opener), Popup::context_menu(&button)] {
            let shown = popup.show(|ui| menu(ui, layer, is_reference));
            action = action.or(shown.and_then(|shown| shown.inner));
        }
        action
    }

    /// Enter or a click elsewhere takes the name, and Esc leaves the old one.
    fn name_field(&mut self, ui: &mut Ui) -> Option<RowAction> {
        let renaming = self.renaming.as_mut()?;
        let field = TextEdit::singleline(&mut renaming.typed).desired_width(f32::INFINITY);
        let output = field.show(ui);
        if !renaming.has_had_focus {
            renaming.has_had_focus = true;
            output.response.request_focus();
            widgets::select_all(ui, &output);
        }
        if output.response.has_focus() {
            return None;
        }
        let typed = self.renaming.take()?.typed;
        (!ui.input(|input| input.key_pressed(Key::Escape))).then_some(RowAction::Rename(typed))
    }
}

fn menu(ui: &mut Ui, layer: &LabelLayerInfo, is_reference: bool) -> Option<RowAction> {
    ui.set_width(200.0);
    let mut action = None;
    if !layer.is_active {
        let tip = "Mark where the active layer differs from it, and show Dice and distances";
        if ui.button("Compare with this one").on_hover_text(tip).clicked() {
            action = Some(RowAction::Other(Request::start(CompareLabels::with_layer(layer.id))));
        }
        if is_reference && ui.button("Stop comparing").clicked() {
            action = Some(RowAction::StopComparing);
        }
        let transfers =
            [("Copy a label from it", Transfer::Copy), ("Move a label from it", Transfer::Move)];
        for (name, transfer) in transfers {
            if let Some(label) = label_submenu(ui, name, layer) {
                let task = BringLabel::new(layer.id, label, transfer);
                action = Some(RowAction::Other(Request::start(task)));
            }
        }
        ui.separator();
    }
    if ui.button("Rename").clicked() {
        action = Some(RowAction::StartRenaming);
    }
    if ui.button("Duplicate").clicked() {
        action = Some(RowAction::Other(change(LayerChange::Duplicate(layer.id))));
    }
    if ui.button("Remove").on_hover_text("Its file stays as it is").clicked() {
        action = Some(RowAction::Other(change(LayerChange::Remove(layer.id))));
    }
    action
}

fn label_submenu(ui: &mut Ui, name: &str, layer: &LabelLayerInfo) -> Option<u16> {
    // A click in the search field must not close it.
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (_, shown) = SubMenuButton::new(name).config(config).ui(ui, |ui| {
        ui.set_width(240.0);
        label_picker::list(ui, layer.names, None).inspect(|_| ui.close())
    });
    shown?.inner
}
