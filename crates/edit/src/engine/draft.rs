//! The bricks changed since the last step, and the pass that changes them.

use std::sync::Arc;

use super::Engine;
use super::exact::DraftValues;
use super::precision::Rounding;
use crate::backend::{
    Channel, FieldShape, FirstValues, Job, NO_SLOT, Pass, Report, Slot, Target, Write,
    written_bounds,
};
use crate::changes::sorted_union;
use crate::error::{Error, Result};
use crate::plan::Selection;
use crate::{Edit, LabelExtent, Layer, LayerChange};

pub struct Draft {
    pub layer: Layer,
    /// The bricks that have a copy of their first values, in rising order.
    pub bricks: Vec<u32>,
    /// For every brick of the grid.
    pub kept: Vec<KeptBrick>,
    pub changed: u64,
    /// The edit that the voxels show.
    pub edit: Option<Edit>,
    /// Whether a failed commit has taken that edit back.
    pub is_withdrawn: bool,
    /// Whether a volume has been replaced since that edit, so that no update can build on it.
    pub is_outdated: bool,
    /// If the scan has exact values, and the edit has exact targets.
    pub exact: Option<DraftValues>,
    /// How the first values fare as texels, once that is known.
    pub rounding: Option<Rounding>,
    /// Where each label was at first, once that is known.
    pub first_extents: Option<Arc<[LabelExtent]>>,
}

/// The copy of a brick's first values.
#[derive(Clone, Copy)]
pub struct KeptBrick {
    pub slot: Slot,
    /// How many of the brick's voxels differ from it.
    pub changed: u16,
}

impl KeptBrick {
    pub const NONE: Self = Self { slot: NO_SLOT, changed: 0 };
}

impl Draft {
    pub fn new(brick_count: usize) -> Self {
        Self {
            layer: Layer::Scan,
            bricks: Vec::new(),
            kept: vec![KeptBrick::NONE; brick_count],
            changed: 0,
            edit: None,
            is_withdrawn: false,
            is_outdated: false,
            exact: None,
            rounding: None,
            first_extents: None,
        }
    }

    /// The voxels whose values differ from the first ones.
    pub fn changed_values(&self) -> u64 {
        self.changed + self.exact.as_ref().map_or(0, |exact| exact.changed_below_texels)
    }

    /// Notes the copies that a write has made, and what it has changed. Returns the fresh slots
    /// that it has left empty.
    fn take_in(
        &mut self,
        bricks: &[u32],
        jobs: &[Job],
        reports: &[Report],
        write: &Write,
    ) -> Vec<Slot> {
        let is_filled = |report: &Report| report.wrote_any() | write.keeps_unchanged;
        let all_kept = &mut self.kept[..];
        let mut changed = self.changed;
        let mut unused = Vec::new();
        for ((&brick, job), report) in bricks.iter().zip(jobs).zip(reports) {
            let kept = &mut all_kept[brick as usize];
            changed = changed + u64::from(report.changed) - u64::from(kept.changed);
            if job.fresh != 0 && !is_filled(report) {
                unused.push(job.before);
            } else if job.before != NO_SLOT {
                *kept = KeptBrick { slot: job.before, changed: report.changed };
            }
        }
        self.changed = changed;
        let is_copied = jobs.iter().zip(reports).map(|(job, it)| (job.fresh != 0) & is_filled(it));
        self.bricks = sorted_union(std::mem::take(&mut self.bricks), chosen(bricks, is_copied));
        unused
    }

    /// The slot of each of its bricks.
    pub fn slots(&self) -> Vec<Slot> {
        self.bricks.iter().map(|&brick| self.kept[brick as usize].slot).collect()
    }
}

/// The bricks that are chosen. Each is written whether or not it is, so that the loop has no branch:
/// an edit of a whole volume has tens of thousands.
fn chosen(bricks: &[u32], choices: impl Iterator<Item = bool>) -> Vec<u32> {
    let mut list = bricks.to_vec();
    let mut count = 0;
    for (&brick, is_chosen) in bricks.iter().zip(choices) {
        list[count] = brick;
        count += usize::from(is_chosen);
    }
    list.truncate(count);
    list
}

