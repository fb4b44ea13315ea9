//! Saving the scan and the label layers.

use std::sync::Arc;

use voxcarve_edit::Layer;
use voxcarve_io::Saved;
use voxcarve_journal::{Layer as JournalLayer, Recovered};
use voxcarve_volume::{Progress, Volume};

use super::Document;
use super::shared_files::LabelOutput;
use crate::error::{Error, Result};
use crate::journal::JournalFeed;
use crate::label_layer::LabelLayerId;
use crate::layers::{Destinations, DocumentLayer};
use crate::open::notes_on;
use crate::origin::Origin;
use crate::snapshot::{
    Contents, FileToSave, LabelContents, LayerState, SaveFiles, Snapshot, Written, WrittenFile,
};

/// What a save needs of the voxels that the editor has.
struct Committed {
    /// The frames that differ from the original, or why they are lost.
    edited_frames: Result<Vec<(usize, Volume)>>,
    /// `None` if they are not saved, or if their last save is gone.
    labels: Option<Volume>,
    warnings: Vec<String>,
    lacks_steps: bool,
}

impl Document {
    /// As [`Self::snapshot_of`], for the scan and the active labels.
    pub fn snapshot(&mut self, destinations: &Destinations) -> Result<Snapshot> {
        self.snapshot_of(&self.files_of(destinations))
    }

    fn files_of(&self, destinations: &Destinations) -> SaveFiles {
        let file_of = |layer| Some((self.layer_of(layer), destinations[layer].clone()?));
        let labels = file_of(Layer::Labels).filter(|_| self.has_labels());
        file_of(Layer::Scan).into_iter().chain(labels).collect()
    }

    /// Copies what a save writes, [with the layers that share a file](Self::with_shared_layers). If
    /// the GPU has failed, the copy comes from the journal.
    pub fn snapshot_of(&mut self, files: &SaveFiles) -> Result<Snapshot> {
        let original = self.original()?.clone();
        self.catch_up_journal();
        let Committed { edited_frames, labels, mut warnings, lacks_steps } =
            match self.read_from_editor(&self.with_shared_layers(files)) {
                Ok(committed) => committed,
                // Reading the journal would need as much memory, and the editor's voxels are
                // intact.
                Err(error @ Error::Editor(voxcarve_edit::Error::Memory(_))) => return Err(error),
                Err(cause) => self.read_from_journal(cause)?,
            };
        let scan = files.get(&DocumentLayer::Scan).map(|path| FileToSave {
            path: path.clone(),
            layers: vec![self.state_of(DocumentLayer::Scan)],
            contents: edited_frames.map(|edited_frames| Contents::Scan { original, edited_frames }),
        });
        let outputs = self.label_outputs(files);
        warnings.extend(self.omissions_in(&outputs));
        let active = labels.map(Arc::new);
        let labels = outputs.into_iter().map(|output| self.label_file_of(output, active.as_ref()));
        Ok(Snapshot {
            files: scan.into_iter().chain(labels).collect(),
            header_clearings: self.header_clearings,
            journal_mark: self.journal.as_ref().map(JournalFeed::mark),
            warnings,
            lacks_steps,
        })
    }

    fn state_of(&self, layer: DocumentLayer) -> LayerState {
        LayerState { layer, last_writer: self.history.last_writer(layer), names_inside: None }
    }

    fn label_file_of(&self, output: LabelOutput, active: Option<&Arc<Volume>>) -> FileToSave {
        let state = |&id: &LabelLayerId| {
            let layer = self.labels.get(id).ok().filter(|_| output.is_segmentation);
            let names_inside = layer.map(|layer| layer.names.table().clone());
            LayerState { names_inside, ..self.state_of(DocumentLayer::Labels(id)) }
        };
        let layers = output.layers.iter().map(state).collect();
        let contents = self.label_contents(&output.layers, active);
        FileToSave { path: output.path, layers, contents }
    }

    fn label_contents(
        &self,
        layers: &[LabelLayerId],
        active: Option<&Arc<Volume>>,
    ) -> Result<Contents> {
        let contents_of = |&id: &LabelLayerId| {
            let layer = self.labels.get(id)?;
            let voxels = layer.parked.as_ref().map(|parked| &parked.voxels).or(active);
            Ok(LabelContents {
                file: self.label_layer_file(id)?,
                voxels: voxels.ok_or(Error::LastSaveChanged)?.clone(),
                names: layer.names.table().clone(),
            })
        };
        Ok(Contents::Labels {
            scan: Box::new(self.scan_header_as_opened.clone().ok_or(Error::NoOriginal)?),
            layers: layers.iter().map(contents_of).collect::<Result<_>>()?,
        })
    }

    fn read_from_editor(&mut self, files: &SaveFiles) -> Result<Committed> {
        let saves_scan = files.contains_key(&DocumentLayer::Scan);
        let saves_labels = files.contains_key(&self.layer_of(Layer::Labels)) && self.has_labels();
        let edited_frames = if saves_scan { self.edited_frames()? } else { Vec::new() };
        let labels = saves_labels.then(|| self.copy_layer(Layer::Labels)).transpose()?;
        Ok(Committed {
            edited_frames: Ok(edited_frames),
            labels,
            warnings: Vec::new(),
            lacks_steps: false,
        })
    }

