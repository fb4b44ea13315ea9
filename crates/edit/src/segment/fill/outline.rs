//! Shapes on one slice, and signed distances to their outlines.

use std::array::from_fn;
use std::ops::Range;

pub(super) type Pixel = [usize; 2];

pub(super) struct Plane {
    pub size: [usize; 2],
    pub spacing_mm: [f32; 2],
    /// Between its two axes; 0 unless they are sheared.
    pub cosine: f32,
}

impl Plane {
    pub fn sine(&self) -> f32 {
        (1.0 - self.cosine * self.cosine).max(f32::EPSILON).sqrt()
    }

    /// Of a move by these distances along its two axes.
    pub fn squared_length(&self, across_mm: f32, down_mm: f32) -> f32 {
        let square = across_mm * across_mm + down_mm * down_mm;
        (square + 2.0 * self.cosine * across_mm * down_mm).max(0.0)
    }
}

/// The pixels of a rectangle, row by row.
pub(super) fn pixels_in([columns, rows]: &[Range<usize>; 2]) -> impl Iterator<Item = Pixel> {
    rows.clone().flat_map(|v| columns.clone().map(move |u| [u, v]))
}

/// The groups of pixels in a rectangle that touch by a side or a corner.
pub(super) fn islands(
    window: &[Range<usize>; 2],
    is_inside: impl Fn(Pixel) -> bool,
) -> Vec<Vec<Pixel>> {
    let [columns, rows] = window;
    let mut seen = vec![false; columns.len() * rows.len()];
    let mut is_first_visit = |[u, v]: Pixel| {
        if !columns.contains(&u) || !rows.contains(&v) || !is_inside([u, v]) {
            return false;
        }
        let offset = (v - rows.start) * columns.len() + u - columns.start;
        !std::mem::replace(&mut seen[offset], true)
    };
    let mut islands = Vec::new();
    for start in pixels_in(window) {
        if !is_first_visit(start) {
            continue;
        }
        let mut island = vec![start];
        let mut next = 0;
        while let Some(&[u, v]) = island.get(next) {
            let around = [u.saturating_sub(1)..u + 2, v.saturating_sub(1)..v + 2];
            island.extend(pixels_in(&around).filter(|&pixel| is_first_visit(pixel)));
            next += 1;
        }
        islands.push(island);
    }
    islands
}

pub(super) fn centroid(pixels: &[Pixel]) -> [f32; 2] {
    from_fn(|axis| {
        (pixels.iter().map(|pixel| pixel[axis] as f64).sum::<f64>() / pixels.len() as f64) as f32
    })
}

/// A rectangle around pixels with a margin, kept within the plane.
pub(super) fn window<'a>(
    plane: &Plane,
    pixels: impl Iterator<Item = &'a Pixel> + Clone,
) -> [Range<usize>; 2] {
    const MARGIN: usize = 6;
    from_fn(|axis| {
        let along = pixels.clone().map(|pixel| pixel[axis]);
        let first = along.clone().min().unwrap_or(0);
        let last = along.max().unwrap_or(0);
        first.saturating_sub(MARGIN)..plane.size[axis].min(last + 1 + MARGIN)
    })
}

/// How deep each pixel of a window is in a shape, negative outside. The scan's edge is no outline.
pub(super) struct Depths {
    window: [Range<usize>; 2],
    depths_mm: Vec<f32>,
}

impl Depths {
    /// `window` must hold `pixels`.
    pub fn new(plane: &Plane, window: [Range<usize>; 2], pixels: &[Pixel]) -> Self {
        let size = [window[0].len(), window[1].len()];
        let mut inside = vec![false; size[0] * size[1]];
        for [u, v] in pixels {
            inside[(v - window[1].start) * size[0] + u - window[0].start] = true;
        }
        let to_outside_mm = distances_mm(size, plane, |offset| !inside[offset]);
        let to_inside_mm = distances_mm(size, plane, |offset| inside[offset]);
        // The outline lies between the centres of two pixels.
        let half_pixel_mm = plane.spacing_mm[0].min(plane.spacing_mm[1]) / 2.0;
        let depth_mm = |offset: usize| {
            if inside[offset] {
                to_outside_mm[offset] - half_pixel_mm
            } else {
                half_pixel_mm - to_inside_mm[offset]
            }
        };
        let depths_mm = (0..inside.len()).map(depth_mm).collect();
        Self { window, depths_mm }
    }

    pub fn deepest_mm(&self) -> f32 {
        self.depths_mm.iter().copied().fold(0.0, f32::max)
    }

