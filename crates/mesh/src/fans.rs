//! The triangles around each vertex, and sums over them.

use std::array::from_fn;

use nalgebra::Vector3;
use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, try_zeros};

pub(super) struct Fans {
    /// Where each vertex's edges start in `edges`, and then where the last end.
    starts: Vec<usize>,
    /// The far edge of each triangle at each vertex, anticlockwise. On a closed surface, each
    /// neighbour starts one edge.
    edges: Vec<[u32; 2]>,
}

impl Fans {
    pub fn new(vertex_count: usize, triangles: &[[u32; 3]]) -> Result<Self, OutOfMemory> {
        let mut starts = try_zeros::<usize>(vertex_count + 1)?;
        for &vertex in triangles.as_flattened() {
            starts[vertex as usize] += 1;
        }
        // Each entry becomes the end of its list, and moves back to the start as the list is filled.
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        let mut edges = try_zeros(3 * triangles.len())?;
        for &[a, b, c] in triangles {
            for (hub, edge) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
                starts[hub as usize] -= 1;
                edges[starts[hub as usize]] = edge;
            }
        }
        Ok(Self { starts, edges })
    }

    #[inline]
    fn edges(&self, vertex: usize) -> &[[u32; 2]] {
        &self.edges[self.starts[vertex]..self.starts[vertex + 1]]
    }

    /// A vertex's normal times its share of the area, which is how the enclosed volume changes as it moves.
    #[inline]
    pub fn area_vector(&self, points: &[[f32; 3]], vertex: usize) -> Vector3<f32> {
        let spoke = |to: u32| Vector3::from(points[to as usize]) - Vector3::from(points[vertex]);
        let doubled = self.edges(vertex).iter().map(|&[from, to]| spoke(from).cross(&spoke(to)));
        doubled.sum::<Vector3<f32>>() / 6.0
    }

    /// Moves each vertex's values by a share of the way to the mean of its neighbours'.
    pub fn relax<const N: usize>(&self, values: &mut Buffered<N>, share: f32) {
        let Buffered { now, next } = values;
        next.par_iter_mut().enumerate().for_each(|(vertex, next)| {
            let here = now[vertex];
            let edges = self.edges(vertex);
            let pull = edges.iter().fold([0.0; N], |pull: [f32; N], &[other, _]| {
                let there = now[other as usize];
                from_fn(|part| pull[part] + (there[part] - here[part]))
            });
            *next = from_fn(|part| here[part] + pull[part] * (share / edges.len() as f32));
        });
        std::mem::swap(now, next);
    }

    /// Replaces each vertex's values with the greatest, out to some rings of neighbours.
    pub fn dilate<const N: usize>(&self, values: &mut Buffered<N>, rings: usize) {
        let Buffered { now, next } = values;
        for _ in 0..rings {
            next.par_iter_mut().enumerate().for_each(|(vertex, next)| {
                *next = self.edges(vertex).iter().fold(now[vertex], |most, &[other, _]| {
                    let there = now[other as usize];
                    // This is faster than `max`, which must also deal with NaN.
                    from_fn(|part| if there[part] > most[part] { there[part] } else { most[part] })
                });
            });
            std::mem::swap(now, next);
        }
    }

    /// Replaces each vertex's values with a mean over the surface, out to some rings of neighbours.
    pub fn blur<const N: usize>(&self, values: &mut Buffered<N>, rings: usize) {
        // With six neighbours, this weighs the vertex as one of them.
        (0..rings).for_each(|_| self.relax(values, 6.0 / 7.0));
    }
}

/// Values at each vertex, with room for the next ones.
pub(super) struct Buffered<const N: usize> {
    pub now: Vec<[f32; N]>,
    next: Vec<[f32; N]>,
}

impl<const N: usize> Buffered<N> {
    pub fn zeros(count: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { now: try_zeros(count)?, next: try_zeros(count)? })
    }
}
