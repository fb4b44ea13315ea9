//! Pairs of a lower and an upper face that might be the two sides of a gap, the likeliest first.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::faces::{Face, Kind};
use super::pieces::{ABOVE, BELOW, Pieces};
use super::shape::ShapeIndex;
use super::stack::Plane;

/// How far apart two faces that do not overlap may be. The unit is the side of a square that has
/// the area of both together.
const REACH: f32 = 3.0;

/// How far such faces may lie to the side of each other, in lengths of their gap.
const SLANT: f32 = 2.0;

struct Candidate {
    /// The second number breaks ties of the first.
    cost: [f32; 2],
    faces: [usize; 2],
}

/// For each drawn face with no partner above, the near ones on the first slice that has any.
pub(super) fn near(
    faces: &[Face],
    plane: &Plane,
    is_free: impl Fn(usize, usize) -> bool,
) -> Vec<[usize; 2]> {
    let drawn = || (0..faces.len()).filter(|&face| faces[face].kind != Kind::Finished);
    let centres: Vec<_> = faces.par_iter().map(|face| face.shape.centroid()).collect();
    let mut uppers = by_slice(faces, drawn().filter(|&face| is_free(face, BELOW)));
    for on_slice in uppers.values_mut() {
        on_slice.sort_by(|&a, &b| centres[a][1].total_cmp(&centres[b][1]));
    }
    let free_uppers = uppers.values().flatten();
    let largest = free_uppers.map(|&face| faces[face].area).max().unwrap_or(0);
    let [column_mm, row_mm] = plane.spacing_mm;

    let near_on = |lower: usize, on_slice: &[usize]| {
        let band_mm = REACH * plane.side_mm(faces[lower].area + largest) / plane.sine();
        let down_mm = |upper: usize| (centres[upper][1] - centres[lower][1]) * row_mm;
        let first = on_slice.partition_point(|&upper| down_mm(upper) < -band_mm);
        let in_band = on_slice[first..].iter().take_while(|&&upper| down_mm(upper) <= band_mm);
        let candidate = |&upper: &usize| {
            let across_mm = (centres[upper][0] - centres[lower][0]) * column_mm;
            let apart_mm = plane.squared_length(across_mm, down_mm(upper)).sqrt();
            let side_mm = plane.side_mm(faces[lower].area + faces[upper].area);
            let steps = (faces[upper].slice - faces[lower].slice) as f32;
            let reach_mm = (REACH * side_mm).min(side_mm + SLANT * steps * plane.thickness_mm);
            let faces = [lower, upper];
            (apart_mm < reach_mm).then_some(Candidate { cost: [steps, apart_mm], faces })
        };
        in_band.filter_map(candidate).collect::<Vec<_>>()
    };
    let near = |lower: usize| {
        let slices = uppers.range(faces[lower].slice + 2..);
        let mut found = slices.map(|(_, on_slice)| near_on(lower, on_slice));
        found.find(|found| !found.is_empty()).unwrap_or_default()
    };
    let lowers: Vec<_> = drawn().filter(|&face| is_free(face, ABOVE)).collect();
    cheapest_first(lowers.into_par_iter().flat_map_iter(near).collect())
}

/// For each face, those above that overlap it, up to the slice at which half of it is covered.
pub(super) fn overlapping(faces: &[Face], pieces: &Pieces) -> Vec<[usize; 2]> {
    let uppers = by_slice(faces, (0..faces.len()).filter(|&face| faces[face].is_open[BELOW]));
    let index = |(slice, on_slice): (usize, Vec<usize>)| {
        (slice, ShapeIndex::new(on_slice.into_iter().map(|face| (face, &faces[face].shape))))
    };
    let uppers: BTreeMap<_, _> = uppers.into_par_iter().map(index).collect();
    let candidates_of = |(lower, from): (usize, &Face)| {
        let mut candidates = Vec::new();
        let mut covered = 0;
        for (slice, index) in uppers.range(from.slice + 2..) {
            let steps = slice - from.slice;
            for (upper, shared) in index.overlaps(&from.shape) {
                let to = &faces[upper];
                if may_link(from, to, shared, pieces) {
                    let share = shared as f32 / from.area.min(to.area) as f32;
                    let cost = [steps as f32 / share, 0.0];
                    candidates.push(Candidate { cost, faces: [lower, upper] });
                    covered += shared;
                }
            }
            if 2 * covered >= from.area {
                break;
            }
        }
        candidates
    };
    let lowers = faces.par_iter().enumerate().filter(|(_, face)| face.is_open[ABOVE]);
    cheapest_first(lowers.flat_map_iter(candidates_of).collect())
}

/// Whether faces that overlap in `shared` pixels may be linked. A finished part is joined only to
/// what clearly continues it.
fn may_link(lower: &Face, upper: &Face, shared: usize, pieces: &Pieces) -> bool {
    let steps = upper.slice - lower.slice;
    let is_continued = match [lower.kind, upper.kind] {
        [Kind::Finished, Kind::Finished] => {
            3 * shared >= lower.area.max(upper.area)
                && lower.is_cut_clean(pieces, ABOVE)
                && upper.is_cut_clean(pieces, BELOW)
        }
        [Kind::Finished, _] | [_, Kind::Finished] => 3 * shared >= lower.area.min(upper.area),
        _ => return true,
    };
    is_continued && lower.goes_on(pieces, ABOVE, steps) && upper.goes_on(pieces, BELOW, steps)
}

/// Drawn faces that are alone on successive drawn slices, which are a pair at any distance.
pub(super) fn lone(faces: &[Face]) -> Vec<[usize; 2]> {
    let drawn =
        by_slice(faces, (0..faces.len()).filter(|&face| faces[face].kind != Kind::Finished));
    let pair = |(lowers, uppers): (&Vec<usize>, &Vec<usize>)| {
        let (&[lower], &[upper]) = (&lowers[..], &uppers[..]) else { return None };
        (faces[upper].slice > faces[lower].slice + 1).then_some([lower, upper])
    };
    drawn.values().zip(drawn.values().skip(1)).filter_map(pair).collect()
}

fn by_slice(faces: &[Face], chosen: impl Iterator<Item = usize>) -> BTreeMap<usize, Vec<usize>> {
    let mut slices = BTreeMap::<usize, Vec<usize>>::new();
    chosen.for_each(|face| slices.entry(faces[face].slice).or_default().push(face));
    slices
}

fn cheapest_first(mut candidates: Vec<Candidate>) -> Vec<[usize; 2]> {
    // The bits of floats that are not negative are in the same order as the numbers.
    candidates
        .sort_unstable_by_key(|candidate| (candidate.cost.map(f32::to_bits), candidate.faces));
    candidates.into_iter().map(|candidate| candidate.faces).collect()
}
