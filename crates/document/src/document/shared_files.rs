//! Which label layers a save writes into each file.

use std::path::{Path, PathBuf};

use voxcarve_io::overwrites;

use super::Document;
use crate::label_layer::{LabelLayer, LabelLayerId};
use crate::layers::DocumentLayer;
use crate::origin::file_name;
use crate::snapshot::SaveFiles;

/// A label file that is to be written, with its layers in order.
pub(super) struct LabelOutput {
    pub path: PathBuf,
    pub layers: Vec<LabelLayerId>,
    pub is_segmentation: bool,
}

impl Document {
    /// A layer and those that came from the same segmentation file or were saved to it, in order.
    pub fn layers_sharing_file(&self, id: LabelLayerId) -> Vec<LabelLayerId> {
        self.labels.sharing_with(id).map(|layer| layer.id).collect()
    }

    /// These files, with the other layers that a save would write into them.
    pub fn with_shared_layers(&self, files: &SaveFiles) -> SaveFiles {
        let mut all = files.clone();
        for LabelOutput { path, layers, .. } in self.label_outputs(files) {
            for id in layers {
                all.entry(DocumentLayer::Labels(id)).or_insert_with(|| path.clone());
            }
        }
        all
    }

    /// How many of the layers that the file at `path` holds a save would leave out of it.
    pub fn layers_dropped_from(&self, path: &Path, files: &SaveFiles) -> usize {
        let output = self.label_outputs(files).into_iter().find(|output| output.path == path);
        output.and_then(|output| self.dropped_layers(&output)).map_or(0, |(dropped, _)| dropped)
    }

    /// Segmentation files come first, so that a layer that is in two files ends with its own.
    pub(super) fn label_outputs(&self, files: &SaveFiles) -> Vec<LabelOutput> {
        let mut outputs: Vec<LabelOutput> = Vec::new();
        for layer in self.labels.all().iter().filter(|layer| layer.source.file.is_some()) {
            let Some(path) = files.get(&DocumentLayer::Labels(layer.id)) else { continue };
            let is_segmentation = layer.holds_layers_in(path);
            let is_same =
                |output: &&mut LabelOutput| output.is_segmentation && output.path == *path;
            match outputs.iter_mut().find(is_same) {
                Some(output) => output.layers.push(layer.id),
                None => {
                    let layers = vec![layer.id];
                    outputs.push(LabelOutput { path: path.clone(), layers, is_segmentation });
                }
            }
        }
        outputs.sort_by_key(|output| !output.is_segmentation);
        let segmentations = outputs.iter().filter(|output| output.is_segmentation);
        let directed = Vec::from_iter(segmentations.flat_map(|output| output.layers.clone()));
        for output in outputs.iter_mut().filter(|output| output.is_segmentation) {
            let mut layers = self.labels.going_to(&output.path, &output.layers);
            layers.retain(|id| output.layers.contains(id) || !directed.contains(id));
            output.layers = layers;
        }
        outputs
    }

    /// Marks as unsaved the layers that a segmentation file held until it was saved with others.
    pub(super) fn note_displaced_layers(&mut self, path: &Path, saved: &[LabelLayerId]) {
        let was_there = |layer: &&LabelLayer| {
            layer.file().is_some_and(|(file, _)| overwrites(path, file.path()))
        };
        let ids = self.labels.all().iter().filter(was_there).map(|layer| layer.id);
        for id in Vec::from_iter(ids.filter(|id| !saved.contains(id))) {
            if let Ok(layer) = self.labels.get_mut(id) {
                layer.saved.set_saved_at(None);
                layer.saved.destination.take_if(|destination| overwrites(destination, path));
            }
            self.journal_layer_afresh(id);
        }
    }

    /// Says which layers of their files these outputs leave out.
    pub(super) fn omissions_in(&self, outputs: &[LabelOutput]) -> Vec<String> {
        let omission = |output: &LabelOutput| {
            if !output.is_segmentation {
                let layer = self.labels.get(*output.layers.first()?).ok()?;
                return self.layers_left_behind(&output.path, layer);
            }
            let (dropped, held) = self.dropped_layers(output)?;
            Some(format!(
                "{}: it is saved without {dropped} of the {held} label layers that it had",
                file_name(&output.path)
            ))
        };
        outputs.iter().filter_map(omission).collect()
    }

    fn layers_left_behind(&self, path: &Path, layer: &LabelLayer) -> Option<String> {
        let others = self.labels.sharing_with(layer.id).filter(|other| other.id != layer.id);
        let others = Vec::from_iter(others.map(|other| other.name.as_str()));
        (!others.is_empty()).then(|| {
            format!(
                "{}: this format holds one label layer, so it has {} and not {}; .seg.nrrd holds \
                 them all",
                file_name(path),
                layer.name,
                others.join(" or ")
            )
        })
    }

    /// How many layers an output's file loses, if any, and how many it held.
    fn dropped_layers(&self, output: &LabelOutput) -> Option<(usize, usize)> {
        let place_of = |&id: &LabelLayerId| self.labels.get(id).ok()?.source.shared.as_ref();
        let places = output.layers.iter().filter_map(place_of);
        let staying = Vec::from_iter(places.filter(|place| place.is_at(&output.path)));
        let held = staying.iter().map(|place| place.count).max()?;
        (held > staying.len()).then(|| (held - staying.len(), held))
    }
}
