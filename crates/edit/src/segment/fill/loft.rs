//! A body's shapes between its two ends.

use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, Progress, check_room};

use super::bodies::{Body, Outline};
use super::depths::{Depths, Window, window};
use super::shape::{Run, Shape};
use super::stack::Stack;
use crate::SegmentError;

/// The share of a gap over which an island with no partner shrinks away.
const TAPER: f32 = 0.6;

/// The share of the cubic's bend that is used. All of it overshoots where a shape changes suddenly.
const BEND: f32 = 0.8;

/// A gap's two ends, and a section beyond each.
const MOST_SECTIONS: usize = 4;

/// One body across a gap.
pub(super) struct Loft<'a> {
    body: &'a Body,
    window: Window,
    /// The sections at the gap's ends, and then any beyond them.
    sections: Vec<DepthSection>,
    /// How far a body that has only one end must shrink to vanish.
    taper_mm: f32,
    /// From 0 to 1: how far the sections are slid onto each other's centres before they are mixed.
    slide_share: f32,
}

/// A body's shape on one slice, as signed distances.
struct DepthSection {
    position: f32,
    centre: [f32; 2],
    depths: Depths,
}

impl<'a> Loft<'a> {
    pub fn new(body: &'a Body) -> Result<Self, OutOfMemory> {
        let ends = || body.ends.iter().map(|end| &end.shape);
        let section = |Outline { slice, shape }: &'a Outline| {
            let window = window(&body.plane, ends().chain([shape]));
            let depths = Depths::new(&body.plane, window, shape)?;
            Ok(DepthSection {
                position: position_of(*slice, body),
                centre: shape.centroid(),
                depths,
            })
        };
        let outlines = body.ends.par_iter().chain(&body.beyond);
        let sections: Result<Vec<_>, OutOfMemory> =
            outlines.filter(|outline| !outline.shape.is_empty()).map(section).collect();
        let sections = sections?;
        let (taper_mm, slide_share) = match &sections[..] {
            [only] => (only.depths.deepest_mm(), 0.0),
            _ => (0.0, slide_share(&body.ends[0].shape, &body.ends[1].shape)),
        };
        Ok(Self { body, window: window(&body.plane, ends()), sections, taper_mm, slide_share })
    }

    /// The body's voxels between its ends, as slices across z.
    pub fn voxels(&self, progress: &Progress) -> Result<Stack, SegmentError> {
        let [lower, upper] = &self.body.ends;
        let shape_on = |slice| {
            progress.check()?;
            let shape = self.on_slice(slice).shape();
            // Turning the slices copies the runs.
            check_room(4 * size_of_val(shape.runs()))?;
            Ok((slice, shape))
        };
        let slices: Result<_, SegmentError> =
            (lower.slice + 1..upper.slice).into_par_iter().map(shape_on).collect();
        Ok(Stack::of_slices(slices?).turned_back(self.body.plane.axis))
    }

    /// How deep a voxel of the gap is in the body.
    pub fn depth_mm(&self, [x, y, z]: [usize; 3]) -> f32 {
        let [column, row, slice] = [[y, z, x], [x, z, y], [x, y, z]][self.body.plane.axis];
        self.on_slice(slice).row(row as i32)(column as i32)
    }

    fn on_slice(&self, slice: usize) -> Blend<'_> {
        let position = position_of(slice, self.body);
        let weights = weights(&self.sections, position);
        let centre: [f32; 2] = from_fn(|axis| {
            let weighted = self.sections.iter().zip(weights);
            weighted.map(|(section, weight)| weight * section.centre[axis]).sum()
        });
        let mut slides = [[0.0; 2]; MOST_SECTIONS];
        for (slide, section) in slides.iter_mut().zip(&self.sections) {
            *slide = from_fn(|axis| self.slide_share * (section.centre[axis] - centre[axis]));
        }
        let share_of_taper = (position - self.sections[0].position).abs() / TAPER;
        let shrink_mm = self.taper_mm * share_of_taper * share_of_taper;
        Blend { loft: self, weights, slides, shrink_mm }
    }
}

/// How a loft's sections mix on one slice.
struct Blend<'a> {
    loft: &'a Loft<'a>,
    weights: [f32; MOST_SECTIONS],
    /// How far each section is slid, in pixels.
    slides: [[f32; 2]; MOST_SECTIONS],
    shrink_mm: f32,
}

impl Blend<'_> {
    /// The depth at each column of a row.
    fn row(&self, row: i32) -> impl Fn(i32) -> f32 {
        let rows: [_; MOST_SECTIONS] = from_fn(|index| {
            let section = self.loft.sections.get(index)?;
            Some(section.depths.row(row as f32 + self.slides[index][1]))
        });
        move |column| {
            let mut depth_mm = 0.0;
            for (index, depths) in rows.iter().flatten().enumerate() {
                depth_mm += self.weights[index] * depths.at(column as f32 + self.slides[index][0]);
            }
            depth_mm - self.shrink_mm
        }
    }

    /// The pixels whose depth is positive. A depth says how many columns must pass before its sign
    /// can change, so only those near the outline are looked at.
    fn shape(&self) -> Shape {
        let total_weight: f32 = self.weights.iter().map(|weight| weight.abs()).sum();
        // The slack covers rounding.
        let columns_per_mm = 0.99 / (total_weight * Depths::steepest_mm(&self.loft.body.plane));
        let [columns, rows] = self.loft.window.clone().map(|at| at.start as i32..at.end as i32);
        let mut shape = Shape::default();
        for row in rows {
            let depth_mm_at = self.row(row);
            let mut start = columns.start;
            while start < columns.end {
                let depth_mm = depth_mm_at(start);
                let alike = (depth_mm.abs() * columns_per_mm) as i32;
                let end = start + 1 + alike.min(columns.end - start - 1);
                if depth_mm > 0.0 {
                    shape.push(Run { row, start, end });
                }
                start = end;
            }
        }
        shape
    }
}

/// 0 at a body's lower end, and 1 at its upper.
fn position_of(slice: usize, body: &Body) -> f32 {
    let [lower, upper] = &body.ends;
    (slice as f32 - lower.slice as f32) / (upper.slice - lower.slice) as f32
}

/// The share of each section at a position: a straight line through the first two, bent toward the
/// parabola through each further one.
fn weights(sections: &[DepthSection], position: f32) -> [f32; MOST_SECTIONS] {
    if sections.len() == 1 {
        return [1.0, 0.0, 0.0, 0.0];
    }
    let mut weights = [1.0 - position, position, 0.0, 0.0];
    for (index, &DepthSection { position: outer, .. }) in sections.iter().enumerate().skip(2) {
        let nearness = match sections.len() {
            3 => 1.0,
            _ if outer < 0.0 => 1.0 - position,
            _ => position,
        };
        let bend = BEND * nearness * position * (position - 1.0) / (outer * (outer - 1.0));
        weights[0] -= bend * (1.0 - outer);
        weights[1] -= bend * outer;
        weights[index] = bend;
    }
    weights
}

/// How much of the way between their centres to slide a body's two ends onto each other: all of it
/// if that makes them alike, and none if it gains nothing, as when a branch moved the centre.
fn slide_share(lower: &Shape, upper: &Shape) -> f32 {
    let from = lower.centroid();
    let to = upper.centroid();
    let overlap = |share: f32| {
        let shift = from_fn(|axis| (share * (to[axis] - from[axis])).round() as i32);
        lower.shifted(shift).intersection(upper).area()
    };
    [0.0, 0.5, 1.0].into_iter().max_by_key(|&share| overlap(share)).unwrap_or(1.0)
}
