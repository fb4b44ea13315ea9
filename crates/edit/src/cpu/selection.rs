//! Which of a row's 16 voxels a selection holds, as bits, and how strongly, as weights.
//! The twin of kernels/selection.cuh.

use std::array::from_fn;

use voxcarve_volume::{BRICK_EDGE, Texel};

use super::layer::{Brick, BrickReader, ROWS, Row, row_at};
use crate::backend::{Job, Pass};
use crate::plan::{LabelSet, ScanInfo, Segment, StoredRange};

/// A bit for each voxel of a brick.
pub type Voxels = [u16; ROWS];

#[inline(always)]
pub fn bits_where(holds: impl Fn(usize) -> bool) -> u16 {
    (0..BRICK_EDGE).fold(0, |bits, i| bits | u16::from(holds(i)) << i)
}

pub struct Selector<'a> {
    pass: &'a Pass<'a>,
    order_flip: u32,
    axes_mm: [[f32; 3]; 3],
}

impl<'a> Selector<'a> {
    pub fn new(scan: &ScanInfo, pass: &'a Pass<'a>) -> Self {
        let order_flip = scan.encoding.order_flip();
        Self { pass, order_flip, axes_mm: scan.grid.axes_mm().cast().into() }
    }

    /// The voxels of a brick that pass the tests of position: bounds, mask and planes.
    pub fn by_place(&self, job: &Job) -> Voxels {
        let selection = self.pass.selection;
        let origin = job.origin();
        let along = |axis: usize| selection.bounds.min[axis]..selection.bounds.end[axis];
        let in_bounds = bits_where(|i| along(0).contains(&(origin[0] + i)));
        let mask = selection.mask.as_deref();
        from_fn(|row| {
            let at @ [_, y, z] = row_at(origin, row);
            if !along(1).contains(&y) || !along(2).contains(&z) {
                return 0;
            }
            let masked = mask.map_or(u16::MAX, |mask| mask.bits_from(at) as u16);
            selection
                .planes
                .iter()
                .fold(in_bounds & masked, |voxels, plane| voxels & plane.row_bits(at))
        })
    }

    /// A reader that narrows `voxels` by the scan's values, if the selection tests them.
    pub fn by_value<'v>(&self, voxels: &'v mut Voxels) -> Option<ByValue<'v>> {
        let inside = self.pass.selection.inside;
        let outside = self.pass.selection.outside;
        inside.or(outside).map(|_| ByValue { inside, outside, order_flip: self.order_flip, voxels })
    }

    /// A reader that narrows `voxels` by label, if the selection tests labels.
    pub fn by_label<'v>(&'v self, voxels: &'v mut Voxels) -> Option<ByLabel<'v>> {
        self.pass.selection.labels.as_ref().map(|labels| ByLabel { labels, voxels })
    }

    /// The weights of a row. A stroke gives the greatest of its segments' weights, and several
    /// strokes give the least of theirs.
    pub fn weigh(&self, job_index: usize, at: [usize; 3]) -> Row<f32> {
        let Some(strokes) = &self.pass.selection.strokes else { return [1.0; BRICK_EDGE] };
        let index = self.pass.segment_index;
        let near =
            &index.list[index.starts[job_index] as usize..index.starts[job_index + 1] as usize];
        let segment = |listed: &u32| &strokes.segments[*listed as usize];
        let of_strokes =
            near.chunk_by(|a, b| segment(a).stroke == segment(b).stroke).map(|of_stroke| {
                let mut weights = [0.0; BRICK_EDGE];
                for listed in of_stroke {
                    let bounds = &strokes.segment_bounds[*listed as usize];
                    if bounds.contains([bounds.min[0], at[1], at[2]]) {
                        self.raise_weights(segment(listed), at, &mut weights);
                    }
                }
                weights
            });
        of_strokes.reduce(|a, b| from_fn(|i| lesser(a[i], b[i]))).unwrap_or_default()
    }

    #[inline]
    fn raise_weights(&self, segment: &Segment, at: [usize; 3], weights: &mut Row<f32>) {
        let [x, y, z] = from_fn(|axis| (at[axis] as i32 - segment.anchor[axis]) as f32);
        let axes = &self.axes_mm;
        let direction = segment.direction;
        let row_mm: [f32; 3] = from_fn(|a| axes[1][a] * y + axes[2][a] * z - segment.offset_mm[a]);
        let mut squared = [0.0; BRICK_EDGE];
        for (i, squared) in squared.iter_mut().enumerate() {
            let mm: [f32; 3] = from_fn(|a| axes[0][a] * (x + i as f32) + row_mm[a]);
            let along = mm[0] * direction[0] + mm[1] * direction[1] + mm[2] * direction[2];
            let t = lesser(greater(along, segment.first_mm), segment.last_mm);
            let mm: [f32; 3] = from_fn(|a| mm[a] - t * direction[a]);
            *squared = mm[0] * mm[0] + mm[1] * mm[1] + mm[2] * mm[2];
        }
        if !squared.iter().fold(false, |any, &squared| any | (squared <= segment.radius_squared)) {
            return;
        }
        for (weight, squared) in weights.iter_mut().zip(squared) {
            let s =
                lesser(greater((squared.sqrt() - segment.core_mm) * segment.per_fade_mm, 0.0), 1.0);
            let reached =
                if squared <= segment.radius_squared { 1.0 - s * s * (3.0 - 2.0 * s) } else { 0.0 };
            *weight = greater(*weight, reached);
        }
    }
}

// `f32::min` and `f32::max` also handle NaN, which keeps loops from becoming single instructions.
#[inline]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

pub struct ByValue<'a> {
    inside: Option<StoredRange>,
    outside: Option<StoredRange>,
    order_flip: u32,
    voxels: &'a mut Voxels,
}

impl BrickReader for ByValue<'_> {
    type Output = ();

    fn read<T: Texel>(self, brick: &Brick<T>) {
        let within = |row: &Row<T>, range: &StoredRange| {
            if size_of::<T>() == 4 {
                let value = |i: usize| f32::from_bits(row[i].into());
                return bits_where(|i| (value(i) >= range.least) & (value(i) <= range.greatest));
            }
            // Flipping the sign bit is adding it, so the flip folds into the subtraction.
            let first = range.first_rank ^ self.order_flip;
            let span = T::from_bits(range.rank_span);
            bits_where(|i| T::from_bits(row[i].into().wrapping_sub(first)) <= span)
        };
        for (voxels, row) in self.voxels.iter_mut().zip(brick).filter(|(voxels, _)| **voxels != 0) {
            *voxels &= self.inside.map_or(u16::MAX, |range| within(row, &range));
            *voxels &= !self.outside.map_or(0, |range| within(row, &range));
        }
    }
}

pub struct ByLabel<'a> {
    labels: &'a LabelSet,
    voxels: &'a mut Voxels,
}

impl BrickReader for ByLabel<'_> {
    type Output = ();

    fn read<T: Texel>(self, brick: &Brick<T>) {
        for (voxels, row) in self.voxels.iter_mut().zip(brick).filter(|(voxels, _)| **voxels != 0) {
            *voxels &= bits_where(|i| self.labels.contains(row[i].into() as u16));
        }
    }
}
