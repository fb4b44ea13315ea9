//! Reading a project's label files, of which several entries may name one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use voxcarve_document::OpenedLabels;
use voxcarve_io::Header;
use voxcarve_volume::Progress;

use super::format::LabelLayerEntry;

/// A file's layers. Those that an entry has taken are `None`.
type Layers = Vec<Option<OpenedLabels>>;

/// The files that have been read.
#[derive(Default)]
pub(super) struct LabelFiles(BTreeMap<PathBuf, Layers>);

impl LabelFiles {
    /// The layers of an entry's file. A file of several layers is read only once, unless the entry
    /// names a layer that another entry has taken.
    pub fn read(
        &mut self,
        entry: &LabelLayerEntry,
        scan: &Header,
        progress: &Progress,
    ) -> voxcarve_document::Result<&mut Layers> {
        let layers = self.0.entry(entry.file.clone()).or_default();
        let is_taken = entry.layer.and_then(|layer| layers.get(layer)).is_some_and(Option::is_none);
        if layers.len() < 2 || is_taken {
            let read = OpenedLabels::read_layers(&entry.file, scan, entry.fit, progress)?;
            *layers = read.into_iter().map(Some).collect();
        }
        Ok(layers)
    }
}

impl LabelLayerEntry {
    /// The layers that it stands for, each with an entry of its own.
    pub(super) fn take_from(&self, layers: &mut Layers) -> Result<Vec<(Self, OpenedLabels)>> {
        let last = layers.len() - 1;
        let wanted = self.layer.map_or(0..=last, |layer| layer..=layer);
        let first = *wanted.start();
        let file = self.file.display();
        ensure!(first <= last, "{file}: there is no layer {first}; the last is {last}");
        let further = Self {
            saved_in_place: self.saved_in_place,
            hidden: self.hidden,
            ..Self::new(self.file.clone(), self.fit)
        };
        let take = |index: usize| {
            let entry = if index == first { self } else { &further };
            Some((entry.clone(), layers[index].take()?))
        };
        Ok(wanted.filter_map(take).collect())
    }
}
