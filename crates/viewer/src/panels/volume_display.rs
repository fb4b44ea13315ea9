//! How the 3D view looks.

use egui::{Slider, Ui};
use voxcarve_raycast::{Mode, Preset};

use super::transfer_editor::TransferEditor;
use super::{clipping, slice_display};
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Notices;
use crate::tasks::look_files;
use crate::ui::widgets;

#[derive(Default)]
pub struct VolumeDisplay {
    editor: TransferEditor,
}

impl VolumeDisplay {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> Option<Request> {
        let mut request = None;
        let view = &mut scan.canvas.view;
        widgets::drop_down(ui, "Mode", "What a ray makes of the voxels", view.mode.title(), |ui| {
            for &mode in Mode::ALL {
                ui.selectable_value(&mut view.mode, mode, mode.title());
            }
        });
        let profile = &scan.canvas.profile;
        let automatic = profile.projection().window(view.mode);
        if let Some((window, automatic)) = view.window_mut().zip(automatic) {
            slice_display::window_controls(ui, window, automatic, profile);
            slice_display::colour_map_control(ui, &mut view.projection.colour_map);
        } else if view.mode == Mode::Iso {
            let level = widgets::scan_value(&mut view.iso.level, profile.range());
            widgets::slider(ui, "Level", "The value on the surface", level);
            widgets::row(ui, "Colour", "Of the surface", |ui| {
                widgets::colour(ui, &mut view.iso.colour)
            });
        } else {
            request = presets(ui, scan);
            self.editor.show(ui, &mut scan.canvas, notices);
        }
        ui.separator();
        widgets::section(ui, "Clip and crop", |ui| clipping::show(ui, scan));
        widgets::section(ui, "Light and camera", |ui| light_and_camera(ui, scan));
        request
    }
}

fn presets(ui: &mut Ui, scan: &mut OpenScan) -> Option<Request> {
    let mut request = None;
    let profile = &scan.canvas.profile;
    let now = &scan.canvas.view.transfer;
    let matching = Preset::built_in().iter().find(|preset| preset.transfer(profile) == *now);
    let shown = matching.map_or("Custom".to_owned(), |preset| widgets::title(preset.name()));
    let tip = "A starting point for colours and opacity";
    widgets::drop_down(ui, "Preset", tip, &shown, |ui| {
        if ui.button("Load from a file…").clicked() {
            request = Some(Request::start(look_files::load_preset()));
        }
        if ui.button("Save to a file…").clicked() {
            request = Some(Request::start(look_files::save_preset()));
        }
        ui.separator();
        let view = &mut scan.canvas.view;
        let profile = &scan.canvas.profile;
        let automatic = profile.preset();
        for preset in Preset::built_in() {
            let note = if *preset == automatic { " (automatic)" } else { "" };
            let name = widgets::title(preset.name()) + note;
            ui.selectable_value(&mut view.transfer, preset.transfer(profile), name)
                .on_hover_text(preset.description());
        }
    });
    request
}

fn light_and_camera(ui: &mut Ui, scan: &mut OpenScan) {
    let view = &mut scan.canvas.view;
    if view.window().is_none() {
        let lighting = &mut view.lighting;
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.spacing_mut().interact_size.x = 0.0;
            ui.checkbox(&mut lighting.shading, "Shading")
                .on_hover_text("Light surfaces by their slope");
            ui.checkbox(&mut lighting.occlusion, "Occlusion").on_hover_text("Darken hollows");
            ui.checkbox(&mut lighting.shadows, "Shadows")
                .on_hover_text("Soft shadows of the light");
        });
        for (name, tip, amount) in [
            ("Ambient", "Light from all around", &mut lighting.ambient),
            ("Gloss", "The strength of highlights", &mut lighting.specular),
        ] {
            widgets::slider(
                ui,
                name,
                tip,
                Slider::new(amount, 0.0..=1.0)
                    .custom_formatter(|at, _| format!("{at:.2}"))
                    .custom_parser(widgets::finite),
            );
        }
    }
    widgets::row(
        ui,
        "Camera",
        "In a parallel, or orthographic, view size does not change with depth",
        |ui| {
            widgets::segments(
                ui,
                &mut view.camera.orthographic,
                &[(false, "Perspective"), (true, "Parallel")],
            )
        },
    );
    widgets::row(ui, "Backdrop", "The colour behind the scan", |ui| {
        let [red, green, blue, _] = view.background;
        let mut rgb = [red, green, blue];
        if widgets::colour(ui, &mut rgb) {
            view.background = [rgb[0], rgb[1], rgb[2], 1.0];
        }
    });
}
