//! The state of one open scan. It is dropped whole when another is opened.

mod brush;
mod file_name;
mod layout;
mod masking;
mod pending_edit;
mod preview;
mod protection;
mod regions;
mod scope;
mod seeds;
mod subject;

use std::path::Path;

use anyhow::Result;
use voxcarve_canvas::{Canvas, Measurement, ViewId};
use voxcarve_edit::Layer;
use voxcarve_io::{ReadOptions, Saved};

pub use self::brush::{BrushSettings, BrushTip};
pub use self::file_name::FileName;
pub use self::layout::ViewLayout;
pub use self::masking::*;
pub use self::preview::Preview;
use self::preview::PreviewStatus;
pub use self::protection::{Protection, check_scan, label_refusal};
pub use self::regions::{grown, limited, value_range};
pub use self::scope::EditScope;
pub use self::seeds::{GrowthOptions, SeedStroke, SeedStrokes, growth_from};
pub use self::subject::Subject;
use crate::project::ProjectFile;
use crate::review::Review;
use crate::services::{Notices, Remedy};
use crate::settings::{RecentLabels, Settings};
use crate::view_space::ViewFrame;

pub struct OpenScan {
    pub canvas: Canvas,
    pub preview: Preview,
    pub scope: EditScope,
    pub subject: Subject,
    pub brush: BrushSettings,
    pub seeds: SeedStrokes,
    pub layout: ViewLayout,
    /// The Ruler's lines, angles and named points.
    pub measurements: Vec<Measurement>,
    /// The project that Save keeps up to date, if there is one.
    pub project_file: Option<ProjectFile>,
    /// The review that this scan is a case of.
    pub review: Option<Review>,
}

impl OpenScan {
    /// Copies out the choices that the next scan should start with.
    pub fn remember_choices_in(&self, settings: &mut Settings) {
        settings.orthographic = self.canvas.view.camera.orthographic;
        settings.occlusion = self.canvas.view.lighting.occlusion;
        settings.shadows = self.canvas.view.lighting.shadows;
        settings.brush_hardness = self.brush.hardness;
        settings.carve_hardness = Some(self.brush.carve_hardness);
    }

    /// Notes what Open recent needs to bring this scan back: how it was read, and its label files.
    pub fn remember_files_in(&self, settings: &mut Settings) {
        let Some(scan) = self.file().filter(|_| self.review.is_none()) else { return };
        let mut labels: Vec<RecentLabels> = Vec::new();
        for layer in self.canvas.document.label_layers() {
            // A file of several layers is listed once, since opening it brings them all.
            let is_new = |file: &&Path| labels.iter().all(|listed| listed.file != *file);
            if let Some(file) = layer.file.filter(is_new) {
                labels.push(RecentLabels { file: file.into(), fit: layer.fit });
            }
        }
        settings.remember_options(scan, self.read_options());
        settings.remember_labels(scan, labels);
    }

    /// The file that the scan was last saved to, or else opened from.
    pub fn file(&self) -> Option<&Path> {
        let document = &self.canvas.document;
        document.last_written(Layer::Scan).or(document.opened_path(Layer::Scan))
    }

    /// What must be given to read that file again.
    pub fn read_options(&self) -> ReadOptions {
        let known = self.file().and_then(|file| self.canvas.document.known_file(Layer::Scan, file));
        known.map(Saved::options).unwrap_or_default()
    }

    /// Where a view is and how it projects, if it shows.
    pub fn view(&self, id: ViewId) -> Option<ViewFrame> {
        ViewFrame::new(id, self.layout.rect(id)?, &self.canvas)
    }

    pub fn cancel_preview(&mut self) -> Result<()> {
        self.preview.cancel(&mut self.canvas.document)
    }

    /// Gives up the preview, and the seed strokes if it grew from those.
    pub fn discard_preview(&mut self) -> Result<()> {
        if self.preview.is_growth() {
            self.seeds.discard(self.canvas.document.history());
        }
        self.cancel_preview()
    }

    /// Does a frame's worth of the preview. Returns whether there is more to show or to do.
    pub fn advance_preview(&mut self, notices: &mut Notices) -> bool {
        let status = self.preview.advance(&mut self.canvas.document, &self.scope, notices);
        if status == PreviewStatus::GrowthApplied {
            self.seeds = SeedStrokes::default();
        }
        status != PreviewStatus::Settled
    }

    /// Lifts what has stopped an edit.
    pub fn apply_remedy(&mut self, remedy: Remedy) -> Result<()> {
        let document = &mut self.canvas.document;
        match remedy {
            Remedy::UnlockScan => document.lock_scan(false),
            Remedy::UnlockLabel(label) => document.lock_label(label, false),
            Remedy::ShowLabel(label) => {
                let mut style = document.label_names().style(label);
                style.visible = true;
                document.restyle_label(label, style)?;
            }
            Remedy::ChangeHiddenLabels => self.scope.masking.changes_hidden = true,
            Remedy::TurnMaskingOff => self.scope.masking.turn_off(),
        }
        Ok(())
    }

    /// Shows another frame of a 4D scan, if there is such a frame. A preview is computed again there.
    pub fn show_frame(&mut self, frame: usize) -> Result<()> {
        let document = &mut self.canvas.document;
        if !self.preview.is_applying() && frame < document.frame_count() {
            self.preview.restart(document)?;
            document.show_frame(frame)?;
        }
        Ok(())
    }

    /// What the files that are made from the scan are named after.
    pub fn file_name(&self) -> FileName {
        FileName::of_scan(&self.canvas.document)
    }

    /// The scan's name with no folder and no ending, to name what is exported from it.
    pub fn stem(&self) -> String {
        self.file_name().stem()
    }
}
