//! The controls of one overlay's look.

use egui::{Slider, Ui};
use voxcarve_canvas::{Canvas, Overlay};
use voxcarve_raycast::{ColourMap, OverlayStyle, Sampling};

use crate::request::Request;
use crate::tasks::overlays::ShowOverlayFrame;
use crate::ui::widgets;

const BY_NUMBER: &str = "One for each number";

/// Larger values could overflow in sums, and no texture holds them.
const LARGEST_VALUE: f64 = 1e100;

pub fn show(ui: &mut Ui, overlay: &mut Overlay, canvas: &Canvas) -> Option<Request> {
    let request = frame_control(ui, overlay, canvas);
    let Overlay { style, profile, is_colour, .. } = overlay;
    if !*is_colour {
        colour_controls(ui, style, profile.range);
    }
    range_controls(ui, style, profile.range);
    fraction_control(ui, "Opacity", "How much it covers the scan", &mut style.opacity);
    let tip = "How much of it shows through the scan's surface in 3D";
    fraction_control(ui, "Through", tip, &mut style.show_through);
    if !style.colours_by_number {
        widgets::row(ui, "Sampling", "Blend between voxels, or show each as a square", |ui| {
            let choices = [(Sampling::Linear, "Linear"), (Sampling::Nearest, "Nearest")];
            widgets::segments(ui, &mut style.sampling, &choices)
        });
    }
    if ui.button("Automatic").on_hover_text("The look that suits its values").clicked() {
        let is_shown = style.is_shown;
        *style = profile.style;
        style.is_shown = is_shown;
    }
    request
}

fn frame_control(ui: &mut Ui, overlay: &Overlay, canvas: &Canvas) -> Option<Request> {
    let opened = &canvas.document.volume(overlay.id)?.opened;
    if opened.frame_count == 1 {
        return None;
    }
    // Each frame is read from the file, so a drag takes effect when it ends.
    let id = ui.make_persistent_id("dragged frame");
    let mut frame = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(opened.frame);
    let slider = Slider::new(&mut frame, 0..=opened.frame_count - 1)
        .smart_aim(false)
        .update_while_editing(false)
        .custom_parser(widgets::finite);
    widgets::slider(ui, "Frame", "Counted from 0", slider);
    if frame == opened.frame {
        return None;
    }
    if ui.input(|input| input.pointer.any_down()) {
        ui.data_mut(|data| data.insert_temp(id, frame));
        return None;
    }
    Some(Request::start(ShowOverlayFrame::new(overlay.id, frame)))
}

fn colour_controls(ui: &mut Ui, style: &mut OverlayStyle, values: [f64; 2]) {
    let mut chosen = Some(style.colour_map).filter(|_| !style.colours_by_number);
    colour_list(ui, "Colours", "From the threshold to the maximum", BY_NUMBER, &mut chosen);
    style.colours_by_number = chosen.is_none();
    style.colour_map = chosen.unwrap_or(style.colour_map);

    let has_negatives = values[0] < 0.0 || style.negative_colour_map.is_some();
    if has_negatives && !style.colours_by_number {
        let tip = "The colours of the same range below 0. It needs a threshold of 0 or more.";
        ui.add_enabled_ui(style.range[0] >= 0.0, |ui| {
            colour_list(ui, "Negative", tip, "Hidden", &mut style.negative_colour_map);
        });
    }
}

/// The colour maps, and one more choice that stands for none.
fn colour_list(ui: &mut Ui, label: &str, tip: &str, none: &str, chosen: &mut Option<ColourMap>) {
    let title =
        |map: Option<ColourMap>| map.map_or(none.to_owned(), |map| widgets::title(map.name()));
    widgets::drop_down(ui, label, tip, title(*chosen), |ui| {
        for map in ColourMap::ALL.iter().copied().map(Some).chain([None]) {
            ui.selectable_value(chosen, map, title(map));
        }
    });
}

/// Each end pushes the other.
fn range_controls(ui: &mut Ui, style: &mut OverlayStyle, [least, greatest]: [f64; 2]) {
    let rail = match style.negative_colours() {
        Some(_) => [0.0, greatest.max(-least)],
        None => [least, greatest],
    };
    let mut moved = |label, tip, mut value: f64| {
        // A half-typed number would push the other end away.
        let slider = widgets::scan_value(&mut value, rail).update_while_editing(false);
        widgets::slider(ui, label, tip, slider).then(|| value.clamp(-LARGEST_VALUE, LARGEST_VALUE))
    };
    let [low, high] = style.range;
    if let Some(low) = moved("Threshold", "Lower values are clear", low) {
        style.range = [low, high.max(low)];
    }
    if !style.colours_by_number
        && let Some(high) = moved("Maximum", "The value that takes the last colour", style.range[1])
    {
        style.range = [low.min(high), high];
    }
}

fn fraction_control(ui: &mut Ui, label: &str, tip: &str, fraction: &mut f32) {
    let mut share = f64::from(*fraction);
    if widgets::slider(ui, label, tip, widgets::percent(&mut share)) {
        *fraction = share as f32;
    }
}
