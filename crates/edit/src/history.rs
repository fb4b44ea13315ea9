//! The list of steps, and the budgets that their patches stay within.

use crate::engine::{Engine, Patch};
use crate::error::Result;
use crate::{ChangedBricks, Edit, HistoryBudget, Step};

pub struct History {
    /// `None` keeps no steps.
    pub budget: Option<HistoryBudget>,
    /// Those that are done, then those that are undone.
    steps: Vec<Step>,
    patches: Vec<Vec<Patch>>,
    done: usize,
    dropped: usize,
    last_id: u64,
}

impl History {
    pub fn new(budget: Option<HistoryBudget>) -> Self {
        Self { budget, steps: Vec::new(), patches: Vec::new(), done: 0, dropped: 0, last_id: 0 }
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
        let patches = self.patches.iter().flatten();
        HistoryBudget {
            device_bytes: patches.clone().map(|patch| patch.device_bytes).sum(),
            host_bytes: patches.map(|patch| patch.host_bytes).sum(),
        }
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
            self.patches.push(patches);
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
        let (patches, shown) = (&mut self.patches[index], engine.frames.shown());
        for next in 0..patches.len() {
            if let Err(error) = engine.swap(&mut patches[next]) {
                // Swapping twice changes nothing, so this leaves the step whole.
                patches[..next].iter_mut().try_for_each(|patch| engine.swap(patch))?;
                return Err(error);
            }
        }
        if patches.len() > 1 {
            engine.show_frame(shown)?;
        }
        engine.written.changed = self.steps[index].changed;
        Ok(())
    }

    /// Compresses the steps farthest from the present, and then drops the oldest.
    pub fn fit_budget(&mut self, engine: &mut Engine) {
        let Some(budget) = self.budget else { return };
        // A step that cannot be moved stays where it is, and the next call reports a failed GPU.
        let _ = self.pack_down_to(engine, budget.device_bytes);
        let mut host_bytes = self.used().host_bytes;
        while host_bytes > budget.host_bytes {
            let index = if self.done > 0 { 0 } else { self.steps.len() - 1 };
            host_bytes -= self.patches[index].iter().map(|patch| patch.host_bytes).sum::<u64>();
            self.remove(engine, index);
            self.done = self.done.saturating_sub(1);
            self.dropped += 1;
        }
    }

    pub fn pack_down_to(&mut self, engine: &mut Engine, limit: u64) -> Result<()> {
        let mut device_bytes = self.used().device_bytes;
        if device_bytes <= limit {
            return Ok(());
        }
        let mut order: Vec<usize> = (0..self.steps.len()).collect();
        order.sort_by_key(|&index| (2 * index + 1).abs_diff(2 * self.done));
        for index in order.into_iter().rev() {
            for patch in self.patches[index].iter_mut().filter(|patch| patch.device_bytes > 0) {
                if device_bytes <= limit {
                    return Ok(());
                }
                device_bytes -= patch.device_bytes;
                engine.pack(patch)?;
            }
        }
        Ok(())
    }

    fn remove(&mut self, engine: &mut Engine, index: usize) {
        self.steps.remove(index);
        self.patches.remove(index).into_iter().for_each(|patch| engine.discard(patch));
    }
}
