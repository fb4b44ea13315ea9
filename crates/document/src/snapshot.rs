//! A copy of the work at one moment, which any thread can write while editing goes on.

use std::path::PathBuf;

use voxcarve_io::{LabelFile, Saved, Scan};
use voxcarve_journal::Mark;
use voxcarve_volume::{Progress, Volume};

use crate::error::Result;
use crate::history::StepId;
use crate::layers::PerLayer;

pub(crate) struct ScanToSave {
    pub path: PathBuf,
    pub original: Scan,
    /// The frames that differ from the original, or why they are lost.
    pub edited_frames: Result<Vec<(usize, Volume)>>,
}

pub(crate) struct LabelsToSave {
    pub path: PathBuf,
    pub file: LabelFile,
    /// The labels, or why they are lost.
    pub layer: Result<Volume>,
}

/// The state of the document that a snapshot was taken in.
pub(crate) struct Version {
    pub last_writers: PerLayer<StepId>,
    pub header_clearings: u32,
}

/// The committed voxels, and where they go.
pub struct Snapshot {
    pub(crate) scan: Option<ScanToSave>,
    pub(crate) labels: Option<LabelsToSave>,
    pub(crate) version: Version,
    pub(crate) journal_mark: Option<Mark>,
    /// What the user should know of where the voxels came from.
    pub warnings: Vec<String>,
    /// Whether the latest steps were lost with the GPU.
    pub lacks_steps: bool,
}

/// How each layer's save went. One can fail while the other succeeds.
pub struct Written {
    pub(crate) files: PerLayer<Option<Result<Saved>>>,
    pub(crate) version: Version,
}

impl Snapshot {
    /// Writes the files. Give the result to [`Document::finish_save`](crate::Document::finish_save).
    pub fn write(self, progress: &Progress) -> Written {
        let stages = usize::from(self.scan.is_some()) + usize::from(self.labels.is_some());
        let scan = self.scan.map(|ScanToSave { path, original, edited_frames }| {
            let saved = original.save(path, &edited_frames?, &progress.stage(0, stages))?;
            if let Some(mark) = &self.journal_mark {
                mark.scan_saved(&saved);
            }
            Ok(saved)
        });
        let labels = self.labels.map(|LabelsToSave { path, file, layer }| {
            let saved = file.save(path, &layer?, &progress.stage(stages - 1, stages))?;
            if let Some(mark) = &self.journal_mark {
                mark.labels_saved(&saved);
            }
            Ok(saved)
        });
        Written { files: PerLayer { scan, labels }, version: self.version }
    }
}

impl Written {
    /// Whether a layer's file was written.
    pub fn succeeded(&self, layer: voxcarve_edit::Layer) -> bool {
        matches!(self.files[layer], Some(Ok(_)))
    }
}
