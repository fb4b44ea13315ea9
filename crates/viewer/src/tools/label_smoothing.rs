//! The smoothing of labels, which the Smooth brush and Filter both offer.

use egui::Ui;
use voxcarve_canvas::lengths;
use voxcarve_edit::{Action, Edit, Region};
use voxcarve_volume::Grid;

use super::length_controls;
use super::tool::Target;
use crate::scan::Subject;
use crate::ui::widgets;

pub(super) struct LabelSmoothing {
    sigma_mm: f64,
    /// Whether all labels are smoothed together, which leaves no gaps between them.
    every_label: bool,
}

impl LabelSmoothing {
    pub fn new(grid: &Grid) -> Self {
        let sigma_mm = length_controls::round_up(lengths::mean_spacing_mm(grid));
        Self { sigma_mm, every_label: false }
    }

    pub fn target(&self) -> Target {
        if self.every_label { Target::ScanOrAllLabels } else { Target::ScanOrLabel }
    }

    /// Returns whether a control was touched.
    pub fn controls(&mut self, ui: &mut Ui, grid: &Grid) -> bool {
        let tip = "Smoothed together, labels that touch get no gap between them";
        let switched = widgets::row(ui, "Smooths", tip, |ui| {
            let choices = [(false, "This label"), (true, "All labels")];
            widgets::segments(ui, &mut self.every_label, &choices)
        });
        let limits_mm = lengths::finest_mm(grid) / 2.0..=lengths::coarsest_mm(grid) * 8.0;
        let sigma = widgets::millimetres(&mut self.sigma_mm, limits_mm);
        switched | widgets::slider(ui, "Sigma", "The width of the Gaussian", sigma)
    }

    /// The edit that smooths the whole of the label, or of every label.
    pub fn edit(&self, subject: &Subject) -> Edit {
        let name = if self.every_label { "Smooth all labels" } else { "Smooth" };
        let labels = (!self.every_label).then(|| vec![subject.active_label()]);
        Edit::new(name, Region::All, Action::SmoothLabels { sigma_mm: self.sigma_mm, labels })
    }
}
