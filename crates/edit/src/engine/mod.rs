//! Edits on one back end, with no GL and no list of steps.
//!
//! The engine always has a *draft*: the bricks changed since the last step, each with a copy of its
//! first values. Every write starts from those, so an update replaces the one before it. Ending the
//! draft hands the copies over as a [`Patch`], and applying a patch is just one more draft.

mod draft;
mod frames;
mod masks;
mod patch;
mod read;
mod segment;
mod slots;
mod update;

use std::collections::HashMap;

use voxcarve_interop::CudaError;

use self::draft::Draft;
pub use self::frames::Frames;
use self::masks::MaskCache;
pub use self::patch::Patch;
pub use self::read::BrickCopy;
pub use self::segment::Proposal;
use self::slots::Slots;
use crate::backend::{Device, Slot, Source};
use crate::error::{Error, Result};
use crate::plan::ScanInfo;
use crate::{Changes, Fault, Layer};

pub struct Engine {
    pub scan: ScanInfo,
    pub device: Box<dyn Device>,
    pub frames: Frames,
    /// What was written since the editor last took this.
    pub written: Changes,
    pub fault: Option<Fault>,
    has_labels: bool,
    keeps_history: bool,
    slots: [Slots; 2],
    draft: Draft,
    /// For each edited frame, the slot of each brick's first copy.
    originals: HashMap<usize, Vec<Slot>>,
    masks: MaskCache,
    proposal: Option<Proposal>,
}

impl Engine {
    pub fn new(scan: ScanInfo, device: Box<dyn Device>, keeps_history: bool) -> Self {
        Self {
            scan,
            device,
            frames: Frames::default(),
            written: Changes::default(),
            fault: None,
            has_labels: false,
            keeps_history,
            slots: [Layer::Scan, Layer::Labels].map(Slots::new),
            draft: Draft::new(scan.grid.bricks().total()),
            originals: HashMap::new(),
            masks: MaskCache::default(),
            proposal: None,
        }
    }

    pub fn add_labels(&mut self, source: Source) -> Result<()> {
        self.device.add_layer(Layer::Labels, source)?;
        self.has_labels = true;
        Ok(())
    }

    pub fn require(&self, layer: Layer) -> Result<()> {
        if layer == Layer::Labels && !self.has_labels { Err(Error::NoLabels) } else { Ok(()) }
    }

    /// Gives back the memory that the last step needed only while it ran. Asking the system for
    /// memory costs more than a threshold does, so as far as `spare_bytes` allows there stays room
    /// for one whole-volume step, and for a copy of it on its way to the host.
    pub fn release_memory(&mut self, spare_bytes: u64) {
        let slot_bytes = self.slot_bytes(Layer::Scan);
        let each_bytes =
            (spare_bytes / 2).min((self.draft.copies.len() * slot_bytes) as u64) as usize;
        for (slots, spare) in self.slots.iter_mut().zip([each_bytes / slot_bytes, 0]) {
            slots.drop_empty_pages(spare, &mut *self.device);
        }
        self.device.release_memory(each_bytes);
    }

    fn reserve(&mut self, layer: Layer, count: usize) -> Result<Vec<Slot>> {
        if count > 0 && self.fault == Some(Fault::OutOfMemory) {
            return Err(
                CudaError::OutOfMemory("reserving history (an injected fault)".to_owned()).into()
            );
        }
        let taken = self.slots[layer as usize].take(count, &mut *self.device);
        // The pages that it did get have filled the GPU, and even a roll-back needs a little.
        taken.inspect_err(|_| self.release_memory(0))
    }
}
