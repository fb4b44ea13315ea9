//! Reading the files of a project. None of it needs GL, so it can run on any thread.

use std::path::PathBuf;

use anyhow::Result;
use voxcarve_canvas::{OverlayWithProfile, ScanWithProfile};
use voxcarve_document::{OpenRequest, OpenedLabels, OpenedVolume};
use voxcarve_volume::Progress;

use super::file::ProjectFile;
use super::format::{LabelLayerEntry, OverlayEntry, Project};
use super::label_files::LabelFiles;

pub struct ReadProject {
    pub project: Project,
    /// Where it is saved. A project that was opened only in part has no file, so that saving it
    /// does not drop the rest unasked.
    pub file: Option<ProjectFile>,
    pub scan: ScanWithProfile,
    pub label_layers: Vec<(LabelLayerEntry, OpenedLabels)>,
    pub overlays: Vec<(OverlayEntry, OverlayWithProfile)>,
    /// The one label file, if it is on another grid. The user may yet allow it to be fitted.
    pub misfit_labels: Option<(PathBuf, voxcarve_document::Error)>,
    /// Why other label files and overlays were not read.
    pub problems: Vec<anyhow::Error>,
}

impl Project {
    /// Fails only if the scan cannot be read.
    pub fn read(self, progress: &Progress) -> Result<ReadProject> {
        let stages = 1 + self.label_layers.len() + self.overlays.len();
        let mut stage = 0;
        let mut next_stage = || {
            stage += 1;
            progress.stage(stage - 1, stages)
        };
        let scan = self.scan.file.clone();
        let request = OpenRequest {
            scan,
            options: self.scan.read,
            frame: self.scan.frame,
            ..OpenRequest::default()
        };
        let opened = request.read(&next_stage())?;
        let mut label_layers = Vec::new();
        let mut misfit_labels = None;
        let mut problems = Vec::new();
        let mut files = LabelFiles::default();
        for entry in &self.label_layers {
            match files.read(entry, opened.scan.header(), &next_stage()) {
                Ok(layers) => match entry.take_from(layers) {
                    Ok(taken) => label_layers.extend(taken),
                    Err(error) => problems.push(error),
                },
                Err(error) if error.misfit().is_some() && self.label_layers.len() == 1 => {
                    misfit_labels = Some((entry.file.clone(), error));
                }
                Err(error) => problems.push(error.into()),
            }
        }
        let mut overlays = Vec::new();
        for entry in &self.overlays {
            match OpenedVolume::read_with(&entry.file, entry.read, entry.frame, &next_stage()) {
                Ok(mut volume) => {
                    volume.name = entry.name.clone().unwrap_or(volume.name);
                    overlays.push((entry.clone(), OverlayWithProfile::new(volume)));
                }
                Err(error) => problems.push(error.into()),
            }
        }
        progress.check()?;
        let scan = ScanWithProfile::new(opened);
        Ok(ReadProject {
            project: self,
            file: None,
            scan,
            label_layers,
            overlays,
            misfit_labels,
            problems,
        })
    }
}

impl ReadProject {
    /// Fails with the first problem, for files that must all be there.
    pub fn whole(mut self) -> Result<Self> {
        if self.problems.is_empty() { Ok(self) } else { Err(self.problems.remove(0)) }
    }

    /// Whether the scan's or a label file has been written since it was read.
    pub fn is_stale(&self) -> bool {
        let mut labels = self.label_layers.iter().filter_map(|(_, labels)| labels.file.on_disk());
        self.scan.opened.is_stale() || labels.any(|file| file.changed_on_disk())
    }
}
