//! How the triangles of a closed manifold are joined, and the changes that leave it one.

use std::collections::{HashMap, VecDeque};
use std::iter::successors;

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, try_copy, try_reserve, try_with_capacity, try_zeros};

/// Half-edge `3 t + i` leads from corner `i` of triangle `t` to its next corner.
pub(super) type HalfEdge = u32;

/// The twin of each half-edge of a triangle that has been removed.
const REMOVED: HalfEdge = HalfEdge::MAX;

/// How many triangles are searched for a way round a handle. A longer handle stays.
const LONGEST_SEARCH: usize = 2000;

/// What would become of the surface if an edge were shrunk to a point.
pub(super) enum Link {
    /// It would stay a manifold.
    Free,
    /// It would pinch, since the edge is one of these three, which form a loop but no triangle.
    Loop([HalfEdge; 3]),
    /// Its whole shell would go flat.
    Tetrahedron,
}

pub(super) struct HalfEdges {
    /// The vertex that each half-edge starts from.
    starts: Vec<u32>,
    /// The half-edge that runs the other way, in the neighbouring triangle.
    twins: Vec<HalfEdge>,
    triangle_count: usize,
}

fn next(edge: HalfEdge) -> HalfEdge {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

fn previous(edge: HalfEdge) -> HalfEdge {
    next(next(edge))
}

impl HalfEdges {
    pub fn new(triangles: &[[u32; 3]]) -> Result<Self, OutOfMemory> {
        let starts = try_copy(triangles.as_flattened())?;
        let count = starts.len();
        let mut surface = Self { starts, twins: try_zeros(count)?, triangle_count: count / 3 };
        let mut by_ends = try_with_capacity(count)?;
        by_ends.extend((0..count as HalfEdge).map(|edge| {
            let [from, to] = surface.ends(edge);
            (from.min(to) as u32, from.max(to) as u32, edge)
        }));
        by_ends.par_sort_unstable_by_key(|&(low, high, _)| u64::from(low) << 32 | u64::from(high));
        for &[(.., edge), (.., twin)] in by_ends.as_chunks().0 {
            surface.join(edge, twin);
        }
        Ok(surface)
    }

    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// One half of every edge.
    pub fn edges(&self) -> impl Iterator<Item = HalfEdge> {
        let is_first_half = |&(edge, &twin): &(HalfEdge, &HalfEdge)| edge < twin && twin != REMOVED;
        (0..).zip(&self.twins).filter(is_first_half).map(|(edge, _)| edge)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let triangles = self.starts.as_chunks().0.iter().zip(self.twins.iter().step_by(3));
        triangles.filter(|&(_, &twin)| twin != REMOVED).map(|(&corners, _)| corners)
    }

    pub fn is_removed(&self, edge: HalfEdge) -> bool {
        self.twin(edge) == REMOVED
    }

    #[inline]
    pub fn twin(&self, edge: HalfEdge) -> HalfEdge {
        self.twins[edge as usize]
    }

    #[inline]
    pub fn ends(&self, edge: HalfEdge) -> [usize; 2] {
        [edge, next(edge)].map(|edge| self.starts[edge as usize] as usize)
    }

    /// The third corner of a half-edge's triangle.
    #[inline]
    pub fn apex(&self, edge: HalfEdge) -> usize {
        self.starts[previous(edge) as usize] as usize
    }

    /// The half-edges that start where this one does, beginning with itself.
    #[inline]
    pub fn spokes(&self, first: HalfEdge) -> impl Iterator<Item = HalfEdge> {
        successors(Some(first), move |&edge| self.next_spoke(edge, first))
    }

    #[inline]
    fn next_spoke(&self, edge: HalfEdge, first: HalfEdge) -> Option<HalfEdge> {
        Some(self.twin(previous(edge))).filter(|&spoke| spoke != first)
    }

    pub fn link(&self, edge: HalfEdge) -> Link {
        let twin = self.twin(edge);
        let apexes = [self.apex(edge), self.apex(twin)];
        for spoke in self.spokes(edge).skip(1) {
            let neighbour = self.ends(spoke)[1];
            if !apexes.contains(&neighbour)
                && let Some(onward) = self.spokes(twin).find(|&it| self.ends(it)[1] == neighbour)
            {
                return Link::Loop([edge, onward, self.twin(spoke)]);
            }
        }
        if self.is_in_tetrahedron(edge) { Link::Tetrahedron } else { Link::Free }
    }

    #[inline]
    pub fn is_in_tetrahedron(&self, edge: HalfEdge) -> bool {
        [edge, self.twin(edge)].into_iter().all(|first| self.spokes(first).nth(3).is_none())
    }

    /// Merges the end of a [`Link::Free`] edge into its start.
    pub fn collapse(&mut self, edge: HalfEdge) {
        let twin = self.twin(edge);
        self.set_start(twin, self.ends(edge)[0]);
        for side in [edge, twin] {
            self.join(self.twin(next(side)), self.twin(previous(side)));
            self.remove_triangle(side);
        }
    }

    pub fn remove_tetrahedron(&mut self, edge: HalfEdge) {
        let others = [edge, next(edge), previous(edge)].map(|side| self.twin(side));
        others.into_iter().chain([edge]).for_each(|side| self.remove_triangle(side));
    }

    /// Whether a loop goes round a handle or a tunnel, so that a cut along it would leave the shell
    /// in one piece. The search spreads from both of its sides in turn, until they meet.
    pub fn stays_whole_if_cut(&self, cut: [HalfEdge; 3]) -> bool {
        let seeds = [cut[0], self.twin(cut[0])].map(|edge| edge / 3);
        let mut sides = HashMap::from([(seeds[0], 0), (seeds[1], 1)]);
        let mut fronts = seeds.map(|seed| VecDeque::from([seed]));
        for side in (0..LONGEST_SEARCH).map(|step| step % 2) {
            let Some(triangle) = fronts[side].pop_front() else { return false };
            for edge in 3 * triangle..3 * triangle + 3 {
                let twin = self.twin(edge);
                if cut.contains(&edge) || cut.contains(&twin) {
                    continue;
                }
                match sides.insert(twin / 3, side) {
                    None => fronts[side].push_back(twin / 3),
                    Some(other) if other != side => return true,
                    Some(_) => {}
                }
            }
        }
        false
    }

    /// Cuts along a loop and closes each opening with a triangle. On the side of the loop's twins,
    /// the start of each of its edges becomes a new vertex, numbered from `first_new_vertex`.
    pub fn cut(&mut self, cut: [HalfEdge; 3], first_new_vertex: usize) -> Result<(), OutOfMemory> {
        try_reserve(&mut self.starts, 6)?;
        try_reserve(&mut self.twins, 6)?;
        let [ab, bc, ca] = cut;
        let twins = cut.map(|edge| self.twin(edge));
        self.close_opening([ab, ca, bc]);
        self.close_opening(twins);
        for (vertex, twin) in (first_new_vertex..).zip(twins) {
            self.set_start(self.twin(twin), vertex);
        }
        Ok(())
    }

    /// Adds the triangle whose half-edges are the twins of these.
    fn close_opening(&mut self, rim: [HalfEdge; 3]) {
        for edge in rim {
            self.twins[edge as usize] = self.twins.len() as HalfEdge;
            self.twins.push(edge);
            self.starts.push(self.ends(edge)[1] as u32);
        }
        self.triangle_count += 1;
    }

    /// Gives a half-edge, and all that start with it, another vertex to start from.
    fn set_start(&mut self, first: HalfEdge, vertex: usize) {
        let mut spoke = Some(first);
        while let Some(edge) = spoke {
            self.starts[edge as usize] = vertex as u32;
            spoke = self.next_spoke(edge, first);
        }
    }

    fn join(&mut self, edge: HalfEdge, twin: HalfEdge) {
        self.twins[edge as usize] = twin;
        self.twins[twin as usize] = edge;
    }

    fn remove_triangle(&mut self, edge: HalfEdge) {
        self.twins[edge as usize / 3 * 3..][..3].fill(REMOVED);
        self.triangle_count -= 1;
    }
}
