//! Fill between slices.
//!
//! This is shape-based interpolation (Raya and Udupa, 1990) with two changes. Islands are matched
//! from slice to slice and slid onto each other, so that a slanting vessel does not break. And the
//! distances follow a cubic through four slices, so that a round organ bulges between them.

mod bodies;
mod loft;
mod outline;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{Grid, Progress, VoxelBox, check_room, try_copy, try_reserve, try_zeros};

use self::bodies::Drawn;
use self::outline::Plane;
use super::SegmentError;
use super::lattice::Lattice;

/// Labels the unlabelled voxels between the slices across `axis` that `label` is drawn on.
/// `labels` are a box of `grid`.
pub(crate) fn fill_between(
    labels: &[u16],
    dims: [usize; 3],
    grid: &Grid,
    label: Option<u16>,
    axis: Option<usize>,
    progress: &Progress,
) -> Result<Vec<u16>, SegmentError> {
    let lattice = Lattice::new(dims, grid.spacing_mm());
    let mut drawn = lattice.label_bounds(labels);
    drawn.retain(|&found, _| label.is_none_or(|label| label == found));
    if drawn.is_empty() {
        return Err(SegmentError::NothingDrawn(label));
    }
    let mut filled = try_copy(labels)?;
    // Where labels overlap, a voxel goes to the one that it is deepest in.
    let mut depths_mm = try_zeros::<f32>(labels.len())?;
    let mut found_gap = false;
    for (stage, (&label, bounds)) in drawn.iter().enumerate() {
        let progress = progress.stage(stage, drawn.len());
        let areas = slice_areas(labels, &lattice, label, bounds);
        let Some(Gaps { axis, slices: gaps, .. }) = choose_gaps(&areas, axis) else { continue };
        found_gap = true;
        let stack = Stack::new(labels, &lattice, grid, label, bounds, axis);
        let largest_area = areas[axis].iter().copied().max().unwrap_or(0);
        let batch_size = rayon::current_num_threads();
        for (index, batch) in gaps.chunks(batch_size).enumerate() {
            progress.report(index * batch_size, gaps.len())?;
            check_room(batch.len() * stack.outline_bytes(largest_area))?;
            let lofts: Result<Vec<_>, _> =
                batch.par_iter().map(|gap| stack.loft(gap, &progress)).collect();
            for (offset, depth_mm) in lofts?.into_iter().flatten() {
                if labels[offset] == 0 && depth_mm > depths_mm[offset] {
                    filled[offset] = label;
                    depths_mm[offset] = depth_mm;
                }
            }
        }
    }
    progress.report(1, 1)?;
    if found_gap { Ok(filled) } else { Err(SegmentError::NoGaps(label)) }
}

/// The label's voxels in each slice across each axis.
fn slice_areas(
    labels: &[u16],
    lattice: &Lattice,
    label: u16,
    bounds: &VoxelBox,
) -> [Vec<usize>; 3] {
    let mut areas = lattice.dims.map(|slices| vec![0; slices]);
    for voxel in bounds.voxels() {
        if labels[lattice.bounds().offset_of(voxel)] == label {
            for axis in 0..3 {
                areas[axis][voxel[axis]] += 1;
            }
        }
    }
    areas
}

/// The runs of empty slices to fill along one axis.
struct Gaps {
    axis: usize,
    slices: Vec<Range<usize>>,
    /// The label's voxels in the slices on either side of them.
    face_area: usize,
}

