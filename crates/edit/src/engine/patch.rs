//! What a step needs to be undone, or redone: the other contents of the bricks that it changed.

use voxcarve_volume::{ExactValues, Texels, VoxelBox};

use super::Engine;
use super::kept::KeptBricks;
use super::read::Batch;
use super::transfer::{BRICKS_PER_BLOCK, Compressed};
use crate::backend::{Scratch, Slot, Target, Write};
use crate::error::Result;
use crate::plan::Selection;
use crate::{Layer, LayerChange};

pub struct Patch {
    pub layer: Layer,
    pub frame: usize,
    pub bricks: Vec<u32>,
    pub changed: u64,
    /// The pool memory that counts against the budget.
    pub device_bytes: u64,
    pub host_bytes: u64,
    contents: Contents,
    /// The frame's other exact values, if the step changed them.
    exact: Option<KeptValues>,
}

struct KeptValues {
    values: ExactValues,
    /// The memory that the frame's present values do not share.
    bytes: u64,
}

impl Patch {
    /// All the host memory that counts against the budget.
    pub fn total_host_bytes(&self) -> u64 {
        self.host_bytes + self.exact.as_ref().map_or(0, |kept| kept.bytes)
    }
}

enum Contents {
    Slots(Vec<Slot>),
    Compressed(Compressed),
}

impl Engine {
    /// Ends the draft, keeping the voxels as they are, and returns what would put them back.
    pub(super) fn end_draft(&mut self) -> Patch {
        let layer = self.draft.layer;
        self.slots[layer as usize].release_all(&self.draft.kept.drop_unchanged());
        let KeptBricks { bricks, slots, .. } = std::mem::take(&mut self.draft.kept);
        self.draft.edit = None;
        self.draft.is_withdrawn = false;
        self.draft.exact = None;
        self.draft.rounding = None;
        self.draft.first_extents = None;
        self.proposal = None;
        self.seed_boxes.clear();
        self.forget_masks_of_draft();
        Patch {
            layer,
            frame: if layer == Layer::Scan { self.frames.shown() } else { 0 },
            bricks,
            changed: std::mem::take(&mut self.draft.changed),
            device_bytes: (slots.len() * self.slot_bytes(layer)) as u64,
            host_bytes: 0,
            contents: Contents::Slots(slots),
            exact: None,
        }
    }

    /// Ends the draft as a new step, which marks its frame as edited and leaves first copies.
    pub fn commit_draft(&mut self) -> Patch {
        let changed = self.draft.changed_values();
        let exact = self.draft.exact.take();
        let mut patch = Patch { changed, ..self.end_draft() };
        self.note_replaced_labels(&patch);
        if patch.layer != Layer::Scan || patch.changed == 0 {
            return patch;
        }
        self.frames.edited.insert(patch.frame);
        patch.exact = exact.map(|draft| self.replace_exact_values(draft.values));
        if let Contents::Slots(slots) = &patch.contents
            && self.keeps_history
        {
            let shared = self.keep_first_copies(&patch, slots);
            // With one frame the first copies never leave the pool, so sharing them costs nothing.
            if self.frames.count() == 1 {
                patch.device_bytes -= (shared * self.slot_bytes(Layer::Scan)) as u64;
            }
        }
        patch
    }

    /// Exchanges a patch's contents with the layer's, showing its frame.
    pub fn swap(&mut self, patch: &mut Patch) -> Result<()> {
        self.go_to(patch)?;
        let sources = self.unpack(patch)?;
        self.write_from_slots(&patch.bricks, &sources)?;
        let exact = patch.exact.take().map(|kept| self.replace_exact_values(kept.values));
        let replaced = std::mem::replace(patch, Patch { exact, ..self.end_draft() });
        // Undo can reach back past the step that opened the labels.
        self.note_replaced_labels(patch);
        self.discard(replaced);
        Ok(())
    }

    fn note_replaced_labels(&mut self, patch: &Patch) {
        if let (Layer::Labels, Contents::Slots(slots)) = (patch.layer, &patch.contents)
            && self.keeps_history
        {
            self.keep_opened_labels(&patch.bricks, slots);
        }
    }

