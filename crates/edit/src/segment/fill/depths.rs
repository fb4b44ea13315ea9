//! Signed distances to the outline of a shape.

use std::ops::Range;

use voxcarve_volume::{OutOfMemory, try_zeros};

use super::distances::distances_mm;
use super::shape::Shape;
use super::stack::Plane;

/// A rectangle's columns and rows.
pub(super) type Window = [Range<usize>; 2];

/// A rectangle around shapes with a margin, kept within the plane.
pub(super) fn window<'a>(plane: &Plane, shapes: impl Iterator<Item = &'a Shape>) -> Window {
    const MARGIN: usize = 6;
    let mut min = [i32::MAX; 2];
    let mut end = [0; 2];
    for run in shapes.flat_map(Shape::runs) {
        min = [min[0].min(run.start), min[1].min(run.row)];
        end = [end[0].max(run.end), end[1].max(run.row + 1)];
    }
    [0, 1].map(|axis| {
        (min[axis] as usize).saturating_sub(MARGIN)
            ..plane.size[axis].min(end[axis] as usize + MARGIN)
    })
}

/// How deep each pixel of a window is in a shape, negative outside. The scan's edge is no outline.
pub(super) struct Depths {
    window: Window,
    depths_mm: Vec<f32>,
}

impl Depths {
    /// `window` must hold `shape`.
    pub fn new(plane: &Plane, window: Window, shape: &Shape) -> Result<Self, OutOfMemory> {
        let size = [window[0].len(), window[1].len()];
        let mut inside = try_zeros::<bool>(size[0] * size[1])?;
        for run in shape.runs() {
            let row = run.row as usize - window[1].start;
            inside[row * size[0] + run.start as usize - window[0].start..][..run.len()].fill(true);
        }
        let mut depths_mm = distances_mm(size, plane, &inside)?;
        // The outline lies between the centres of two pixels.
        let half_pixel_mm = plane.spacing_mm[0].min(plane.spacing_mm[1]) / 2.0;
        for (depth_mm, is_inside) in depths_mm.iter_mut().zip(inside) {
            *depth_mm =
                if is_inside { *depth_mm - half_pixel_mm } else { half_pixel_mm - *depth_mm };
        }
        Ok(Self { window, depths_mm })
    }

    /// The most by which the depth changes from one column to the next.
    pub fn steepest_mm(plane: &Plane) -> f32 {
        let [column_mm, row_mm] = plane.spacing_mm;
        2.0 * column_mm - column_mm.min(row_mm)
    }

    pub fn deepest_mm(&self) -> f32 {
        self.depths_mm.iter().copied().fold(0.0, f32::max)
    }

    /// The depths at a height between rows. The window's edge is repeated beyond it.
    pub fn row(&self, row: f32) -> DepthRow<'_> {
        let [columns, rows] = &self.window;
        let Neighbours { before, after, fraction } = Neighbours::of(row, rows.start, rows.len());
        let rows =
            [before, after].map(|row| &self.depths_mm[row * columns.len()..][..columns.len()]);
        DepthRow { rows, fraction, first_column: columns.start }
    }
}

pub(super) struct DepthRow<'a> {
    rows: [&'a [f32]; 2],
    fraction: f32,
    first_column: usize,
}

impl DepthRow<'_> {
    #[inline]
    pub fn at(&self, column: f32) -> f32 {
        let Neighbours { before, after, fraction } =
            Neighbours::of(column, self.first_column, self.rows[0].len());
        let [upper, lower] = self.rows;
        let in_upper = mix(upper[before], upper[after], fraction);
        let in_lower = mix(lower[before], lower[after], fraction);
        mix(in_upper, in_lower, self.fraction)
    }
}

#[inline]
fn mix(before: f32, after: f32, fraction: f32) -> f32 {
    before + fraction * (after - before)
}

/// The two pixels on either side of a coordinate, counted from the start of a window.
struct Neighbours {
    before: usize,
    after: usize,
    fraction: f32,
}

impl Neighbours {
    #[inline]
    fn of(coordinate: f32, start: usize, count: usize) -> Self {
        // Floats convert to and from `i32` in one instruction, which is not so for `usize`.
        let last = count as i32 - 1;
        let within = (coordinate - start as i32 as f32).max(0.0).min(last as f32);
        let before = within as i32;
        let after = last.min(before + 1);
        Self { before: before as usize, after: after as usize, fraction: within - before as f32 }
    }
}
