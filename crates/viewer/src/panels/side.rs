//! The panels beside the views, whose edges can be dragged.

use egui::{Frame, Margin, Panel, ScrollArea, Ui, UiBuilder};

use crate::settings::PANEL_WIDTHS;
use crate::ui::theme;

/// The room that the panels leave to the views, unless both are as narrow as they can be.
const LEAST_VIEWS_WIDTH: f32 = 320.0;

/// Shows a panel of a width that the user chose. `others` is the width of the panels yet to come.
pub fn show<R>(
    ui: &mut Ui,
    panel: Panel,
    width: &mut f32,
    others: f32,
    body: impl FnOnce(&mut Ui) -> R,
) -> R {
    let [least, greatest] = PANEL_WIDTHS;
    let room = (ui.available_width() - others - LEAST_VIEWS_WIDTH).clamp(least, greatest);
    let frame = Frame::NONE.fill(theme::PANEL).inner_margin(Margin::symmetric(0, 8));
    // A small window narrows the panel, but only a drag changes the width that is stored.
    let is_dragging = ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
    let shown_width = width.min(room);
    let range = if is_dragging { least..=room } else { shown_width..=shown_width };
    let panel = panel.resizable(true).default_size(shown_width).size_range(range).frame(frame);
    let shown = panel.show(ui, |ui| {
        ui.take_available_space();
        // The body gets a child `Ui`, so that a control that is too wide cannot widen the panel.
        body(&mut ui.new_child(UiBuilder::new().max_rect(ui.max_rect())))
    });
    let dragged_width = shown.response.rect.width();
    if is_dragging && (dragged_width - shown_width).abs() >= 1.0 {
        *width = dragged_width.round().clamp(least, greatest);
    }
    shown.inner
}

/// The margin is inside, so that the scroll bar lies beside the controls and not over them.
pub fn scrolled<R>(ui: &mut Ui, body: impl FnOnce(&mut Ui) -> R) -> R {
    let area = ScrollArea::vertical().auto_shrink(false);
    area.content_margin(Margin::symmetric(10, 0)).show(ui, body).inner
}
