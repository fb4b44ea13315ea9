//! A copy of the work at one moment, which any thread can write while editing goes on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use voxcarve_io::{Header, LabelFile, LabelTable, LabelsToSave, Saved, Scan, save_label_layers};
use voxcarve_journal::{LastSave, Mark};
use voxcarve_volume::{Progress, Volume};

use crate::error::Result;
use crate::history::StepId;
use crate::layers::DocumentLayer;
use crate::open::notes_on;

/// The layers that a save writes, each with its file. Label layers may share a segmentation file.
pub type SaveFiles = BTreeMap<DocumentLayer, PathBuf>;

pub(crate) enum Contents {
    Scan {
        original: Scan,
        /// The frames that differ from the original.
        edited_frames: Vec<(usize, Volume)>,
    },
    Labels {
        scan: Box<Header>,
        layers: Vec<LabelContents>,
    },
}

pub(crate) struct LabelContents {
    pub file: LabelFile,
    pub voxels: Arc<Volume>,
    pub names: LabelTable,
}

pub(crate) struct FileToSave {
    pub path: PathBuf,
    /// In the file's order.
    pub layers: Vec<LayerState>,
    /// What is written, or why it is lost.
    pub contents: Result<Contents>,
}

/// How a layer was when its copy was taken.
pub(crate) struct LayerState {
    pub layer: DocumentLayer,
    pub last_writer: StepId,
    /// Its labels' names, if it goes to a segmentation file, which holds them.
    pub names_inside: Option<LabelTable>,
}

/// The committed voxels, and where they go.
pub struct Snapshot {
    pub(crate) files: Vec<FileToSave>,
    pub(crate) header_clearings: u32,
    pub(crate) journal_mark: Option<Mark>,
    /// What the user should know of where the voxels came from, and of layers that are left out.
    pub warnings: Vec<String>,
    /// Whether the latest steps were lost with the GPU.
    pub lacks_steps: bool,
}

/// How each file's save went. One can fail while the others succeed.
pub struct Written {
    pub(crate) files: Vec<WrittenFile>,
    pub(crate) header_clearings: u32,
}

pub(crate) struct WrittenFile {
    pub layers: Vec<LayerState>,
    pub file: Result<Saved>,
}

impl Snapshot {
    /// Writes the files. Give the result to [`Document::finish_save`](crate::Document::finish_save).
    pub fn write(self, progress: &Progress) -> Written {
        let stages = self.files.len();
        let mut files = Vec::new();
        for FileToSave { path, layers, contents } in self.files {
            let progress = &progress.stage(files.len(), stages);
            let file = contents.and_then(|contents| contents.save(&path, progress));
            if let (Some(mark), Ok(saved)) = (&self.journal_mark, &file) {
                tell_journal(mark, &layers, saved);
            }
            files.push(WrittenFile { layers, file });
        }
        Written { files, header_clearings: self.header_clearings }
    }
}

fn tell_journal(mark: &Mark, layers: &[LayerState], saved: &Saved) {
    for (index, state) in layers.iter().enumerate() {
        match state.layer {
            DocumentLayer::Scan => mark.scan_saved(saved),
            DocumentLayer::Labels(id) => {
                mark.labels_saved(id.0, Some(LastSave::of(saved).at_layer(index)));
            }
        }
    }
}

impl Contents {
    pub fn save(self, path: &Path, progress: &Progress) -> Result<Saved> {
        Ok(match self {
            Self::Scan { original, edited_frames } => {
                original.save(path, &edited_frames, progress)?
            }
            Self::Labels { scan, layers } => {
                let layers = Vec::from_iter(layers.iter().map(LabelContents::to_save));
                save_label_layers(path, &scan, &layers, progress)?
            }
        })
    }
}

impl LabelContents {
    fn to_save(&self) -> LabelsToSave<'_> {
        LabelsToSave { file: &self.file, voxels: &self.voxels, names: &self.names }
    }
}

impl Written {
    /// Whether a layer's file was written.
    pub fn succeeded(&self, layer: DocumentLayer) -> bool {
        let mut files = self.files.iter().filter(|written| written.file.is_ok());
        files.any(|written| written.layers.iter().any(|state| state.layer == layer))
    }

    /// What the formats could not hold.
    pub fn notes(&self) -> Vec<String> {
        let files = self.files.iter().filter_map(|written| written.file.as_ref().ok());
        files.flat_map(|file| notes_on(Some(file), file.notes())).collect()
    }
}
