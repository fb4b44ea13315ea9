//! How the 3D view looks.

use anyhow::Context;
use egui::{Slider, Ui};
use voxcarve_raycast::{Mode, Preset, TransferFunction};

use super::transfer_editor::TransferEditor;
use super::{clipping, slice_display};
use crate::ui::file_dialog::FileRequest;
use crate::ui::widgets;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct VolumeDisplay {
    editor: TransferEditor,
    /// Each built-in preset, and what it gives on this scan.
    presets: Vec<(Preset, TransferFunction)>,
}

impl VolumeDisplay {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let view = &mut workspace.canvas.view;
        widgets::drop_down(ui, "Mode", "What a ray makes of the voxels", view.mode.title(), |ui| {
            for &mode in Mode::ALL {
                ui.selectable_value(&mut view.mode, mode, mode.title());
            }
        });
        let profile = workspace.canvas.document.profile();
        if let Some(window) = view.window_mut() {
            slice_display::window_controls(ui, window, profile);
            slice_display::colour_map_control(ui, &mut view.projection.colour_map);
        } else if view.mode == Mode::Iso {
            let level = widgets::scan_value(&mut view.iso.level, profile.range());
            widgets::slider(ui, "Level", "The value on the surface", level);
            widgets::row(ui, "Colour", "Of the surface", |ui| {
                widgets::colour(ui, &mut view.iso.colour)
            });
        } else {
            self.presets(ui, workspace);
            self.editor.show(ui, workspace);
        }
        ui.separator();
        widgets::section(ui, "Clip and crop", true, |ui| clipping::show(ui, workspace));
        widgets::section(ui, "Light and camera", true, |ui| light_and_camera(ui, workspace));
    }

    fn presets(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let profile = workspace.canvas.document.profile();
        let automatic = profile.preset();
        if self.presets.is_empty() {
            let with_transfer = |preset: Preset| (preset.clone(), preset.transfer(profile));
            self.presets = Preset::built_in().into_iter().map(with_transfer).collect();
        }
        let now = &workspace.canvas.view.transfer;
        let matching = self.presets.iter().find(|(_, transfer)| transfer == now);
        let shown =
            matching.map_or("Custom".to_owned(), |(preset, _)| widgets::title(preset.name()));
        widgets::drop_down(
            ui,
            "Preset",
            "A starting point for colours and opacity",
            &shown,
            |ui| {
                if ui.button("Load from a file…").clicked() {
                    load_preset(workspace);
                }
                if ui.button("Save to a file…").clicked() {
                    save_preset(workspace);
                }
                ui.separator();
                for (preset, transfer) in &self.presets {
                    let note = if preset.name() == automatic.name() { " (automatic)" } else { "" };
                    let name = widgets::title(preset.name()) + note;
                    ui.selectable_value(
                        &mut workspace.canvas.view.transfer,
                        transfer.clone(),
                        name,
                    )
                    .on_hover_text(preset.description());
                }
            },
        );
    }
}

fn load_preset(workspace: &mut Workspace) {
    workspace.request_file(FileRequest::open("Load a preset", &[".json"]), |workspace, path| {
        let preset = Preset::from_json(&voxcarve_io::read_text(&path)?);
        let preset = preset.with_context(|| path.display().to_string())?;
        workspace.canvas.view.transfer = preset.transfer(workspace.canvas.document.profile());
        Ok(())
    });
}

fn save_preset(workspace: &mut Workspace) {
    let request = FileRequest::save("Save the preset", &[".json"], "preset.json");
    workspace.request_file(request, |workspace, path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = Preset::new(&*name, &workspace.canvas.view.transfer).to_json();
        Ok(voxcarve_io::write_atomically(&path, |out| out.write_all(text.as_bytes()))?)
    });
}

fn light_and_camera(ui: &mut Ui, workspace: &mut Workspace) {
    let view = &mut workspace.canvas.view;
    if view.window_mut().is_none() {
        let lighting = &mut view.lighting;
        ui.horizontal(|ui| {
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
                Slider::new(amount, 0.0..=1.0).custom_formatter(|at, _| format!("{at:.2}")),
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
