//! The controls that turn the slices.

use anyhow::Result;
use egui::{Button, Ui};
use voxcarve_canvas::{MeasuredShape, Slices, measurement_titles};
use voxcarve_volume::nalgebra::Point3;

use crate::scan::OpenScan;
use crate::services::Notices;
use crate::ui::widgets;
use crate::view_space::AXIS_NAMES;
use crate::view_space::squaring::square_slices;

type Line = [Point3<f64>; 2];

pub(super) fn show(ui: &mut Ui, scan: &mut OpenScan, notices: &mut Notices) -> Result<()> {
    angles(ui, &mut scan.canvas.slices);
    let mut lines = Vec::new();
    let mut points = Vec::new();
    for (measurement, title) in scan.measurements.iter().zip(measurement_titles(&scan.measurements))
    {
        match measurement.shape {
            MeasuredShape::Line(ends_mm) => lines.push((title, ends_mm.map(Point3::from))),
            MeasuredShape::Point(point_mm) => points.push((title, Point3::from(point_mm))),
            MeasuredShape::Angle(_) => {}
        }
    }
    let chosen = choose_line(ui, &lines).or(choose_points(ui, &points));
    let straighten = widgets::row(ui, "", "", |ui| {
        ui.add_enabled(scan.canvas.slices.is_turned(), Button::new("Straighten"))
    });
    if straighten.on_hover_text("Back to the scan's own slices. R does this too").clicked() {
        scan.canvas.slices.straighten();
    }
    if let Some(ends_mm) = chosen {
        notices.info(square_slices(&mut scan.canvas, ends_mm)?);
    }
    Ok(())
}

fn angles(ui: &mut Ui, slices: &mut Slices) {
    let mut degrees = slices.turn_degrees();
    let tip = "About the axes L to R, P to A and I to S, in that order. With Navigate, drag the dots \
               on the crosshair's arms";
    let changed = widgets::row(ui, "Turn", tip, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.spacing_mut().interact_size.x = ((ui.available_width() - 6.0) / 3.0).floor();
        let changed = [0, 1, 2].map(|axis| {
            // Beyond a quarter turn, the middle angle would be read back as a change of all three.
            let limit = if axis == 1 { 90.0 } else { 180.0 };
            let field = widgets::bounded(&mut degrees[axis], -limit..=limit)
                .clamp_existing_to_range(false)
                .update_while_editing(false)
                .custom_formatter(|degrees, _| widgets::rounded(degrees, 90.0))
                .speed(0.25)
                .suffix("°");
            let name = format!("Turn about {}", AXIS_NAMES[axis]);
            ui.add(field).accessible_name(&name).on_hover_text(name).changed()
        });
        changed.contains(&true)
    });
    if changed {
        slices.set_turn_degrees(degrees);
    }
}

fn choose_line(ui: &mut Ui, lines: &[(String, Line)]) -> Option<Line> {
    let mut chosen = None;
    let tip = "Turns the slices so that one looks along a line of the Ruler, such as a vessel's";
    widgets::drop_down(ui, "Square to", tip, "A line…", |ui| {
        chosen = clicked(ui, lines).map(|index| lines[index].1);
        if lines.is_empty() {
            widgets::hint(ui, "Draw a line with the Ruler first, or place two points.");
        }
    });
    chosen
}

/// Choosing the second point is what turns the slices.
fn choose_points(ui: &mut Ui, points: &[(String, Point3<f64>)]) -> Option<Line> {
    if points.len() < 2 {
        return None;
    }
    let id = ui.make_persistent_id("first point to square to");
    let mut first = ui.data(|data| data.get_temp(id)).filter(|&at| at < points.len()).unwrap_or(0);
    let mut second = None;
    let tip = "Squares the slices to the line between two named points";
    widgets::drop_down(ui, "Or from", tip, &points[first].0, |ui| {
        first = clicked(ui, points).unwrap_or(first);
    });
    widgets::drop_down(ui, "To", tip, "A point…", |ui| second = clicked(ui, points));
    ui.data_mut(|data| data.insert_temp(id, first));
    Some([first, second?].map(|index| points[index].1))
}

/// A button for each entry. Returns the index of the one that was clicked.
fn clicked<T>(ui: &mut Ui, entries: &[(String, T)]) -> Option<usize> {
    let mut clicked = None;
    for (index, (title, _)) in entries.iter().enumerate() {
        if ui.add(Button::selectable(false, title).truncate()).clicked() {
            clicked = Some(index);
        }
    }
    clicked
}