impl Engine {
    /// Jobs that read `layer` as it was when the draft began.
    pub(super) fn jobs(&self, layer: Layer, bricks: &[u32]) -> Vec<Job> {
        let [across, down, _] = self.scan.grid.bricks().counts().map(|count| count as u32);
        let mut jobs = Vec::with_capacity(bricks.len());
        let mut rest = bricks;
        // Neighbours share a row, so the divisions are done once for each row.
        while let Some(&first) = rest.first() {
            let row = first / across;
            let row_start = row * across;
            let y = (row % down) as u16;
            let z = (row / down) as u16;
            let is_in_row = |brick: &&u32| brick.wrapping_sub(row_start) < across;
            let (in_row, after) = rest.split_at(rest.iter().take_while(is_in_row).count());
            jobs.extend(in_row.iter().map(|brick| Job {
                brick: [(brick - row_start) as u16, y, z],
                fresh: 0,
                before: NO_SLOT,
                source: NO_SLOT,
            }));
            rest = after;
        }
        if layer == self.draft.layer && !self.draft.bricks.is_empty() {
            for (job, &brick) in jobs.iter_mut().zip(bricks) {
                job.before = self.draft.kept[brick as usize].slot;
            }
        }
        jobs
    }

    pub(super) fn first_values(&self, shape: FieldShape, channel: Channel) -> FirstValues {
        let mut slots = Vec::new();
        if channel.layer() == self.draft.layer && !self.draft.bricks.is_empty() {
            slots.extend(self.draft.kept.iter().map(|kept| kept.slot));
        }
        FirstValues { shape, channel, slots }
    }

    /// Gives a fresh slot to each job that has no copy, and returns those slots.
    pub(super) fn reserve_for(&mut self, layer: Layer, jobs: &mut [Job]) -> Result<Vec<Slot>> {
        let reserved =
            self.reserve(layer, jobs.iter().filter(|job| job.before == NO_SLOT).count())?;
        for (job, &slot) in jobs.iter_mut().filter(|job| job.before == NO_SLOT).zip(&reserved) {
            job.before = slot;
            job.fresh = 1;
        }
        Ok(reserved)
    }

    /// Runs a write that changes no voxel, outside the draft.
    pub(super) fn inspect(
        &mut self,
        layer: Layer,
        jobs: &[Job],
        write: &Write,
    ) -> Result<Vec<Report>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let pass = Pass {
            layer,
            jobs,
            selection: &Selection::default(),
            segment_index: &Default::default(),
        };
        self.device.write(&pass, write)
    }

    /// Writes `bricks` of the draft's layer, reserving room for their first values beforehand.
    /// `sources` is empty, or has a slot for each brick.
    pub(super) fn write(
        &mut self,
        bricks: &[u32],
        sources: &[Slot],
        selection: &Selection,
        write: &Write,
    ) -> Result<()> {
        if bricks.is_empty() {
            return Ok(());
        }
        self.device.expect_write()?;
        let layer = self.draft.layer;
        let mut jobs = self.jobs(layer, bricks);
        for (job, &source) in jobs.iter_mut().zip(sources) {
            job.source = source;
        }
        let keeps_copies = self.keeps_history || self.keeps_copies_anyway;
        let reserved = if keeps_copies { self.reserve_for(layer, &mut jobs)? } else { Vec::new() };
        let segment_index = &selection.segment_index(bricks);
        let reports =
            self.device.write(&Pass { layer, jobs: &jobs, selection, segment_index }, write);
        let slots = &mut self.slots[layer as usize];
        let reports = reports.inspect_err(|_| slots.release_all(&reserved))?;
        slots.release_all(&self.draft.take_in(bricks, &jobs, &reports, write));
        let written = chosen(bricks, reports.iter().map(Report::wrote_any));
        self.record(
            layer,
            LayerChange { bounds: written_bounds(&jobs, &reports), bricks: written },
        );
        Ok(())
    }

    pub(super) fn record(&mut self, layer: Layer, written: LayerChange) {
        if layer == Layer::Scan && !written.bricks.is_empty() {
            self.frames.forget_copy_of_shown();
        }
        if layer == Layer::Labels {
            self.extents.forget(&written.bounds);
        }
        self.written.layer_mut(layer).merge(written);
        self.written.changed = self.draft.changed;
    }

    /// Puts the first values back and empties the draft.
    pub fn roll_back(&mut self) -> Result<()> {
        let bricks = self.draft.bricks.clone();
        // Nothing is selected, and a voxel that is not selected gets its first value.
        self.write(&bricks, &[], &Selection::default(), &Write::exactly(Target::Constant(0.0)))?;
        self.end_draft();
        Ok(())
    }

    /// Moves the draft to `layer`. If it was on the other layer, it is rolled back.
    pub(super) fn draft_on(&mut self, layer: Layer) -> Result<()> {
        self.require(layer)?;
        if self.draft.layer != layer {
            self.roll_back()?;
            self.draft.layer = layer;
        }
        Ok(())
    }

    pub fn draft_edit(&self) -> Result<Option<&Edit>> {
        if self.draft.is_withdrawn {
            return Err(Error::WrongState("the commit failed; update again, or cancel"));
        }
        Ok(self.draft.edit.as_ref())
    }

    pub fn mark_withdrawn(&mut self) {
        self.draft.is_withdrawn = true;
    }
}
