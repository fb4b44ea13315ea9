//! Taking up the work that a crash left in a journal.

use std::collections::BTreeMap;

use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, LabelTable, Scan, overwrites};
use voxcarve_journal::{Abandoned, LastSave, LayerNotes, Recovered, RecoveredLabels};
use voxcarve_volume::Progress;

use super::Document;
use crate::error::{Error, Result};
use crate::label_layer::{LabelLayerId, LabelLayerInfo};
use crate::layers::DocumentLayer;
use crate::opened_labels::OpenedLabels;

/// The work in an abandoned journal, read and ready to be put in a document.
pub struct Recovery {
    abandoned: Abandoned,
    work: Recovered,
    layers: Vec<LayerToRecover>,
}

struct LayerToRecover {
    notes: LayerNotes,
    /// `None` if it had no file and was never painted.
    labels: Option<OpenedLabels>,
    /// Its labels' names, if no file holds them.
    names: Option<LabelTable>,
    is_edited: bool,
}

/// Whether a recovered layer takes the place of an open one.
type Rule<'a> = &'a dyn Fn(&LayerToRecover, &LabelLayerInfo) -> bool;

impl Recovery {
    /// Reads the work that a journal holds for a scan. This can run on any thread.
    pub fn read(abandoned: Abandoned, scan: &Scan, progress: &Progress) -> Result<Self> {
        let mut work = abandoned.recover(scan, progress)?;
        let layers = work.labels.drain(..).map(LayerToRecover::new).collect::<Result<_>>()?;
        Ok(Self { abandoned, work, layers })
    }

    /// Whether it brings the voxels of any label layer.
    pub fn has_labels(&self) -> bool {
        self.layers.iter().any(|layer| layer.labels.is_some())
    }
}

impl LayerToRecover {
    fn new(RecoveredLabels { notes, voxels, is_edited }: RecoveredLabels) -> Result<Self> {
        let names = notes.label_names.as_deref().map(LabelTable::parse);
        let names = names.transpose().map_err(Error::JournalledNames)?;
        let labels = voxels.map(|(file, layer)| OpenedLabels::new(file, layer)).transpose()?;
        Ok(Self { notes, labels, names, is_edited })
    }

    fn has_file_of(&self, open: &LabelLayerInfo) -> bool {
        let file = self.labels.as_ref().map(|labels| &labels.file);
        let own =
            file.filter(|file| file.layer() == open.layer_in_file).and_then(LabelFile::on_disk);
        own.zip(open.file).is_some_and(|(own, other)| overwrites(own.path(), other))
    }

    fn has_name_of(&self, open: &LabelLayerInfo) -> bool {
        self.notes.name.as_deref() == Some(open.name)
    }
}

impl Document {
    /// Puts recovered work in the document, as steps of history.
    pub fn recover(&mut self, recovery: Recovery) -> Result<()> {
        let Recovery { abandoned, work, layers } = recovery;
        for (frame, volume) in &work.frames {
            self.show_frame(*frame)?;
            let (step, written) = self.overwrite("Recover scan", Layer::Scan, volume.texels())?;
            self.record(step, written);
        }
        let was_alone = layers.len() == 1 && work.notes.active.is_none();
        let mut ids = self.match_open_layers(&layers, was_alone);
        for layer in layers {
            let number = layer.notes.number;
            let id = self.recover_layer(layer, ids.get(&number).copied())?;
            ids.insert(number, id);
        }
        let id_of = |number: Option<u32>| ids.get(&number?).copied();
        if let Some(active) = id_of(work.notes.active) {
            self.activate_label_layer(active)?;
            self.set_reference_label_layer(id_of(work.notes.reference));
        }
        if work.notes.clears_header {
            self.clear_header_text();
        }
        self.warnings.extend(work.warnings);

        // The old journal goes only once the new one holds the same work.
        if !self.flush_journal() {
            return Ok(());
        }
        if work.lacking.is_empty() {
            abandoned.discard()?;
        } else {
            let advice = "Put that file back and open the scan again to get the rest.";
            self.warnings.push(advice.to_owned());
            abandoned.keep_layers(&work.lacking, self.original()?)?;
        }
        Ok(())
    }

    /// The open layer that each recovered one replaces, by its number: the one with its file and name,
    /// or else with either. A layer that was alone replaces the only one there is.
    fn match_open_layers(
        &self,
        layers: &[LayerToRecover],
        was_alone: bool,
    ) -> BTreeMap<u32, LabelLayerId> {
        let mut open = self.label_layers();
        let replaces_any = was_alone && open.len() == 1;
        let rules: [Rule; 4] = [
            &|layer, open| layer.has_file_of(open) && layer.has_name_of(open),
            &LayerToRecover::has_file_of,
            &LayerToRecover::has_name_of,
            &|_, _| replaces_any,
        ];
        let mut ids = BTreeMap::new();
        for rule in rules {
            for layer in layers {
                if !ids.contains_key(&layer.notes.number)
                    && let Some(index) = open.iter().position(|open| rule(layer, open))
                {
                    ids.insert(layer.notes.number, open.remove(index).id);
                }
            }
        }
        ids
    }

    fn recover_layer(
        &mut self,
        layer: LayerToRecover,
        replaced: Option<LabelLayerId>,
    ) -> Result<LabelLayerId> {
        let LayerToRecover { notes, mut labels, names, is_edited } = layer;
        let id = match replaced {
            Some(id) => id,
            // A layer that is just as its file holds it needs no step.
            None => self.add_label_layer("", labels.take_if(|_| !is_edited))?,
        };
        if labels.is_some() || names.is_some() {
            self.activate_label_layer(id)?;
        }
        match (labels, names) {
            (Some(labels), names) => self.recover_labels(labels, names, is_edited)?,
            (None, Some(names)) => self.import_label_names(names)?,
            (None, None) => {}
        }
        self.labels.rename(id, notes.name.as_deref().unwrap_or_default());
        self.show_label_layer(id, !notes.is_hidden);
        Ok(id)
    }

    fn recover_labels(
        &mut self,
        labels: OpenedLabels,
        names: Option<LabelTable>,
        is_edited: bool,
    ) -> Result<()> {
        let id = self.labels.active().id;
        let writer_before = self.history.last_writer(DocumentLayer::Labels(id));
        // Give codes to the voxels' numbers and the names' numbers together, or the names could
        // take codes that the voxels need.
        let named = names.iter().flat_map(|names| names.by_number().into_keys());
        self.include_numbers(labels.numbers_in_use().into_iter().chain(named))?;
        let labels = labels.recoded(self.label_numbers())?;
        let names = names.map(|names| names.recoded(self.label_numbers()));
        self.replace_labels("Recover labels", &labels, names)?;
        let writer = self.history.last_writer(DocumentLayer::Labels(id));
        let saved = &mut self.labels.active_mut().saved;
        if !is_edited {
            saved.set_saved_at(Some(writer));
        } else if writer == writer_before {
            // Recovery changed no voxel, as when all labels had been erased. The layer still
            // differs from its file, so it is unsaved.
            saved.set_saved_at(None);
        }
        if let Some(journal) = &mut self.journal {
            let file = labels.file.on_disk().map(|file| LastSave::fitted(file, labels.file.fit()));
            journal.restart_layer(id, file.map(|file| file.at_layer(labels.file.layer())));
        }
        if is_edited {
            self.journal_every_brick(id);
        }
        Ok(())
    }
}
