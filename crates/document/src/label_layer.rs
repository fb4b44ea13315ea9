//! One label layer: its names, its file and, while another is active, its voxels.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use voxcarve_gl::VolumeTexture;
use voxcarve_io::{LabelFile, LabelFit, LabelTable, Saved, scan_stem};
use voxcarve_journal::LastSave;
use voxcarve_volume::Volume;

use crate::label_names::LabelNames;
use crate::opened_labels::OpenedLabels;
use crate::saved_files::SavedFiles;
use crate::shared_file::SharedFile;

/// Identifies one of a document's label layers. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelLayerId(pub(crate) u32);

/// What a document tells of one of its label layers.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct LabelLayerInfo<'a> {
    /// Its identity in the document.
    pub id: LabelLayerId,
    /// Its name, which no other layer has.
    pub name: &'a str,
    /// Whether it is the layer that edits read and write.
    pub is_active: bool,
    /// Whether it is drawn while another layer is active.
    pub is_shown: bool,
    /// Whether it holds work that no file does.
    pub is_unsaved: bool,
    /// The file that it was last saved to, or else opened from.
    pub file: Option<&'a Path>,
    /// How that file must be fitted to the scan when it is opened again.
    pub fit: LabelFit,
    /// Which of that file's layers it is, counted from 0.
    pub layer_in_file: usize,
    /// Whether it came from a segmentation file, or has been saved to one.
    pub is_in_segmentation: bool,
    /// The file that it was opened from.
    pub opened_path: Option<&'a Path>,
    /// Where Save puts it without asking.
    pub destination: Option<&'a Path>,
    /// Its labels' names, looks and locks.
    pub names: &'a LabelNames,
    /// What shows it, if the document has textures.
    pub texture: Option<&'a VolumeTexture>,
    /// Its voxels, unless it is active and so the editor has them.
    pub voxels: Option<&'a Arc<Volume>>,
    /// Changes when it gets other `voxels`.
    pub revision: u64,
}

pub(crate) struct LabelLayer {
    pub id: LabelLayerId,
    pub name: String,
    pub is_shown: bool,
    pub names: LabelNames,
    pub source: LabelSource,
    pub saved: SavedFiles,
    /// Which layer it was of the file that it was last saved to.
    pub place_when_saved: usize,
    /// `None` while it is active.
    pub parked: Option<ParkedLabels>,
}

/// Where a layer's labels came from. Undoing Load labels brings the earlier one back.
#[derive(Debug, Default)]
pub(crate) struct LabelSource {
    /// The file whose header they are saved with.
    pub file: Option<LabelFile>,
    /// That file on disk, if they were read from it. A duplicate has only its header.
    pub opened: Option<Saved>,
    /// What the names file beside them held when it was last read or written.
    pub names_on_disk: Option<LabelTable>,
    pub shared: Option<SharedFile>,
}

/// The voxels of a layer that is not active.
pub(crate) struct ParkedLabels {
    pub voxels: Arc<Volume>,
    pub texture: Option<VolumeTexture>,
    /// What its changed bricks were when it was opened, as the editor packed them.
    pub opened_bricks: BTreeMap<u32, Vec<u8>>,
    pub revision: u64,
}

impl LabelSource {
    /// What a layer is called until the user names it.
    pub fn default_name(&self) -> String {
        let stem = self.opened.as_ref().and_then(|file| scan_stem(file.path()));
        let Some(stem) = stem else { return "Labels".to_owned() };
        match self.file.as_ref().map_or(0, LabelFile::layer) {
            0 => stem.display().to_string(),
            layer => format!("{} layer {layer}", stem.display()),
        }
    }
}

impl LabelLayer {
    pub fn new(id: LabelLayerId) -> Self {
        let source = LabelSource::default();
        Self {
            id,
            name: source.default_name(),
            is_shown: true,
            names: LabelNames::default(),
            source,
            saved: SavedFiles::new(None),
            place_when_saved: 0,
            parked: None,
        }
    }

    /// The file that it was last saved to or else opened from, and how that is fitted to the scan.
    pub fn file(&self) -> Option<(&Saved, LabelFit)> {
        let written = self.saved.last_written().map(|file| (file, LabelFit::default()));
        let fit = self.source.file.as_ref().map(LabelFile::fit).unwrap_or_default();
        written.or(self.source.opened.as_ref().map(|file| (file, fit)))
    }

    /// Which of that file's layers it is.
    pub fn layer_in_file(&self) -> usize {
        let opened = self.source.file.as_ref().filter(|_| self.source.opened.is_some());
        match self.saved.last_written() {
            Some(_) => self.place_when_saved,
            None => opened.map_or(0, LabelFile::layer),
        }
    }

    /// Its file, fit and place in that file, as the journal records them.
    pub fn last_save(&self) -> Option<LastSave> {
        self.file().map(|(file, fit)| LastSave::fitted(file, fit).at_layer(self.layer_in_file()))
    }

    /// Notes that a file holds its labels and their names.
    pub fn note_read(&mut self, stored: &StoredLabels) {
        if stored.source.shared.is_some() {
            self.names.mark_saved_as(stored.names.clone());
        } else {
            self.names.mark_stored(stored.names.clone());
        }
        self.saved.note_read(stored.source.opened.as_ref());
    }
}

/// All that a label file gives but its voxels.
pub(crate) struct StoredLabels {
    pub source: LabelSource,
    names: LabelTable,
    /// What the user should know of how it was read.
    pub notes: Vec<String>,
}

impl StoredLabels {
    pub fn of(labels: &OpenedLabels, shared: Option<SharedFile>) -> Self {
        let mut notes = labels.notes();
        let names_on_disk = match &labels.names_file {
            Some(Ok(table)) => Some(table.clone()),
            Some(Err(error)) => {
                notes.push(format!("the labels' names were not read: {error}"));
                None
            }
            None => None,
        };
        let opened = labels.file.on_disk().cloned();
        let source = LabelSource { file: Some(labels.file.clone()), opened, names_on_disk, shared };
        Self { source, names: labels.names(), notes }
    }
}
