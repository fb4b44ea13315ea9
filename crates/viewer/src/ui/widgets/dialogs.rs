//! What every dialog is made of.

use egui::{Align, Event, Layout, Ui, vec2};

use super::controls::primary_button;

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

/// The buttons of a dialog that can only be closed. Returns whether it was.
pub fn close_button(ui: &mut Ui) -> bool {
    dialog_buttons(ui, |ui| primary_button(ui, "Close").clicked())
}

/// Takes a press of a key with no modifier, so that nothing else acts on it. A key that is merely
/// still held does not count, or one Enter could answer two questions.
pub fn take_key(ctx: &egui::Context, key: egui::Key) -> bool {
    let is_press = |event: &Event| match *event {
        Event::Key { key: hit, pressed, repeat, .. } => hit == key && pressed && !repeat,
        _ => false,
    };
    ctx.input_mut(|input| {
        input.events.iter().any(is_press) & input.consume_key(egui::Modifiers::NONE, key)
    })
}
