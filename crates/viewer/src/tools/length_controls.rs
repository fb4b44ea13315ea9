//! Controls for lengths and directions, in proportion to the scan.

use egui::emath::smart_aim::best_in_range_f64;
use egui::{Slider, Ui};
use voxcarve_canvas::ViewId;
use voxcarve_canvas::lengths::{diagonal_mm, finest_mm, greatest_margin_mm};
use voxcarve_volume::{Grid, WorldAxis};

use crate::ui::widgets;

/// A round number that is this or a little more.
pub(super) fn round_up(length: f64) -> f64 {
    best_in_range_f64(length * 0.9999, length * 1.4)
}

/// A slider for a distance from one voxel to the whole scan.
pub(super) fn reach<'a>(mm: &'a mut f64, grid: &Grid) -> Slider<'a> {
    widgets::millimetres(mm, finest_mm(grid)..=diagonal_mm(grid))
}

/// A slider for a distance from one voxel to a tenth of the scan. Returns whether it moved.
pub(super) fn slider(ui: &mut Ui, label: &str, tip: &str, mm: &mut f64, grid: &Grid) -> bool {
    let greatest = greatest_margin_mm(grid);
    widgets::slider(ui, label, tip, widgets::millimetres(mm, finest_mm(grid)..=greatest))
}

/// A list of the three slice directions, after a choice of none. Returns whether it changed.
pub(super) fn slice_direction(
    ui: &mut Ui,
    tip: &str,
    none: &'static str,
    chosen: &mut Option<WorldAxis>,
) -> bool {
    use WorldAxis::*;
    let name = |axis: Option<WorldAxis>| axis.map_or(none, |axis| ViewId::Slice(axis).name());
    let before = *chosen;
    widgets::drop_down(ui, "Direction", tip, name(before), |ui| {
        for axis in [None, Some(Axial), Some(Coronal), Some(Sagittal)] {
            ui.selectable_value(chosen, axis, name(axis));
        }
    });
    *chosen != before
}
