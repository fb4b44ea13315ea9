//! A label's sections on the slices across one axis, and the connected pieces that they make.

use rayon::prelude::*;

use super::groups::Groups;
use super::shape::{Shape, ShapeIndex};
use super::stack::Stack;

/// The two sides of a slice, as indices.
pub(super) const BELOW: usize = 0;
pub(super) const ABOVE: usize = 1;

/// An island on one slice.
pub(super) struct Section {
    pub slice: usize,
    pub shape: Shape,
    pub area: usize,
    /// The sections that touch it on the next slice to each side.
    pub neighbours: [Vec<usize>; 2],
    pub piece: usize,
    /// For each side, the area of all sections of its piece that end there on this slice.
    pub end_areas: [usize; 2],
}

/// A connected component of the label: sections that touch from slice to slice.
pub(super) struct Piece {
    /// The number of slices that it spans.
    pub thickness: usize,
    pub largest_section: usize,
}

pub(super) struct Pieces {
    pub stack: Stack,
    /// In the order of their slices.
    pub sections: Vec<Section>,
    pub pieces: Vec<Piece>,
}

impl Pieces {
    pub fn new(stack: Stack) -> Self {
        let sections_of = |(&slice, shape): (&usize, &Shape)| {
            shape.islands().into_iter().map(move |shape| Section {
                slice,
                area: shape.area(),
                shape,
                neighbours: Default::default(),
                piece: 0,
                end_areas: [0; 2],
            })
        };
        let mut sections: Vec<_> = stack.0.par_iter().flat_map_iter(sections_of).collect();
        let contacts: Vec<_> =
            stack.0.par_iter().flat_map_iter(|(&slice, _)| contacts(&sections, slice)).collect();
        let mut groups = Groups::new(sections.len());
        for [lower, upper] in contacts {
            sections[lower].neighbours[ABOVE].push(upper);
            sections[upper].neighbours[BELOW].push(lower);
            groups.join(lower, upper);
        }
        let mut pieces = Vec::new();
        for members in groups.into_members() {
            let mut largest_section = members[0];
            for &member in &members {
                sections[member].piece = pieces.len();
                if sections[member].area > sections[largest_section].area {
                    largest_section = member;
                }
            }
            sum_end_areas(&mut sections, &members);
            let first = sections[members[0]].slice;
            let last = sections[members[members.len() - 1]].slice;
            pieces.push(Piece { thickness: last + 1 - first, largest_section });
        }
        Self { stack, sections, pieces }
    }

    /// The whole label on the slice to one side of this one, if it has any voxel there.
    pub fn beside(&self, slice: usize, side: usize) -> Option<&Shape> {
        let next = if side == ABOVE { slice + 1 } else { slice.checked_sub(1)? };
        self.stack.0.get(&next)
    }

    /// The sections that `start` leads to on each further slice to one side.
    pub fn walk(&self, start: Vec<usize>, side: usize) -> impl Iterator<Item = Vec<usize>> {
        let step = move |reached: &Vec<usize>| {
            let neighbours = reached.iter().flat_map(|&at| &self.sections[at].neighbours[side]);
            let mut next: Vec<_> = neighbours.copied().collect();
            next.sort_unstable();
            next.dedup();
            (!next.is_empty()).then_some(next)
        };
        std::iter::successors(Some(start), step).skip(1)
    }
}

/// Fills in [`Section::end_areas`] for one piece, whose sections `piece` lists in order.
fn sum_end_areas(sections: &mut [Section], mut piece: &[usize]) {
    while let Some(&first) = piece.first() {
        let count = piece.partition_point(|&at| sections[at].slice == sections[first].slice);
        let (on_slice, rest) = piece.split_at(count);
        let end_areas = [BELOW, ABOVE].map(|side| {
            let all = on_slice.iter().map(|&at| &sections[at]);
            all.filter(|section| section.neighbours[side].is_empty()).map(|end| end.area).sum()
        });
        on_slice.iter().for_each(|&at| sections[at].end_areas = end_areas);
        piece = rest;
    }
}

/// The pairs of sections that touch, of this slice and the one above.
fn contacts(sections: &[Section], slice: usize) -> Vec<[usize; 2]> {
    let [lower, upper, end] =
        [0, 1, 2].map(|step| sections.partition_point(|section| section.slice < slice + step));
    if upper == end {
        return Vec::new();
    }
    let above = ShapeIndex::new((upper..end).map(|at| (at, &sections[at].shape)));
    let contacts_of =
        |from: usize| above.touching(&sections[from].shape).into_iter().map(move |to| [from, to]);
    (lower..upper).flat_map(contacts_of).collect()
}
