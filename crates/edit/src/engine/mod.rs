//! Edits on one back end, with no GL and no list of steps.
//!
//! The engine always has a *draft*: the bricks changed since the last step, each with a copy of its
//! first values. Every write starts from those, so an update replaces the one before it. Ending the
//! draft hands the copies over as a [`Patch`], and applying a patch is just one more draft.

mod draft;
mod exact;
mod first_copies;
mod frames;
mod grow;
mod host_writes;
mod kept;
mod masks;
mod move_draft;
mod opened_labels;
mod patch;
mod precision;
mod read;
mod segment;
mod shapes;
mod slots;
mod smoothing;
mod split;
mod table;
mod tally;
mod transfer;
mod update;
mod volumes;

use std::collections::HashMap;
use std::sync::Arc;

use voxcarve_interop::CudaError;
use voxcarve_volume::{BRICK_VOXELS, ExactValues, OutOfMemory, Progress};

use self::draft::Draft;
use self::first_copies::FirstCopies;
pub use self::frames::FrameStore;
use self::grow::SeedBoxes;
use self::masks::MaskCache;
pub use self::patch::Patch;
pub use self::read::{BrickCopy, owned};
pub use self::segment::Proposal;
use self::slots::Slots;
use self::tally::ExtentCache;
use crate::backend::{Device, Mask, MaskingVolume, NO_SLOT, Slot};
use crate::error::{Error, Result};
use crate::plan::ScanInfo;
use crate::{Changes, Fault, Layer, Options};

pub struct Engine {
    pub scan: ScanInfo,
    pub device: Box<dyn Device>,
    pub frames: FrameStore,
    /// What was written since the editor last took this.
    pub written: Changes,
    pub fault: Option<Fault>,
    pub peak_copy_bytes: usize,
    pub has_labels: bool,
    /// Whether the labels are a host's own texture, which it can write without the engine's knowing.
    pub host_shares_labels: bool,
    /// Makes drafts keep their first values though there is no history.
    pub keeps_copies_anyway: bool,
    /// The labels that a split gives out, in order, in place of rising numbers.
    pub island_labels: Option<Vec<u16>>,
    /// What updates on the caller's thread report to.
    pub progress: Progress,
    keeps_history: bool,
    slots: [Slots; 2],
    draft: Draft,
    /// The first copies of each edited frame.
    first_copies: HashMap<usize, FirstCopies>,
    /// For every brick of the grid, the slot of its labels as they were opened, if they changed.
    opened_labels: Vec<Slot>,
    /// The exact values of each frame. It is empty unless the texels are rounded.
    exact: Vec<ExactValues>,
    volumes: HashMap<String, MaskingVolume>,
    /// Masks that a host supplied as arrays. Edits name them as they name volumes.
    given_masks: HashMap<String, Arc<Mask>>,
    masks: MaskCache,
    proposal: Option<Proposal>,
    seed_boxes: SeedBoxes,
    extents: ExtentCache,
}

impl Engine {
    pub fn new(scan: ScanInfo, device: Box<dyn Device>, options: &Options) -> Self {
        Self {
            scan,
            device,
            frames: FrameStore::owning(Vec::new()),
            written: Changes::default(),
            fault: None,
            peak_copy_bytes: 0,
            has_labels: false,
            host_shares_labels: false,
            keeps_copies_anyway: false,
            island_labels: None,
            progress: Progress::default(),
            keeps_history: options.history.is_some(),
            slots: [Layer::Scan, Layer::Labels].map(Slots::new),
            draft: Draft::on(Layer::Scan),
            first_copies: HashMap::new(),
            opened_labels: vec![NO_SLOT; scan.grid.bricks().total()],
            exact: Vec::new(),
            volumes: HashMap::new(),
            given_masks: HashMap::new(),
            masks: MaskCache::default(),
            proposal: None,
            seed_boxes: SeedBoxes::default(),
            extents: ExtentCache::new(&scan.grid),
        }
    }

    pub fn require(&self, layer: Layer) -> Result<()> {
        if layer == Layer::Labels && !self.has_labels { Err(Error::NoLabels) } else { Ok(()) }
    }

    /// Gives back the memory that the last step needed only while it ran. Asking the system for
    /// memory takes longer than a threshold does, so some is kept if `spare_bytes` allows: enough
    /// slots for one step on the whole scan, and the scratch memory of a filter over it.
    pub fn release_memory(&mut self, spare_bytes: u64) {
        /// A field, and the slabs or masks beside it.
        const SCRATCH_BYTES_PER_VOXEL: usize = 5;
        let bricks = self.scan.grid.bricks().total();
        let allowed_bytes = usize::try_from(spare_bytes / 2).unwrap_or(usize::MAX);
        let kept_slots = bricks.min(allowed_bytes / self.slot_bytes(Layer::Scan));
        let [scan_slots, label_slots] = &mut self.slots;
        scan_slots.drop_empty_pages(kept_slots, &mut *self.device);
        label_slots.drop_empty_pages(0, &mut *self.device);
        let scratch_bytes = bricks * BRICK_VOXELS * SCRATCH_BYTES_PER_VOXEL;
        self.device.release_memory(scratch_bytes.min(allowed_bytes));
    }

    fn slot_bytes(&self, layer: Layer) -> usize {
        BRICK_VOXELS * self.scan.encoding_of(layer).texel_bytes()
    }

    /// Takes `count` slots, or none.
    fn reserve(&mut self, layer: Layer, count: usize) -> Result<Vec<Slot>> {
        let used_by = |layer| self.slots[layer as usize].in_use() * self.slot_bytes(layer);
        let bytes = used_by(Layer::Scan) + used_by(Layer::Labels) + count * self.slot_bytes(layer);
        let is_refused = match self.fault {
            Some(Fault::OutOfMemory) => true,
            Some(Fault::MemoryLimit(limit)) => bytes > limit,
            _ => false,
        };
        if is_refused && count > 0 {
            let doing = "reserving history (an injected fault)".to_owned();
            return Err(CudaError::OutOfMemory(doing).into());
        }
        let taken = self.slots[layer as usize].take(count, &mut *self.device);
        // After a failure, the pages that were allocated may fill the GPU. Free them, since even a
        // roll-back needs some memory.
        let taken = taken.inspect_err(|_| self.release_memory(0)).map_err(|error| match error {
            // The back end's error gives the size of one page. Report the whole request.
            Error::Memory(_) => OutOfMemory::needing(count * self.slot_bytes(layer)).into(),
            other => other,
        })?;
        self.peak_copy_bytes = self.peak_copy_bytes.max(bytes);
        Ok(taken)
    }
}
