//! Sets of voxels as a shape on each slice.

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{Grid, OutOfMemory, VoxelBox, check_room};

use super::shape::{Run, Shape};
use crate::backend::MaskShape;

/// The slices across one axis of a grid. Their columns and rows count along the other two, in order.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub axis: usize,
    pub size: [usize; 2],
    pub spacing_mm: [f32; 2],
    pub thickness_mm: f32,
    /// The cosine of the angle between its two axes, which is 0 unless they are sheared.
    pub cosine: f32,
}

impl Plane {
    pub fn across(axis: usize, grid: &Grid) -> Self {
        let axes @ [u, v] = [[1, 2], [0, 2], [0, 1]][axis];
        let spacing_mm = grid.spacing_mm().map(|step| step as f32);
        Self {
            axis,
            size: axes.map(|axis| grid.dims()[axis]),
            spacing_mm: axes.map(|axis| spacing_mm[axis]),
            thickness_mm: spacing_mm[axis],
            cosine: grid.axis_cosines()[(u, v)] as f32,
        }
    }

    pub fn sine(&self) -> f32 {
        (1.0 - self.cosine * self.cosine).max(f32::EPSILON).sqrt()
    }

    /// The squared length of a move by these distances along its two axes.
    pub fn squared_length(&self, across_mm: f32, down_mm: f32) -> f32 {
        let square = across_mm * across_mm + down_mm * down_mm;
        (square + 2.0 * self.cosine * across_mm * down_mm).max(0.0)
    }

    /// The side of a square with the area of this many pixels.
    pub fn side_mm(&self, pixels: usize) -> f32 {
        (pixels as f32 * self.spacing_mm[0] * self.spacing_mm[1] * self.sine()).sqrt()
    }

    /// The columns and rows of a square as wide as this many slices, with at least `least` of each.
    pub fn square(&self, slices: usize, least: usize) -> [usize; 2] {
        let side_mm = slices as f32 * self.thickness_mm;
        self.spacing_mm.map(|step| least.max((side_mm / step).round() as usize))
    }
}

/// The slices that are not empty. They are across z, unless [`Self::across`] has turned them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stack(pub(super) BTreeMap<usize, Shape>);

impl Stack {
    /// The voxels of a bit mask.
    pub fn of_mask(words: &[u32], shape: MaskShape) -> Result<Self, OutOfMemory> {
        let read_slice = |(z, words): (usize, &[u32])| {
            let mut slice = Shape::default();
            for (row, words) in words.chunks(shape.row_words()).enumerate() {
                if words.iter().fold(0, |any, word| any | word) != 0 {
                    push_runs_of_bits(words, row as i32, &mut slice);
                }
            }
            check_room(size_of_val(slice.runs()))?;
            Ok((z, slice))
        };
        let slices = words.par_chunks(shape.plane_words()).enumerate().map(read_slice);
        Ok(Self::of_slices(slices.collect::<Result<Vec<_>, OutOfMemory>>()?))
    }

    /// The voxels of each label but 0, in an array that holds the box `bounds`.
    pub fn of_labels(
        labels: &[u16],
        bounds: &VoxelBox,
    ) -> Result<BTreeMap<u16, Self>, OutOfMemory> {
        let [width, height, _] = bounds.size();
        let read_slice = |labels: &[u16]| {
            let mut shapes = BTreeMap::<u16, Shape>::new();
            for (row, labels) in (bounds.min[1] as i32..).zip(labels.chunks(width)) {
                if labels.iter().fold(0, |any, label| any | label) == 0 {
                    continue;
                }
                let mut start = bounds.min[0] as i32;
                for same in labels.chunk_by(u16::eq) {
                    let end = start + same.len() as i32;
                    if same[0] != 0 {
                        shapes.entry(same[0]).or_default().push(Run { row, start, end });
                    }
                    start = end;
                }
            }
            check_room(shapes.values().map(|shape| size_of_val(shape.runs())).sum())?;
            Ok(shapes)
        };
        let slices: Result<Vec<_>, OutOfMemory> =
            labels.par_chunks(width * height).map(read_slice).collect();
        let mut stacks = BTreeMap::<u16, Self>::new();
        for (z, shapes) in (bounds.min[2]..).zip(slices?) {
            for (label, shape) in shapes {
                stacks.entry(label).or_default().0.insert(z, shape);
            }
        }
        Ok(stacks)
    }

    pub(super) fn of_slices(slices: Vec<(usize, Shape)>) -> Self {
        Self(slices.into_iter().filter(|(_, shape)| !shape.is_empty()).collect())
    }

    pub(super) fn run_count(&self) -> usize {
        self.0.values().map(|shape| shape.runs().len()).sum()
    }

    /// The same voxels as slices across `axis`.
    pub(super) fn across(&self, axis: usize) -> Self {
        match axis {
            0 => self.transposed().with_rows_as_slices(),
            1 => self.with_rows_as_slices(),
            _ => self.clone(),
        }
    }

    /// The reverse of [`Self::across`].
    pub(super) fn turned_back(self, axis: usize) -> Self {
        match axis {
            0 => self.with_rows_as_slices().transposed(),
            1 => self.with_rows_as_slices(),
            _ => self,
        }
    }

    fn transposed(&self) -> Self {
        Self(self.0.par_iter().map(|(&slice, shape)| (slice, shape.transposed())).collect())
    }

    fn with_rows_as_slices(&self) -> Self {
        let mut turned = BTreeMap::<usize, Shape>::new();
        for (&slice, shape) in &self.0 {
            for runs in shape.runs().chunk_by(|a, b| a.row == b.row) {
                let shape = turned.entry(runs[0].row as usize).or_default();
                runs.iter().for_each(|&run| shape.push(Run { row: slice as i32, ..run }));
            }
        }
        Self(turned)
    }
}

fn push_runs_of_bits(words: &[u32], row: i32, shape: &mut Shape) {
    for (index, mut word) in words.iter().copied().enumerate() {
        while word != 0 {
            let first = word.trailing_zeros();
            let end = first + (word >> first).trailing_ones();
            let column_of = |bit: u32| 32 * index as i32 + bit as i32;
            shape.push(Run { row, start: column_of(first), end: column_of(end) });
            word &= u32::MAX.unbounded_shl(end);
        }
    }
}
