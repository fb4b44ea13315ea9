//! Smooths the whole scan, or the outline of a label.

use anyhow::Result;
use egui::{CursorIcon, Ui};
use voxcarve_edit::{Action, Edit, Region};

use super::subject::{self, grown};
use super::{Needs, Tool, ToolInfo, lengths, preview_controls};
use crate::document::Document;
use crate::ui::icons::{Icon, Mark::Loop};
use crate::ui::widgets;
use crate::workspace::Workspace;

const ICON: Icon = &[Loop(&[[3., 4.], [21., 4.], [14., 13.], [14., 21.], [10., 18.], [10., 13.]])];

pub(super) struct Filter {
    median: bool,
    sigma_mm: f64,
    strength: f64,
    /// For a label: closing, and not opening.
    fills_dents: bool,
    radius_mm: f64,
}

impl Filter {
    pub fn new(document: &Document) -> Self {
        let grid = document.grid();
        Self {
            median: false,
            sigma_mm: lengths::round_up(lengths::finest_mm(grid)),
            strength: 1.0,
            fills_dents: false,
            radius_mm: lengths::round_up(1.5 * lengths::coarsest_mm(grid)),
        }
    }

    fn on_scan(&mut self, ui: &mut Ui, workspace: &Workspace) -> (bool, Edit) {
        let tip = "A median of 3 × 3 × 3 voxels removes specks and keeps edges";
        let mut touched = widgets::row(ui, "Filter", tip, |ui| {
            widgets::segments(ui, &mut self.median, &[(false, "Gaussian"), (true, "Median")])
        });
        if !self.median {
            let grid = workspace.canvas.document.grid();
            let limits_mm = lengths::finest_mm(grid) / 4.0..=lengths::coarsest_mm(grid) * 8.0;
            let sigma = widgets::millimetres(&mut self.sigma_mm, limits_mm);
            touched |= widgets::slider(ui, "Sigma", "The width of the Gaussian", sigma);
        }
        let strength = widgets::percent(&mut self.strength);
        touched |= widgets::slider(ui, "Strength", "How far each voxel moves", strength);
        let edit = match self.median {
            true => Edit::new("Median", Region::All, Action::Median),
            false => Edit::new("Gaussian", Region::All, Action::Smooth { sigma_mm: self.sigma_mm }),
        };
        (touched, edit.with_strength(self.strength))
    }

    fn on_label(&mut self, ui: &mut Ui, workspace: &Workspace) -> (bool, Edit) {
        let mut touched = widgets::row(ui, "Smooth", "Morphological opening or closing", |ui| {
            widgets::segments(
                ui,
                &mut self.fills_dents,
                &[(false, "Cut bumps"), (true, "Fill dents")],
            )
        });
        let (tip, grid) =
            ("What a ball this large misses is smoothed", workspace.canvas.document.grid());
        touched |= lengths::slider(ui, "Radius", tip, &mut self.radius_mm, grid);
        let there_and_back = |mm: f64| grown(grown(subject::region(workspace), mm), -mm);
        let edit = match self.fills_dents {
            true => subject::add(workspace, "Fill dents", there_and_back(self.radius_mm)),
            false => subject::remove(workspace, "Cut bumps", !there_and_back(-self.radius_mm)),
        };
        (touched, edit)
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
        }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        subject::choice(ui, workspace);
        let (touched, edit) = match subject::is_label(workspace) {
            true => self.on_label(ui, workspace),
            false => self.on_scan(ui, workspace),
        };
        preview_controls::show(ui, workspace, touched, edit);
        Ok(())
    }
}
