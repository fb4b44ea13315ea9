//! The list of steps, and the budgets that their patches stay within.

use std::collections::BTreeSet;

use crate::engine::{Engine, Patch};
use crate::error::Result;
use crate::{ChangedBricks, Edit, HistoryBudget, Step};

pub struct History {
    /// `None` keeps no steps.
    pub budget: Option<HistoryBudget>,
    /// Those that are done, then those that are undone.
    steps: Vec<Step>,
    /// One entry for each step.
    contents: Vec<StepContents>,
    /// The ids of the steps that hold device memory.
    uncompressed: BTreeSet<u64>,
    used: HistoryBudget,
    done: usize,
    dropped: usize,
    last_id: u64,
}

#[derive(Default)]
struct StepContents {
    /// In the order to swap them.
    patches: Vec<Patch>,
    /// Their part of the totals in [`History::used`].
    device_bytes: u64,
    host_bytes: u64,
}

impl History {
    pub fn new(budget: Option<HistoryBudget>) -> Self {
        Self {
            budget,
            steps: Vec::new(),
            contents: Vec::new(),
            uncompressed: BTreeSet::new(),
            used: HistoryBudget::NONE,
            done: 0,
            dropped: 0,
            last_id: 0,
        }
    }

    /// An empty history, for a new engine, whose ids follow on from this one's.
    pub fn restarted(&self) -> Self {
        Self { last_id: self.last_id, ..Self::new(self.budget) }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn done(&self) -> usize {
        self.done
    }

    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The bytes that steps hold: uncompressed, and compressed on the host.
    pub fn used(&self) -> HistoryBudget {
        self.used
    }

    pub fn spare_device_bytes(&self) -> u64 {
        self.budget.map_or(0, |budget| budget.device_bytes.saturating_sub(self.used().device_bytes))
    }

    /// Adds a step in place of any that are undone, unless it changed nothing.
    pub fn push(
        &mut self,
        engine: &mut Engine,
        name: &str,
        edit: Option<Edit>,
        mut patches: Vec<Patch>,
    ) -> Option<Step> {
        patches.retain(|patch| patch.changed > 0);
        if patches.is_empty() {
            return None;
        }
        self.last_id += 1;
        let bricks = |patch: &Patch| ChangedBricks {
            layer: patch.layer,
            frame: patch.frame,
            bricks: patch.bricks.clone(),
        };
        let step = Step {
            id: self.last_id,
            name: name.to_owned(),
            edit,
            changed: patches.iter().map(|patch| patch.changed).sum(),
            bricks: patches.iter().map(bricks).collect(),
        };
        if self.budget.is_none() {
            patches.into_iter().for_each(|patch| engine.discard(patch));
            return Some(step);
        }
        self.forget_undone(engine);
        self.steps.push(step.clone());
        self.contents.push(StepContents::default());
        // An undo takes the last patch first.
        patches.reverse();
        self.change(self.done, |kept| *kept = patches);
        self.done += 1;
        self.fit_budget(engine);
        Some(step)
    }

    pub fn forget_undone(&mut self, engine: &mut Engine) {
        while self.steps.len() > self.done {
            self.remove(engine, self.steps.len() - 1);
        }
    }

    pub fn undo(&mut self, engine: &mut Engine) -> Result<()> {
        if self.done > 0 {
            self.swap(engine, self.done - 1)?;
            self.done -= 1;
            self.fit_budget(engine);
        }
        Ok(())
    }

    pub fn redo(&mut self, engine: &mut Engine) -> Result<()> {
        if self.done < self.steps.len() {
            self.swap(engine, self.done)?;
            self.done += 1;
            self.fit_budget(engine);
        }
        Ok(())
    }

    /// Undoes or redoes a step. A step on one frame shows that frame, and a step on several leaves
    /// the same frame shown. If this fails, the step and the frame are as they were.
    fn swap(&mut self, engine: &mut Engine, index: usize) -> Result<()> {
        let count = self.contents[index].patches.len();
        let shown = engine.frames.shown();
        let mut swapped = 0;
        let mut result = (0..count).try_for_each(|patch| {
            self.swap_patch(engine, index, patch)?;
            swapped += 1;
            Ok(())
        });
        if result.is_ok() && count > 1 {
            result = engine.show_frame(shown);
        }
        if result.is_err() {
            // Swapping twice changes nothing.
            for patch in (0..swapped).rev() {
                self.swap_patch(engine, index, patch)?;
            }
            return engine.show_frame(shown).and(result);
        }
        // Label patches can overlap, so the next undo or redo must swap them in reverse order.
        self.contents[index].patches.reverse();
        engine.written.changed = self.steps[index].changed;
        Ok(())
    }

    fn swap_patch(&mut self, engine: &mut Engine, index: usize, patch: usize) -> Result<()> {
        // A step of many frames would otherwise bring all of them into the pool.
        if patch > 0 {
            self.make_room_for(engine, &mut []);
        }
        self.making_room(engine, |history, engine| {
            history.change(index, |patches| engine.swap(&mut patches[patch]))
        })
    }

    /// Compresses the steps farthest from the present, and then drops the oldest.
    pub fn fit_budget(&mut self, engine: &mut Engine) {
        let Some(budget) = self.budget else { return };
        let compresses = budget.host_bytes > 0;
        if compresses {
            self.make_room_for(engine, &mut []);
        }
        while self.used.host_bytes > budget.host_bytes
            || !compresses && self.used.device_bytes > budget.device_bytes
        {
            self.remove(engine, if self.done > 0 { 0 } else { self.steps.len() - 1 });
            self.done = self.done.saturating_sub(1);
            self.dropped += 1;
        }
    }

    /// Compresses steps until they and the patches of an unfinished step fit the device's budget.
    /// If those patches alone are over it, they are compressed too.
    pub fn make_room_for(&mut self, engine: &mut Engine, unfinished: &mut [Patch]) {
        let limit = self.budget.map_or(0, |budget| budget.device_bytes);
        let needed: u64 = unfinished.iter().map(|patch| patch.device_bytes).sum();
        let mut packed = self.pack_down_to(engine, limit.saturating_sub(needed));
        if packed.is_ok() && needed > limit {
            packed = engine.pack(unfinished);
        }
        // What cannot be moved stays where it is, and the next call reports a failed GPU.
        if let Err(error) = packed {
            log::warn!("history could not be moved to the host: {error}");
        }
    }

    /// If memory runs out during `work`, all steps move to the host and it is tried once more.
    pub fn making_room<T>(
        &mut self,
        engine: &mut Engine,
        work: impl Fn(&mut Self, &mut Engine) -> Result<T>,
    ) -> Result<T> {
        match work(self, engine) {
            Err(error) if error.is_out_of_memory() && self.used.device_bytes > 0 => {
                let mib = self.used.device_bytes.div_ceil(1 << 20);
                log::warn!("{error}; {mib} MiB of history move to the host, for another try");
                self.pack_down_to(engine, 0).map_err(|_| error)?;
                engine.release_memory(0);
                work(self, engine)
            }
            result => result,
        }
    }

    fn pack_down_to(&mut self, engine: &mut Engine, limit: u64) -> Result<()> {
        while self.used.device_bytes > limit
            && let Some(index) = self.farthest_uncompressed()
        {
            self.change(index, |patches| engine.pack(patches))?;
        }
        Ok(())
    }

    fn farthest_uncompressed(&self) -> Option<usize> {
        let ends = [self.uncompressed.last()?, self.uncompressed.first()?];
        let indices = ends.map(|&id| self.steps.partition_point(|step| step.id < id));
        // The present lies between two steps, so distances are counted in half steps.
        indices.into_iter().max_by_key(|&index| (2 * index + 1).abs_diff(2 * self.done))
    }

    fn remove(&mut self, engine: &mut Engine, index: usize) {
        self.change(index, std::mem::take).into_iter().for_each(|patch| engine.discard(patch));
        self.steps.remove(index);
        self.contents.remove(index);
    }

    /// Lets `work` change a step's patches, and keeps the totals true.
    fn change<T>(&mut self, index: usize, work: impl FnOnce(&mut Vec<Patch>) -> T) -> T {
        let step = &mut self.contents[index];
        let result = work(&mut step.patches);
        self.used.device_bytes -= step.device_bytes;
        self.used.host_bytes -= step.host_bytes;
        step.device_bytes = step.patches.iter().map(|patch| patch.device_bytes).sum();
        step.host_bytes = step.patches.iter().map(Patch::total_host_bytes).sum();
        self.used.device_bytes += step.device_bytes;
        self.used.host_bytes += step.host_bytes;
        if step.device_bytes > 0 {
            self.uncompressed.insert(self.steps[index].id);
        } else {
            self.uncompressed.remove(&self.steps[index].id);
        }
        result
    }
}
