//! Which faces are the two sides of a gap.
//!
//! A gap belongs to the faces around it and not to whole slices, so each face looks for its own
//! partners. Faces that overlap are linked first, the nearest and best covered before the others.
//! Drawn faces that are left over then pair off with near ones, as a slanting vessel's do.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::faces::{Face, Kind};
use super::pieces::{ABOVE, BELOW, Pieces};
use super::shape::ShapeIndex;
use super::stack::Plane;

/// How far apart two faces that do not overlap may be, in sides of a square of their joint area.
const REACH: f32 = 3.0;

/// How far such faces may lie to the side of each other, in lengths of their gap.
const SLANT: f32 = 2.0;

/// Such faces are the ends of two structures if their gap is this many times their others.
const BREAK: usize = 4;

/// A lower and an upper face that may be linked. The cheapest is tried first.
struct Candidate {
    cost: [f32; 2],
    faces: [usize; 2],
}

pub(super) struct Links<'a> {
    faces: &'a [Face],
    /// For each face and side. A face's partners on one side share a slice.
    partners: Vec<[Vec<usize>; 2]>,
    /// For each side, the shortest link from each slice, in slices.
    shortest: [HashMap<usize, usize>; 2],
}

impl<'a> Links<'a> {
    pub fn new(faces: &'a [Face], pieces: &Pieces, plane: &Plane) -> Self {
        let partners = vec![Default::default(); faces.len()];
        let mut links = Self { faces, partners, shortest: Default::default() };
        for pair in cheapest_first(overlapping(faces, pieces)) {
            if links.has_room_for(pair) && links.skipping_ends(pair) < 2 {
                links.add(pair);
            }
        }
        for pair @ [lower, upper] in cheapest_first(links.near_pairs(plane)) {
            let is_break = links.usual_steps(pair).is_some_and(|s| links.steps(pair) >= BREAK * s);
            let are_free = links.is_free(lower, ABOVE) && links.is_free(upper, BELOW);
            if are_free && !is_break && links.skipping_ends(pair) == 0 {
                links.add(pair);
            }
        }
        links
    }

    pub fn partners(&self, face: usize, side: usize) -> &[usize] {
        &self.partners[face][side]
    }

    /// Each link's lower and upper face.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs_of = |lower| self.partners(lower, ABOVE).iter().map(move |&upper| [lower, upper]);
        (0..self.faces.len()).flat_map(pairs_of)
    }

    fn add(&mut self, pair @ [lower, upper]: [usize; 2]) {
        let steps = self.steps(pair);
        for (face, side, partner) in [(lower, ABOVE, upper), (upper, BELOW, lower)] {
            self.partners[face][side].push(partner);
            let shortest = self.shortest[side].entry(self.faces[face].slice).or_insert(steps);
            *shortest = steps.min(*shortest);
        }
    }

    fn steps(&self, [a, b]: [usize; 2]) -> usize {
        self.faces[a].slice.abs_diff(self.faces[b].slice)
    }

    fn steps_to_partners(&self, face: usize, side: usize) -> Option<usize> {
        self.partners(face, side).first().map(|&partner| self.steps([face, partner]))
    }

    fn is_free(&self, face: usize, side: usize) -> bool {
        self.faces[face].is_open[side] && self.partners(face, side).is_empty()
    }

    fn has_room_for(&self, pair @ [lower, upper]: [usize; 2]) -> bool {
        let taken = [self.steps_to_partners(lower, ABOVE), self.steps_to_partners(upper, BELOW)];
        taken.into_iter().flatten().all(|steps| steps == self.steps(pair))
    }

    /// The longer of the links that lead up to a pair from outside.
    fn usual_steps(&self, [lower, upper]: [usize; 2]) -> Option<usize> {
        self.steps_to_partners(lower, BELOW).max(self.steps_to_partners(upper, ABOVE))
    }

    /// At how many of its ends an unusually long link would skip a slice that the faces beside them go
    /// on to. The user then drew that slice and left this structure out, as where a bowel turns away.
    fn skipping_ends(&self, pair @ [lower, upper]: [usize; 2]) -> usize {
        let steps = self.steps(pair);
        if self.usual_steps(pair).is_none_or(|usual| 2 * steps <= 3 * usual) {
            return 0;
        }
        let shortest = |face: usize, side: usize| self.shortest[side].get(&self.faces[face].slice);
        let ends = [shortest(lower, ABOVE), shortest(upper, BELOW)];
        ends.into_iter().flatten().filter(|&&shortest| shortest < steps).count()
    }

    /// For each drawn face with no partner above, the near ones on the first slice that has any.
    fn near_pairs(&self, plane: &Plane) -> Vec<Candidate> {
        let faces = self.faces;
        let drawn = || (0..faces.len()).filter(|&face| faces[face].kind != Kind::Finished);
        let centres: Vec<_> = faces.par_iter().map(|face| face.shape.centroid()).collect();
        let mut uppers = by_slice(faces, drawn().filter(|&face| self.is_free(face, BELOW)));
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
                let steps = self.steps([lower, upper]) as f32;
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
        let lowers: Vec<_> = drawn().filter(|&face| self.is_free(face, ABOVE)).collect();
        let mut candidates: Vec<_> = lowers.into_par_iter().flat_map_iter(near).collect();
        candidates.extend(self.lone_pairs(&by_slice(faces, drawn())));
        candidates
    }

    /// Faces that are alone on successive drawn slices are a pair at any distance, unless each is
    /// the end of a structure already.
    fn lone_pairs(&self, drawn: &BTreeMap<usize, Vec<usize>>) -> Vec<Candidate> {
        let candidate = |(lowers, uppers): (&Vec<usize>, &Vec<usize>)| {
            let (&[lower], &[upper]) = (&lowers[..], &uppers[..]) else { return None };
            let steps = self.steps([lower, upper]);
            let are_ends =
                !self.partners(lower, BELOW).is_empty() && !self.partners(upper, ABOVE).is_empty();
            let cost = [f32::MAX, steps as f32];
            (steps > 1 && !are_ends).then_some(Candidate { cost, faces: [lower, upper] })
        };
        drawn.values().zip(drawn.values().skip(1)).filter_map(candidate).collect()
    }
}

/// For each face, those above that overlap it, up to the slice at which half of it is covered.
fn overlapping(faces: &[Face], pieces: &Pieces) -> Vec<Candidate> {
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
    lowers.flat_map_iter(candidates_of).collect()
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

fn by_slice(faces: &[Face], chosen: impl Iterator<Item = usize>) -> BTreeMap<usize, Vec<usize>> {
    let mut slices = BTreeMap::<usize, Vec<usize>>::new();
    chosen.for_each(|face| slices.entry(faces[face].slice).or_default().push(face));
    slices
}

fn cheapest_first(mut candidates: Vec<Candidate>) -> impl Iterator<Item = [usize; 2]> {
    // The bits of floats that are not negative are in the same order as the numbers.
    candidates
        .sort_unstable_by_key(|candidate| (candidate.cost.map(f32::to_bits), candidate.faces));
    candidates.into_iter().map(|candidate| candidate.faces)
}
