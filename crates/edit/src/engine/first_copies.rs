//! The first copy of each brick that a step has changed, which `restore` reads.
//!
//! These are never dropped, so no budget can hold them. Only the shown frame's stay where edits run:
//! those of a 4D scan's other frames wait on the host, compressed.

use super::transfer::Compressed;
use super::{Engine, Patch};
use crate::Layer;
use crate::backend::{NO_SLOT, Slot};
use crate::error::Result;

/// The first copies of one frame.
pub struct FirstCopies {
    /// For every brick of the grid, the slot of its copy if that is in the pool.
    slots: Vec<Slot>,
    /// For every brick of the grid, whether its copy is in `on_host`. It may be in the pool too.
    is_on_host: Vec<bool>,
    on_host: Vec<HostCopies>,
}

struct HostCopies {
    bricks: Vec<u32>,
    contents: Compressed,
}

impl FirstCopies {
    fn new(brick_count: usize) -> Self {
        Self {
            slots: vec![NO_SLOT; brick_count],
            is_on_host: vec![false; brick_count],
            on_host: Vec::new(),
        }
    }
}

impl Engine {
    /// Shares a new step's slots, for the bricks that have no first copy yet. Returns how many.
    pub(super) fn keep_first_copies(&mut self, patch: &Patch, slots: &[Slot]) -> usize {
        let brick_count = self.scan.grid.bricks().total();
        let copies = self.first_copies.entry(patch.frame);
        let copies = copies.or_insert_with(|| FirstCopies::new(brick_count));
        let mut shared = 0;
        for (&brick, &slot) in patch.bricks.iter().zip(slots) {
            let brick = brick as usize;
            if copies.slots[brick] == NO_SLOT && !copies.is_on_host[brick] {
                copies.slots[brick] = slot;
                self.slots[Layer::Scan as usize].share(slot);
                shared += 1;
            }
        }
        shared
    }

    /// The slot of a brick's first copy in the shown frame, after [`Self::load_first_copies`].
    pub(super) fn first_copy_of(&self) -> impl Fn(u32) -> Slot {
        let copies = self.first_copies.get(&self.frames.shown());
        move |brick| copies.map_or(NO_SLOT, |copies| copies.slots[brick as usize])
    }

    /// Brings all first copies of the shown frame into the pool.
    pub(super) fn load_first_copies(&mut self) -> Result<()> {
        self.with_first_copies(self.frames.shown(), |engine, copies| {
            for HostCopies { bricks, contents } in &copies.on_host {
                if copies.slots[bricks[0] as usize] == NO_SLOT {
                    let slots = engine.decompress(Layer::Scan, contents)?;
                    for (&brick, slot) in bricks.iter().zip(slots) {
                        copies.slots[brick as usize] = slot;
                    }
                }
            }
            Ok(())
        })
    }

    /// Moves a frame's first copies out of the pool. Each is compressed only the first time.
    pub(super) fn unload_first_copies(&mut self, frame: usize) -> Result<()> {
        self.with_first_copies(frame, |engine, copies| {
            let is_new =
                |&brick: &usize| copies.slots[brick] != NO_SLOT && !copies.is_on_host[brick];
            let new = Vec::from_iter((0..copies.slots.len()).filter(is_new));
            if !new.is_empty() {
                let slots = Vec::from_iter(new.iter().map(|&brick| copies.slots[brick]));
                let contents = engine.compress(Layer::Scan, &slots)?;
                for &brick in &new {
                    copies.is_on_host[brick] = true;
                }
                let bricks = new.into_iter().map(|brick| brick as u32).collect();
                copies.on_host.push(HostCopies { bricks, contents });
            }
            for slot in copies.slots.iter_mut().filter(|slot| **slot != NO_SLOT) {
                engine.slots[Layer::Scan as usize].release(*slot);
                *slot = NO_SLOT;
            }
            Ok(())
        })
    }

    /// Lets `work` use both the engine and a frame's first copies, if it has any.
    fn with_first_copies(
        &mut self,
        frame: usize,
        work: impl FnOnce(&mut Self, &mut FirstCopies) -> Result<()>,
    ) -> Result<()> {
        let Some(mut copies) = self.first_copies.remove(&frame) else { return Ok(()) };
        let result = work(self, &mut copies);
        self.first_copies.insert(frame, copies);
        result
    }
}
