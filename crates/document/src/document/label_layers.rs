//! Listing, adding, activating and removing label layers.
//!
//! The editor has one label layer, so activating another exchanges their voxels. That is no step.
//! Each step knows its layer instead, and undo and redo activate that one first.

use std::collections::BTreeMap;
use std::sync::Arc;

use voxcarve_edit::Layer;
use voxcarve_io::{Header, LabelFile};
use voxcarve_volume::Volume;

use super::Document;
use super::labels::styles_after_loading;
use crate::error::{Error, Result};
use crate::history::Step;
use crate::label_layer::{LabelLayer, LabelLayerId, LabelLayerInfo, ParkedLabels, StoredLabels};
use crate::layers::DocumentLayer;
use crate::opened_labels::OpenedLabels;

impl Document {
    /// The label layers, in the order in which they were added.
    pub fn label_layers(&self) -> Vec<LabelLayerInfo<'_>> {
        let layers = self.labels.all().iter().filter(|_| self.has_labels());
        layers.map(|layer| self.describe(layer)).collect()
    }

    /// One of the label layers, unless it has been removed.
    pub fn label_layer(&self, id: LabelLayerId) -> Option<LabelLayerInfo<'_>> {
        self.labels.get(id).ok().map(|layer| self.describe(layer))
    }

    fn describe<'a>(&'a self, layer: &'a LabelLayer) -> LabelLayerInfo<'a> {
        let parked = layer.parked.as_ref();
        LabelLayerInfo {
            id: layer.id,
            name: &layer.name,
            is_active: parked.is_none(),
            is_shown: layer.is_shown,
            is_unsaved: self.is_layer_unsaved(DocumentLayer::Labels(layer.id)),
            file: layer.file().map(|(file, _)| file.path()),
            fit: layer.file().map(|(_, fit)| fit).unwrap_or_default(),
            layer_in_file: layer.layer_in_file(),
            is_in_segmentation: layer.source.shared.is_some(),
            opened_path: layer.source.opened.as_ref().map(|file| file.path()),
            destination: self.labels.destination_of(layer),
            names: &layer.names,
            texture: parked.map_or(self.texture(Layer::Labels), |parked| parked.texture.as_ref()),
            voxels: parked.map(|parked| &parked.voxels),
            revision: parked.map_or(0, |parked| parked.revision),
        }
    }

    /// Rises when a layer comes or goes, or its name, file, visibility or role changes.
    pub fn label_layers_revision(&self) -> u64 {
        self.labels.revision()
    }

    /// The layer that [`Layer::Labels`] means, if there are labels.
    pub fn active_label_layer(&self) -> Option<LabelLayerId> {
        self.has_labels().then(|| self.labels.active().id)
    }

    /// The layer that the active one is compared with, in place of its own opened labels.
    pub fn reference_label_layer(&self) -> Option<LabelLayerId> {
        self.labels.reference()
    }

    /// Chooses that layer. The active one cannot be its own reference.
    pub fn set_reference_label_layer(&mut self, id: Option<LabelLayerId>) {
        self.labels.set_reference(id);
    }

    /// Says whether a layer is drawn while another is active.
    pub fn show_label_layer(&mut self, id: LabelLayerId, is_shown: bool) {
        if let Ok(layer) = self.labels.get_mut(id) {
            layer.is_shown = is_shown;
            self.labels.note_change();
        }
    }

    /// Names a layer. A name that is taken gets a number, and a blank one changes nothing.
    pub fn rename_label_layer(&mut self, id: LabelLayerId, name: &str) {
        self.stop_masking_with(id);
        self.labels.rename(id, name);
    }

    /// Frees the editor's hold on a layer's voxels. The next edit that names it gives them again.
    fn stop_masking_with(&mut self, id: LabelLayerId) {
        let name = self.label_layer(id).map(|layer| Self::volume_name_of(&layer));
        if let (Some(name), Some(editor)) = (name, self.voxels.started_mut()) {
            editor.remove_volume(&name);
        }
    }

    /// The header that a layer is saved with.
    pub fn label_layer_header(&self, id: LabelLayerId) -> Option<&Header> {
        self.labels.get(id).ok()?.source.file.as_ref().map(LabelFile::header)
    }

    /// The file through which a layer is saved.
    pub fn label_layer_file(&self, id: LabelLayerId) -> Result<LabelFile> {
        self.label_file_to_save(self.labels.get(id)?).ok_or(Error::NoOriginal)
    }

    /// A layer's voxels, without an open transaction's changes. Only the active one's are copied.
    pub fn copy_label_layer(&mut self, id: LabelLayerId) -> Result<Arc<Volume>> {
        match &self.labels.get(id)?.parked {
            Some(parked) => Ok(parked.voxels.clone()),
            None => self.copy_layer(Layer::Labels).map(Arc::new),
        }
    }

    /// Adds a layer, empty or with a file's labels. It is active only if it is the first. With a
    /// blank name it is called after its file. After a failure, any of the file's layers that were
    /// already added stay, and nothing else has changed.
    pub fn add_label_layer(
        &mut self,
        name: &str,
        labels: Option<OpenedLabels>,
    ) -> Result<LabelLayerId> {
        self.check_not_colour()?;
        let added = match labels {
            Some(labels) => self.add_opened_layers(labels),
            None if self.has_labels() => self.add_empty_layer(),
            None => self.ensure_labels().map(|()| self.labels.active().id),
        };
        let id = added.map_err(Error::no_label_layer)?;
        self.labels.rename(id, name);
        Ok(id)
    }

    fn add_empty_layer(&mut self) -> Result<LabelLayerId> {
        let mut layer = self.labels.new_layer();
        layer.source.file = self.origin.header().map(LabelFile::new);
        let voxels = self.voxels.layout().empty_labels()?;
        self.insert_layer(layer, Arc::new(voxels))
    }

    /// Adds a layer and those that follow it in its file. Returns the first.
    pub(super) fn add_opened_layers(&mut self, mut labels: OpenedLabels) -> Result<LabelLayerId> {
        let further = std::mem::take(&mut labels.further_layers);
        let first = self.add_opened_layer(labels)?;
        for labels in further {
            self.add_opened_layer(labels)?;
        }
        Ok(first)
    }

    fn add_opened_layer(&mut self, labels: OpenedLabels) -> Result<LabelLayerId> {
        let labels = self.adopt_labels(labels)?;
        if !self.has_labels() {
            return self.start_with_labels(labels).map(|()| self.labels.active().id);
        }
        let mut layer = self.labels.new_layer();
        layer.names.replace(styles_after_loading(&layer.names, &labels, None));
        let stored = StoredLabels::of(&labels, self.labels.place_of(&labels.file));
        layer.note_read(&stored);
        layer.name = stored.source.default_name();
        layer.source = stored.source;
        let id = self.insert_layer(layer, Arc::new(labels.layer))?;
        self.warnings.extend(stored.notes);
        Ok(id)
    }

    /// Adds a copy of a layer, with its names and its header but no file, and so unsaved.
    pub fn duplicate_label_layer(&mut self, id: LabelLayerId) -> Result<LabelLayerId> {
        self.end_restyling();
        let voxels = self.copy_label_layer(id).map_err(Error::no_label_layer)?;
        let mut layer = self.labels.new_layer();
        let original = self.labels.get(id)?;
        layer.name = format!("{} copy", original.name);
        layer.names = original.names.unsaved_copy();
        layer.source.file.clone_from(&original.source.file);
        layer.saved.set_saved_at(None);
        self.insert_layer(layer, voxels).map_err(Error::no_label_layer)
    }

    fn insert_layer(&mut self, mut layer: LabelLayer, voxels: Arc<Volume>) -> Result<LabelLayerId> {
        let id = layer.id;
        let texture = self.voxels.label_texture_of(&voxels)?;
        let revision = self.labels.note_change();
        layer.parked =
            Some(ParkedLabels { voxels, texture, opened_bricks: BTreeMap::new(), revision });
        self.labels.insert(layer);
        self.journal_layer_afresh(id);
        Ok(id)
    }

    /// Makes a layer the one that edits read and write. No transaction may be open.
    pub fn activate_label_layer(&mut self, id: LabelLayerId) -> Result<()> {
        if self.labels.get(id)?.parked.is_none() {
            return Ok(());
        }
        self.end_restyling();
        self.stop_masking_with(id);
        let layer = self.labels.get_mut(id)?;
        let Some(parked) = &mut layer.parked else { return Ok(()) };
        let exchanged = self.voxels.exchange_labels(parked);
        exchanged.map_err(|cause| Error::NotActivated {
            layer: layer.name.clone(),
            cause: cause.into(),
        })?;
        let mut parked = layer.parked.take();
        if let Some(parked) = &mut parked {
            parked.revision = self.labels.note_change();
        }
        self.labels.active_mut().parked = parked;
        self.labels.set_active(id);
        self.label_files_loaded += 1;
        self.note_whole_layer(Layer::Labels);
        Ok(())
    }

    /// Removes a layer, as a step that can be undone. If it is active, its neighbour takes over.
    pub fn remove_label_layer(&mut self, id: LabelLayerId) -> Result<()> {
        self.end_restyling();
        let name = format!("Remove layer {}", self.labels.get(id)?.name);
        self.set_layer_aside(id)?;
        self.record(Step { name, removed_layer: Some(id), ..Step::default() }, Vec::new());
        Ok(())
    }

    pub(super) fn set_layer_aside(&mut self, id: LabelLayerId) -> Result<()> {
        if self.labels.active().id == id {
            let others =
                self.labels.all().iter().map(|layer| layer.id).filter(|&other| other != id);
            let (before, after): (Vec<_>, Vec<_>) = others.partition(|&other| other < id);
            let neighbour = before.last().or(after.first()).ok_or(Error::OnlyLabelLayer)?;
            self.activate_label_layer(*neighbour)?;
        }
        self.stop_masking_with(id);
        self.labels.remove(id)?;
        if let Some(journal) = &mut self.journal {
            journal.restart_layer(id, None);
        }
        Ok(())
    }

    pub(super) fn restore_layer(&mut self, id: LabelLayerId) -> Result<()> {
        let layer = self.labels.removed_mut(id)?;
        if let Some(parked) = &mut layer.parked {
            let texture = self.voxels.label_texture_of(&parked.voxels);
            parked.texture = texture.map_err(Error::no_label_layer)?;
        }
        // Another layer may have been saved over its file meanwhile.
        if layer.file().is_some_and(|(file, _)| file.changed_on_disk()) {
            layer.saved.set_saved_at(None);
            layer.saved.destination = None;
        }
        self.labels.restore(id);
        self.journal_layer_afresh(id);
        Ok(())
    }
}
