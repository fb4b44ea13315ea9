//! Every step since the file was opened, which tells whether a layer has unsaved work. The editor's
//! own history cannot, because it drops old steps.

use voxcarve_edit::{Edit, Layer, Step};

/// A step without its voxels.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// `None` if no recipe could replay it.
    pub edit: Option<Edit>,
    id: u64,
    layers: [bool; 2],
}

/// Names the contents of a layer, by the last step that changed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(Option<u64>);

#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<Entry>,
    done: usize,
}

impl Ledger {
    pub fn record(&mut self, step: &Step) {
        let changes = |layer| step.bricks.iter().any(|changed| changed.layer == layer);
        self.entries.truncate(self.done);
        self.entries.push(Entry {
            name: step.name.clone(),
            edit: step.edit.clone(),
            id: step.id,
            layers: [Layer::Scan, Layer::Labels].map(changes),
        });
        self.done += 1;
    }

    pub fn undo(&mut self) {
        self.done -= 1;
    }

    pub fn redo(&mut self) {
        self.done += 1;
    }

    pub fn done(&self) -> &[Entry] {
        &self.entries[..self.done]
    }

    pub fn revision(&self, layer: Layer) -> Revision {
        let last = self.done().iter().rfind(|entry| entry.layers[layer as usize]);
        Revision(last.map(|entry| entry.id))
    }
}
