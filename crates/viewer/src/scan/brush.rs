//! The size and shape that brushes share. Those of the scan and those of labels have a size each.

use egui::Ui;
use voxcarve_canvas::lengths;
use voxcarve_edit::Layer;
use voxcarve_volume::Grid;

use crate::settings::Settings;
use crate::ui::widgets;

const GROWTH_PER_STEP: f64 = 1.15;
/// Labels are corrected at their edges, voxel by voxel.
const LABEL_RADIUS_VOXELS: f64 = 2.5;

pub struct BrushSettings {
    /// The radius of the brushes that change the scan.
    pub radius_mm: f64,
    pub label_radius_mm: f64,
    /// The share of the radius that has full effect, for the brushes that are soft.
    pub hardness: f64,
    /// The same for Carve.
    pub carve_hardness: f64,
    /// On a slice, whether the brush is a disc in that slice and not a ball.
    pub single_slice: bool,
    /// The least and the greatest radius that suits the scan.
    limits_mm: [f64; 2],
}

/// The shape that one stroke is drawn with.
#[derive(Clone, Copy)]
pub struct BrushTip {
    pub radius_mm: f64,
    pub hardness: f64,
    pub single_slice: bool,
}

impl BrushSettings {
    /// A brush in proportion to the scan, which may be of a mouse or of a whole body.
    pub fn new(grid: &Grid, settings: &Settings) -> Self {
        let diagonal_mm = lengths::diagonal_mm(grid);
        let finest_mm = lengths::finest_mm(grid);
        let limits_mm = [finest_mm / 2.0, (diagonal_mm / 4.0).max(4.0 * finest_mm)];
        let radius_mm = (diagonal_mm / 40.0).max(1.5 * finest_mm);
        let round = |mm: f64| egui::emath::smart_aim::best_in_range_f64(mm * 0.8, mm * 1.2);
        Self {
            radius_mm: round(radius_mm),
            label_radius_mm: round(radius_mm.min(LABEL_RADIUS_VOXELS * finest_mm)),
            hardness: settings.brush_hardness,
            carve_hardness: settings.carve_hardness(),
            single_slice: false,
            limits_mm,
        }
    }

    pub fn tip(&self, layer: Layer) -> BrushTip {
        let single_slice = self.single_slice;
        match layer {
            Layer::Scan => {
                BrushTip { radius_mm: self.radius_mm, hardness: self.hardness, single_slice }
            }
            // A label has no soft edge.
            Layer::Labels => {
                BrushTip { radius_mm: self.label_radius_mm, hardness: 1.0, single_slice }
            }
        }
    }

    fn radius_on(&mut self, layer: Layer) -> &mut f64 {
        match layer {
            Layer::Scan => &mut self.radius_mm,
            Layer::Labels => &mut self.label_radius_mm,
        }
    }

    pub fn resize(&mut self, layer: Layer, steps: f64) {
        let [least, greatest] = self.limits_mm;
        let radius_mm = self.radius_on(layer);
        *radius_mm = (*radius_mm * GROWTH_PER_STEP.powf(steps)).clamp(least, greatest);
    }

    pub fn radius_control(&mut self, ui: &mut Ui, layer: Layer) {
        let [least, greatest] = self.limits_mm;
        let slider = widgets::millimetres(self.radius_on(layer), least..=greatest);
        widgets::slider(ui, "Radius", "Also [ and ], or Shift + wheel", slider);
    }

    pub fn shape_control(&mut self, ui: &mut Ui) {
        let tip = "Whether a stroke on a slice also reaches the slices next to it";
        widgets::row(ui, "On slices", tip, |ui| {
            widgets::segments(ui, &mut self.single_slice, &[(false, "Sphere"), (true, "One slice")])
        });
    }
}
