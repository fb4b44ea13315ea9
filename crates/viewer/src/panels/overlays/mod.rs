//! The Overlays tab: the volumes that lie over the scan, and the look of the chosen one.

mod look;

use egui::{Align, Button, Layout, Ui, vec2};
use voxcarve_canvas::{Canvas, Overlay};
use voxcarve_document::VolumeId;

use crate::request::Request;
use crate::services::Services;
use crate::tasks::overlays::AddOverlay;
use crate::ui::widgets;

#[derive(Default)]
pub struct OverlayPanel {
    chosen: Option<VolumeId>,
    /// The overlay that was added last.
    newest: Option<VolumeId>,
}

impl OverlayPanel {
    /// Chooses an overlay that has been added since the last call. Returns whether there is one.
    pub fn choose_new_overlay(&mut self, canvas: &Canvas) -> bool {
        let newest = canvas.overlays().iter().map(|overlay| overlay.id).max();
        let is_new = newest > self.newest;
        if is_new {
            self.newest = newest;
            self.chosen = newest;
        }
        is_new
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        canvas: &mut Canvas,
        services: &mut Services,
    ) -> Option<Request> {
        let add = ui.button("Add an overlay…").on_hover_text("It need not be on the scan's grid");
        let request =
            add.clicked().then(|| Request::start(AddOverlay::choose(&mut services.dialogs)));
        let mut overlays = canvas.overlays().to_vec();
        if overlays.is_empty() {
            let text = "Lay a statistical map, a second scan, a mask or an atlas over the scan.";
            widgets::hint(ui, text);
            return request;
        }

        let chosen = overlays.iter().position(|overlay| Some(overlay.id) == self.chosen);
        let chosen = chosen.unwrap_or(overlays.len() - 1);
        for (index, overlay) in overlays.iter_mut().enumerate().rev() {
            if show_row(ui, overlay, index == chosen, canvas) {
                self.chosen = Some(overlay.id);
                ui.ctx().request_repaint();
            }
        }
        let id = overlays[chosen].id;
        let action = show_buttons(ui, chosen, overlays.len());
        ui.separator();
        let frame_request =
            ui.push_id(id, |ui| look::show(ui, &mut overlays[chosen], canvas)).inner;

        for overlay in &overlays {
            services.notices.report(canvas.set_overlay_style(overlay.id, overlay.style));
        }
        match action {
            Some(ListAction::MoveTo(place)) => {
                services.notices.report(canvas.move_overlay(id, place));
            }
            Some(ListAction::Remove) => canvas.remove_overlay(id),
            None => {}
        }
        request.or(frame_request)
    }
}

/// Returns whether its name was clicked.
fn show_row(ui: &mut Ui, overlay: &mut Overlay, is_chosen: bool, canvas: &Canvas) -> bool {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.x = 0.0;
        ui.checkbox(&mut overlay.style.is_shown, "")
            .accessible_name(format!("Show {}", overlay.name))
            .on_hover_text("Show it");
        let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
        let button = Button::selectable(is_chosen, &overlay.name).right_text("");
        let name = ui.add(button.truncate().min_size(size)).accessible_name(&overlay.name);
        match canvas.document.volume(overlay.id).and_then(|loaded| loaded.opened.path.as_ref()) {
            Some(path) => name.on_hover_text(path.display().to_string()),
            None => name,
        }
    });
    row.inner.clicked()
}

enum ListAction {
    MoveTo(usize),
    Remove,
}

/// For the overlay at `place` from the bottom.
fn show_buttons(ui: &mut Ui, place: usize, count: usize) -> Option<ListAction> {
    let mut action = None;
    ui.horizontal(|ui| {
        let raise = ui.add_enabled(place + 1 < count, Button::new("Raise"));
        if raise.on_hover_text("Draw it over the one above").clicked() {
            action = Some(ListAction::MoveTo(place + 1));
        }
        let lower = ui.add_enabled(place > 0, Button::new("Lower"));
        if lower.on_hover_text("Draw it under the one below").clicked() {
            action = Some(ListAction::MoveTo(place - 1));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button("Remove").on_hover_text("Its file is left as it is").clicked() {
                action = Some(ListAction::Remove);
            }
        });
    });
    action
}
