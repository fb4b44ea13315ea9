//! Fill between slices.
//!
//! This is shape-based interpolation (Raya and Udupa, 1990) with two changes. Islands are matched
//! from slice to slice and slid onto each other, so that a slanting vessel does not break. And the
//! distances follow a cubic through four slices, so that a round organ bulges between them.
//!
//! Each step has a module:
//!
//! 1. `pieces` cuts a label into its connected components, and those into a *section* for each
//!    island on each slice.
//! 2. `faces` finds the sections that have empty space above or below them. It tells those that
//!    were *drawn* on a slice to be filled from the ends of *finished* parts, which are already solid.
//! 3. `links` pairs the faces on the two sides of each gap.
//! 4. `bodies` groups linked faces into one body for each gap, and rates how surely it is wanted.
//! 5. `loft` interpolates a body's shape on each slice of its gap.
//!
//! All of it works on runs of voxels, so its time goes with the label's surface and not its volume.

mod bodies;
mod candidates;
mod depths;
mod distances;
mod faces;
mod filling;
mod groups;
mod links;
mod loft;
mod pieces;
mod shape;
mod stack;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{Grid, Progress, check_room};

use self::bodies::{Body, Evidence, bodies};
use self::faces::{faces, faces_beside_empty_slices};
pub(crate) use self::filling::Filling;
use self::pieces::Pieces;
use self::stack::Plane;
pub(crate) use self::stack::Stack;
use super::SegmentError;

/// The memory that the search for gaps takes for each run in the worst case, where every run is a
/// piece of its own. It is taken in many small allocations, so the room is checked beforehand.
const BYTES_PER_RUN: usize = 640;

/// Fills the gaps of the labels in `drawn`, across `axis` if that is named. `label` is the one that
/// was asked for, if any.
pub(crate) fn fill_between(
    drawn: &BTreeMap<u16, Stack>,
    grid: &Grid,
    label: Option<u16>,
    axis: Option<usize>,
    progress: &Progress,
) -> Result<Filling, SegmentError> {
    if drawn.values().all(|stack| stack.0.is_empty()) {
        return Err(SegmentError::NothingDrawn(label));
    }
    let of_label = |(&label, stack): (&u16, &Stack)| {
        let bodies = bodies_of(stack, grid, axis, progress)?;
        Ok(Vec::from_iter(bodies.into_iter().map(|body| (label, body))))
    };
    let of_labels: Result<Vec<_>, SegmentError> = drawn.par_iter().map(of_label).collect();
    let mut found: Vec<_> = of_labels?.into_iter().flatten().collect();

    // If any gap lies between drawn slices, gaps between parts that may be finished are left alone.
    let is_drawn = |(_, body): &(u16, Body)| body.evidence >= Evidence::Narrow;
    if found.iter().any(is_drawn) {
        found.retain(is_drawn);
    } else if let Some(axis) = axis
        && drawn.len() == 1
        && let Some((&label, stack)) = drawn.first_key_value()
    {
        // With one label and a named axis, the user means every empty slice, whatever lies beside it.
        let pieces = Pieces::new(stack.across(axis));
        let joins =
            bodies(&faces_beside_empty_slices(&pieces), &pieces, &Plane::across(axis, grid));
        if !joins.is_empty() {
            found = joins.into_iter().map(|body| (label, body)).collect();
        }
    }
    if found.is_empty() {
        return Err(SegmentError::NoGaps(label));
    }
    let filling = Filling::new(&found, grid.dims()[2], progress)?;
    progress.report(1, 1)?;
    Ok(filling)
}

/// A label's bodies across the axis that it was most likely drawn across, and its clear ones across
/// the others.
fn bodies_of(
    stack: &Stack,
    grid: &Grid,
    named_axis: Option<usize>,
    progress: &Progress,
) -> Result<Vec<Body>, SegmentError> {
    let across = |axis: usize| {
        progress.check()?;
        check_room(stack.run_count() * size_of::<shape::Run>())?;
        let stack = stack.across(axis);
        check_room(stack.run_count() * BYTES_PER_RUN)?;
        let pieces = Pieces::new(stack);
        let plane = Plane::across(axis, grid);
        let is_axis_named = named_axis.is_some();
        Ok(bodies(&faces(&pieces, &plane, is_axis_named), &pieces, &plane))
    };
    let axes = (0..3).into_par_iter().filter(|&axis| named_axis.is_none_or(|named| named == axis));
    let of_axes: Vec<Vec<Body>> = axes.map(across).collect::<Result<_, SegmentError>>()?;

    let likelihood = |bodies: &&Vec<Body>| {
        let best = bodies.iter().map(|body| body.evidence).max();
        let ends = bodies.iter().filter(|body| Some(body.evidence) == best).flat_map(|b| &b.ends);
        (best, ends.map(|end| end.shape.area()).sum::<usize>())
    };
    let likeliest = of_axes.iter().max_by_key(likelihood).and_then(|bodies| bodies.first());
    let likeliest_axis = likeliest.map(|body| body.plane.axis);
    let is_wanted = |body: &Body| match body.evidence {
        Evidence::None => false,
        Evidence::Slight | Evidence::Narrow => Some(body.plane.axis) == likeliest_axis,
        Evidence::Clear => true,
    };
    Ok(of_axes.into_iter().flatten().filter(is_wanted).collect())
}
