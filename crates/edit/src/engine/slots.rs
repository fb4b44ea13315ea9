//! Which slots of a back end's pool are in use. A slot can have two holders, since the copy that
//! undoes a brick's first change is also the one that `restore` reads.
//!
//! An edit of a whole volume takes tens of thousands of slots, so taking them touches nothing but
//! the free list, and pages are counted only when there may be some to drop.

use crate::Layer;
use crate::backend::{Device, SLOTS_PER_PAGE, Slot};
use crate::error::Result;

/// Empty pages to keep, so that a stroke seldom has to allocate.
const SPARE_PAGES: usize = 2;

pub struct Slots {
    layer: Layer,
    /// For each slot, its holders after the first.
    sharers: Vec<u8>,
    has_page: Vec<bool>,
    free: Vec<Slot>,
    /// No more pages than this are empty. It is unknown once a slot has been freed.
    most_empty_pages: Option<usize>,
}

impl Slots {
    pub fn new(layer: Layer) -> Self {
        Self {
            layer,
            sharers: Vec::new(),
            has_page: Vec::new(),
            free: Vec::new(),
            most_empty_pages: None,
        }
    }

    pub fn in_use(&self) -> usize {
        self.has_page.iter().filter(|&&has_page| has_page).count() * SLOTS_PER_PAGE
            - self.free.len()
    }

    /// Takes all the slots, or none.
    pub fn take(&mut self, count: usize, device: &mut dyn Device) -> Result<Vec<Slot>> {
        let mut page = 0;
        while self.free.len() < count {
            page += self.has_page[page..].iter().take_while(|&&has_page| has_page).count();
            device.add_page(self.layer, page)?;
            self.has_page.resize(self.has_page.len().max(page + 1), false);
            self.sharers.resize(self.has_page.len() * SLOTS_PER_PAGE, 0);
            self.has_page[page] = true;
            self.most_empty_pages = None;
            self.free
                .extend((page * SLOTS_PER_PAGE) as Slot..((page + 1) * SLOTS_PER_PAGE) as Slot);
        }
        Ok(self.free.split_off(self.free.len() - count))
    }

    pub fn share(&mut self, slot: Slot) {
        self.sharers[slot as usize] += 1;
    }

    pub fn release(&mut self, slot: Slot) {
        self.release_all(&[slot]);
    }

    pub fn release_all(&mut self, slots: &[Slot]) {
        if slots.is_empty() {
            return;
        }
        self.most_empty_pages = None;
        let sharers = &mut self.sharers[..];
        if slots.iter().all(|&slot| sharers[slot as usize] == 0) {
            return self.free.extend_from_slice(slots);
        }
        for &slot in slots {
            match &mut sharers[slot as usize] {
                0 => self.free.push(slot),
                sharers => *sharers -= 1,
            }
        }
    }

    pub fn drop_empty_pages(&mut self, spare_slots: usize, device: &mut dyn Device) {
        let spare_pages = spare_slots.div_ceil(SLOTS_PER_PAGE).max(SPARE_PAGES);
        if self.most_empty_pages.unwrap_or(self.free.len() / SLOTS_PER_PAGE) <= spare_pages {
            return;
        }
        let page_of = |slot: &Slot| *slot as usize / SLOTS_PER_PAGE;
        let mut free_on_page = vec![0; self.has_page.len()];
        for run in self.free.chunk_by(|a, b| page_of(a) == page_of(b)) {
            free_on_page[page_of(&run[0])] += run.len();
        }
        let empty = (0..free_on_page.len()).filter(|&page| free_on_page[page] == SLOTS_PER_PAGE);
        let mut dropped_any = false;
        for page in empty.skip(spare_pages) {
            device.drop_page(self.layer, page);
            self.has_page[page] = false;
            dropped_any = true;
        }
        if dropped_any {
            self.free.retain(|slot| self.has_page[page_of(slot)]);
        }
        self.most_empty_pages = Some(spare_pages);
    }
}
