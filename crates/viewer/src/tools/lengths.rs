//! The lengths that suit a scan, which may be of a mouse or of a whole body.

use egui::emath::smart_aim::best_in_range_f64;
use egui::{Slider, Ui};
use voxcarve_volume::Grid;

use crate::ui::widgets;

pub(crate) fn finest_mm(grid: &Grid) -> f64 {
    grid.spacing_mm().into_iter().fold(f64::MAX, f64::min)
}

pub(super) fn coarsest_mm(grid: &Grid) -> f64 {
    grid.spacing_mm().into_iter().fold(0.0, f64::max)
}

pub(super) fn diagonal_mm(grid: &Grid) -> f64 {
    let [first, .., last] = grid.corners_mm(&grid.bounds());
    (last - first).norm()
}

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
    let greatest = (diagonal_mm(grid) / 10.0).max(8.0 * coarsest_mm(grid));
    widgets::slider(ui, label, tip, widgets::millimetres(mm, finest_mm(grid)..=greatest))
}
