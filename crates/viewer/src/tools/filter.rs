//! Smooths the whole scan, or the outline of a label.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::{Action, Edit, Layer, Region};

use super::label_smoothing::LabelSmoothing;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{length_controls, preview_controls, subject_controls};
use crate::request::Request;
use crate::scan::{Subject, grown};
use crate::ui::icons::{Icon, Mark::Loop};
use crate::ui::widgets;

const ICON: Icon = &[Loop(&[[3., 4.], [21., 4.], [14., 13.], [14., 21.], [10., 18.], [10., 13.]])];

/// How a label's outline is smoothed.
#[derive(Clone, Copy, PartialEq)]
enum LabelFilter {
    Gaussian,
    Opening,
    Closing,
}

pub(super) struct Filter {
    median: bool,
    sigma_mm: f64,
    strength: f64,
    label_filter: LabelFilter,
    smoothing: LabelSmoothing,
    radius_mm: f64,
}

impl Filter {
    pub fn new(canvas: &Canvas) -> Self {
        let grid = canvas.document.grid();
        Self {
            median: false,
            sigma_mm: length_controls::round_up(lengths::finest_mm(grid)),
            strength: 1.0,
            label_filter: LabelFilter::Gaussian,
            smoothing: LabelSmoothing::new(grid),
            radius_mm: length_controls::round_up(1.5 * lengths::coarsest_mm(grid)),
        }
    }

    /// Returns whether a control was touched.
    fn scan_controls(&mut self, ui: &mut Ui, context: &ToolContext) -> bool {
        let tip = "A median of 3 × 3 × 3 voxels removes specks and keeps edges";
        let mut touched = widgets::row(ui, "Filter", tip, |ui| {
            widgets::segments(ui, &mut self.median, &[(false, "Gaussian"), (true, "Median")])
        });
        if !self.median {
            let grid = context.canvas.document.grid();
            let limits_mm = lengths::finest_mm(grid) / 4.0..=lengths::coarsest_mm(grid) * 8.0;
            let sigma = widgets::millimetres(&mut self.sigma_mm, limits_mm);
            touched |= widgets::slider(ui, "Sigma", "The width of the Gaussian", sigma);
        }
        let strength = widgets::percent(&mut self.strength);
        touched |= widgets::slider(ui, "Strength", "How far each voxel moves", strength);
        touched
    }

    fn scan_edit(&self) -> Edit {
        let edit = match self.median {
            true => Edit::new("Median", Region::All, Action::Median),
            false => Edit::new("Gaussian", Region::All, Action::Smooth { sigma_mm: self.sigma_mm }),
        };
        edit.with_strength(self.strength)
    }

    /// Returns whether a control was touched.
    fn label_controls(&mut self, ui: &mut Ui, context: &ToolContext) -> bool {
        let filters = [
            (LabelFilter::Gaussian, "Gaussian"),
            (LabelFilter::Opening, "Cut bumps"),
            (LabelFilter::Closing, "Fill dents"),
        ];
        let switched = widgets::segments(ui, &mut self.label_filter, &filters);
        let grid = context.canvas.document.grid();
        if self.label_filter == LabelFilter::Gaussian {
            return switched | self.smoothing.controls(ui, grid);
        }
        let tip = "What a ball this large misses is smoothed";
        switched | length_controls::slider(ui, "Radius", tip, &mut self.radius_mm, grid)
    }

    fn label_edit(&self, subject: &Subject) -> Edit {
        let grown_and_back = |mm: f64| grown(grown(subject.region(), mm), -mm);
        match self.label_filter {
            LabelFilter::Gaussian => self.smoothing.edit(subject),
            LabelFilter::Opening => subject.remove("Cut bumps", !grown_and_back(-self.radius_mm)),
            LabelFilter::Closing => subject.add("Fill dents", grown_and_back(self.radius_mm)),
        }
    }
}

impl Tool for Filter {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Filter",
            key: None,
            icon: ICON,
            hint: "Smooths the whole scan, or the outline of a label.",
            cursor: CursorIcon::Default,
            needs: Needs::Values,
            target: match self.label_filter {
                LabelFilter::Gaussian => self.smoothing.target(),
                _ => Target::ScanOrLabel,
            },
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        subject_controls::active_label(ui, context)?;
        let touched = match context.subject.layer {
            Layer::Scan => self.scan_controls(ui, context),
            Layer::Labels => self.label_controls(ui, context),
        };
        let edit = self.edit(context);
        Ok(preview_controls::show_after_controls(ui, context.preview, edit, touched))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        Some(match context.subject.layer {
            Layer::Scan => self.scan_edit(),
            Layer::Labels => self.label_edit(context.subject),
        })
    }
}
