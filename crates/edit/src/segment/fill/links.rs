//! Which faces are the two sides of a gap.
//!
//! A gap belongs to the faces around it and not to whole slices, so each face looks for its own
//! partners. Faces that overlap across a gap of the usual length are linked first. Drawn faces that are
//! left over then pair off with near ones, as a slanting vessel's do. Long gaps come after those, or
//! the two legs of an arch would be joined straight across.

use std::collections::HashMap;

use super::candidates;
use super::faces::Face;
use super::pieces::{ABOVE, BELOW, Pieces};
use super::stack::Plane;

/// Two faces that do not overlap are the ends of separate structures if the gap between them is this
/// many times as long as the gaps on their other sides.
const BREAK: usize = 4;

pub(super) struct Links<'a> {
    faces: &'a [Face],
    /// The faces that each face is linked to, below and above. Those on one side share a slice.
    partners: Vec<[Vec<usize>; 2]>,
    /// For each side, the shortest link from each slice, in slices.
    shortest: [HashMap<usize, usize>; 2],
    /// The median number of slices from a face to the nearest that overlaps it.
    median_steps: usize,
}

impl<'a> Links<'a> {
    pub fn new(faces: &'a [Face], pieces: &Pieces, plane: &Plane) -> Self {
        let overlapping = candidates::overlapping(faces, pieces);
        let mut links = Self {
            faces,
            partners: vec![Default::default(); faces.len()],
            shortest: Default::default(),
            median_steps: median_steps(faces, &overlapping),
        };
        let is_long = |pair: &[usize; 2]| is_longer(links.steps(*pair), links.median_steps);
        let (long, usual): (Vec<_>, Vec<_>) = overlapping.into_iter().partition(is_long);
        usual.into_iter().for_each(|pair| links.add_overlapping(pair));
        for pair in candidates::near(faces, plane, |face, side| links.is_free(face, side)) {
            links.add_apart(pair);
        }
        long.into_iter().for_each(|pair| links.add_overlapping(pair));
        // If each is the end of a structure already, the two are separate.
        let mut lone = candidates::lone(faces);
        lone.retain(|&[lower, upper]| {
            links.partners(lower, BELOW).is_empty() || links.partners(upper, ABOVE).is_empty()
        });
        lone.into_iter().for_each(|pair| links.add_apart(pair));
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

    fn add_overlapping(&mut self, pair: [usize; 2]) {
        if self.has_room_for(pair) && self.skipping_ends(pair) < 2 {
            self.add(pair);
        }
    }

    fn add_apart(&mut self, pair @ [lower, upper]: [usize; 2]) {
        let are_free = self.is_free(lower, ABOVE) && self.is_free(upper, BELOW);
        let is_break =
            self.usual_steps(pair).is_some_and(|usual| self.steps(pair) >= BREAK * usual);
        if are_free && !is_break && self.skipping_ends(pair) == 0 {
            self.add(pair);
        }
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

    /// For an unusually long link, how many of its two ends share their slice with a face that has a
    /// shorter link. The user then drew a slice within this gap and left this structure out of it, as
    /// where a bowel turns away.
    fn skipping_ends(&self, pair @ [lower, upper]: [usize; 2]) -> usize {
        let steps = self.steps(pair);
        // Two stray dots have no other links to go by.
        let is_narrow = || pair.iter().any(|&face| !self.faces[face].is_wide());
        let usual = self.usual_steps(pair).or_else(|| is_narrow().then_some(2 * self.median_steps));
        if usual.is_none_or(|usual| !is_longer(steps, usual)) {
            return 0;
        }
        let shortest = |face: usize, side: usize| self.shortest[side].get(&self.faces[face].slice);
        let ends = [shortest(lower, ABOVE), shortest(upper, BELOW)];
        ends.into_iter().flatten().filter(|&&shortest| shortest < steps).count()
    }
}

/// Whether a gap is clearly longer than another.
fn is_longer(steps: usize, other_steps: usize) -> bool {
    2 * steps > 3 * other_steps
}

fn median_steps(faces: &[Face], overlapping: &[[usize; 2]]) -> usize {
    let mut nearest = vec![usize::MAX; faces.len()];
    for &[lower, upper] in overlapping {
        let steps = faces[upper].slice - faces[lower].slice;
        nearest[lower] = nearest[lower].min(steps);
        nearest[upper] = nearest[upper].min(steps);
    }
    nearest.retain(|&steps| steps != usize::MAX);
    nearest.sort_unstable();
    nearest.get(nearest.len().saturating_sub(1) / 2).copied().unwrap_or(0)
}
