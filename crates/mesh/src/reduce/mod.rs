//! Fewer triangles, by collapsing edges in the order of their quadric error (Garland and Heckbert,
//! 1997). The merged vertex goes where the volume stays the same (Lindstrom and Turk, 1998).
//!
//! Simplifiers for drawing, such as meshoptimizer, let a thin part pinch or go flat, and a printer
//! needs a manifold. So no collapse is made that would do that. But a bone has hundreds of pinholes
//! and specks, which would then use up all the triangles. Once one is far below the detail that is
//! being lost elsewhere, it is cut through or removed in a step of its own. No piece is ever split.
//!
//! In place of a heap there are passes. Each prices all edges in parallel, and goes through the
//! cheapest, changing no vertex twice.

mod half_edges;
mod quadric;
mod shape;

use std::collections::VecDeque;

use rayon::prelude::*;
use voxcarve_volume::{Progress, try_with_capacity, try_zeros};

use self::half_edges::{HalfEdge, Link};
use self::shape::Shape;
use crate::{Mesh, MeshError};

/// The share of the edges that a pass considers.
const PASS_SHARE: f64 = 0.3;

/// The factor on the cost of a change of topology.
const TOPOLOGY_PENALTY: f64 = 10.0;

/// An edge waits for the next pass if changes around it have raised its cost this many times.
const STALE_COST: f64 = 4.0;

/// The share by which the volume may change in all. Collapses do not change it.
const PROMISED_VOLUME: f64 = 0.03;

/// No speck is removed that would take the change of volume past this share.
const SPECK_VOLUME: f64 = 0.02;

/// No cut is made once the change of volume is past this share.
const CUT_VOLUME: f64 = 0.025;

impl Mesh {
    /// Reduces it to at most `most` triangles. If it fails, the mesh is as it was.
    pub(crate) fn reduce(&mut self, most: usize, progress: &Progress) -> Result<(), MeshError> {
        let count = self.triangles.len();
        if count <= most {
            return Ok(());
        }
        // Cuts add triangles, and every half-edge needs a number.
        if count > HalfEdge::MAX as usize / 6 {
            return Err(MeshError::TooLarge);
        }
        let volume_mm3 = self.volume_ml() * 1000.0;
        let mut reducer = Reducer { shape: Shape::new(self)?, most, volume_mm3 };
        while reducer.excess() > 0 {
            let reached = reducer.shape.surface.triangle_count();
            let has_advanced = reducer.pass(progress)?;
            if !has_advanced || reducer.shape.gained_mm3.abs() > PROMISED_VOLUME * volume_mm3 {
                return Err(MeshError::TooFewTriangles { asked: most, reached });
            }
            progress.report((count - most).saturating_sub(reducer.excess()), count - most)?;
        }
        *self = reducer.shape.into_mesh()?;
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct PricedEdge {
    cost: f64,
    edge: HalfEdge,
}

enum Attempt {
    Done,
    /// The edge's cost is out of date, so it waits for the next pass.
    Later,
    /// A collapse would pinch or flatten the surface, so it takes a cut or the removal of a speck.
    ChangesTopology,
    Refused,
}

struct Reducer<'a> {
    shape: Shape<'a>,
    most: usize,
    volume_mm3: f64,
}

impl Reducer<'_> {
    fn excess(&self) -> usize {
        self.shape.surface.triangle_count().saturating_sub(self.most)
    }

    /// Returns whether anything could be changed.
    fn pass(&mut self, progress: &Progress) -> Result<bool, MeshError> {
        let priced = self.priced_edges()?;
        let mut quota = ((priced.len() as f64 * PASS_SHARE) as usize).min(self.excess()).max(1);
        let mut priced = priced.into_iter().peekable();
        // These wait until the pass has reached their cost with the penalty.
        let mut postponed = VecDeque::<PricedEdge>::new();
        let mut is_changed = try_zeros::<bool>(self.shape.vertex_count())?;
        let mut any_done = false;
        while quota > 0 && self.excess() > 0 {
            progress.check()?;
            let reached = priced.peek().map_or(f64::INFINITY, |next| next.cost);
            let due = postponed.pop_front_if(|first| first.cost * TOPOLOGY_PENALTY <= reached);
            let Some(candidate) = due.or_else(|| priced.next()) else { break };
            let ends = self.shape.surface.ends(candidate.edge);
            // A vertex that a cut has made in this pass is beyond the list.
            let is_stale = self.shape.surface.is_removed(candidate.edge)
                || ends.iter().any(|&end| is_changed.get(end) != Some(&false));
            let attempt = match due {
                _ if is_stale => Attempt::Later,
                Some(_) => self.change_topology(candidate.edge)?,
                None => self.collapse(candidate),
            };
            match attempt {
                Attempt::Done => {
                    ends.into_iter().for_each(|end| is_changed[end] = true);
                    any_done = true;
                    quota -= 1;
                }
                Attempt::Later => quota -= 1,
                Attempt::ChangesTopology => postponed.push_back(candidate),
                Attempt::Refused => {}
            }
        }
        Ok(any_done)
    }

    /// Every edge, from the cheapest up.
    fn priced_edges(&self) -> Result<Vec<PricedEdge>, MeshError> {
        let shape = &self.shape;
        let mut priced = try_with_capacity(shape.surface.triangle_count() / 2 * 3)?;
        priced.extend(shape.surface.edges().map(|edge| PricedEdge { cost: 0.0, edge }));
        priced.par_iter_mut().for_each(|PricedEdge { cost, edge }| {
            *cost = if shape.surface.is_in_tetrahedron(*edge) {
                shape.cost_of_vanishing(*edge)
            } else {
                shape.plan(*edge).map_or(f64::INFINITY, |collapse| collapse.cost)
            };
        });
        // Costs are not negative, so their bits are in the same order.
        priced.par_sort_unstable_by_key(|priced| (priced.cost.to_bits(), priced.edge));
        Ok(priced)
    }

    fn collapse(&mut self, PricedEdge { cost, edge }: PricedEdge) -> Attempt {
        if !matches!(self.shape.surface.link(edge), Link::Free) {
            return Attempt::ChangesTopology;
        }
        match self.shape.plan(edge) {
            Some(collapse) if collapse.cost > STALE_COST * cost => Attempt::Later,
            Some(collapse) if self.shape.allows(edge, collapse.point) => {
                self.shape.collapse(edge, collapse.point);
                Attempt::Done
            }
            _ => Attempt::Refused,
        }
    }

    fn change_topology(&mut self, edge: HalfEdge) -> Result<Attempt, MeshError> {
        let shape = &mut self.shape;
        let is_within = |gained_mm3: f64, share: f64| gained_mm3.abs() < share * self.volume_mm3;
        match shape.surface.link(edge) {
            Link::Tetrahedron
                if is_within(shape.gained_mm3 - shape.tetrahedron_mm3(edge), SPECK_VOLUME) =>
            {
                shape.remove_tetrahedron(edge);
            }
            Link::Loop(cut)
                if is_within(shape.gained_mm3, CUT_VOLUME)
                    && shape.surface.stays_whole_if_cut(cut) =>
            {
                shape.cut(cut)?;
            }
            _ => return Ok(Attempt::Refused),
        }
        Ok(Attempt::Done)
    }
}
