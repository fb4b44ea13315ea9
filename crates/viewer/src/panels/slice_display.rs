//! The Slices tab: how the slices look, which way they face and how thick they are.

mod slab;
mod turn;

use egui::Ui;
use voxcarve_canvas::Canvas;
use voxcarve_raycast::{ColourMap, Convention, Sampling, ScanProfile, SliceAxes, Window};

use crate::scan::OpenScan;
use crate::services::Services;
use crate::settings::Settings;
use crate::ui::widgets;

pub fn show_tab(ui: &mut Ui, scan: &mut OpenScan, services: &mut Services) {
    look_controls(ui, &mut scan.canvas, &mut services.settings);
    ui.checkbox(&mut scan.layout.shows_measurements, "Lines, angles and points")
        .on_hover_text("They always show while the Ruler is the tool");
    ui.separator();
    let outcome = turn::show(ui, scan, &mut services.notices);
    services.notices.report(outcome);
    ui.separator();
    slab::show(ui, &mut scan.canvas);
}

fn look_controls(ui: &mut Ui, canvas: &mut Canvas, settings: &mut Settings) {
    let style = &mut canvas.slice_style;
    let profile = &canvas.profile;
    if !canvas.document.is_colour() {
        if !style.colours_by_number {
            window_controls(ui, &mut style.window, profile.window(), profile);
            colour_map_control(ui, &mut style.colour_map);
        }
        ui.checkbox(&mut style.colours_by_number, "A colour for each number")
            .on_hover_text("For an atlas, whose values are label numbers");
        ui.separator();
    }
    widgets::row(ui, "Sampling", "Blend between voxels, or show each as a square", |ui| {
        let choices = [(Sampling::Linear, "Linear"), (Sampling::Nearest, "Nearest")];
        widgets::segments(ui, &mut settings.sampling, &choices)
    });
    let tip = "Radiological shows the patient's left on the right, and neurological on the left";
    widgets::row(ui, "Sides", tip, |ui| {
        let choices = [
            (Convention::Radiological, "Radiological"),
            (Convention::Neurological, "Neurological"),
        ];
        widgets::segments(ui, &mut settings.convention, &choices)
    });
    if canvas.slices.is_oblique() {
        widgets::row(
            ui,
            "Axes",
            "This scan is oblique. Slice along its own axes or the world's.",
            |ui| {
                let choices = [(SliceAxes::Grid, "Scan"), (SliceAxes::World, "World")];
                widgets::segments(ui, &mut settings.slice_axes, &choices)
            },
        );
    }
    ui.separator();
    ui.checkbox(&mut settings.crosshair, "Crosshair").on_hover_text("X");
    ui.checkbox(&mut settings.annotations, "Letters and bars");
}

pub(super) fn window_controls(
    ui: &mut Ui,
    window: &mut Window,
    automatic: Window,
    profile: &ScanProfile,
) {
    let [least, greatest] = profile.range();
    let whole = [("Automatic", automatic), ("Whole range", Window::between(least, greatest))];
    let of_ct = Window::CT_PRESETS.iter().copied().filter(|_| profile.is_ct());
    let presets: Vec<_> = whole.into_iter().chain(of_ct).collect();
    let shown =
        presets.iter().rfind(|(_, preset)| preset == window).map_or("Custom", |(name, _)| name);
    widgets::drop_down(ui, "Window", "Ctrl + drag in a view also sets it", shown, |ui| {
        for &(name, preset) in &presets {
            ui.selectable_value(window, preset, name);
        }
    });
    let level = widgets::scan_value(&mut window.level, [least, greatest]);
    widgets::slider(ui, "Level", "The value in the middle of the window", level);
    let span = widgets::span([least, greatest]);
    let width = widgets::scan_value(&mut window.width, [span / 1000.0, span]);
    // Otherwise the "0" of a half-typed "0.5" would be replaced by the least width.
    let width = width.logarithmic(true).update_while_editing(false);
    if widgets::slider(ui, "Width", "The range of values from darkest to brightest", width) {
        window.width = window.width.max(span * 1e-6);
    }
}

pub(super) fn colour_map_control(ui: &mut Ui, chosen: &mut ColourMap) {
    widgets::drop_down(ui, "Colours", "The colour map", widgets::title(chosen.name()), |ui| {
        for &map in ColourMap::ALL {
            ui.selectable_value(chosen, map, widgets::title(map.name()));
        }
    });
}
