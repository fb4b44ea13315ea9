//! One pass over a list of bricks: what it is given, and what it reports.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast};
use voxcarve_volume::{BRICK_EDGE, VoxelBox};

use super::{Field, NO_SLOT, Slot};
use crate::Layer;
use crate::plan::{SegmentIndex, Selection};

/// One brick's part in a pass.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    pub brick: [u16; 3],
    /// Not zero if the `before` slot is reserved but still empty. The layer then still holds the
    /// transaction's first values.
    pub fresh: u16,
    pub before: Slot,
    /// What [`Target::SourceBrick`] reads.
    pub source: Slot,
}

impl Job {
    #[inline]
    pub fn origin(&self) -> [usize; 3] {
        self.brick.map(|at| usize::from(at) * BRICK_EDGE)
    }

    /// The slot that holds the transaction's first values, if the layer no longer does.
    #[inline]
    pub fn kept(&self) -> Option<Slot> {
        (self.before != NO_SLOT && self.fresh == 0).then_some(self.before)
    }
}

pub struct Pass<'a> {
    /// The layer that the jobs' slots belong to, and that a write changes.
    pub layer: Layer,
    /// In rising order of brick.
    pub jobs: &'a [Job],
    pub selection: &'a Selection,
    pub segment_index: &'a SegmentIndex,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Constant(f32),
    Field(&'a Field),
    SourceBrick,
}

#[derive(Clone, Copy)]
pub struct Write<'a> {
    pub target: Target<'a>,
    pub strength: f32,
    /// Whether a voxel at full weight becomes its target even if either is not finite.
    pub is_exact: bool,
    /// Keeps what earlier updates wrote wherever this one would move a voxel less far.
    pub extends: bool,
    /// Fills a fresh slot even if its brick does not change.
    pub keeps_unchanged: bool,
}

impl<'a> Write<'a> {
    /// With an empty selection, changes no voxel and counts those that differ from their copies.
    pub const COMPARE_ONLY: Self = Self { extends: true, ..Self::exactly(Target::SourceBrick) };

    /// As [`Self::COMPARE_ONLY`], and fills each fresh slot with its brick.
    pub const COPY_ONLY: Self = Self { keeps_unchanged: true, ..Self::COMPARE_ONLY };

    /// Makes each selected voxel its target, and every other its first value.
    pub const fn exactly(target: Target<'a>) -> Self {
        Self { target, strength: 1.0, is_exact: true, extends: false, keeps_unchanged: false }
    }

    /// The constant, if every selected voxel simply becomes it.
    pub fn as_fill(&self, selection: &Selection) -> Option<f32> {
        let is_plain = self.strength >= 1.0 && !self.extends && selection.strokes.is_none();
        match self.target {
            Target::Constant(constant) if is_plain => Some(constant),
            _ => None,
        }
    }
}

/// What a write did to one brick.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Report {
    /// For each axis, a bit for each coordinate at which a voxel was written.
    pub written: [u16; 3],
    /// The voxels that now differ from the transaction's first values.
    pub changed: u16,
}

impl Report {
    #[inline]
    pub fn wrote_any(&self) -> bool {
        self.written[0] != 0
    }
}

/// The smallest box around what some jobs wrote. They are in rising order of brick.
pub fn written_bounds(mut jobs: &[Job], mut reports: &[Report]) -> VoxelBox {
    let mut bounds = VoxelBox::EMPTY;
    while let Some(first) = jobs.first() {
        let [_, y, z] = first.brick;
        let count = jobs.partition_point(|job| job.brick[1] == y && job.brick[2] == z);
        bounds = bounds.union(&written_in_row(&jobs[..count], &reports[..count]));
        jobs = &jobs[count..];
        reports = &reports[count..];
    }
    bounds
}

/// A row of bricks has one y and one z, so the bits of its reports are simply merged.
fn written_in_row(jobs: &[Job], reports: &[Report]) -> VoxelBox {
    let Some(left) = reports.iter().position(Report::wrote_any) else { return VoxelBox::EMPTY };
    let right = reports.iter().rposition(Report::wrote_any).unwrap_or(left);
    let all_bits = reports.iter().fold(0, |bits, &report| bits | cast::<Report, u64>(report));
    let [_, y_bits, z_bits] = cast::<u64, Report>(all_bits).written;
    let first_bits = [reports[left].written[0], y_bits, z_bits];
    let last_bits = [reports[right].written[0], y_bits, z_bits];
    let first = jobs[left].origin();
    let last = jobs[right].origin();
    VoxelBox {
        min: from_fn(|axis| first[axis] + first_bits[axis].trailing_zeros() as usize),
        end: from_fn(|axis| last[axis] + BRICK_EDGE - last_bits[axis].leading_zeros() as usize),
    }
}