    /// The depth between pixels, with the window's edge repeated beyond it.
    pub fn at(&self, [u, v]: [f32; 2]) -> f32 {
        let columns = Neighbours::of(u, &self.window[0]);
        let rows = Neighbours::of(v, &self.window[1]);
        let depth_in_row = |row: usize| {
            let row = &self.depths_mm[row * self.window[0].len()..];
            columns.interpolate(|column| row[column])
        };
        rows.interpolate(depth_in_row)
    }
}

/// The two pixels on either side of a coordinate, counted from the start of a window.
struct Neighbours {
    before: usize,
    after: usize,
    fraction: f32,
}

impl Neighbours {
    fn of(coordinate: f32, window: &Range<usize>) -> Self {
        let last = window.len() - 1;
        let within = (coordinate - window.start as f32).clamp(0.0, last as f32);
        let before = within as usize;
        Self { before, after: last.min(before + 1), fraction: within - before as f32 }
    }

    fn interpolate(&self, value_at: impl Fn(usize) -> f32) -> f32 {
        let before = value_at(self.before);
        before + self.fraction * (value_at(self.after) - before)
    }
}

/// Each pixel's distance to the nearest target, or the window's extent if there is none.
pub(super) fn distances_mm(
    [width, height]: [usize; 2],
    plane: &Plane,
    is_target: impl Fn(usize) -> bool,
) -> Vec<f32> {
    if plane.cosine != 0.0 {
        return sheared_distances_mm([width, height], plane, is_target);
    }
    let [column_mm, row_mm] = plane.spacing_mm;
    let pixels = width * height;
    let extent_mm = width as f32 * column_mm + height as f32 * row_mm;
    let mut in_column_mm: Vec<_> =
        (0..pixels).map(|offset| if is_target(offset) { 0.0 } else { extent_mm }).collect();
    for lower in width..pixels {
        let upper = lower - width;
        in_column_mm[lower] = in_column_mm[lower].min(in_column_mm[upper] + row_mm);
    }
    for lower in (width..pixels).rev() {
        let upper = lower - width;
        in_column_mm[upper] = in_column_mm[upper].min(in_column_mm[lower] + row_mm);
    }
    let mut distances_mm = Vec::with_capacity(pixels);
    for row in in_column_mm.chunks(width) {
        distances_mm.extend((0..width).map(|column| nearest_in_any_column(row, column, column_mm)));
    }
    distances_mm
}

/// Searches outward along a row, whose values are the distances to a target within each column.
fn nearest_in_any_column(in_column_mm: &[f32], column: usize, column_mm: f32) -> f32 {
    let mut least_squared = in_column_mm[column] * in_column_mm[column];
    for step in 1..in_column_mm.len() {
        let across_mm = step as f32 * column_mm;
        let across_squared = across_mm * across_mm;
        if across_squared >= least_squared {
            break;
        }
        for other in [column.wrapping_sub(step), column + step] {
            if let Some(down_mm) = in_column_mm.get(other) {
                least_squared = least_squared.min(across_squared + down_mm * down_mm);
            }
        }
    }
    least_squared.sqrt()
}

/// Another column comes nearest to a pixel at some other row, so its targets on both sides of that
/// row are tried.
fn sheared_distances_mm(
    [width, height]: [usize; 2],
    plane: &Plane,
    is_target: impl Fn(usize) -> bool,
) -> Vec<f32> {
    let [column_mm, row_mm] = plane.spacing_mm;
    let extent_mm = width as f32 * column_mm + height as f32 * row_mm;
    let target_rows = |column: usize| -> Vec<f32> {
        (0..height).filter(|row| is_target(row * width + column)).map(|row| row as f32).collect()
    };
    let columns: Vec<_> = (0..width).map(target_rows).collect();
    let distance_mm = |[column, row]: Pixel| {
        let mut least_squared = extent_mm * extent_mm;
        for step in 0..width {
            if (step as f32 * column_mm * plane.sine()).powi(2) >= least_squared {
                break;
            }
            for other in [column.wrapping_sub(step), column + step] {
                let Some(targets) = columns.get(other) else { continue };
                let across_mm = (other as f32 - column as f32) * column_mm;
                let nearest_row = row as f32 - across_mm * plane.cosine / row_mm;
                let after = targets.partition_point(|&target| target < nearest_row);
                for target in targets[after.saturating_sub(1)..].iter().take(2) {
                    let down_mm = (target - row as f32) * row_mm;
                    least_squared = least_squared.min(plane.squared_length(across_mm, down_mm));
                }
            }
        }
        least_squared.sqrt()
    };
    pixels_in(&[0..width, 0..height]).map(distance_mm).collect()
}
