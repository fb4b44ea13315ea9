//! The copies of first values that a draft holds.
//!
//! An edit of a whole volume has tens of thousands, and handling them one by one would take the
//! host longer than the kernel runs. So they are plain lists, which are made by copying runs of
//! bricks and which a commit hands on as they are.

use std::ops::Range;

use crate::backend::{Job, Report, Slot};

/// Three lists of one length, in rising order of brick.
#[derive(Default)]
pub struct KeptBricks {
    pub bricks: Vec<u32>,
    pub slots: Vec<Slot>,
    /// How many of each brick's voxels differ from its copy.
    changed: Vec<u16>,
}

/// The stretches of a list whose items all pass a test.
pub fn runs_where<T>(items: &[T], passes: impl Fn(&T) -> bool) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut end = 0;
    while let Some(skipped) = items[end..].iter().position(&passes) {
        let start = end + skipped;
        end = start + items[start..].iter().take_while(|item| passes(item)).count();
        runs.push(start..end);
    }
    runs
}

impl KeptBricks {
    /// Copies from which no voxel is known to differ.
    pub fn of_slots(bricks: Vec<u32>, slots: Vec<Slot>) -> Self {
        Self { changed: vec![0; bricks.len()], bricks, slots }
    }

    /// The copies that a write made, for some runs of its jobs.
    pub fn of_runs(
        runs: &[Range<usize>],
        bricks: &[u32],
        jobs: &[Job],
        reports: &[Report],
    ) -> Self {
        let mut kept = Self::with_capacity(runs.iter().map(Range::len).sum());
        for run in runs {
            kept.bricks.extend_from_slice(&bricks[run.clone()]);
            kept.slots.extend(jobs[run.clone()].iter().map(|job| job.before));
            kept.changed.extend(reports[run.clone()].iter().map(|report| report.changed));
        }
        kept
    }

    fn with_capacity(count: usize) -> Self {
        Self {
            bricks: Vec::with_capacity(count),
            slots: Vec::with_capacity(count),
            changed: Vec::with_capacity(count),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bricks.is_empty()
    }

    /// Gives each job of these bricks the slot of its copy, if there is one.
    pub fn fill_in_slots(&self, bricks: &[u32], jobs: &mut [Job]) {
        for_each_shared(&self.bricks, bricks, |own, other| jobs[other].before = self.slots[own]);
    }

    /// Takes a write's counts for the bricks that have a copy. Returns the sum of their earlier ones.
    pub fn recount(&mut self, bricks: &[u32], reports: &[Report]) -> u64 {
        let mut earlier = 0;
        for_each_shared(&self.bricks, bricks, |own, other| {
            earlier += u64::from(std::mem::replace(&mut self.changed[own], reports[other].changed));
        });
        earlier
    }

    /// Adds the copies of other bricks.
    pub fn add(&mut self, others: Self) {
        if self.is_empty() {
            *self = others;
            return;
        }
        if others.is_empty() {
            return;
        }
        let mut all = Self::with_capacity(self.bricks.len() + others.bricks.len());
        let mut start = 0;
        for (index, brick) in others.bricks.iter().enumerate() {
            let end = start + self.bricks[start..].partition_point(|own| own < brick);
            all.extend_from(self, start..end);
            all.extend_from(&others, index..index + 1);
            start = end;
        }
        all.extend_from(self, start..self.bricks.len());
        *self = all;
    }

    fn extend_from(&mut self, other: &Self, run: Range<usize>) {
        self.bricks.extend_from_slice(&other.bricks[run.clone()]);
        self.slots.extend_from_slice(&other.slots[run.clone()]);
        self.changed.extend_from_slice(&other.changed[run]);
    }

    /// Drops the copies from which no voxel differs, and returns their slots.
    pub fn drop_unchanged(&mut self) -> Vec<Slot> {
        if !self.changed.contains(&0) {
            return Vec::new();
        }
        let all = std::mem::take(self);
        for run in runs_where(&all.changed, |&count| count > 0) {
            self.extend_from(&all, run);
        }
        let unchanged = all.slots.iter().zip(&all.changed).filter(|&(_, &count)| count == 0);
        unchanged.map(|(&slot, _)| slot).collect()
    }
}

/// Visits the places in both lists of each brick that they share. The first is in rising order.
fn for_each_shared(sorted: &[u32], others: &[u32], mut visit: impl FnMut(usize, usize)) {
    if sorted.is_empty() {
        return;
    }
    let mut place = 0;
    for (index, brick) in others.iter().enumerate() {
        // `others` is mostly in rising order too, so try the current place before searching.
        let is_in_place = sorted.get(place).is_none_or(|next| brick <= next)
            && (place == 0 || sorted[place - 1] < *brick);
        if !is_in_place {
            place = sorted.partition_point(|own| own < brick);
        }
        if sorted.get(place) == Some(brick) {
            visit(place, index);
            place += 1;
        }
    }
}
