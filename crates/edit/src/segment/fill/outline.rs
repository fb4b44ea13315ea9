//! Shapes on one slice, and signed distances to their outlines.

use std::array::from_fn;
use std::ops::Range;

pub(super) type Pixel = [usize; 2];

pub(super) struct Plane {
    pub size: [usize; 2],
    pub spacing_mm: [f32; 2],
}

/// The groups of pixels that touch by a side or a corner.
pub(super) fn islands(
    along: Range<usize>,
    down: Range<usize>,
    is_inside: impl Fn(Pixel) -> bool,
) -> Vec<Vec<Pixel>> {
    let mut seen = vec![false; along.len() * down.len()];
    let mut claim = |[u, v]: Pixel| {
        along.contains(&u)
            && down.contains(&v)
            && is_inside([u, v])
            && !std::mem::replace(&mut seen[(v - down.start) * along.len() + u - along.start], true)
    };
    let mut islands = Vec::new();
    for start in down.clone().flat_map(|v| along.clone().map(move |u| [u, v])) {
        if !claim(start) {
            continue;
        }
        let (mut island, mut next) = (vec![start], 0);
        while let Some(&[u, v]) = island.get(next) {
            let around =
                (0..9).map(|step| [(u + step % 3).wrapping_sub(1), (v + step / 3).wrapping_sub(1)]);
            island.extend(around.filter(|&pixel| claim(pixel)));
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
        let (first, last) = (along.clone().min().unwrap_or(0), along.max().unwrap_or(0));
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
        let [to_outside, to_inside] =
            [false, true].map(|side| distances(&inside, side, size, plane.spacing_mm));
        let half_pixel = plane.spacing_mm[0].min(plane.spacing_mm[1]) / 2.0;
        let depths_mm =
            (0..inside.len())
                .map(|at| {
                    if inside[at] {
                        to_outside[at] - half_pixel
                    } else {
                        half_pixel - to_inside[at]
                    }
                })
                .collect();
        Self { window, depths_mm }
    }

    pub fn deepest_mm(&self) -> f32 {
        self.depths_mm.iter().copied().fold(0.0, f32::max)
    }

    /// The depth between pixels, with the window's edge repeated beyond it.
    pub fn at(&self, point: [f32; 2]) -> f32 {
        let [(left, right, across), (top, bottom, down)] = from_fn(|axis| {
            let last = self.window[axis].len() - 1;
            let at = (point[axis] - self.window[axis].start as f32).clamp(0.0, last as f32);
            (at as usize, last.min(at as usize + 1), at - (at as usize) as f32)
        });
        let [upper, lower] = [top, bottom].map(|row| {
            let row = &self.depths_mm[row * self.window[0].len()..];
            row[left] + across * (row[right] - row[left])
        });
        upper + down * (lower - upper)
    }
}

/// The distance to the nearest pixel on one side of the outline, or the window's extent if none is.
fn distances(
    inside: &[bool],
    side: bool,
    [width, height]: [usize; 2],
    [dx, dy]: [f32; 2],
) -> Vec<f32> {
    let extent = width as f32 * dx + height as f32 * dy;
    let mut in_column: Vec<_> =
        inside.iter().map(|&is| if is == side { 0.0 } else { extent }).collect();
    for at in width..inside.len() {
        in_column[at] = in_column[at].min(in_column[at - width] + dy);
    }
    for at in (width..inside.len()).rev() {
        in_column[at - width] = in_column[at - width].min(in_column[at] + dy);
    }
    let nearest = |row: &[f32], u: usize| {
        let mut squared = row[u] * row[u];
        for step in 1..width {
            let across = (step as f32 * dx) * (step as f32 * dx);
            if across >= squared {
                break;
            }
            for down in [u.wrapping_sub(step), u + step].iter().filter_map(|&u| row.get(u)) {
                squared = squared.min(across + down * down);
            }
        }
        squared.sqrt()
    };
    in_column.chunks(width).flat_map(|row| (0..width).map(move |u| nearest(row, u))).collect()
}
