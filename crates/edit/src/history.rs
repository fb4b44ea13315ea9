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
    /// Each step's, in the order to swap them, and the part of `used` that is theirs.
    patches: Vec<(Vec<Patch>, HistoryBudget)>,
    /// The ids of the steps that hold device memory.
    uncompressed: BTreeSet<u64>,
    used: HistoryBudget,
    done: usize,
    dropped: usize,
    last_id: u64,
}

impl History {
    pub fn new(budget: Option<HistoryBudget>) -> Self {
        Self {
            budget,
            steps: Vec::new(),
            patches: Vec::new(),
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
        if self.budget.is_some() {
            while self.steps.len() > self.done {
                self.remove(engine, self.steps.len() - 1);
            }
            self.steps.push(step.clone());
            self.patches.push((patches, HistoryBudget::NONE));
            self.change(self.done, |patches| patches.reverse());
            self.done += 1;
            self.fit_budget(engine);
        }
        Some(step)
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

    /// A step on one frame shows that frame, and a step on all of them stays where the user is.
    fn swap(&mut self, engine: &mut Engine, index: usize) -> Result<()> {
        let (count, shown) = (self.patches[index].0.len(), engine.frames.shown());
        let mut swap = |at: usize| {
            self.making_room(engine, |history, engine| {
                history.change(index, |patches| engine.swap(&mut patches[at]))
            })
        };
        for next in 0..count {
            if let Err(error) = swap(next) {
                // Swapping twice changes nothing, so this leaves the step whole.
                return (0..next).rev().try_for_each(swap).and(Err(error));
            }
        }
        // Label patches lie on top of each other, so the last one swapped must be the next first.
        self.patches[index].0.reverse();
        if count > 1 {
            engine.show_frame(shown)?;
        }
        engine.written.changed = self.steps[index].changed;
        Ok(())
    }

    /// Compresses the steps farthest from the present, and then drops the oldest.
    pub fn fit_budget(&mut self, engine: &mut Engine) {
        let Some(budget) = self.budget else { return };
        let compresses = budget.host_bytes > 0;
        if compresses {
            // A step that cannot be moved stays where it is, and the next call reports a failed GPU.
            let _ = self.pack_down_to(engine, budget.device_bytes);
        }
        while self.used.host_bytes > budget.host_bytes
            || !compresses && self.used.device_bytes > budget.device_bytes
        {
            self.remove(engine, if self.done > 0 { 0 } else { self.steps.len() - 1 });
            self.done = self.done.saturating_sub(1);
            self.dropped += 1;
        }
    }

    /// If memory runs out during `work`, all steps move to the host and it is tried once more.
    pub fn making_room(
        &mut self,
        engine: &mut Engine,
        work: impl Fn(&mut Self, &mut Engine) -> Result<()>,
    ) -> Result<()> {
        match work(self, engine) {
            Err(error) if error.is_out_of_memory() && self.used.device_bytes > 0 => {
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
            self.change(index, |patches| {
                let mut on_device = patches.iter_mut().filter(|patch| patch.device_bytes > 0);
                on_device.try_for_each(|patch| engine.pack(patch))
            })?;
        }
        Ok(())
    }

    fn farthest_uncompressed(&self) -> Option<usize> {
        let ends = [self.uncompressed.last()?, self.uncompressed.first()?];
        let indices = ends.map(|&id| self.steps.partition_point(|step| step.id < id));
        indices.into_iter().max_by_key(|&index| (2 * index + 1).abs_diff(2 * self.done))
    }

    fn remove(&mut self, engine: &mut Engine, index: usize) {
        self.change(index, std::mem::take).into_iter().for_each(|patch| engine.discard(patch));
        self.steps.remove(index);
        self.patches.remove(index);
    }

    /// Lets `work` change a step's patches, and keeps the totals true.
    fn change<T>(&mut self, index: usize, work: impl FnOnce(&mut Vec<Patch>) -> T) -> T {
        let result = work(&mut self.patches[index].0);
        let (patches, counted) = &mut self.patches[index];
        let now = HistoryBudget {
            device_bytes: patches.iter().map(|patch| patch.device_bytes).sum(),
            host_bytes: patches.iter().map(|patch| patch.host_bytes).sum(),
        };
        let before = std::mem::replace(counted, now);
        self.used.device_bytes = self.used.device_bytes + now.device_bytes - before.device_bytes;
        self.used.host_bytes = self.used.host_bytes + now.host_bytes - before.host_bytes;
        if now.device_bytes > 0 {
            self.uncompressed.insert(self.steps[index].id);
        } else {
            self.uncompressed.remove(&self.steps[index].id);
        }
        result
    }
}
