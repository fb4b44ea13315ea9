//! What is unsaved, and which files hold each layer.

use std::path::{Path, PathBuf};

use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, Saved};

use super::Document;
use crate::label_layer::LabelLayer;
use crate::layers::{Destinations, DocumentLayer};
use crate::saved_files::SavedFiles;

impl Document {
    /// The scan, and then each label layer.
    pub fn layers(&self) -> Vec<DocumentLayer> {
        let labels = self.labels.all().iter().filter(|_| self.has_labels());
        let labels = labels.map(|layer| DocumentLayer::Labels(layer.id));
        [DocumentLayer::Scan].into_iter().chain(labels).collect()
    }

    /// The scan, or the label layer that is active now.
    pub fn layer_of(&self, layer: Layer) -> DocumentLayer {
        match layer {
            Layer::Scan => DocumentLayer::Scan,
            Layer::Labels => DocumentLayer::Labels(self.labels.active().id),
        }
    }

    fn saved(&self, layer: DocumentLayer) -> Option<&SavedFiles> {
        match layer {
            DocumentLayer::Scan => Some(&self.saved_scan),
            DocumentLayer::Labels(id) => Some(&self.labels.get(id).ok()?.saved),
        }
    }

    pub(super) fn saved_mut(&mut self, layer: DocumentLayer) -> Option<&mut SavedFiles> {
        match layer {
            DocumentLayer::Scan => Some(&mut self.saved_scan),
            DocumentLayer::Labels(id) => Some(&mut self.labels.get_mut(id).ok()?.saved),
        }
    }

    /// Whether the scan, or the active labels, hold work that no file does.
    pub fn is_unsaved(&self, layer: Layer) -> bool {
        self.is_layer_unsaved(self.layer_of(layer))
    }

    /// Whether a layer holds work that no file does.
    pub fn is_layer_unsaved(&self, layer: DocumentLayer) -> bool {
        let has_new_names = match layer {
            DocumentLayer::Scan => false,
            DocumentLayer::Labels(id) => self.labels.get(id).is_ok_and(|it| it.names.is_unsaved()),
        };
        let last_writer = self.history.last_writer(layer);
        has_new_names || self.saved(layer).is_some_and(|saved| !saved.is_saved_at(last_writer))
    }

    /// Whether any layer holds such work.
    pub fn has_unsaved_work(&self) -> bool {
        self.layers().into_iter().any(|layer| self.is_layer_unsaved(layer))
    }

    /// Where the scan, or the active labels, were last saved.
    pub fn last_written(&self, layer: Layer) -> Option<&Path> {
        self.saved(self.layer_of(layer))?.last_written().map(Saved::path)
    }

    /// What is known of the file that saving to `path` would replace, if that is one of the scan's
    /// or, for the labels, one of any label layer's.
    pub fn known_file(&self, layer: Layer, path: &Path) -> Option<&Saved> {
        match layer {
            Layer::Scan => self.saved_scan.replaced_by(path),
            Layer::Labels => self.labels.all().iter().find_map(|it| it.saved.replaced_by(path)),
        }
    }

    /// The same, of just one layer's files.
    pub fn known_file_of(&self, layer: DocumentLayer, path: &Path) -> Option<&Saved> {
        self.saved(layer)?.replaced_by(path)
    }

    /// Where Save puts a layer without asking.
    pub fn destination(&self, layer: DocumentLayer) -> Option<&Path> {
        match layer {
            DocumentLayer::Scan => self.saved_scan.destination.as_deref(),
            DocumentLayer::Labels(id) => self.labels.destination_of(self.labels.get(id).ok()?),
        }
    }

    /// Sets where Save puts a layer, and notes the file there, to tell if something else writes it.
    pub fn set_destination(&mut self, layer: DocumentLayer, path: Option<PathBuf>) {
        if let Some(saved) = self.saved_mut(layer) {
            saved.set_destination(path);
        }
    }

    /// The destinations of the scan and of the active labels.
    pub fn destinations(&self) -> Destinations {
        let of = |layer| self.destination(self.layer_of(layer)).map(Path::to_owned);
        Destinations { scan: of(Layer::Scan), labels: of(Layer::Labels) }
    }

    /// Sets the destinations of the scan and of the active labels, which need not exist yet.
    pub fn set_destinations(&mut self, destinations: &Destinations) {
        for layer in [Layer::Scan, Layer::Labels] {
            self.set_destination(self.layer_of(layer), destinations[layer].clone());
        }
    }

    /// Whether [`Self::clear_header_text`] has been called.
    pub fn has_cleared_header(&self) -> bool {
        self.header_clearings > 0
    }

    /// Leaves the header's text and extensions out of what is saved from now on.
    pub fn clear_header_text(&mut self) {
        self.header_clearings += 1;
        self.origin.clear_header_text();
        self.saved_scan.set_saved_at(None);
        for layer in self.labels.all_ever_mut() {
            // An inactive layer whose header has no text need not be saved again.
            let is_affected =
                |file: &&mut LabelFile| layer.parked.is_none() || file.header().has_text();
            if let Some(file) = layer.source.file.as_mut().filter(is_affected) {
                *file = file.without_header_text();
                layer.saved.set_saved_at(None);
            }
        }
    }

    /// The file to save a layer through. Its header text is cleared here too, since the labels may
    /// have been loaded after [`Self::clear_header_text`].
    pub(super) fn label_file_to_save(&self, layer: &LabelLayer) -> Option<LabelFile> {
        let file = layer.source.file.as_ref()?;
        Some(if self.has_cleared_header() { file.without_header_text() } else { file.clone() })
    }
}
