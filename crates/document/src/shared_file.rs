//! Which label layers belong in one segmentation file.

use std::path::{Path, PathBuf};

use voxcarve_io::{LabelFile, overwrites};

use crate::label_layer::{LabelLayer, LabelLayerId};
use crate::label_layers::LabelLayers;

/// A layer's place in the segmentation file that it was last read from or saved to. The layer keeps
/// this place when it is saved to a single-layer file, so that saving the other layers does not
/// drop it from the segmentation.
#[derive(Clone, Debug)]
pub(crate) struct SharedFile {
    pub path: PathBuf,
    pub index: usize,
    /// How many layers the file has.
    pub count: usize,
    /// The same for layers that were read or saved together. A file may be open twice.
    pub group: u64,
}

impl SharedFile {
    pub fn is_at(&self, path: &Path) -> bool {
        self.path == path || overwrites(path, &self.path)
    }
}

impl LabelLayer {
    fn group(&self) -> Option<u64> {
        Some(self.source.shared.as_ref()?.group)
    }

    /// Whether saving it under this name writes a segmentation.
    pub fn holds_layers_in(&self, path: &Path) -> bool {
        self.source.file.as_ref().is_some_and(|file| file.holds_layers_in(path))
    }
}

impl LabelLayers {
    /// The place of a layer that has just been read. It joins the earlier layers of its file.
    pub fn place_of(&mut self, file: &LabelFile) -> Option<SharedFile> {
        let path = file.on_disk().filter(|_| file.is_segmentation())?.path();
        let index = file.layer();
        let places = || self.all().iter().filter_map(|layer| layer.source.shared.as_ref());
        let latest = places().filter(|place| place.path == path).map(|place| place.group).max();
        let is_taken = |group| places().any(|place| place.group == group && place.index == index);
        let joined = latest.filter(|&group| index > 0 && !is_taken(group));
        let group = joined.unwrap_or_else(|| self.note_change());
        Some(SharedFile { path: path.to_owned(), index, count: file.layer_count(), group })
    }

    /// A layer and those that share its file, in their order.
    pub fn sharing_with(&self, id: LabelLayerId) -> impl Iterator<Item = &LabelLayer> {
        let group = self.get(id).ok().and_then(LabelLayer::group);
        self.all().iter().filter(move |it| it.id == id || group.is_some() && it.group() == group)
    }

    /// All the layers that go into a segmentation file with `chosen`, in their order: also those that
    /// share a file with them, and those that the file holds now.
    pub fn going_to(&self, path: &Path, chosen: &[LabelLayerId]) -> Vec<LabelLayerId> {
        let is_there = |layer: &&LabelLayer| layer.source.shared.iter().any(|it| it.is_at(path));
        let mut layers = Vec::from_iter(chosen.iter().flat_map(|&id| self.sharing_with(id)));
        if !layers.iter().any(is_there)
            && let Some(resident) = self.all().iter().find(is_there)
        {
            layers.extend(self.sharing_with(resident.id));
        }
        let mut ids = Vec::from_iter(layers.iter().map(|layer| layer.id));
        ids.sort();
        ids.dedup();
        ids
    }

    /// Notes that a segmentation file now holds just these layers.
    pub fn note_saved_together(&mut self, path: &Path, ids: &[LabelLayerId]) {
        // A removed layer that undo brings back belongs with them again.
        let places = ids.iter().filter_map(|&id| self.get(id).ok()?.source.shared.as_ref());
        let kept = places.filter(|place| place.is_at(path)).map(|place| place.group).next();
        let group = kept.unwrap_or_else(|| self.note_change());
        for (index, &id) in ids.iter().enumerate() {
            let Ok(layer) = self.get_mut(id) else { continue };
            let count = ids.len();
            layer.source.shared = Some(SharedFile { path: path.to_owned(), index, count, group });
            // Save must not take it back to the file that the others have left.
            let destination = layer.saved.destination.as_deref();
            if destination.is_some_and(|old| layer.holds_layers_in(old) && !overwrites(old, path)) {
                layer.saved.set_destination(Some(path.to_owned()));
            }
        }
    }

    /// Where Save puts a layer without asking, which may be where those that share its file go.
    pub fn destination_of<'a>(&'a self, layer: &'a LabelLayer) -> Option<&'a Path> {
        let of_other = |other: &'a LabelLayer| {
            other.saved.destination.as_deref().filter(|path| other.holds_layers_in(path))
        };
        let own = layer.saved.destination.as_deref();
        own.or_else(|| self.sharing_with(layer.id).find_map(of_other))
    }
}
