//! The status bar: what is under the pointer, what is running, and where edits run.

use std::time::Duration;

use egui::{Align, Layout, ProgressBar, RichText, Ui};
use voxcarve_edit::Layer;
use voxcarve_volume::Progress;

use crate::bindings::Command;
use crate::canvas::Canvas;
use crate::tools::{Pointer, lengths};
use crate::ui::{theme, widgets};
use crate::workspace::{Labels, Workspace};

#[derive(Default)]
pub struct StatusBar {
    pub frame_time: Option<Duration>,
    /// The last voxel read, at which revision, and its text. On CUDA each read maps the texture.
    reading: Option<([usize; 3], u64, String)>,
}

impl StatusBar {
    pub fn show(&mut self, ui: &mut Ui, pointer: Option<&Pointer>, workspace: &mut Workspace) {
        ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.performance(ui, &workspace.canvas);
                for (title, progress) in workspace.jobs() {
                    if progress_bar(ui, title, progress) {
                        progress.cancel();
                    }
                }
                if let Some((name, progress)) =
                    workspace.preview_name().zip(workspace.slow_preview())
                    && progress_bar(ui, name, &progress)
                {
                    workspace.command(Command::Cancel);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    self.readout(ui, pointer, workspace);
                });
            });
        });
    }

    fn performance(&self, ui: &mut Ui, canvas: &Canvas) {
        let ms = self.frame_time.unwrap_or_default().as_secs_f64() * 1000.0;
        let time = RichText::new(format!("{} ms", widgets::rounded(ms, ms.max(10.0))));
        ui.add_sized([52.0, 18.0], egui::Label::new(time.weak())).on_hover_text(
            "The last frame that drew a view, from its input to the finished picture",
        );
        let document = &canvas.document;
        if let Some(reason) = document.file().view_only_reason() {
            ui.colored_label(theme::WARNING, "View-only").on_hover_text(reason);
        } else if let Some(editor) = document.attached() {
            ui.weak(format!("Edits: {}", editor.path())).on_hover_text(editor.path_reason());
        }
    }

    fn readout(&mut self, ui: &mut Ui, pointer: Option<&Pointer>, workspace: &mut Workspace) {
        let Workspace { canvas, labels, .. } = workspace;
        let pointed = pointer.and_then(|pointer| pointer.hit(canvas).ok()?);
        let world_mm = pointed.unwrap_or(canvas.slices.crosshair_mm());
        let grid = *canvas.document.grid();
        let Some(voxel) = grid.nearest_voxel(world_mm) else { return };
        let span = lengths::finest_mm(&grid) * 30.0;
        let mm = [0, 1, 2].map(|axis| widgets::rounded(world_mm[axis], span));
        ui.weak(if pointed.is_some() { "Pointer" } else { "Crosshair" });
        let value = self.value(voxel, canvas, labels);
        let voxel = voxel.map(|index| index.to_string()).join(", ");
        let text = format!("voxel {voxel}      RAS {} mm      {value}", mm.join(", "));
        ui.add_space((66.0 - ui.min_rect().width()).max(0.0));
        ui.add(egui::Label::new(text).truncate());
    }

    fn value(&mut self, voxel: [usize; 3], canvas: &mut Canvas, labels: &Labels) -> String {
        let revision = canvas.revision();
        if let Some((.., text)) =
            self.reading.as_ref().filter(|at| (at.0, at.1) == (voxel, revision))
        {
            return text.clone();
        }
        let document = &mut canvas.document;
        if let Some([red, green, blue]) = document.colour_at(voxel) {
            return format!("RGB {red}, {green}, {blue}");
        }
        let Some(value) = document.value_at(Layer::Scan, voxel) else { return String::new() };
        let [least, greatest] = document.profile().range();
        let span = if value.fract() == 0.0 { 1e3 } else { (greatest - least) / 100.0 };
        let unit = if document.profile().is_ct() { " HU" } else { "" };
        let mut text = format!("value {}{unit}", widgets::rounded(value, span));
        if document.label_texture().is_some() {
            let Some(label) = document.value_at(Layer::Labels, voxel) else { return text };
            let name = labels.given_name(label as u16).unwrap_or_default();
            text += format!("      label {label}  {name}").trim_end();
        }
        self.reading = Some((voxel, revision, text.clone()));
        text
    }
}

/// Returns whether Cancel was clicked.
fn progress_bar(ui: &mut Ui, title: &str, progress: &Progress) -> bool {
    ui.separator();
    let cancel = ui.small_button("Cancel").accessible_name(format!("Cancel {title}"));
    ui.add(
        ProgressBar::new(progress.fraction())
            .desired_width(140.0)
            .desired_height(6.0)
            .fill(theme::ACCENT),
    );
    ui.label(title);
    cancel.clicked()
}
