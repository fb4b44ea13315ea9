//! Which parts of a label a gap can start from, and whether they were drawn or are finished.

use rayon::prelude::*;

use super::pieces::{ABOVE, BELOW, Piece, Pieces, Section};
use super::shape::Shape;
use super::stack::Plane;

/// The side of the least square that fits in a wide face. Narrower ones may be stray voxels.
const WIDE_PIXELS: usize = 3;

/// A finished part has a thin rim wherever it is widest. A drawing that touches it must stand out
/// by at least this many pixels, and this many times the thickness of a slice.
const ATTACHED_WIDTH: usize = 5;

/// A slab is at least this many times as wide as it is thick.
const SLAB_WIDTH: usize = 2;

/// The least number of slices behind an end that say whether it is flat.
const FLAT_DEPTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A piece that is one slice thick.
    Sheet,
    /// A sheet whose edge touches a finished part.
    Attached,
    /// An end of a piece that was drawn on a few neighbouring slices.
    Slab,
    /// An end of a finished part.
    Finished,
}

/// A part of a label on one slice that has none of the label next to it, on one side or both.
pub(super) struct Face {
    pub kind: Kind,
    pub slice: usize,
    /// The section that it is, or is part of.
    pub section: usize,
    pub shape: Shape,
    pub area: usize,
    pub is_open: [bool; 2],
}

impl Face {
    fn whole(kind: Kind, pieces: &Pieces, section: usize) -> Self {
        let Section { slice, shape, area, neighbours, .. } = &pieces.sections[section];
        let is_open = neighbours.each_ref().map(Vec::is_empty);
        Self { kind, slice: *slice, section, shape: shape.clone(), area: *area, is_open }
    }

    pub fn is_wide(&self) -> bool {
        self.shape.holds([WIDE_PIXELS; 2])
    }

    /// Stricter than [`Self::is_wide`], since stray parts of a label are wide too where slices are thick.
    pub fn is_wider_than_thick(&self, plane: &Plane) -> bool {
        self.shape.holds(plane.square(SLAB_WIDTH, WIDE_PIXELS))
    }

    /// Whether the label was cut off here, so that it would go on across `steps` slices to one side.
    /// A finished part that ends by itself narrows toward its end.
    pub fn goes_on(&self, pieces: &Pieces, side: usize, steps: usize) -> bool {
        // A part may fork just where it was cut, so all its ends on this slice count.
        let end_area = pieces.sections[self.section].end_areas[side];
        let mut behind = self.areas_behind(pieces, side).take(steps.max(FLAT_DEPTH));
        self.kind != Kind::Finished || behind.all(|area| area <= 2 * end_area)
    }

    /// Stricter than [`Self::goes_on`], for a gap between two finished parts. The side of a round rod
    /// must not pass for a cut.
    pub fn is_cut_clean(&self, pieces: &Pieces, side: usize) -> bool {
        let end_area = pieces.sections[self.section].end_areas[side];
        self.areas_behind(pieces, side).take(2).all(|area| 5 * area <= 7 * end_area)
    }

    fn areas_behind(&self, pieces: &Pieces, side: usize) -> impl Iterator<Item = usize> {
        let area_of = |sections: Vec<usize>| -> usize {
            sections.into_iter().map(|at| pieces.sections[at].area).sum()
        };
        pieces.walk(vec![self.section], 1 - side).map(area_of)
    }
}

/// The faces in the order of their slices. If the user has named the slices, a slab need not have flat
/// ends, as one drawn with a ball does not.
pub(super) fn faces(pieces: &Pieces, plane: &Plane, is_axis_named: bool) -> Vec<Face> {
    let slab_thickness = slab_thickness(pieces, plane);
    let faces_of = |(index, section): (usize, &Section)| {
        let piece = &pieces.pieces[section.piece];
        if piece.thickness == 1 {
            return vec![Face::whole(Kind::Sheet, pieces, index)];
        }
        let attached = attached_sheets(pieces, plane, index);
        let is_end = section.neighbours.iter().any(Vec::is_empty);
        if !is_end || 2 * attached.iter().map(|face| face.area).sum::<usize>() > section.area {
            return attached;
        }
        let is_flat = pieces.sections[piece.largest_section].area <= 2 * section.area;
        let is_slab = piece.thickness <= slab_thickness && (is_flat || is_axis_named);
        vec![Face::whole(if is_slab { Kind::Slab } else { Kind::Finished }, pieces, index)]
    };
    pieces.sections.par_iter().enumerate().flat_map_iter(faces_of).collect()
}

/// Every section that is next to a slice with none of the label, as if it had been drawn.
pub(super) fn faces_beside_empty_slices(pieces: &Pieces) -> Vec<Face> {
    let face_of = |(index, section): (usize, &Section)| {
        let is_open = [BELOW, ABOVE].map(|side| pieces.beside(section.slice, side).is_none());
        is_open.contains(&true).then(|| Face { is_open, ..Face::whole(Kind::Slab, pieces, index) })
    };
    pieces.sections.iter().enumerate().filter_map(face_of).collect()
}

/// The thickness in slices up to which pieces count as drawn. A drawing's small pieces are not flat
/// enough to be recognised, but are as thick as its large ones, so those decide. There must be two
/// large ones, since it takes two to make a gap.
fn slab_thickness(pieces: &Pieces, plane: &Plane) -> usize {
    let is_slab = |piece: &&Piece| {
        let square = plane.square(SLAB_WIDTH * piece.thickness, WIDE_PIXELS);
        pieces.sections[piece.largest_section].shape.holds(square)
    };
    let mut thicknesses: Vec<_> =
        pieces.pieces.iter().filter(is_slab).map(|piece| piece.thickness).collect();
    thicknesses.sort_unstable();
    match thicknesses[..] {
        // The thickest may be two that touch, or a flat finished part.
        [.., second, thickest] => thickest.min(2 * second),
        _ => 1,
    }
}

/// The wide parts of a section that have none of the label on either side.
fn attached_sheets(pieces: &Pieces, plane: &Plane, section: usize) -> Vec<Face> {
    let Section { slice, ref shape, .. } = pieces.sections[section];
    let square = plane.square(ATTACHED_WIDTH, ATTACHED_WIDTH);
    if shape.runs().len() < square[1] {
        return Vec::new();
    }
    let beside = [BELOW, ABOVE].into_iter().filter_map(|side| pieces.beside(slice, side));
    let thin = beside.fold(shape.clone(), |thin, next| thin.without(next));
    if !thin.holds(square) {
        return Vec::new();
    }
    let face = |shape: Shape| Face {
        kind: Kind::Attached,
        slice,
        section,
        area: shape.area(),
        shape,
        is_open: [true; 2],
    };
    thin.islands().into_iter().filter(|island| island.holds(square)).map(face).collect()
}
