//! Marching cubes over a volume, in the passes of Flying Edges (Schroeder, Maynard and Geveci, 2015).
//!
//! The first pass marks the inside voxels. The second counts each slice's vertices and triangles, so
//! that each array is allocated once and every slice knows its part of it. The third places a vertex
//! on each edge that the surface crosses, and joins the vertices into triangles. Where the paper
//! trims each row to the span that the surface is in, this skips the empty words of a bit mask.

use nalgebra::Point3;
use voxcarve_volume::{Progress, Volume, VoxelBox, try_zeros};

use crate::cases::{CASES, Edge};
use crate::hidden::{CLEARANCE, Hidden};
use crate::inside::InsideTest;
use crate::mask::InsideMask;
use crate::slices::{each_slice, split};
use crate::{Mesh, MeshError, Surface};

impl Mesh {
    /// The surface around some voxels, closed half a voxel beyond the scan's outermost centres.
    /// No voxel beyond `bounds` may be one of them.
    pub(crate) fn extract(
        volume: &Volume,
        surface: Surface,
        bounds: VoxelBox,
        hidden: Hidden,
        progress: &Progress,
    ) -> Result<Self, MeshError> {
        let grid = *volume.grid();
        let test = InsideTest::new(volume, surface);
        let mask = InsideMask::new(&test, grid.bounds(), bounds, &hidden, &progress.stage(0, 3))?;

        let mut counts = vec![Counts::default(); mask.dims()[2] - 1];
        each_slice(counts.iter_mut(), &progress.stage(1, 3), |z, counts| {
            *counts = Counts::of_slice(&mask, z);
        })?;
        let vertex_counts = || counts.iter().map(|counts| counts.vertices);
        let triangle_counts = || counts.iter().map(|counts| counts.triangles);
        let mut first_vertices = vec![0];
        for (z, count) in vertex_counts().enumerate() {
            first_vertices.push(first_vertices[z] + count);
        }
        let vertex_count = first_vertices[counts.len()];
        if vertex_count == 0 {
            return Err(if test.accepts_any_voxel() {
                MeshError::AllHidden(surface)
            } else {
                MeshError::Empty(surface)
            });
        }
        if vertex_count > u32::MAX as usize / 4 {
            return Err(MeshError::TooLarge);
        }

        let mut vertices_mm = try_zeros(vertex_count)?;
        let mut triangles = try_zeros(triangle_counts().sum())?;
        let placer = VertexPlacer { volume, surface, test: &test, bounds, hidden: &hidden };
        let is_mirrored = grid.axes_mm().determinant() < 0.0;
        let parts =
            split(&mut vertices_mm, vertex_counts()).zip(split(&mut triangles, triangle_counts()));
        each_slice(parts, &progress.stage(2, 3), |z, (vertices_mm, triangles)| {
            if triangles.is_empty() {
                return;
            }
            placer.place_slice(&mask, z, vertices_mm);
            join_slice(&mask, z, [first_vertices[z], first_vertices[z + 1]], triangles);
            if is_mirrored {
                triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        })?;
        Ok(Self { vertices_mm, triangles, grid, hidden })
    }
}

/// What the surface has on the edges and in the cubes that start in one slice.
#[derive(Clone, Copy, Default)]
struct Counts {
    vertices: usize,
    triangles: usize,
}

impl Counts {
    fn of_slice(mask: &InsideMask, z: usize) -> Self {
        let cases = &*CASES;
        let mut counts = Self::default();
        for y in 0..mask.dims()[1] - 1 {
            counts.vertices += mask.count_crossed_edges(y, z);
            mask.each_cut_cube(y, z, |_, case| counts.triangles += cases[case].len());
        }
        counts
    }
}

/// Writes the triangles of the cubes between slice `z` and the next. Their vertices are numbered
/// again on the way, from the first of each of the two slices, which is quicker than finding them.
fn join_slice(
    mask: &InsideMask,
    z: usize,
    mut next_vertices: [usize; 2],
    triangles: &mut [[u32; 3]],
) {
    let cases = &*CASES;
    let [width, height, _] = mask.dims();
    // The vertex on each edge, by x, the parity of y, the slice and the axis.
    let mut vertices = vec![[[[0; 3]; 2]; 2]; width];
    let mut filled = 0;
    for far_y in 0..height {
        for (slice, next_vertex) in next_vertices.iter_mut().enumerate() {
            mask.each_crossed_edge(far_y, z + slice, |x, axis| {
                vertices[x][far_y % 2][slice][axis] = *next_vertex as u32;
                *next_vertex += 1;
            });
        }
        let Some(y) = far_y.checked_sub(1) else { continue };
        mask.each_cut_cube(y, z, |x, case| {
            let around = &vertices[x..x + 2];
            let vertex = |Edge { corner, axis }| {
                around[corner & 1][(y ^ corner >> 1) & 1][corner >> 2 & 1][axis]
            };
            for &[a, b, c] in &cases[case] {
                triangles[filled] = [vertex(a), vertex(b), vertex(c)];
                filled += 1;
            }
        });
    }
}

/// Finds where the surface crosses edges. Its voxels are given by their place in the mask.
struct VertexPlacer<'a> {
    volume: &'a Volume,
    surface: Surface,
    test: &'a InsideTest<'a>,
    /// The mask's box in the volume, without the border.
    bounds: VoxelBox,
    hidden: &'a Hidden,
}

