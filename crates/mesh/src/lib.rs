//! Closed surfaces of a scan or a label, and STL, PLY and OBJ files of them, for the `voxcarve`
//! program. It has no stable API.

#![doc(hidden)]

mod cases;
mod extract;
mod fans;
mod format;
mod hidden;
mod inside;
mod label_boxes;
mod mask;
mod mesher;
mod names;
mod reduce;
mod shells;
mod slices;
mod smooth;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use nalgebra::{Point3, Vector3};
use rayon::prelude::*;
use voxcarve_volume::{Cancelled, Grid, OutOfMemory, try_collect, try_zeros};

pub use self::format::MeshFormat;
pub use self::hidden::HalfSpace;
use self::hidden::Hidden;
pub use self::mesher::{MeshOptions, Mesher};
pub use self::names::label_suffix;
pub use self::shells::Figures;

/// The triangles of a tetrahedron. No closed surface has fewer.
pub const FEWEST_TRIANGLES: usize = 4;

/// Which voxels a mesh encloses. NaN and infinite voxels are always outside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Surface {
    /// Those with at least this value, in the scan's units.
    Level(f64),
    /// Those of a label volume that have the label with this number.
    Label(u32),
}

impl Surface {
    /// Completes "a voxel is inside if it has …".
    fn condition(&self) -> String {
        match self {
            Self::Level(level) => format!("a value of {level} or more"),
            Self::Label(label) => format!("label {label}"),
        }
    }
}

/// Why a mesh could not be made or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// No voxel is inside.
    #[error("no voxel has {}, so there is no surface", .0.condition())]
    Empty(Surface),
    /// Some voxels are inside, but none of them is kept.
    #[error("every voxel with {} is hidden, so there is no surface", .0.condition())]
    AllHidden(Surface),
    /// Reducing it further would open the surface, fold it or change its volume.
    #[error(
        "{asked} triangles are too few to keep the surface closed and its volume within 3%; \
         it could be reduced to {reached}"
    )]
    TooFewTriangles {
        /// The most that were allowed.
        asked: usize,
        /// The fewest that were reached.
        reached: usize,
    },
    /// Mesh files count in 32 bits.
    #[error("the surface has more triangles than a mesh file can hold")]
    TooLarge,
    /// The system refused the memory.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// The file's name gives no format.
    #[error("{}: a mesh file's name must end in .stl, .ply or .obj", .0.display())]
    Extension(PathBuf),
    /// The file could not be written.
    #[error(transparent)]
    File(#[from] voxcarve_io::Error),
    /// The work was stopped.
    #[error("cancelled")]
    Cancelled,
}

impl From<Cancelled> for MeshError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

/// A closed, manifold surface in world millimetres (RAS+).
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices_mm: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    /// The grid whose voxels it was made from.
    grid: Grid,
    /// What was left out. The faces that close those cuts stay flat when it is smoothed or reduced.
    hidden: Hidden,
}

impl Mesh {
    /// The corners, each shared by the triangles that meet there.
    pub fn vertices_mm(&self) -> &[[f32; 3]] {
        &self.vertices_mm
    }

    /// Indices of corners, anticlockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The volume enclosed.
    pub fn volume_ml(&self) -> f64 {
        self.triangles.iter().map(|&triangle| self.cone_mm3(triangle, 0)).sum::<f64>() / 1000.0
    }

    /// The area of the surface.
    pub fn area_mm2(&self) -> f64 {
        self.triangles.iter().map(|&triangle| self.area_vector(triangle).norm()).sum()
    }

    #[inline]
    fn position_mm(&self, vertex: u32) -> Vector3<f64> {
        let [x, y, z] = self.vertices_mm[vertex as usize];
        Vector3::new(x.into(), y.into(), z.into())
    }

    /// A triangle's outward normal times its area.
    #[inline]
    fn area_vector(&self, [a, b, c]: [u32; 3]) -> Vector3<f64> {
        let first = self.position_mm(a);
        (self.position_mm(b) - first).cross(&(self.position_mm(c) - first)) / 2.0
    }

    /// The signed volume between a triangle and a vertex.
    #[inline]
    fn cone_mm3(&self, triangle: [u32; 3], apex: u32) -> f64 {
        (self.position_mm(triangle[0]) - self.position_mm(apex)).dot(&self.area_vector(triangle))
            / 3.0
    }

    fn in_voxels(&self, at_mm: Point3<f64>) -> Point3<f64> {
        self.grid.voxel_from_world().transform_point(&at_mm)
    }

    fn drop_unused_vertices(&mut self) -> Result<(), OutOfMemory> {
        let mut is_used = try_zeros::<bool>(self.vertices_mm.len())?;
        let mut new_indices = try_zeros::<u32>(self.vertices_mm.len())?;
        self.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        let mut kept = 0;
        for vertex in (0..is_used.len()).filter(|&vertex| is_used[vertex]) {
            self.vertices_mm[kept] = self.vertices_mm[vertex];
            new_indices[vertex] = kept as u32;
            kept += 1;
        }
        self.vertices_mm.truncate(kept);
        for vertex in self.triangles.as_flattened_mut() {
            *vertex = new_indices[*vertex as usize];
        }
        Ok(())
    }

    /// Moves apart any vertices that are at one place, which a reader of STL would weld.
    fn separate_coincident_vertices(&mut self) -> Result<(), OutOfMemory> {
        let mut order = try_collect(0..self.vertices_mm.len())?;
        // Adding 0 makes -0 the same as 0.
        let place = |vertex: usize| self.vertices_mm[vertex].map(|mm| (mm + 0.0).to_bits());
        order.par_sort_unstable_by_key(|&vertex| (place(vertex), vertex));
        let groups = order.chunk_by(|&a, &b| place(a) == place(b));
        let coincident: Vec<_> = groups.filter(|group| group.len() > 1).collect();
        let least_step_mm = (1e-4 * self.grid.spacing_mm()[0]) as f32;
        for group in coincident {
            for pair in group.windows(2) {
                let x_mm = self.vertices_mm[pair[0]][0];
                self.vertices_mm[pair[1]][0] = x_mm.next_up().max(x_mm + least_step_mm);
            }
        }
        Ok(())
    }
}
