//! The shapes between two drawn slices.

use std::array::from_fn;
use std::collections::HashSet;

use voxcarve_volume::Progress;

use super::bodies::{Drawn, bodies};
use super::outline::{Depths, Pixel, Plane, centroid, pixels_in, window};
use crate::SegmentError;

/// The share of a gap over which an island with no partner shrinks away.
const TAPER: f32 = 0.6;

/// The share of the cubic's bend that is used. All of it overshoots where a shape changes suddenly.
const BEND: f32 = 0.8;

/// Calls `take` with the pixel, slice and depth of each voxel between two slices. `beyond` are the
/// drawn slices past each, which say how the shape curves.
pub(super) fn between(
    plane: &Plane,
    ends: [&Drawn; 2],
    beyond: &[Option<Drawn>; 2],
    progress: &Progress,
    mut take: impl FnMut(Pixel, usize, f32) -> Result<(), SegmentError>,
) -> Result<(), SegmentError> {
    let slices = ends.map(|end| end.slice);
    for body in bodies(plane, ends) {
        let around = window(plane, body.iter().flatten());
        let loft = Loft::new(plane, &body, slices, beyond);
        for slice in slices[0] + 1..slices[1] {
            progress.check()?;
            let depth_mm_at = loft.depths_at(position_of(slice, slices));
            for pixel in pixels_in(&around) {
                let depth_mm = depth_mm_at(pixel);
                if depth_mm > 0.0 {
                    take(pixel, slice, depth_mm)?;
                }
            }
        }
    }
    Ok(())
}

/// 0 on the lower drawn slice, and 1 on the upper.
fn position_of(slice: usize, [lower, upper]: [usize; 2]) -> f32 {
    (slice as f32 - lower as f32) / (upper - lower) as f32
}

/// One body across a gap.
struct Loft {
    /// Those at the gap's ends, and then any beyond them.
    sections: Vec<Section>,
    /// How far a body that has only one end must shrink to vanish.
    taper_mm: f32,
    slide_share: f32,
}

impl Loft {
    fn new(
        plane: &Plane,
        body: &[Vec<Pixel>; 2],
        slices: [usize; 2],
        beyond: &[Option<Drawn>; 2],
    ) -> Self {
        let section = |pixels: &[Pixel], slice: usize| {
            let window = window(plane, body.iter().flatten().chain(pixels));
            Section {
                position: position_of(slice, slices),
                centre: centroid(pixels),
                depths: Depths::new(plane, window, pixels),
            }
        };
        let drawn_ends = (0..2).filter(|&end| !body[end].is_empty());
        let mut sections: Vec<_> = drawn_ends.map(|end| section(&body[end], slices[end])).collect();
        if let [only] = &sections[..] {
            let taper_mm = only.depths.deepest_mm();
            return Self { sections, taper_mm, slide_share: 0.0 };
        }
        for (end, drawn) in body.iter().zip(beyond) {
            let Some(drawn) = drawn else { continue };
            let continued = drawn.touching(end);
            if !continued.is_empty() {
                sections.push(section(&continued, drawn.slice));
            }
        }
        Self { sections, taper_mm: 0.0, slide_share: slide_share(body) }
    }

    /// How deep a pixel is in the body, on the slice at a position.
    fn depths_at(&self, position: f32) -> impl Fn(Pixel) -> f32 {
        let weights = weights(&self.sections, position);
        let centre: [f32; 2] = from_fn(|axis| {
            let weighted = self.sections.iter().zip(&weights);
            weighted.map(|(section, weight)| weight * section.centre[axis]).sum()
        });
        let share_of_taper = (position - self.sections[0].position).abs() / TAPER;
        let shrink_mm = self.taper_mm * share_of_taper * share_of_taper;
        move |pixel| {
            let mut depth_mm = 0.0;
            for (section, weight) in self.sections.iter().zip(&weights) {
                let slid = from_fn(|axis| {
                    pixel[axis] as f32 + self.slide_share * (section.centre[axis] - centre[axis])
                });
                depth_mm += weight * section.depths.at(slid);
            }
            depth_mm - shrink_mm
        }
    }
}

/// A body's shape on one slice.
struct Section {
    position: f32,
    centre: [f32; 2],
    depths: Depths,
}

/// The share of each section at a position: a straight line through the first two, bent toward the
/// parabola through each further one.
fn weights(sections: &[Section], position: f32) -> Vec<f32> {
    if sections.len() == 1 {
        return vec![1.0];
    }
    let mut weights = vec![1.0 - position, position];
    for &Section { position: outer, .. } in &sections[2..] {
        let nearness = match sections.len() {
            3 => 1.0,
            _ if outer < 0.0 => 1.0 - position,
            _ => position,
        };
        let bend = BEND * nearness * position * (position - 1.0) / (outer * (outer - 1.0));
        weights[0] -= bend * (1.0 - outer);
        weights[1] -= bend * outer;
        weights.push(bend);
    }
    weights
}

/// How much of the way between their centres to slide a body's two ends onto each other: all of it
/// if that makes them alike, and none if it gains nothing, as when a branch moved the centre.
fn slide_share([lower, upper]: &[Vec<Pixel>; 2]) -> f32 {
    let from = centroid(lower);
    let to = centroid(upper);
    let upper: HashSet<&Pixel> = upper.iter().collect();
    let overlap = |share: f32| {
        let shift: [isize; 2] = from_fn(|axis| (share * (to[axis] - from[axis])).round() as isize);
        let slid = |pixel: &Pixel| from_fn(|axis| pixel[axis].wrapping_add_signed(shift[axis]));
        lower.iter().filter(|pixel| upper.contains(&slid(pixel))).count()
    };
    [0.0, 0.5, 1.0].into_iter().max_by_key(|&share| overlap(share)).unwrap_or(1.0)
}
