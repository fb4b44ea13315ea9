//! Saving the scan and the label layers.

use std::sync::Arc;

use voxcarve_edit::Layer;
use voxcarve_journal::{Layer as JournalLayer, Recovered};
use voxcarve_volume::{Progress, Volume};

use super::Document;
use crate::error::{Error, Result};
use crate::journal::JournalFeed;
use crate::layers::{Destinations, DocumentLayer};
use crate::origin::Origin;
use crate::snapshot::{Contents, LayerToSave, SaveFiles, Snapshot, Written, WrittenLayer};

/// What a save needs of the voxels that the editor has. Each layer has the cause if they are lost.
struct Committed {
    edited_frames: Result<Vec<(usize, Volume)>>,
    labels: Result<Volume>,
    warnings: Vec<String>,
    lacks_steps: bool,
}

impl Document {
    /// As [`Self::snapshot_of`], for the scan and the active labels.
    pub fn snapshot(&mut self, destinations: &Destinations) -> Result<Snapshot> {
        let file_of = |layer| Some((self.layer_of(layer), destinations[layer].clone()?));
        let labels = file_of(Layer::Labels).filter(|_| self.has_labels());
        self.snapshot_of(&file_of(Layer::Scan).into_iter().chain(labels).collect())
    }

    /// Copies what a save writes. If the GPU has failed, the copy comes from the journal.
    pub fn snapshot_of(&mut self, files: &SaveFiles) -> Result<Snapshot> {
        let original = self.original()?.clone();
        self.catch_up_journal();
        let Committed { edited_frames, labels, warnings, lacks_steps } =
            match self.read_from_editor(files) {
                Ok(committed) => committed,
                // The journal's copy would need as much, and the editor has lost nothing.
                Err(error @ Error::Editor(voxcarve_edit::Error::Memory(_))) => return Err(error),
                Err(cause) => self.read_from_journal(cause)?,
            };
        let scan = edited_frames.map(|edited_frames| Contents::Scan { original, edited_frames });
        let mut contents = vec![(DocumentLayer::Scan, scan)];
        let mut active = Some(labels.map(Arc::new));
        for layer in self.labels.all() {
            let parked = layer.parked.as_ref().map(|parked| Ok(parked.voxels.clone()));
            let voxels = parked.or_else(|| active.take());
            if let (Some(voxels), Some(file)) = (voxels, self.label_file_to_save(layer)) {
                let labels = voxels.map(|voxels| Contents::Labels { file: Box::new(file), voxels });
                contents.push((DocumentLayer::Labels(layer.id), labels));
            }
        }
        let to_save = |(layer, contents)| {
            let path = files.get(&layer)?.clone();
            Some(LayerToSave {
                layer,
                path,
                contents,
                last_writer: self.history.last_writer(layer),
            })
        };
        Ok(Snapshot {
            layers: contents.into_iter().filter_map(to_save).collect(),
            header_clearings: self.header_clearings,
            journal_mark: self.journal.as_ref().map(JournalFeed::mark),
            warnings,
            lacks_steps,
        })
    }

    fn read_from_editor(&mut self, files: &SaveFiles) -> Result<Committed> {
        let saves_scan = files.contains_key(&DocumentLayer::Scan);
        let saves_labels = files.contains_key(&self.layer_of(Layer::Labels)) && self.has_labels();
        let edited_frames = if saves_scan { self.edited_frames()? } else { Vec::new() };
        let labels =
            if saves_labels { Ok(self.copy_layer(Layer::Labels)?) } else { Err(Error::NoLabels) };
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
            _ if lacking.contains(&JournalLayer::Labels(number)) => Err(Error::LastSaveChanged),
            Some((_, labels)) => Ok(labels),
            None => Ok(self.voxels.layout().empty_labels()?),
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
        for WrittenLayer { layer, file, last_writer } in written.layers {
            match (file, self.saved_mut(layer)) {
                (Ok(file), Some(saved)) => {
                    paths.push(file.path().to_owned());
                    saved.note_written(file);
                    saved.set_saved_at(has_same_header.then_some(last_writer));
                }
                (Ok(_), None) => {}
                (Err(error), _) => outcome = outcome.and(Err(error)),
            }
        }
        self.labels.note_change();
        outcome.map_err(|error| error.after_writing(&paths))
    }

    /// Saves, with the labels' names, and ends the document. One that was opened in place copies no
    /// voxel for that. Returns what the user should know of the names, if anything.
    pub fn save_and_close(
        mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<Option<String>> {
        if destinations.labels.is_some() {
            self.ensure_label_array()?;
        }
        let names = self.names_to_carry();
        self.save_layers_and_close(destinations, progress)?;
        let Some(labels) = &destinations.labels else { return Ok(None) };
        let written = Vec::from_iter(destinations.scan.iter().chain([labels]).cloned());
        names.save_beside(labels).map_err(|error| error.after_writing(&written))
    }

    fn save_layers_and_close(
        mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<()> {
        let label_file = self.label_file_to_save(self.labels.active());
        let Origin::InPlace(mut scan) = self.origin else {
            let written = self.snapshot(destinations)?.write(progress);
            return self.finish_save(written);
        };
        let (frames, labels) = self.voxels.into_frames()?;
        if let Some(path) = &destinations.scan {
            scan.frames = frames;
            scan.save(path, &progress.stage(0, 2))?;
        }
        if let (Some(path), Some(file), Some(labels)) = (&destinations.labels, label_file, labels) {
            let saved = file.save(path, &labels, &progress.stage(1, 2));
            saved
                .map_err(|error| Error::from(error).after_writing(destinations.scan.as_slice()))?;
        }
        Ok(())
    }
}
