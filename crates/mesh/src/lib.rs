//! Closed surfaces of a scan or a label, and STL, PLY and OBJ files of them, for the `voxcarve`
//! program. It has no stable API.

#![doc(hidden)]

mod cases;
mod extract;
mod fans;
mod format;
mod smooth;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use nalgebra::Vector3;
use voxcarve_volume::{Cancelled, Grid, OutOfMemory};

pub use self::format::MeshFormat;

/// Which voxels a mesh encloses. NaN and infinite voxels are always outside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Surface {
    /// Those with at least this value, in the scan's units.
    Level(f64),
    /// Those of a label volume that have this label.
    Label(u16),
}

/// Why a mesh could not be made or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// No voxel is inside.
    #[error("no voxel has {}, so there is no surface", match .0 {
        Surface::Level(level) => format!("a value of {level} or more"),
        Surface::Label(label) => format!("label {label}"),
    })]
    Empty(Surface),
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
        let apex = self.corners(self.triangles[0])[0];
        let cone = |&triangle| (self.corners(triangle)[0] - apex).dot(&self.area_vector(triangle));
        // A cone's volume is a third of its base times its height, and a millilitre is 1000 mm³.
        self.triangles.iter().map(cone).sum::<f64>() / 3000.0
    }

    /// The area of the surface.
    pub fn area_mm2(&self) -> f64 {
        self.triangles.iter().map(|&triangle| self.area_vector(triangle).norm()).sum()
    }

    fn corners(&self, triangle: [u32; 3]) -> [Vector3<f64>; 3] {
        triangle.map(|vertex| self.vertices_mm[vertex as usize].map(f64::from).into())
    }

    /// A triangle's outward normal times its area.
    fn area_vector(&self, triangle: [u32; 3]) -> Vector3<f64> {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(&(c - a)) / 2.0
    }
}
