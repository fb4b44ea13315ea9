//! A copy of the work at one moment, which any thread can write while editing goes on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use voxcarve_io::{LabelFile, Saved, Scan};
use voxcarve_journal::{LastSave, Mark};
use voxcarve_volume::{Progress, Volume};

use crate::error::Result;
use crate::history::StepId;
use crate::layers::DocumentLayer;

/// The layers that a save writes, each with its file.
pub type SaveFiles = BTreeMap<DocumentLayer, PathBuf>;

pub(crate) enum Contents {
    Scan {
        original: Scan,
        /// The frames that differ from the original.
        edited_frames: Vec<(usize, Volume)>,
    },
    Labels {
        file: Box<LabelFile>,
        voxels: Arc<Volume>,
    },
}

pub(crate) struct LayerToSave {
    pub layer: DocumentLayer,
    pub path: PathBuf,
    /// What is written, or why it is lost.
    pub contents: Result<Contents>,
    pub last_writer: StepId,
}

/// The committed voxels, and where they go.
pub struct Snapshot {
    pub(crate) layers: Vec<LayerToSave>,
    pub(crate) header_clearings: u32,
    pub(crate) journal_mark: Option<Mark>,
    /// What the user should know of where the voxels came from.
    pub warnings: Vec<String>,
    /// Whether the latest steps were lost with the GPU.
    pub lacks_steps: bool,
}

/// How each layer's save went. One can fail while the others succeed.
pub struct Written {
    pub(crate) layers: Vec<WrittenLayer>,
    pub(crate) header_clearings: u32,
}

pub(crate) struct WrittenLayer {
    pub layer: DocumentLayer,
    pub file: Result<Saved>,
    pub last_writer: StepId,
}

impl Snapshot {
    /// Writes the files. Give the result to [`Document::finish_save`](crate::Document::finish_save).
    pub fn write(self, progress: &Progress) -> Written {
        let stages = self.layers.len();
        let mut layers = Vec::new();
        for LayerToSave { layer, path, contents, last_writer } in self.layers {
            let progress = &progress.stage(layers.len(), stages);
            let file = contents.and_then(|contents| contents.save(&path, progress));
            if let (Some(mark), Ok(saved)) = (&self.journal_mark, &file) {
                match layer {
                    DocumentLayer::Scan => mark.scan_saved(saved),
                    DocumentLayer::Labels(id) => mark.labels_saved(id.0, Some(LastSave::of(saved))),
                }
            }
            layers.push(WrittenLayer { layer, file, last_writer });
        }
        Written { layers, header_clearings: self.header_clearings }
    }
}

impl Contents {
    fn save(self, path: &Path, progress: &Progress) -> Result<Saved> {
        Ok(match self {
            Self::Scan { original, edited_frames } => {
                original.save(path, &edited_frames, progress)?
            }
            Self::Labels { file, voxels } => file.save(path, &voxels, progress)?,
        })
    }
}

impl Written {
    /// Whether a layer's file was written.
    pub fn succeeded(&self, layer: DocumentLayer) -> bool {
        self.layers.iter().any(|written| written.layer == layer && written.file.is_ok())
    }
}
