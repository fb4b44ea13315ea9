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

/// The bricks of one frame or of the labels that a step wrote.
pub(super) struct Touched {
    pub layer: Layer,
    pub frame: usize,
    pub bricks: Vec<u32>,
}

impl Touched {
    pub fn by(step: &Step) -> Vec<Self> {
        let bricks = step.bricks.iter();
        bricks
            .map(|at| Self { layer: at.layer, frame: at.frame, bricks: at.bricks.clone() })
            .collect()
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<Entry>,
    done: usize,
    last_id: u64,
}

impl Ledger {
    pub fn record(&mut self, name: &str, edit: Option<Edit>, changed: &[Touched]) {
        let changes = |layer| changed.iter().any(|touched| touched.layer == layer);
        self.last_id += 1;
        self.entries.truncate(self.done);
        self.entries.push(Entry {
            name: name.to_owned(),
            edit,
            id: self.last_id,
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