    /// Gives the shown frame other exact values, and returns those that it had.
    fn replace_exact_values(&mut self, values: ExactValues) -> KeptValues {
        let present = &mut self.exact[self.frames.shown()];
        let values = std::mem::replace(present, values);
        KeptValues { bytes: values.bytes_apart_from(present) as u64, values }
    }

    /// Overwrites whole bricks of the draft's layer.
    pub(super) fn write_from_slots(&mut self, bricks: &[u32], sources: &[Slot]) -> Result<()> {
        let everything = Selection::of_box(self.scan.grid.bounds());
        self.write(bricks, sources, &everything, &Write::exactly(Target::SourceBrick))
    }

    /// Takes back a patch that has not gone to history. Unlike [`Self::swap`] it needs no new slots,
    /// so it works when the back end's memory has run out.
    pub fn revert(&mut self, patch: Patch) -> Result<()> {
        self.go_to(&patch)?;
        self.roll_back()?;
        if let Some(kept) = patch.exact {
            self.replace_exact_values(kept.values);
        }
        match patch.contents {
            Contents::Slots(slots) => {
                self.draft.kept = KeptBricks::of_slots(patch.bricks, slots);
                self.roll_back()
            }
            Contents::Compressed(contents) => {
                let mut texels = self.device.take_layer(patch.layer)?;
                let pasted = self.paste(patch.layer, &patch.bricks, &contents, &mut texels);
                self.device.set_layer(patch.layer, &mut texels)?;
                let grid = self.scan.grid.bricks();
                let boxes = patch.bricks.iter().map(|&brick| grid.bounds(brick));
                let bounds = boxes.fold(VoxelBox::EMPTY, |all, one| all.union(&one));
                self.record(patch.layer, LayerChange { bounds, bricks: patch.bricks });
                pasted
            }
        }
    }

    /// Overwrites bricks of a whole layer that is in host memory.
    fn paste(
        &self,
        layer: Layer,
        bricks: &[u32],
        contents: &Compressed,
        texels: &mut Texels,
    ) -> Result<()> {
        let grid = self.scan.grid;
        // Blocks are small, so this works when memory has run out.
        for (index, bricks) in bricks.chunks(BRICKS_PER_BLOCK).enumerate() {
            let mut bytes = vec![0; bricks.len() * self.slot_bytes(layer)];
            contents.read_batch(index * BRICKS_PER_BLOCK, &mut bytes)?;
            let batch = Batch { bricks: bricks.to_vec(), bytes: Scratch::Host(bytes) };
            batch.paste(&grid.bricks(), &grid.bounds(), texels)?;
        }
        Ok(())
    }

    /// Moves the draft to a patch's frame and layer.
    fn go_to(&mut self, patch: &Patch) -> Result<()> {
        if patch.layer == Layer::Scan {
            self.show_frame(patch.frame)?;
        }
        self.draft_on(patch.layer)
    }

    pub fn discard(&mut self, patch: Patch) {
        if let Contents::Slots(slots) = patch.contents {
            self.slots[patch.layer as usize].release_all(&slots);
        }
    }

    /// Moves patches to host memory, compressed, if that frees any of the pool.
    pub fn pack(&mut self, patches: &mut [Patch]) -> Result<()> {
        for patch in patches.iter_mut().filter(|patch| patch.device_bytes > 0) {
            let Contents::Slots(slots) = &patch.contents else { continue };
            let compressed = self.compress(patch.layer, slots)?;
            self.slots[patch.layer as usize].release_all(slots);
            patch.device_bytes = 0;
            patch.host_bytes = compressed.bytes();
            patch.contents = Contents::Compressed(compressed);
        }
        Ok(())
    }

    /// Brings a patch back from host memory, if it is there, and returns its slots.
    fn unpack(&mut self, patch: &mut Patch) -> Result<Vec<Slot>> {
        let slots = match &patch.contents {
            Contents::Slots(slots) => return Ok(slots.clone()),
            Contents::Compressed(compressed) => self.decompress(patch.layer, compressed)?,
        };
        patch.device_bytes = (slots.len() * self.slot_bytes(patch.layer)) as u64;
        patch.host_bytes = 0;
        patch.contents = Contents::Slots(slots.clone());
        Ok(slots)
    }
}
