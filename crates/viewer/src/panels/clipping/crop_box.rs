//! The controls of the box.

use egui::{Label, RangeSlider, SliderClamping, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_raycast::CropBox;
use voxcarve_volume::Grid;

use crate::ui::widgets;
use crate::view_space::AXIS_NAMES;

const FIELD_WIDTH: f32 = 48.0;

pub fn show(ui: &mut Ui, canvas: &mut Canvas) {
    let Some(mut crop) = canvas.view.crop else { return };
    let grid = canvas.document.grid();
    let sides = [(false, "Outside it"), (true, "Inside it")];
    let side_changed = widgets::row(ui, "Box hides", "The side of the box that is hidden", |ui| {
        widgets::segments(ui, &mut crop.inverted, &sides)
    });
    if side_changed && crop.inverted && holds_all(&crop, grid) {
        crop = shaft_to_crosshair(canvas);
    }
    for axis in 0..3 {
        bounds(ui, &mut crop, axis, grid);
    }
    let span_mm = widgets::position_span(lengths::finest_mm(grid));
    let size =
        [0, 1, 2].map(|axis| widgets::rounded(crop.max_mm[axis] - crop.min_mm[axis], span_mm));
    widgets::row(ui, "Box size", "Along each of those axes", |ui| {
        ui.add(Label::new(size.join(" × ") + " mm").wrap())
    });
    canvas.view.crop = Some(crop);
}

/// Whether no voxel is outside the box.
fn holds_all(crop: &CropBox, grid: &Grid) -> bool {
    let whole = CropBox::around(grid);
    let slack_mm = lengths::finest_mm(grid) / 2.0;
    (0..3).all(|axis| {
        crop.min_mm[axis] < whole.min_mm[axis] + slack_mm
            && crop.max_mm[axis] > whole.max_mm[axis] - slack_mm
    })
}

/// An inverted box that can be seen into: a shaft from the side nearest the eye to the crosshair.
fn shaft_to_crosshair(canvas: &Canvas) -> CropBox {
    let whole = CropBox::around(canvas.document.grid());
    let crosshair = canvas.slices.crosshair_mm();
    let toward_eye = canvas.view.camera.axes()[2];
    let mut crop = whole;
    crop.inverted = true;
    for axis in 0..3 {
        let least = whole.min_mm[axis];
        let greatest = whole.max_mm[axis];
        if axis != toward_eye.iamax() {
            let reach_mm = (greatest - least) / 5.0;
            crop.min_mm[axis] = (crosshair[axis] - reach_mm).max(least);
            crop.max_mm[axis] = (crosshair[axis] + reach_mm).min(greatest);
        } else if toward_eye[axis] > 0.0 {
            crop.min_mm[axis] = crosshair[axis];
        } else {
            crop.max_mm[axis] = crosshair[axis];
        }
    }
    crop
}

/// The two bounds along an axis, as numbers and as a slider between them.
fn bounds(ui: &mut Ui, crop: &mut CropBox, axis: usize, grid: &Grid) {
    let whole = CropBox::around(grid);
    let least = whole.min_mm[axis];
    let greatest = whole.max_mm[axis];
    let span_mm = widgets::position_span(lengths::finest_mm(grid));
    let field = |ui: &mut Ui, mm: &mut f64, end: &str| {
        let number = widgets::number(mm, span_mm)
            .speed((greatest - least) / 400.0)
            .range(least..=greatest)
            .clamp_existing_to_range(false)
            .update_while_editing(false);
        ui.add(number).accessible_name(format!("{end} {}", AXIS_NAMES[axis])).changed()
    };
    let min_mm = &mut crop.min_mm[axis];
    let max_mm = &mut crop.max_mm[axis];
    widgets::row(ui, AXIS_NAMES[axis], "Where the box starts and ends, in RAS mm", |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.spacing_mut().interact_size.x = FIELD_WIDTH;
        // Each end pushes the other, so that a new pair can be typed in either order.
        if field(ui, min_mm, "Start") {
            *max_mm = max_mm.max(*min_mm);
        }
        ui.spacing_mut().slider_width = ui.available_width() - FIELD_WIDTH - 4.0;
        let slider = RangeSlider::new(min_mm, max_mm, least..=greatest);
        ui.add(slider.clamping(SliderClamping::Edits).show_value(false).smart_aim(false));
        if field(ui, max_mm, "End") {
            *min_mm = min_mm.min(*max_mm);
        }
    });
}
