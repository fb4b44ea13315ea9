//! Which slots of a back end's pool are in use. A slot can have two holders, since the copy that
//! undoes a brick's first change is also the one that `restore` reads.

use crate::Layer;
use crate::backend::{Device, SLOTS_PER_PAGE, Slot};
use crate::error::Result;

/// Empty pages to keep, so that a stroke seldom has to allocate.
const SPARE_PAGES: usize = 2;

pub struct Slots {
    layer: Layer,
    holders: Vec<u8>,
    /// The slots in use on each page, or `None` where there is no page.
    pages: Vec<Option<usize>>,
    free: Vec<Slot>,
}

impl Slots {
    pub fn new(layer: Layer) -> Self {
        Self { layer, holders: Vec::new(), pages: Vec::new(), free: Vec::new() }
    }

    pub fn in_use(&self) -> usize {
        self.pages.iter().flatten().sum()
    }

    /// Takes all the slots, or none.
    pub fn take(&mut self, count: usize, device: &mut dyn Device) -> Result<Vec<Slot>> {
        let mut page = 0;
        while self.free.len() < count {
            page += self.pages[page..].iter().take_while(|page| page.is_some()).count();
            device.add_page(self.layer, page)?;
            self.pages.resize(self.pages.len().max(page + 1), None);
            self.holders.resize(self.pages.len() * SLOTS_PER_PAGE, 0);
            self.pages[page] = Some(0);
            self.free
                .extend((page * SLOTS_PER_PAGE) as Slot..((page + 1) * SLOTS_PER_PAGE) as Slot);
        }
        let taken = self.free.split_off(self.free.len() - count);
        for &slot in &taken {
            self.holders[slot as usize] = 1;
            *self.used_on_page_of(slot) += 1;
        }
        Ok(taken)
    }

    pub fn share(&mut self, slot: Slot) {
        self.holders[slot as usize] += 1;
    }

    pub fn release(&mut self, slot: Slot) {
        self.holders[slot as usize] -= 1;
        if self.holders[slot as usize] == 0 {
            *self.used_on_page_of(slot) -= 1;
            self.free.push(slot);
        }
    }

    pub fn release_all(&mut self, slots: &[Slot]) {
        slots.iter().for_each(|&slot| self.release(slot));
    }

    fn used_on_page_of(&mut self, slot: Slot) -> &mut usize {
        self.pages[slot as usize / SLOTS_PER_PAGE].get_or_insert(0)
    }

    pub fn drop_empty_pages(&mut self, spare_slots: usize, device: &mut dyn Device) {
        let empty = self.pages.iter_mut().enumerate().filter(|(_, used)| **used == Some(0));
        let mut dropped_any = false;
        for (page, used) in empty.skip(spare_slots.div_ceil(SLOTS_PER_PAGE).max(SPARE_PAGES)) {
            device.drop_page(self.layer, page);
            *used = None;
            dropped_any = true;
        }
        if dropped_any {
            self.free.retain(|&slot| self.pages[slot as usize / SLOTS_PER_PAGE].is_some());
        }
    }
}
