//! From linked faces to the bodies that fill the gaps between them.

use std::collections::HashMap;

use super::faces::{Face, Kind};
use super::groups::Groups;
use super::links::Links;
use super::pieces::{ABOVE, BELOW, Pieces};
use super::shape::Shape;
use super::stack::Plane;

/// This many linked sheets count as drawn on purpose, even if they are narrow.
const SHEETS_IN_A_ROW: usize = 3;

/// A sheet is a speck if it has at most this many pixels, or is no wider than a slice is thick.
/// Specks do not count toward [`SHEETS_IN_A_ROW`], since noisy labels have rows of them.
const SPECK_PIXELS: usize = 3;

/// How sure it is that linked faces were drawn to be filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Stray voxels of a finished label.
    None,
    /// Flat ends that face each other, as where slices were erased, or just two small sheets.
    Slight,
    /// A drawing so narrow that the axis of its slices is in doubt.
    Narrow,
    /// A drawing that is plainly on the slices across this axis.
    Clear,
}

/// A body's shape on one slice.
pub(super) struct Outline {
    pub slice: usize,
    pub shape: Shape,
}

/// What fills one gap.
pub(super) struct Body {
    pub plane: Plane,
    pub evidence: Evidence,
    /// The shapes on the gap's lower and upper side. One is empty if the body tapers away.
    pub ends: [Outline; 2],
    /// Shapes on slices beyond the two ends, which say how the body curves.
    pub beyond: Vec<Outline>,
}

pub(super) fn bodies(faces: &[Face], pieces: &Pieces, plane: &Plane) -> Vec<Body> {
    let links = Links::new(faces, pieces, plane);
    let is_all_drawn = faces.iter().all(|face| matches!(face.kind, Kind::Sheet | Kind::Slab));
    let evidence = evidence_of_each(faces, &links, plane, is_all_drawn);

    // A face's two sides belong to different gaps, so each has a number of its own.
    let mut gaps = Groups::new(2 * faces.len());
    links.pairs().for_each(|[lower, upper]| gaps.join(2 * lower + ABOVE, 2 * upper + BELOW));
    let mut bodies = Vec::new();
    for members in gaps.into_members().into_iter().filter(|members| members.len() > 1) {
        let facing = |side| members.iter().filter(move |&at| at % 2 == side).map(|at| at / 2);
        let ends: [Vec<usize>; 2] = [facing(ABOVE).collect(), facing(BELOW).collect()];
        let steps = faces[ends[ABOVE][0]].slice - faces[ends[BELOW][0]].slice;
        let beyond = |side: usize| beyond(&ends[side], side, steps, faces, &links, pieces);
        bodies.push(Body {
            plane: *plane,
            evidence: evidence[ends[BELOW][0]],
            beyond: [BELOW, ABOVE].into_iter().filter_map(beyond).collect(),
            ends: ends.map(|end| outline(&end, faces)),
        });
    }

    // A sheet with no partner tapers away, if others on its slice go on.
    for side in [BELOW, ABOVE] {
        let mut next_slices = HashMap::new();
        for body in bodies.iter().filter(|body| body.evidence >= Evidence::Narrow) {
            let [here, next] = [1 - side, side].map(|end| &body.ends[end]);
            if !here.shape.is_empty() && !next.shape.is_empty() {
                next_slices.entry(here.slice).or_insert((next.slice, body.evidence));
            }
        }
        for (index, face) in faces.iter().enumerate() {
            let Some(&(next_slice, of_others)) = next_slices.get(&face.slice) else { continue };
            let is_drawn = || is_all_drawn || evidence[index] >= Evidence::Narrow;
            if face.kind == Kind::Sheet && links.partners(index, side).is_empty() && is_drawn() {
                let nothing = Outline { slice: next_slice, shape: Shape::default() };
                let mut ends = [outline(&[index], faces), nothing];
                ends.sort_by_key(|end| end.slice);
                bodies.push(Body { plane: *plane, evidence: of_others, ends, beyond: Vec::new() });
            }
        }
    }
    bodies
}

/// For each face, the evidence of all that is linked to it, directly or not.
fn evidence_of_each(
    faces: &[Face],
    links: &Links,
    plane: &Plane,
    is_all_drawn: bool,
) -> Vec<Evidence> {
    let mut drawings = Groups::new(faces.len());
    links.pairs().for_each(|[lower, upper]| drawings.join(lower, upper));
    let is_speck =
        |face: &Face| face.area <= SPECK_PIXELS || plane.side_mm(face.area) <= plane.thickness_mm;
    let mut evidence = vec![Evidence::None; faces.len()];
    for members in drawings.into_members() {
        let all = || members.iter().map(|&face| &faces[face]);
        let count = |kind| all().filter(|face| face.kind == kind && !is_speck(face)).count();
        let is_loose = |face: &Face| matches!(face.kind, Kind::Sheet | Kind::Slab);
        let found = if all().any(|face| is_loose(face) && face.is_wider_than_thick(plane))
            || count(Kind::Attached) >= SHEETS_IN_A_ROW
        {
            Evidence::Clear
        } else if is_all_drawn || count(Kind::Sheet) >= SHEETS_IN_A_ROW {
            Evidence::Narrow
        } else if all().all(Face::is_wide) {
            Evidence::Slight
        } else {
            Evidence::None
        };
        members.iter().for_each(|&face| evidence[face] = found);
    }
    evidence
}

/// The shape that one end of a gap leads to on its outer side. One much nearer than the gap is long
/// would magnify small errors of drawing, and is passed over.
fn beyond(
    end: &[usize],
    side: usize,
    steps: usize,
    faces: &[Face],
    links: &Links,
    pieces: &Pieces,
) -> Option<Outline> {
    let distance = |slice: usize| slice.abs_diff(faces[end[0]].slice);
    let is_far_enough = |slice: usize| 2 * distance(slice) >= steps;
    if end.iter().all(|&face| !faces[face].is_open[side]) {
        let sections = end.iter().map(|&face| faces[face].section).collect();
        let inside = pieces.walk(sections, side).take(steps).last()?;
        let slice = pieces.sections[inside[0]].slice;
        let shape = Shape::union(inside.iter().map(|&at| &pieces.sections[at].shape));
        return is_far_enough(slice).then_some(Outline { slice, shape });
    }
    let mut reached = end.to_vec();
    loop {
        reached = reached.iter().flat_map(|&face| links.partners(face, side)).copied().collect();
        let slice = reached.iter().map(|&face| faces[face].slice).min_by_key(|&at| distance(at))?;
        reached.retain(|&face| faces[face].slice == slice);
        reached.sort_unstable();
        reached.dedup();
        if is_far_enough(slice) {
            return Some(outline(&reached, faces));
        }
    }
}

/// The union of the `chosen` faces, which must all be on one slice.
fn outline(chosen: &[usize], faces: &[Face]) -> Outline {
    let shape = Shape::union(chosen.iter().map(|&face| &faces[face].shape));
    Outline { slice: faces[chosen[0]].slice, shape }
}
