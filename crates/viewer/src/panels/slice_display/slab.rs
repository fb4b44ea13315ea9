//! The controls that make the slices thick.

use egui::Ui;
use egui::emath::smart_aim::best_in_range_f64;
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_raycast::{Slab, SlabMode};

use crate::ui::widgets;

/// Thick enough to follow a vessel through.
const FIRST_THICKNESS_VOXELS: f64 = 15.0;

const MODES: [(Option<SlabMode>, &str); 4] = [
    (None, "Off"),
    (Some(SlabMode::Maximum), "Max"),
    (Some(SlabMode::Minimum), "Min"),
    (Some(SlabMode::Mean), "Mean"),
];

pub(super) fn show(ui: &mut Ui, canvas: &mut Canvas) {
    let grid = canvas.document.grid();
    let limits_mm = lengths::finest_mm(grid)..=lengths::diagonal_mm(grid);
    let first_mm = (FIRST_THICKNESS_VOXELS * limits_mm.start())
        .max(3.0 * lengths::coarsest_mm(grid))
        .min(limits_mm.end() / 2.0);
    let slab = &mut canvas.slice_style.slab;
    // The thickness waits here while the slab is off.
    let id = ui.make_persistent_id(("slab thickness", first_mm.to_bits()));
    let mut thickness_mm = (slab.map(|slab| slab.thickness_mm))
        .or_else(|| ui.data(|data| data.get_temp(id)))
        .unwrap_or_else(|| best_in_range_f64(0.8 * first_mm, 1.2 * first_mm));
    let mut mode = slab.map(|slab| slab.mode);
    let tip = "Each pixel shows the maximum, the minimum or the mean through a thick slice";
    widgets::row(ui, "Slab", tip, |ui| widgets::segments(ui, &mut mode, &MODES));
    if mode.is_some() {
        let slider = widgets::millimetres(&mut thickness_mm, limits_mm);
        widgets::slider(ui, "Thickness", "Half of it lies to each side of the slice", slider);
        widgets::hint(ui, "Tools and clicks act on the slice in the middle of the slab.");
    }
    ui.data_mut(|data| data.insert_temp(id, thickness_mm));
    *slab = mode.map(|mode| Slab { thickness_mm, mode });
}
