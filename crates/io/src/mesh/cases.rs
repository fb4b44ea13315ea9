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

/// Indexed by a bit for each inside corner.
pub(super) static CASES: LazyLock<[Triangles; 256]> = LazyLock::new(|| {
    from_fn(|inside| loops(inside).iter().flat_map(|edges| triangulate(edges).1).collect())
});

/// Each face's corners, anticlockwise as seen from outside.
const FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// The closed paths along which the surface meets the cube's faces.
fn loops(inside: usize) -> Vec<Vec<Edge>> {
    let mut steps = Vec::new();
    for face in FACES {
        let is_inside = |turn: usize| inside >> face[turn % 4] & 1 == 1;
        let side = |turn: usize| Edge::between(face[turn % 4], face[(turn + 1) % 4]);
        // Cutting off each run of outside corners joins voxels that touch along an edge, which
        // keeps thin slanting plates whole.
        for leaves in (0..4).filter(|&turn| is_inside(turn) && !is_inside(turn + 1)) {
            let enters = (leaves + 1..leaves + 4).find(|&turn| is_inside(turn + 1));
            steps.extend(enters.map(|enters| (side(enters), side(leaves))));
        }
    }
    let mut loops = Vec::new();
    while let Some((_, start)) = steps.pop() {
        let mut edges = vec![start];
        while let Some(next) = steps.iter().position(|step| Some(&step.0) == edges.last()) {
            edges.push(steps.swap_remove(next).1);
        }
        loops.push(edges);
    }
    loops
}

/// The triangles that span a path with the shortest diagonals, none in a face, and their length.
fn triangulate(edges: &[Edge]) -> (f32, Triangles) {
    let last = edges.len() - 1;
    let diagonal = |from: usize, to: usize| {
        let (a, b) = (edges[from].middle(), edges[to].middle());
        if to == from + 1 {
            0.0
        } else if (0..3).any(|axis| a[axis] == b[axis] && a[axis] != 0.5) {
            f32::INFINITY
        } else {
            (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum()
        }
    };
    let with_apex = |apex: usize| {
        let (before, after) = (triangulate(&edges[..=apex]), triangulate(&edges[apex..]));
        let length = before.0 + after.0 + diagonal(0, apex) + diagonal(apex, last);
        (length, [before.1, after.1, vec![[edges[0], edges[apex], edges[last]]]].concat())
    };
    (1..last).map(with_apex).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}
