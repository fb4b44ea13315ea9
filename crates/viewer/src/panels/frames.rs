//! The bar under the views of a 4D scan.

use egui::{Align, Layout, Slider, Ui};

use crate::scan::OpenScan;
use crate::services::Notices;
use crate::ui::widgets;

pub fn show(ui: &mut Ui, scan: &mut OpenScan, notices: &mut Notices) {
    let document = &scan.canvas.document;
    let mut frame = document.frame();
    let last = document.frame_count() - 1;
    ui.horizontal(|ui| {
        let label = ui.weak("Frame").on_hover_text("Counted from 0. The , and . keys step.");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.checkbox(&mut scan.scope.all_frames, "Edit all frames")
                .on_hover_text("Otherwise an edit changes only the frame that is shown");
            ui.add_space(8.0);
            ui.weak(format!("{} frames", last + 1));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.spacing_mut().slider_width = (ui.available_width() - 66.0).max(20.0);
                let slider = Slider::new(&mut frame, 0..=last)
                    .smart_aim(false)
                    .custom_parser(widgets::finite);
                if ui.label_inputs_by(label.id, |ui| ui.add(slider)).changed() {
                    notices.report(scan.show_frame(frame));
                }
            });
        });
    });
}
