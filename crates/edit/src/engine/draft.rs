//! The bricks changed since the last step, and the pass that changes them.

use std::ops::Range;
use std::sync::Arc;

use super::Engine;
use super::exact::DraftValues;
use super::kept::{KeptBricks, runs_where};
use super::precision::Rounding;
use crate::backend::{
    Channel, FieldShape, FirstValues, Job, NO_SLOT, Pass, Report, Slot, Target, Write,
    written_bounds,
};
use crate::error::{Error, Result};
use crate::plan::Selection;
use crate::{Edit, LabelExtent, Layer, LayerChange};

pub struct Draft {
    pub layer: Layer,
    pub kept: KeptBricks,
    pub changed: u64,
    /// The edit that the voxels show.
    pub edit: Option<Edit>,
    /// Whether a failed commit has taken that edit back.
    pub is_withdrawn: bool,
    /// Whether a volume has been replaced since that edit, so that no update can build on it.
    pub is_outdated: bool,
    /// If the scan has exact values, and the edit has exact targets.
    pub exact: Option<DraftValues>,
    /// The error of rounding the first values to `f32`, once it has been measured.
    pub rounding: Option<Rounding>,
    /// Where each label was at first, once that is known.
    pub first_extents: Option<Arc<[LabelExtent]>>,
}

impl Draft {
    pub fn on(layer: Layer) -> Self {
        Self {
            layer,
            kept: KeptBricks::default(),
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

    /// Notes what a write has changed, and the copies that it has made in some runs of its jobs.
    fn take_in(
        &mut self,
        bricks: &[u32],
        jobs: &[Job],
        reports: &[Report],
        copied: &[Range<usize>],
    ) {
        self.changed += reports.iter().map(|report| u64::from(report.changed)).sum::<u64>();
        self.changed -= self.kept.recount(bricks, reports);
        self.kept.add(KeptBricks::of_runs(copied, bricks, jobs, reports));
    }
}

/// The fresh slots of the jobs outside some runs.
fn fresh_slots_outside(runs: &[Range<usize>], jobs: &[Job]) -> Vec<Slot> {
    let starts = std::iter::once(0).chain(runs.iter().map(|run| run.end));
    let ends = runs.iter().map(|run| run.start).chain([jobs.len()]);
    let outside = starts.zip(ends).flat_map(|(start, end)| &jobs[start..end]);
    outside.filter(|job| job.fresh != 0).map(|job| job.before).collect()
}

/// The parts of some runs whose jobs have fresh slots.
fn fresh_parts_of(runs: &[Range<usize>], jobs: &[Job]) -> Vec<Range<usize>> {
    let of_run = |run: &Range<usize>| {
        let start = run.start;
        let parts = runs_where(&jobs[run.clone()], |job| job.fresh != 0);
        parts.into_iter().map(move |part| start + part.start..start + part.end)
    };
    runs.iter().flat_map(of_run).collect()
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
        if layer == self.draft.layer {
            self.draft.kept.fill_in_slots(bricks, &mut jobs);
        }
        jobs
    }

    pub(super) fn first_values(&self, shape: FieldShape, channel: Channel) -> FirstValues {
        let mut slots = Vec::new();
        let kept = &self.draft.kept;
        if channel.layer() == self.draft.layer && !kept.is_empty() {
            slots.resize(self.scan.grid.bricks().total(), NO_SLOT);
            for (&brick, &slot) in kept.bricks.iter().zip(&kept.slots) {
                slots[brick as usize] = slot;
            }
        }
        FirstValues { shape, channel, slots }
    }

    /// Gives a fresh slot to each job that has no copy, and returns those slots.
    pub(super) fn reserve_for(&mut self, layer: Layer, jobs: &mut [Job]) -> Result<Vec<Slot>> {
        let lacks_copy = |job: &Job| job.before == NO_SLOT;
        let has_no_copies = self.draft.kept.is_empty();
        let count = if has_no_copies {
            jobs.len()
        } else {
            jobs.iter().filter(|it| lacks_copy(it)).count()
        };
        let reserved = self.reserve(layer, count)?;
        for (job, &slot) in jobs.iter_mut().filter(|job| lacks_copy(job)).zip(&reserved) {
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

        let wrote = runs_where(&reports, Report::wrote_any);
        let everything = 0..jobs.len();
        let mut copied = if write.keeps_unchanged { vec![everything] } else { wrote.clone() };
        if reserved.len() < jobs.len() {
            copied = fresh_parts_of(&copied, &jobs);
        }
        slots.release_all(&fresh_slots_outside(&copied, &jobs));
        self.draft.take_in(bricks, &jobs, &reports, &copied);
        let written = Vec::from_iter(wrote.into_iter().map(|run| &bricks[run])).concat();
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
        let bricks = self.draft.kept.bricks.clone();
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
