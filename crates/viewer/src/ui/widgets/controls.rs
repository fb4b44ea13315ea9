//! Rows of a label and its controls, and what fills them.

use egui::text::CCursorRange;
use egui::text_edit::TextEditOutput;
use egui::{
    Align, Button, ComboBox, Layout, Response, RichText, Slider, TextWrapMode, Ui, WidgetText, vec2,
};

use crate::ui::theme;

const LABEL_WIDTH: f32 = 70.0;
const NUMBER_WIDTH: f32 = 66.0;
const LEAST_RAIL_WIDTH: f32 = 24.0;

/// A label with a tooltip, and controls beside it. Text that has no room is cut short.
pub fn row<R>(ui: &mut Ui, label: &str, tip: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let name = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.weak(label).on_hover_text(tip)
        });
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        ui.label_inputs_by(name.inner.id, controls)
    })
    .inner
}

/// A slider that fills the row, with a number that can be typed. Returns whether it changed.
pub fn slider(ui: &mut Ui, label: &str, tip: &str, slider: Slider<'_>) -> bool {
    row(ui, label, tip, |ui| {
        // The rail gives way to the widest number so far. If it grew again, its handle would jump
        // under the pointer.
        let id = ui.make_persistent_id(("number width", label));
        let number_width = ui.data(|data| data.get_temp(id)).unwrap_or(NUMBER_WIDTH);
        let width = ui.available_width();
        let rail = width - number_width - ui.spacing().item_spacing.x;
        ui.spacing_mut().slider_width = rail.max(LEAST_RAIL_WIDTH);
        ui.spacing_mut().interact_size.x = number_width;
        ui.spacing_mut().button_padding.x = 1.0;
        let response = ui.add(slider).accessible_name(label);
        let excess = response.rect.width() - width;
        if excess > 0.5 && rail > LEAST_RAIL_WIDTH && !response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, number_width + excess.ceil()));
            ui.ctx().request_repaint();
        }
        response.changed()
    })
}

/// Buttons of equal width, of which one is chosen. Returns whether the choice changed.
pub fn segments<T: PartialEq + Copy>(ui: &mut Ui, chosen: &mut T, choices: &[(T, &str)]) -> bool {
    let before = *chosen;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 2.0;
        let count = choices.len() as f32;
        let width = ((ui.available_width() - 2.0 * (count - 1.0)) / count).floor();
        for &(choice, name) in choices {
            let button = Button::new(name).selected(*chosen == choice).truncate();
            if ui.add_sized([width, ui.spacing().interact_size.y], button).clicked() {
                *chosen = choice;
            }
        }
    });
    *chosen != before
}

/// A drop-down list that fills the row. Any click closes it, but for one in a text field of its own.
pub fn drop_down(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    shown: impl Into<WidgetText>,
    list: impl FnOnce(&mut Ui),
) {
    row(ui, label, tip, |ui| {
        let combo = ComboBox::from_id_salt(label).width(ui.available_width()).truncate();
        let combo = combo.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        let shown = combo.selected_text(shown.into()).show_ui(ui, |ui| {
            list(ui);
            let clicked = ui.ctx().interaction_snapshot(|snapshot| snapshot.clicked);
            let is_in_list =
                |id| ui.read_response(id).is_some_and(|at| at.layer_id == ui.layer_id());
            let is_field = |id| egui::TextEdit::load_state(ui.ctx(), id).is_some();
            if clicked.is_some_and(|id| is_in_list(id) && !is_field(id)) {
                ui.close();
            }
        });
        shown.response.accessible_name(label).on_hover_text(tip);
    });
}

/// Selects a field's text, so that typing replaces it.
pub fn select_all(ui: &Ui, field: &TextEditOutput) {
    let mut state = field.state.clone();
    state.cursor.set_char_range(Some(CCursorRange::select_all(&field.galley)));
    state.store(ui.ctx(), field.response.id);
}

/// The button that a dialog or a tool is mainly for.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(RichText::new(text).strong()).fill(theme::SELECTED))
}

/// A group of controls that folds away. Returns what `body` does, unless it is folded.
pub fn section<R>(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    let header = egui::CollapsingHeader::new(RichText::new(title).strong()).default_open(true);
    let returned = header.show_unindented(ui, body).body_returned;
    ui.separator();
    returned
}

/// A sentence of guidance.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().weak());
}

/// A name such as `ct-soft-tissue` as a menu shows it: "CT soft tissue".
pub fn title(name: &str) -> String {
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    let capitals = if matches!(first, "ct" | "mr" | "pet") { first.len() } else { 1 };
    let first = first
        .chars()
        .enumerate()
        .map(|(index, letter)| if index < capitals { letter.to_ascii_uppercase() } else { letter });
    format!("{} {}", first.collect::<String>(), rest.replace('-', " ")).trim_end().to_owned()
}

/// A button that edits an sRGB colour whose parts run from 0 to 1. Returns whether it changed.
pub fn colour(ui: &mut Ui, colour: &mut [f32; 3]) -> bool {
    let mut bytes = colour.map(|part| (part * 255.0).round() as u8);
    let changed = ui.color_edit_button_srgb(&mut bytes).changed();
    if changed {
        *colour = bytes.map(|byte| f32::from(byte) / 255.0);
    }
    changed
}
