//! The triangles for each of a cube's 256 patterns of inside corners.
//!
//! Marching cubes (Lorensen and Cline, 1987), with its table derived rather than listed. How the
//! surface crosses a face depends on that face alone, so neighbours agree and leave no holes. No
//! other edge of a triangle lies in a face, so no edge can be shared by more than two triangles.

use std::array::from_fn;
use std::sync::LazyLock;

/// A cube's edge: the corner that it starts from, with x in bit 0, and the axis that it runs along.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edge {
    pub corner: usize,
    pub axis: usize,
}

impl Edge {
    fn between(a: usize, b: usize) -> Self {
        Self { corner: a & b, axis: (a ^ b).ilog2() as usize }
    }

    fn middle(self) -> [f32; 3] {
        from_fn(|axis| if axis == self.axis { 0.5 } else { (self.corner >> axis & 1) as f32 })
    }
}

type Triangles = Vec<[Edge; 3]>;

/// A line along which the surface crosses a face, from one of its edges to another.
struct Segment {
    from: Edge,
    to: Edge,
}

#[derive(Default)]
struct Triangulation {
    triangles: Triangles,
    /// The sum of the squared lengths of the diagonals.
    cost: f32,
}

/// Indexed by a bit for each inside corner.
pub(super) static CASES: LazyLock<[Triangles; 256]> = LazyLock::new(|| {
    from_fn(|inside| loops(inside).iter().flat_map(|edges| triangulate(edges).triangles).collect())
});

/// Each face's corners, anticlockwise as seen from outside.
const FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// The closed paths along which the surface meets the cube's faces.
fn loops(inside: usize) -> Vec<Vec<Edge>> {
    let mut segments = Vec::new();
    for face in FACES {
        let is_inside = |turn: usize| inside >> face[turn % 4] & 1 == 1;
        let side = |turn: usize| Edge::between(face[turn % 4], face[(turn + 1) % 4]);
        // Cutting off each run of outside corners joins voxels that touch along an edge, which
        // keeps thin slanting plates whole.
        for leaves in (0..4).filter(|&turn| is_inside(turn) && !is_inside(turn + 1)) {
            let enters = (leaves + 1..leaves + 4).find(|&turn| is_inside(turn + 1));
            segments.extend(enters.map(|enters| Segment { from: side(enters), to: side(leaves) }));
        }
    }
    let mut loops = Vec::new();
    while let Some(first) = segments.pop() {
        let mut edges = vec![first.to];
        while let Some(next) =
            segments.iter().position(|segment| Some(&segment.from) == edges.last())
        {
            edges.push(segments.swap_remove(next).to);
        }
        loops.push(edges);
    }
    loops
}

/// The triangles that span a path with the shortest diagonals, none of which may lie in a face.
fn triangulate(edges: &[Edge]) -> Triangulation {
    let last = edges.len() - 1;
    let diagonal_cost = |from: usize, to: usize| {
        let a = edges[from].middle();
        let b = edges[to].middle();
        if to == from + 1 {
            0.0
        } else if (0..3).any(|axis| a[axis] == b[axis] && a[axis] != 0.5) {
            f32::INFINITY
        } else {
            (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum()
        }
    };
    let with_apex = |apex: usize| {
        let before = triangulate(&edges[..=apex]);
        let after = triangulate(&edges[apex..]);
        let middle = vec![[edges[0], edges[apex], edges[last]]];
        Triangulation {
            cost: before.cost + after.cost + diagonal_cost(0, apex) + diagonal_cost(apex, last),
            triangles: [before.triangles, after.triangles, middle].concat(),
        }
    };
    (1..last).map(with_apex).min_by(|a, b| a.cost.total_cmp(&b.cost)).unwrap_or_default()
}
