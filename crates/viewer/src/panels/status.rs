//! The status bar: what is under the pointer, what is running, and where edits run.

use std::time::Duration;
use voxcarve_canvas::{Canvas, Overlay, lengths};
use voxcarve_document::Document;

use egui::{Align, Layout, ProgressBar, RichText, Ui};
use voxcarve_edit::Layer;
use voxcarve_volume::Progress;
use voxcarve_volume::nalgebra::Point3;

use crate::bindings::Command;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Jobs;
use crate::ui::{theme, widgets};
use crate::view_space::Pointer;

const ACTIVE_LABEL_WIDTH: f32 = 200.0;

#[derive(Default)]
pub struct StatusBar {
    pub frame_time: Option<Duration>,
    /// It is kept because on CUDA each read maps the texture.
    last_reading: Option<Reading>,
}

/// What one voxel held, at one revision of the document.
#[derive(Clone, Copy)]
struct Reading {
    voxel: [usize; 3],
    revision: u64,
    value: f64,
    label: Option<u16>,
}

impl StatusBar {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        pointer: Option<&Pointer>,
        scan: &mut OpenScan,
        jobs: &Jobs,
    ) -> Option<Request> {
        let mut request = None;
        ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.performance(ui, &scan.canvas);
                request = show_labels_state(ui, scan);
                for job in jobs.running() {
                    if progress_bar(ui, &job.title, &job.progress) {
                        job.progress.cancel();
                    }
                }
                if let Some((name, progress)) =
                    scan.preview.name().zip(scan.preview.slow_progress(&scan.canvas.document))
                    && progress_bar(ui, name, &progress)
                {
                    request = Some(Request::Command(Command::Cancel));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    self.readout(ui, pointer, &mut scan.canvas);
                });
            });
        });
        request
    }

    fn performance(&self, ui: &mut Ui, canvas: &Canvas) {
        let ms = self.frame_time.unwrap_or_default().as_secs_f64() * 1000.0;
        let time = RichText::new(format!("{} ms", widgets::rounded(ms, ms.max(10.0))));
        ui.add_sized([52.0, 18.0], egui::Label::new(time.weak())).on_hover_text(
            "The last frame that drew a view, from its input to the finished picture",
        );
        let document = &canvas.document;
        if let Some(reason) = document.view_only_reason() {
            ui.colored_label(theme::WARNING, "View-only").on_hover_text(reason);
        } else if let Some(editor) = document.started_editor() {
            ui.weak(format!("Edits: {}", editor.path())).on_hover_text(editor.path_reason());
        }
    }

    fn readout(&mut self, ui: &mut Ui, pointer: Option<&Pointer>, canvas: &mut Canvas) {
        let pointed = pointer.and_then(|pointer| pointer.hit(canvas).ok()?);
        let world_mm = pointed.unwrap_or(canvas.slices.crosshair_mm());
        let grid = *canvas.document.grid();
        let Some(voxel) = grid.nearest_voxel(world_mm) else { return };
        let span = lengths::finest_mm(&grid) * 30.0;
        let mm = [0, 1, 2].map(|axis| widgets::rounded(world_mm[axis], span));
        ui.weak(if pointed.is_some() { "Pointer" } else { "Crosshair" });
        // Under a brush the value changes in every frame, and reading it takes as long as the edit.
        let is_stroking = pointed.is_some()
            && canvas.document.in_transaction()
            && ui.input(|input| input.pointer.primary_down());
        let own_value = if is_stroking { String::new() } else { self.describe(voxel, canvas) };
        let value = own_value + &describe_overlays(world_mm, canvas);
        let voxel = voxel.map(|index| index.to_string()).join(", ");
        let text = format!("voxel {voxel}      RAS {} mm      {value}", mm.join(", "));
        ui.add_space((66.0 - ui.min_rect().width()).max(0.0));
        ui.add(egui::Label::new(text).truncate());
    }

    fn describe(&mut self, voxel: [usize; 3], canvas: &mut Canvas) -> String {
        if let Some([red, green, blue]) = canvas.document.colour_at(voxel) {
            return format!("RGB {red}, {green}, {blue}");
        }
        let Some(Reading { value, label, .. }) = self.read(voxel, &mut canvas.document) else {
            return String::new();
        };
        let unit = if canvas.profile.is_ct() { " HU" } else { "" };
        let mut text = format!("value {}{unit}", value_text(value, canvas.profile.range()));
        if let Some(label) = label {
            let names = canvas.document.label_names();
            let name = names.given_name(label).unwrap_or_default();
            text += format!("      label {}  {name}", names.number(label)).trim_end();
        }
        text
    }

    fn read(&mut self, voxel: [usize; 3], document: &mut Document) -> Option<Reading> {
        let revision = document.revision();
        let is_current = |reading: &Reading| {
            reading.voxel == voxel
                && reading.revision == revision
                && reading.label.is_some() == document.has_labels()
        };
        if !self.last_reading.as_ref().is_some_and(is_current) {
            let value = document.value_at(Layer::Scan, voxel)?;
            let label = document.value_at(Layer::Labels, voxel).map(|label| label as u16);
            self.last_reading = Some(Reading { voxel, revision, value, label });
        }
        self.last_reading
    }
}

/// The nearest voxel of each overlay that is shown and reaches a point, from the top down.
fn describe_overlays(world_mm: Point3<f64>, canvas: &Canvas) -> String {
    let describe = |overlay: &Overlay| {
        let voxels = &canvas.document.volume(overlay.id)?.opened.voxels;
        let value = voxels.shown_value(voxels.grid().nearest_voxel(world_mm)?)?;
        let value = value_text(value, overlay.profile.range);
        Some(format!("      {} {value}", overlay.short_name()))
    };
    let shown = canvas.overlays().iter().rev().filter(|overlay| overlay.style.is_shown);
    shown.filter_map(describe).collect()
}

/// A voxel's value, as precisely as suits a volume with this range of values.
fn value_text(value: f64, [least, greatest]: [f64; 2]) -> String {
    let span = if value.fract() == 0.0 { 1e3 } else { (greatest - least) / 100.0 };
    widgets::voxel_value(value, span)
}

/// Names the active label, since keys can change it while no list shows. If the labels are hidden,
/// it says that instead.
fn show_labels_state(ui: &mut Ui, scan: &OpenScan) -> Option<Request> {
    let document = &scan.canvas.document;
    if !document.has_labels() {
        return None;
    }
    ui.separator();
    if scan.canvas.hides_labels() {
        let text = RichText::new("Labels are hidden (H)").color(theme::WARNING);
        return ui.small_button(text).clicked().then_some(Request::Command(Command::HideLabels));
    }
    let title = document.label_names().title(scan.subject.active_label());
    let size = egui::vec2(ACTIVE_LABEL_WIDTH, 18.0);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let text = RichText::new(format!("Active: {title}")).weak();
        ui.add(egui::Label::new(text).truncate()).on_hover_text("N and Shift + N choose another");
    });
    None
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
