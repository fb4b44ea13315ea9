//! Taubin's smoothing (1995), with each vertex tethered to where it began. Untethered, it would
//! still shrink a lone voxel to a point and a fine vessel to a thread.

use nalgebra::Vector3;
use rayon::prelude::*;
use voxcarve_volume::Progress;

use crate::{Mesh, MeshError};

/// A step toward the mean of the neighbours, then a slightly longer one back.
const STEPS: [f32; 2] = [0.6, -0.62];

/// How far smoothing may move a vertex.
const TETHER_VOXELS: f32 = 0.45;

impl Mesh {
    /// Smooths away the steps of the voxels and keeps the enclosed volume. About 20 passes suit a
    /// label. If it is cancelled, the mesh is as it was.
    pub fn smooth(&mut self, passes: u32, progress: &Progress) -> Result<(), MeshError> {
        if passes == 0 {
            return Ok(());
        }
        let neighbours = Neighbours::new(self);
        let mut moved = self.vertices_mm.clone();
        for pass in 0..passes as usize {
            for step in STEPS {
                let relax = |(vertex, &start): (usize, &[f32; 3])| -> [f32; 3] {
                    let start = Vector3::from(start);
                    let here = Vector3::from(moved[vertex]);
                    let around = neighbours.of(vertex);
                    let pull: Vector3<f32> = around
                        .iter()
                        .map(|&other| Vector3::from(moved[other as usize]) - here)
                        .sum();
                    let displacement = here - start + pull * (step / around.len() as f32);
                    // Tethering the first step too would let the second push the surface out.
                    if step > 0.0 {
                        return (start + displacement).into();
                    }
                    let distance_voxels = (self.voxels_from_mm * displacement).norm();
                    (start + displacement * (TETHER_VOXELS / distance_voxels).min(1.0)).into()
                };
                moved = self.vertices_mm.par_iter().enumerate().map(relax).collect();
            }
            progress.report(pass + 1, passes as usize)?;
        }
        let volume_ml = self.volume_ml();
        self.vertices_mm = moved;
        self.inflate_to(volume_ml);
        Ok(())
    }

    /// Moves all vertices equally far along their normals, finding how far by Newton's method.
    fn inflate_to(&mut self, volume_ml: f64) {
        for _ in 0..8 {
            let missing_ml = volume_ml - self.volume_ml();
            if missing_ml.abs() < 1e-6 * volume_ml {
                break;
            }
            let mut gradients = vec![Vector3::zeros(); self.vertices_mm.len()];
            for &triangle in &self.triangles {
                let third = self.area_vector(triangle) / 3.0;
                for vertex in triangle {
                    gradients[vertex as usize] += third;
                }
            }
            let area_mm2: f64 = gradients.iter().map(Vector3::norm).sum();
            // Newton's first step overshoots on a mesh of tiny islands.
            let most_mm = f64::from(TETHER_VOXELS / self.voxels_from_mm.norm());
            let outward_mm = (1000.0 * missing_ml / area_mm2).min(most_mm).max(-most_mm);
            for (vertex, gradient) in self.vertices_mm.iter_mut().zip(gradients) {
                let normal = gradient.try_normalize(0.0).unwrap_or_default();
                *vertex = (Vector3::from(*vertex) + (normal * outward_mm).cast()).into();
            }
        }
    }
}

/// The vertices that share an edge with each vertex, end to end.
struct Neighbours {
    starts: Vec<usize>,
    vertices: Vec<u32>,
}

impl Neighbours {
    fn new(mesh: &Mesh) -> Self {
        let mut starts = vec![0; mesh.vertices_mm.len() + 1];
        for &vertex in mesh.triangles.as_flattened() {
            starts[vertex as usize] += 1;
        }
        // Each entry becomes the end of its list, and moves back to the start as the list is filled.
        for vertex in 1..starts.len() {
            starts[vertex] += starts[vertex - 1];
        }
        // On a closed surface each edge is walked once each way.
        let mut vertices = vec![0; 3 * mesh.triangles.len()];
        for (from, to) in mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
            starts[from as usize] -= 1;
            vertices[starts[from as usize]] = to;
        }
        Self { starts, vertices }
    }

    fn of(&self, vertex: usize) -> &[u32] {
        &self.vertices[self.starts[vertex]..self.starts[vertex + 1]]
    }
}
