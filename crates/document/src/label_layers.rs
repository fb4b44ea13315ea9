//! The list of a document's label layers, one of which is active.

use std::collections::BTreeSet;

use voxcarve_io::LabelNumbers;

use crate::error::{Error, Result};
use crate::label_layer::{LabelLayer, LabelLayerId, LabelSource};

/// There is always an active layer, which holds names and a destination even before it has voxels.
pub(crate) struct LabelLayers {
    /// In the order in which they were added, which is that of their ids.
    list: Vec<LabelLayer>,
    /// Those that undo or redo can bring back.
    removed: Vec<LabelLayer>,
    active: LabelLayerId,
    reference: Option<LabelLayerId>,
    last_id: u32,
    revision: u64,
    /// Codes that were handed out, though they may not be listed yet.
    reserved_codes: BTreeSet<u16>,
}

impl Default for LabelLayers {
    fn default() -> Self {
        let active = LabelLayerId(0);
        Self {
            list: vec![LabelLayer::new(active)],
            removed: Vec::new(),
            active,
            reference: None,
            last_id: active.0,
            revision: 0,
            reserved_codes: BTreeSet::new(),
        }
    }
}

impl LabelLayers {
    pub fn all(&self) -> &[LabelLayer] {
        &self.list
    }

    /// Every layer, with those that are removed.
    pub fn all_ever_mut(&mut self) -> impl Iterator<Item = &mut LabelLayer> {
        self.list.iter_mut().chain(&mut self.removed)
    }

    fn index_of(&self, id: LabelLayerId) -> Result<usize> {
        self.list.iter().position(|layer| layer.id == id).ok_or(Error::NoSuchLabelLayer)
    }

    pub fn get(&self, id: LabelLayerId) -> Result<&LabelLayer> {
        Ok(&self.list[self.index_of(id)?])
    }

    pub fn get_mut(&mut self, id: LabelLayerId) -> Result<&mut LabelLayer> {
        let index = self.index_of(id)?;
        Ok(&mut self.list[index])
    }

    pub fn active(&self) -> &LabelLayer {
        self.get(self.active).expect("the active layer is never removed")
    }

    pub fn active_mut(&mut self) -> &mut LabelLayer {
        self.get_mut(self.active).expect("the active layer is never removed")
    }

    /// If the reference becomes active, the two change places, so that the same differences show.
    pub fn set_active(&mut self, id: LabelLayerId) {
        if self.reference == Some(id) {
            self.reference = Some(self.active);
        }
        self.active = id;
        self.note_change();
    }

    pub fn reference(&self) -> Option<LabelLayerId> {
        self.reference
    }

    pub fn set_reference(&mut self, id: Option<LabelLayerId>) {
        self.reference = id.filter(|&id| id != self.active && self.get(id).is_ok());
        self.note_change();
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns the new revision.
    pub fn note_change(&mut self) -> u64 {
        self.revision += 1;
        self.revision
    }

    /// A layer that is not in the list yet.
    pub fn new_layer(&mut self) -> LabelLayer {
        self.last_id += 1;
        let mut layer = LabelLayer::new(LabelLayerId(self.last_id));
        layer.names.set_numbers(self.numbers());
        layer
    }

    /// What the codes of all layers stand for.
    pub fn numbers(&self) -> &LabelNumbers {
        self.active().names.numbers()
    }

    pub fn set_numbers(&mut self, numbers: &LabelNumbers) {
        self.all_ever_mut().for_each(|layer| layer.names.set_numbers(numbers));
    }

    pub fn reserve_code(&mut self, code: u16) {
        self.reserved_codes.insert(code);
    }

    /// The codes that must keep their numbers.
    pub fn codes_in_use(&self) -> BTreeSet<u16> {
        let listed = self.list.iter().chain(&self.removed).flat_map(|it| it.names.ever_listed());
        listed.chain(&self.reserved_codes).copied().collect()
    }

    pub fn insert(&mut self, mut layer: LabelLayer) {
        layer.name = self.free_name(&layer.name, layer.id);
        let index = self.list.partition_point(|other| other.id < layer.id);
        self.list.insert(index, layer);
        self.note_change();
    }

    /// A blank name changes nothing.
    pub fn rename(&mut self, id: LabelLayerId, wanted: &str) {
        let name = self.free_name(wanted.trim(), id);
        if let Some(layer) = self.get_mut(id).ok().filter(|_| !name.is_empty()) {
            layer.name = name;
            self.note_change();
        }
    }

    /// A name that another layer has gets a number.
    fn free_name(&self, wanted: &str, id: LabelLayerId) -> String {
        let mut name = wanted.to_owned();
        let mut number = 1;
        while self.list.iter().any(|layer| layer.id != id && layer.name == name) {
            number += 1;
            name = format!("{wanted} {number}");
        }
        name
    }

    /// Exchanges the active layer's source for another. If the layer was named after the old file,
    /// it is renamed after the new one.
    pub fn swap_source(&mut self, other: &mut LabelSource) {
        let follows = self.active().name == self.active().source.default_name();
        std::mem::swap(&mut self.active_mut().source, other);
        if follows {
            self.rename(self.active, &self.active().source.default_name());
        }
        self.note_change();
    }

    /// Sets aside a layer that is not active, and frees its texture.
    pub fn remove(&mut self, id: LabelLayerId) -> Result<()> {
        let mut layer = self.list.remove(self.index_of(id)?);
        if let Some(parked) = &mut layer.parked {
            parked.texture = None;
        }
        self.removed.push(layer);
        self.reference.take_if(|reference| *reference == id);
        self.note_change();
        Ok(())
    }

    pub fn removed_mut(&mut self, id: LabelLayerId) -> Result<&mut LabelLayer> {
        self.removed.iter_mut().find(|layer| layer.id == id).ok_or(Error::NoSuchLabelLayer)
    }

    pub fn restore(&mut self, id: LabelLayerId) {
        if let Some(index) = self.removed.iter().position(|layer| layer.id == id) {
            let layer = self.removed.remove(index);
            self.insert(layer);
        }
    }

    /// Drops the removed layers that no step can bring back.
    pub fn drop_removed(&mut self, can_return: impl Fn(LabelLayerId) -> bool) {
        self.removed.retain(|layer| can_return(layer.id));
    }
}
