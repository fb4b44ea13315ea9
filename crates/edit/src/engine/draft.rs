//! The bricks changed since the last step, and the pass that changes them.

use voxcarve_volume::VoxelBox;

use super::Engine;
use crate::backend::{Job, NO_SLOT, Pass, Report, Slot, Target, Write};
use crate::changes::sorted_union;
use crate::error::{Error, Result};
use crate::plan::Selection;
use crate::{Edit, Layer, LayerChange};

pub struct Draft {
    pub layer: Layer,
    /// The bricks that have a copy of their first values, in rising order.
    pub bricks: Vec<u32>,
    /// For every brick of the grid: the slot of that copy, and how many voxels differ from it.
    pub copies: Vec<(Slot, u16)>,
    pub changed: u64,
    /// The edit that the voxels show.
    pub edit: Option<Edit>,
    /// A failed commit has taken that edit back.
    pub is_withdrawn: bool,
}

pub const NO_COPY: (Slot, u16) = (NO_SLOT, 0);

impl Draft {
    pub fn new(brick_count: usize) -> Self {
        Self {
            layer: Layer::Scan,
            bricks: Vec::new(),
            copies: vec![NO_COPY; brick_count],
            changed: 0,
            edit: None,
            is_withdrawn: false,
        }
    }
}

/// A write that selects nothing and so only compares, or only keeps copies.
fn no_write(keeps_unchanged: bool) -> Write<'static> {
    Write { extends: true, keeps_unchanged, ..Write::exactly(Target::SourceBrick) }
}

impl Engine {
    /// Jobs that read `layer` as it was when the draft began.
    pub(super) fn jobs(&self, layer: Layer, bricks: &[u32]) -> Vec<Job> {
        let [across, down, _] = self.scan.grid.bricks().counts().map(|count| count as u32);
        let is_drafted = layer == self.draft.layer && !self.draft.bricks.is_empty();
        // Neighbours share a row, so the divisions are done once for each row.
        let (mut row, mut y, mut z) = (0..0, 0, 0);
        let job = |&brick: &u32| {
            if !row.contains(&brick) {
                let index = brick / across;
                (row, y, z) = (index * across..(index + 1) * across, index % down, index / down);
            }
            let before = if is_drafted { self.draft.copies[brick as usize].0 } else { NO_SLOT };
            Job {
                brick: [(brick - row.start) as u16, y as u16, z as u16],
                fresh: 0,
                before,
                source: NO_SLOT,
            }
        };
        bricks.iter().map(job).collect()
    }

    /// Gives a fresh slot to each job that has no copy, and returns those slots.
    pub(super) fn reserve_for(&mut self, layer: Layer, jobs: &mut [Job]) -> Result<Vec<Slot>> {
        let reserved =
            self.reserve(layer, jobs.iter().filter(|job| job.before == NO_SLOT).count())?;
        for (job, &slot) in jobs.iter_mut().filter(|job| job.before == NO_SLOT).zip(&reserved) {
            (job.before, job.fresh) = (slot, 1);
        }
        Ok(reserved)
    }

    /// Runs a write that changes no voxel, outside the draft.
    pub(super) fn inspect(
        &mut self,
        layer: Layer,
        jobs: &[Job],
        keeps_unchanged: bool,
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
        self.device.write(&pass, &no_write(keeps_unchanged))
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
        let layer = self.draft.layer;
        let mut jobs = self.jobs(layer, bricks);
        jobs.iter_mut().zip(sources).for_each(|(job, &source)| job.source = source);
        let reserved =
            if self.keeps_history { self.reserve_for(layer, &mut jobs)? } else { Vec::new() };
        let segment_index = &selection.segment_index(bricks);
        let reports =
            self.device.write(&Pass { layer, jobs: &jobs, selection, segment_index }, write);
        let slots = &mut self.slots[layer as usize];
        let reports = reports.inspect_err(|_| slots.release_all(&reserved))?;

        // A whole-volume edit has tens of thousands of bricks, so this loop is kept plain.
        let (draft, mut bounds) = (&mut self.draft, VoxelBox { min: [usize::MAX; 3], end: [0; 3] });
        let mut written = Vec::with_capacity(bricks.len());
        let mut copied = Vec::with_capacity(reserved.len());
        for ((&brick, job), report) in bricks.iter().zip(&jobs).zip(reports) {
            if report.wrote_any() {
                report.widen(&mut bounds, job);
                written.push(brick);
            }
            let copy = &mut draft.copies[brick as usize];
            draft.changed = draft.changed + u64::from(report.changed) - u64::from(copy.1);
            if job.fresh != 0 && !report.wrote_any() && !write.keeps_unchanged {
                slots.release(job.before);
            } else if job.before != NO_SLOT {
                *copy = (job.before, report.changed);
                if job.fresh != 0 {
                    copied.push(brick);
                }
            }
        }
        draft.bricks = sorted_union(std::mem::take(&mut draft.bricks), copied);
        let bounds = if written.is_empty() { VoxelBox::EMPTY } else { bounds };
        self.record(layer, LayerChange { bounds, bricks: written });
        Ok(())
    }

    fn record(&mut self, layer: Layer, written: LayerChange) {
        self.written.layer_mut(layer).merge(written);
        self.written.changed = self.draft.changed;
    }

    /// Puts the first values back and empties the draft.
    pub fn roll_back(&mut self) -> Result<()> {
        let bricks = self.draft.bricks.clone();
        self.write(&bricks, &[], &Selection::default(), &Write::exactly(Target::Constant(0.0)))?;
        self.take_patch(false);
        Ok(())
    }

    /// Makes the draft one of `layer`, rolling back one of the other.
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

    /// Lets other code write a box, and makes what it changed the draft.
    pub fn lend_box(
        &mut self,
        layer: Layer,
        bounds: &VoxelBox,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.draft_on(layer)?;
        let declared = LayerChange::of_box(&self.scan.grid, bounds);
        self.write(&declared.bricks, &[], &Selection::default(), &no_write(true))?;
        write(self)?;
        self.write(&declared.bricks, &[], &Selection::default(), &no_write(false))?;
        if self.draft.changed > 0 {
            self.record(layer, declared);
        }
        Ok(())
    }
}