    fn read_from_journal(&self, editor_failure: Error) -> Result<Committed> {
        let journal = self.journal.as_ref();
        let Recovered { frames, labels, lacking, mut warnings, .. } =
            match journal.ok_or(Error::NoJournal).and_then(JournalFeed::read_back) {
                Ok(recovered) => recovered,
                Err(cause) => {
                    let editor = Box::new(editor_failure);
                    return Err(Error::NothingToSaveFrom { editor, journal: Box::new(cause) });
                }
            };
        let warning = format!(
            "The voxels could not be read from the GPU ({editor_failure}), so the work is saved \
             from the journal. Restart Voxcarve to go on editing."
        );
        warnings.insert(0, warning);
        let number = self.labels.active().id.0;
        let active = labels.into_iter().find(|layer| layer.notes.number == number);
        let labels = match active.and_then(|layer| layer.voxels) {
            _ if lacking.contains(&JournalLayer::Labels(number)) => None,
            Some((_, labels)) => Some(labels),
            None => Some(self.voxels.layout().empty_labels()?),
        };
        let lacks_scan = lacking.contains(&JournalLayer::Scan);
        let edited_frames = if lacks_scan { Err(Error::LastSaveChanged) } else { Ok(frames) };
        let lacks_steps = !journal.is_some_and(JournalFeed::has_every_step);
        Ok(Committed { edited_frames, labels, warnings, lacks_steps })
    }

    /// Marks what a snapshot has saved, and fails if anything was not.
    pub fn finish_save(&mut self, written: Written) -> Result<()> {
        let has_same_header = written.header_clearings == self.header_clearings;
        let mut outcome = Ok(());
        let mut paths = Vec::new();
        for WrittenFile { layers, file } in written.files {
            match file {
                Ok(file) => {
                    paths.push(file.path().to_owned());
                    self.note_written(&file, layers, has_same_header);
                }
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        self.labels.note_change();
        outcome.map_err(|error| error.after_writing(&paths))
    }

    fn note_written(&mut self, file: &Saved, layers: Vec<LayerState>, has_same_header: bool) {
        let mut together = Vec::new();
        for (index, state) in layers.into_iter().enumerate() {
            if let Some(saved) = self.saved_mut(state.layer) {
                saved.note_written(file.clone());
                saved.set_saved_at(has_same_header.then_some(state.last_writer));
            }
            let DocumentLayer::Labels(id) = state.layer else { continue };
            together.extend(state.names_inside.as_ref().map(|_| id));
            if let Ok(layer) = self.labels.get_mut(id) {
                layer.place_when_saved = index;
                if let Some(names) = state.names_inside {
                    layer.names.mark_saved_as(names);
                }
            }
        }
        if !together.is_empty() {
            self.labels.note_saved_together(file.path(), &together);
            self.note_displaced_layers(file.path(), &together);
        }
    }

    /// Saves the scan and the active labels on this thread, without a names file. Returns what the
    /// user should know of the files.
    pub fn save_layers(
        &mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let mut snapshot = self.snapshot(destinations)?;
        let mut notes = std::mem::take(&mut snapshot.warnings);
        let written = snapshot.write(progress);
        notes.extend(written.notes());
        self.finish_save(written)?;
        Ok(notes)
    }

    /// Brings the voxels of a document that was opened in place back to the host, and frees the
    /// editor's memory for another scan. Only [`Self::save_and_close`] may follow.
    pub fn finish_editing(&mut self) -> Result<()> {
        match self.origin {
            Origin::InPlace(_) => self.voxels.return_to_host(),
            Origin::Kept(_) | Origin::Arrays => Ok(()),
        }
    }

    /// Saves, with the labels' names, and ends the document. One that was opened in place copies no
    /// voxel for that. Returns what the user should know of the files.
    pub fn save_and_close(
        mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let Some(labels) = &destinations.labels else {
            return self.save_layers_and_close(destinations, progress);
        };
        self.ensure_label_array()?;
        let names = self.names_to_carry(labels);
        let mut notes = self.save_layers_and_close(destinations, progress)?;
        let written = Vec::from_iter(destinations.scan.iter().chain([labels]).cloned());
        notes.extend(names.save_beside(labels).map_err(|error| error.after_writing(&written))?);
        Ok(notes)
    }

    fn save_layers_and_close(
        mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let mut scan = match std::mem::replace(&mut self.origin, Origin::Arrays) {
            Origin::InPlace(scan) => scan,
            origin => {
                self.origin = origin;
                return self.save_layers(destinations, progress);
            }
        };
        let outputs = self.label_outputs(&self.files_of(destinations));
        let mut notes = self.omissions_in(&outputs);
        let mut note = |file: Saved| notes.extend(notes_on(Some(&file), file.notes()));
        let (frames, active) = self.voxels.take_frames()?;
        if let Some(path) = &destinations.scan {
            scan.frames = frames;
            note(scan.save(path, &progress.stage(0, 2))?);
        }
        let active = active.map(Arc::new);
        for LabelOutput { path, layers, .. } in outputs {
            let contents = self.label_contents(&layers, active.as_ref());
            let saved = contents.and_then(|contents| contents.save(&path, &progress.stage(1, 2)));
            note(saved.map_err(|error| error.after_writing(destinations.scan.as_slice()))?);
        }
        Ok(notes)
    }
}
