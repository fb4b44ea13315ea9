//! The dialogs that menus open.

use egui::{Key, Ui};

use super::exports::CropExport;
use super::screenshot::Screenshot;
use super::{Toolbox, header_text, help, measurements};
use crate::ui::widgets;
use crate::workspace::Workspace;

pub(crate) enum Dialog {
    Help,
    Preferences,
    Screenshot(Screenshot),
    Crop(CropExport),
    HeaderText,
    Measurements(Vec<voxcarve_io::LabelStats>),
}

impl Dialog {
    pub fn screenshot(workspace: &Workspace) -> Self {
        Self::Screenshot(Screenshot::new(workspace))
    }

    /// Returns whether it stays open.
    pub(super) fn show(
        &mut self,
        ctx: &egui::Context,
        toolbox: &Toolbox,
        workspace: &mut Workspace,
    ) -> bool {
        let closed = widgets::take_key(ctx, Key::Escape);
        let close_button = |ui: &mut Ui| {
            widgets::dialog_buttons(ui, |ui| widgets::primary_button(ui, "Close").clicked())
        };
        let done = match self {
            Self::Help => widgets::modal(ctx, "Keys and mouse", 720.0, |ui| {
                help::show(ui, toolbox);
                close_button(ui) || widgets::take_key(ctx, Key::F1)
            }),
            Self::Preferences => {
                let done = widgets::modal(ctx, "Preferences", 360.0, |ui| {
                    preferences(ui, workspace);
                    close_button(ui)
                });
                // Only now, since a budget that is half typed would drop steps for good.
                if done || closed {
                    let budget = workspace.settings.history_budget();
                    workspace
                        .attempt(|workspace| workspace.canvas.document.set_history_budget(budget));
                    workspace.save_settings();
                }
                done
            }
            Self::Crop(crop) => {
                widgets::modal(ctx, "Export a cropped copy", 380.0, |ui| crop.show(ui, workspace))
            }
            Self::HeaderText => {
                widgets::modal(ctx, "Header text", 560.0, |ui| header_text::show(ui, workspace))
            }
            Self::Measurements(rows) => {
                widgets::modal(ctx, "Measurements", measurements::WIDTH, |ui| {
                    measurements::show(ui, rows, workspace)
                })
            }
            Self::Screenshot(screenshot) => {
                widgets::modal(ctx, "Screenshot", 360.0, |ui| screenshot.show(ui, workspace))
            }
        };
        !(done || closed)
    }
}

fn preferences(ui: &mut Ui, workspace: &mut Workspace) {
    let settings = &mut workspace.settings;
    widgets::row(ui, "Text size", "The size of all text and controls", |ui| {
        let sizes = [(0.85, "85 %"), (1.0, "100 %"), (1.25, "125 %"), (1.5, "150 %")];
        if widgets::segments(ui, &mut settings.interface_scale, &sizes) {
            ui.ctx().set_zoom_factor(settings.interface_scale);
        }
    });
    ui.separator();
    ui.strong("Memory for undo");
    for (name, tip, mib) in [
        (
            "GPU",
            "Recent steps stay on the GPU, where undoing is quickest",
            &mut settings.history_gpu_mib,
        ),
        ("Host", "Older steps are kept here, compressed", &mut settings.history_host_mib),
    ] {
        let budget = widgets::bounded(mib, 0..=1 << 20).speed(16).suffix(" MiB");
        widgets::row(ui, name, tip, |ui| ui.add(budget).accessible_name(name).on_hover_text(tip));
    }
    widgets::hint(ui, "When both are full, the oldest steps can no longer be undone.");
}