impl VertexPlacer<'_> {
    /// Writes the vertices on the edges that start in slice `z`.
    fn place_slice(&self, mask: &InsideMask, z: usize, vertices_mm: &mut [[f32; 3]]) {
        let mut filled = 0;
        for y in 0..mask.dims()[1] - 1 {
            mask.each_crossed_edge(y, z, |x, axis| {
                let start = [x, y, z];
                let step = |along: usize| usize::from(along == axis);
                let end = [x + step(0), y + step(1), z + step(2)];
                let mut voxel = self.centre(start);
                voxel[axis] += if mask.is_inside(start) {
                    self.fraction_to_surface(start, end)
                } else {
                    1.0 - self.fraction_to_surface(end, start)
                };
                let at_mm = self.volume.grid().world_mm(voxel.into());
                vertices_mm[filled] = [at_mm.x as f32, at_mm.y as f32, at_mm.z as f32];
                filled += 1;
            });
        }
    }

    /// A voxel's coordinates in the volume.
    #[inline]
    fn centre(&self, voxel: [usize; 3]) -> Point3<f64> {
        let along = |axis: usize| (self.bounds.min[axis] + voxel[axis]) as f64 - 1.0;
        Point3::new(along(0), along(1), along(2))
    }

    /// `None` beyond the volume, and for a value that is not finite.
    #[inline(always)]
    fn value(&self, voxel: [usize; 3]) -> Option<f64> {
        let dims = self.volume.grid().dims();
        let along = |axis: usize| {
            (self.bounds.min[axis] + voxel[axis]).checked_sub(1).filter(|&at| at < dims[axis])
        };
        let offset = (along(2)? * dims[1] + along(1)?) * dims[0] + along(0)?;
        Some(self.volume.value_at(offset)).filter(|value| value.is_finite())
    }

    /// How far the surface is from an inside voxel toward its neighbour, which is outside or hidden.
    #[inline]
    fn fraction_to_surface(&self, inside: [usize; 3], neighbour: [usize; 3]) -> f64 {
        let to_outside = match (self.surface, self.value(inside), self.value(neighbour)) {
            (_, _, Some(to)) if self.test.accepts(to) => 1.0,
            (Surface::Level(level), Some(from), Some(to)) => (level - from) / (to - from),
            _ => 0.5,
        };
        let to_hidden = self.hidden.entry(self.centre(inside), self.centre(neighbour));
        to_outside.min(to_hidden.unwrap_or(1.0)).clamp(CLEARANCE, 1.0 - CLEARANCE)
    }
}
