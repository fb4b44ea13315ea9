//! The few controls that every panel is built from, so that all of them line up.

use std::ops::RangeInclusive;

use egui::{Align, Button, ComboBox, DragValue, Layout, Response, RichText, Slider};
use egui::{SliderClamping, Ui, vec2};

use super::theme;

const LABEL_WIDTH: f32 = 70.0;
const NUMBER_WIDTH: f32 = 66.0;

/// A label with a tooltip, and controls beside it.
pub fn row<R>(ui: &mut Ui, label: &str, tip: &str, controls: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let name = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.weak(label).on_hover_text(tip)
        });
        ui.label_inputs_by(name.inner.id, controls)
    })
    .inner
}

/// A slider that fills the row, with a number that can be typed. Returns whether it changed.
pub fn slider(ui: &mut Ui, label: &str, tip: &str, slider: Slider<'_>) -> bool {
    row(ui, label, tip, |ui| {
        let spacing = ui.spacing().item_spacing.x;
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - spacing;
        ui.spacing_mut().interact_size.x = NUMBER_WIDTH;
        ui.add(slider).accessible_name(label).changed()
    })
}

/// A slider from 0 to 1 that reads as a percentage.
pub fn percent(share: &mut f64) -> Slider<'_> {
    Slider::new(share, 0.0..=1.0)
        .custom_formatter(|share, _| format!("{:.0} %", share * 100.0))
        .custom_parser(|text| Some(finite(text.trim_end_matches(['%', ' ']))? / 100.0))
}

/// A logarithmic slider in millimetres.
pub fn millimetres(length: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    Slider::new(length, range)
        .logarithmic(true)
        .custom_formatter(|length, _| format!("{} mm", rounded(length, length * 3.0)))
        .custom_parser(|text| finite(text.trim_end_matches(['m', ' '])))
}

/// A slider over the scan's values. A value beyond them can be typed.
pub fn scan_value(value: &mut f64, [least, greatest]: [f64; 2]) -> Slider<'_> {
    Slider::new(value, least..=greatest)
        .clamping(SliderClamping::Never)
        .custom_formatter(move |value, _| rounded(value, greatest - least))
        .custom_parser(finite)
}

/// A number to drag or type, with the precision that suits values spread over `span`.
pub fn number(value: &mut f64, span: f64) -> DragValue<'_> {
    DragValue::new(value)
        .speed(span / 500.0)
        .custom_formatter(move |value, _| rounded(value, span))
        .custom_parser(finite)
}

/// A range of values with no limit at either end.
pub const OPEN_RANGE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A slider for each end of a range of the scan's values. Returns whether either moved.
pub fn range_sliders(ui: &mut Ui, labels: [&str; 2], ends: &mut [f64; 2], scan: [f64; 2]) -> bool {
    let mut moved = false;
    for (end, tip) in ["The least value", "The greatest value"].into_iter().enumerate() {
        let mut value = if ends[end].is_finite() { ends[end] } else { scan[end] };
        if slider(ui, labels[end], tip, scan_value(&mut value, scan)) {
            move_end(ends, end, value, scan);
            moved = true;
        }
    }
    moved
}

/// Moves one end of a range, which pushes the other. At the scan's own end it becomes no limit, so
/// that rounding there cuts nothing and a recipe suits other scans.
pub fn move_end(ends: &mut [f64; 2], end: usize, value: f64, scan: [f64; 2]) {
    *ends = match end {
        0 => [if value > scan[0] { value } else { OPEN_RANGE[0] }, ends[1].max(value)],
        _ => [ends[0].min(value), if value < scan[1] { value } else { OPEN_RANGE[1] }],
    };
}

/// A typed number, unless it is NaN or infinite.
pub fn finite(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A value to about a thousandth of `span`.
pub fn rounded(value: f64, span: f64) -> String {
    let decimals = (2.0 - span.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    if value.abs() >= 1e7 { format!("{value:.2e}") } else { format!("{value:.decimals$}") }
}

/// A count with its thousands set apart.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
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
            let button = Button::new(name).selected(*chosen == choice);
            if ui.add_sized([width, ui.spacing().interact_size.y], button).clicked() {
                *chosen = choice;
            }
        }
    });
    *chosen != before
}

/// A drop-down list that fills the row.
pub fn drop_down(ui: &mut Ui, label: &str, tip: &str, shown: &str, list: impl FnOnce(&mut Ui)) {
    row(ui, label, tip, |ui| {
        let combo = ComboBox::from_id_salt(label).width(ui.available_width()).truncate();
        combo
            .selected_text(shown)
            .show_ui(ui, list)
            .response
            .accessible_name(label)
            .on_hover_text(tip);
    });
}

/// The button that a dialog or a tool is mainly for.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(RichText::new(text).strong()).fill(theme::SELECTED))
}

/// A group of controls that folds away.
pub fn section(ui: &mut Ui, title: &str, open: bool, body: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(RichText::new(title).strong())
        .default_open(open)
        .show_unindented(ui, body);
    ui.separator();
}

/// A sentence of guidance.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).small().weak());
}

/// A box over the dimmed window that takes all input.
pub fn modal<R>(
    ctx: &egui::Context,
    title: &str,
    width: f32,
    body: impl FnOnce(&mut Ui) -> R,
) -> R {
    let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16).corner_radius(8);
    let modal = egui::Modal::new(egui::Id::unique(title)).frame(frame);
    let shown = modal.show(ctx, |ui| {
        ui.set_width(width.min(ctx.content_rect().width() - 48.0));
        ui.heading(title);
        ui.add_space(6.0);
        body(ui)
    });
    shown.inner
}

/// A dialog's row of buttons, added from the right.
pub fn dialog_buttons<R>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = vec2(14.0, 4.0);
        ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner
    })
    .inner
}

/// Takes a press of a key with no modifier, so that nothing else acts on it. A key that is merely
/// still held does not count, or one Enter could answer two questions.
pub fn take_key(ctx: &egui::Context, key: egui::Key) -> bool {
    let is_press = |event: &egui::Event| matches!(event, egui::Event::Key { key: pressed, repeat: false, pressed: true, .. } if *pressed == key);
    ctx.input_mut(|input| {
        input.events.iter().any(is_press) & input.consume_key(egui::Modifiers::NONE, key)
    })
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