/// Finds the axis whose gaps have the greatest face area.
///
/// Unless an axis is named, a gap counts only between flat faces. That leaves alone a finished
/// label of several rounded parts.
fn choose_gaps(areas: &[Vec<usize>; 3], named: Option<usize>) -> Option<Gaps> {
    let gaps_along = |axis: usize| {
        let runs: Vec<_> = areas[axis].chunk_by(|a, b| (*a == 0) == (*b == 0)).collect();
        let is_flat = |face: usize, run: &[usize]| run.iter().all(|&area| area <= 2 * face);
        let mut gaps = Vec::new();
        let mut face_area = 0;
        let mut start = 0;
        for three in runs.windows(3) {
            let below = three[0];
            let gap = three[1];
            let above = three[2];
            start += below.len();
            let lower = below[below.len() - 1];
            let upper = above[0];
            if gap[0] == 0 && (named.is_some() || is_flat(lower, below) && is_flat(upper, above)) {
                gaps.push(start..start + gap.len());
                face_area += lower + upper;
            }
        }
        Gaps { axis, slices: gaps, face_area }
    };
    let axes = (0..3).filter(|&axis| named.is_none_or(|named| named == axis));
    axes.map(gaps_along).max_by_key(|gaps| gaps.face_area).filter(|gaps| gaps.face_area > 0)
}

/// One label as slices across an axis.
struct Stack<'a> {
    labels: &'a [u16],
    label: u16,
    plane: Plane,
    /// Along the plane's two axes, then across it.
    ranges: [Range<usize>; 3],
    strides: [usize; 3],
}

impl<'a> Stack<'a> {
    fn new(
        labels: &'a [u16],
        lattice: &Lattice,
        grid: &Grid,
        label: u16,
        bounds: &VoxelBox,
        axis: usize,
    ) -> Self {
        let order @ [u, v, _] = [[1, 2, 0], [0, 2, 1], [0, 1, 2]][axis];
        Self {
            labels,
            label,
            plane: Plane {
                size: [u, v].map(|axis| lattice.dims[axis]),
                spacing_mm: [u, v].map(|axis| lattice.spacing_mm[axis]),
                cosine: grid.axis_cosines()[(u, v)] as f32,
            },
            ranges: order.map(|axis| bounds.min[axis]..bounds.end[axis]),
            strides: order.map(|axis| lattice.strides()[axis]),
        }
    }

    fn offset(&self, [u, v]: [usize; 2], slice: usize) -> usize {
        u * self.strides[0] + v * self.strides[1] + slice * self.strides[2]
    }

    fn drawn(&self, slice: usize) -> Option<Drawn> {
        let [columns, rows, _] = self.ranges.clone();
        let has_label = |pixel| self.labels[self.offset(pixel, slice)] == self.label;
        let islands = outline::islands(&[columns, rows], has_label);
        (!islands.is_empty()).then(|| Drawn::new(slice, islands))
    }

    /// The most memory that the outlines around one gap take, which they do in many pieces.
    fn outline_bytes(&self, largest_area: usize) -> usize {
        /// The depths of four slices, and the distances that they are made from.
        const BYTES_PER_PIXEL: usize = 32;
        /// The lists and sets of four slices' islands.
        const BYTES_PER_DRAWN_PIXEL: usize = 400;
        let pixels = self.ranges[0].len() * self.ranges[1].len();
        pixels * BYTES_PER_PIXEL + largest_area * BYTES_PER_DRAWN_PIXEL
    }

    /// The offset and depth of each voxel that the label takes in a gap.
    fn loft(
        &self,
        gap: &Range<usize>,
        progress: &Progress,
    ) -> Result<Vec<(usize, f32)>, SegmentError> {
        let mut below =
            (self.ranges[2].start..gap.start).rev().filter_map(|slice| self.drawn(slice));
        let mut above = (gap.end..self.ranges[2].end).filter_map(|slice| self.drawn(slice));
        let mut taken = Vec::new();
        if let (Some(lower), Some(upper)) = (below.next(), above.next()) {
            // A slice much nearer than the gap is wide would magnify small errors of drawing.
            let far_enough =
                |from: usize| move |drawn: &Drawn| 2 * drawn.slice.abs_diff(from) > gap.len();
            let beyond = [below.find(far_enough(lower.slice)), above.find(far_enough(upper.slice))];
            let take = |pixel, slice, depth_mm| {
                try_reserve(&mut taken, 1)?;
                taken.push((self.offset(pixel, slice), depth_mm));
                Ok(())
            };
            loft::between(&self.plane, [&lower, &upper], &beyond, progress, take)?;
        }
        Ok(taken)
    }
}
