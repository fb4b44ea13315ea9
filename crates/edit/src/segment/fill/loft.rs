//! The shapes between two drawn slices.

use std::array::from_fn;
use std::collections::HashSet;

use voxcarve_volume::{Cancelled, Progress};

use super::bodies::{Drawn, bodies};
use super::outline::{Depths, Pixel, Plane, centroid, window};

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
    mut take: impl FnMut(Pixel, usize, f32),
) -> Result<(), Cancelled> {
    let (first, span) = (ends[0].slice, (ends[1].slice - ends[0].slice) as f32);
    for body in bodies(plane, ends) {
        let around = window(plane, body.iter().flatten());
        let section = |pixels: &[Pixel], slice: usize| Section {
            time: (slice as f32 - first as f32) / span,
            centre: centroid(pixels),
            depths: Depths::new(plane, window(plane, body.iter().flatten().chain(pixels)), pixels),
        };
        let drawn_ends = (0..2).filter(|&end| !body[end].is_empty());
        let mut sections: Vec<_> =
            drawn_ends.map(|end| section(&body[end], ends[end].slice)).collect();
        let taper_mm = if let [only] = &sections[..] { only.depths.deepest_mm() } else { 0.0 };
        if sections.len() == 2 {
            for (end, drawn) in body.iter().zip(beyond) {
                let Some(drawn) = drawn else { continue };
                let continued = drawn.touching(end);
                if !continued.is_empty() {
                    sections.push(section(&continued, drawn.slice));
                }
            }
        }
        let slide = if sections.len() > 1 { slide_share(&body) } else { 0.0 };
        for slice in first + 1..ends[1].slice {
            progress.check()?;
            let time = (slice - first) as f32 / span;
            let weights = weights(&sections, time);
            let centre: [f32; 2] = from_fn(|axis| {
                sections
                    .iter()
                    .zip(&weights)
                    .map(|(section, weight)| weight * section.centre[axis])
                    .sum()
            });
            let away = (time - sections[0].time).abs() / TAPER;
            let shrink_mm = taper_mm * away * away;
            for pixel in around[1].clone().flat_map(|v| around[0].clone().map(move |u| [u, v])) {
                let depths = sections.iter().zip(&weights).map(|(section, weight)| {
                    let slid = from_fn(|axis| {
                        pixel[axis] as f32 + slide * (section.centre[axis] - centre[axis])
                    });
                    weight * section.depths.at(slid)
                });
                let depth_mm = depths.sum::<f32>() - shrink_mm;
                if depth_mm > 0.0 {
                    take(pixel, slice, depth_mm);
                }
            }
        }
    }
    Ok(())
}

/// A body's shape on one slice. The gap runs from time 0 to 1.
struct Section {
    time: f32,
    centre: [f32; 2],
    depths: Depths,
}

/// The share of each section at a time: a straight line through the first two, bent toward the
/// parabola through each further one.
fn weights(sections: &[Section], time: f32) -> Vec<f32> {
    if sections.len() == 1 {
        return vec![1.0];
    }
    let mut weights = vec![1.0 - time, time];
    for &Section { time: outer, .. } in &sections[2..] {
        let nearness = match sections.len() {
            3 => 1.0,
            _ if outer < 0.0 => 1.0 - time,
            _ => time,
        };
        let bend = BEND * nearness * time * (time - 1.0) / (outer * (outer - 1.0));
        weights[0] -= bend * (1.0 - outer);
        weights[1] -= bend * outer;
        weights.push(bend);
    }
    weights
}

/// How much of the way between their centres to slide a body's two ends onto each other: all of it
/// if that makes them alike, and none if it gains nothing, as when a branch moved the centre.
fn slide_share([lower, upper]: &[Vec<Pixel>; 2]) -> f32 {
    let (from, to) = (centroid(lower), centroid(upper));
    let upper: HashSet<_> = upper.iter().collect();
    let overlap = |share: f32| {
        let slid = |pixel: &Pixel| -> Pixel {
            from_fn(|axis| {
                pixel[axis].wrapping_add_signed((share * (to[axis] - from[axis])).round() as isize)
            })
        };
        lower.iter().filter(|pixel| upper.contains(&slid(pixel))).count()
    };
    [0.0, 0.5, 1.0].into_iter().max_by_key(|&share| overlap(share)).unwrap_or(1.0)
}
