//! The part of space that is shown, in the form that `space.glsl` reads.

use nalgebra::{RowVector4, Vector3};
use voxcarve_gl::Pass;
use voxcarve_volume::Grid;

use crate::{ClipPlane, Hiding};

/// A hollow with fewer walls repeats them.
const HOLLOW_WALLS: usize = 6;

/// Planes over voxel coordinates, each of which gives millimetres into its hidden side.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct ShownSpace {
    /// The scan's six faces, then the others.
    planes: Vec<[f32; 4]>,
    hollow_walls: Vec<[f32; 4]>,
}

impl ShownSpace {
    pub fn new(grid: &Grid, hiding: &Hiding) -> Self {
        let over_voxels = |plane: &ClipPlane| rounded(plane.row() * grid.world_from_voxel());
        let mut planes: Vec<_> = faces(grid).map(rounded).collect();
        planes.extend(hiding.planes.iter().map(over_voxels));
        let walls = hiding.hollows.iter().flat_map(|walls| walls.iter().cycle().take(HOLLOW_WALLS));
        Self { planes, hollow_walls: walls.map(over_voxels).collect() }
    }

    /// Over an overlay's voxels, and within the scan too.
    pub fn of_overlay(overlay: &Grid, scan: &Grid, hiding: &Hiding) -> Self {
        let scan_from_overlay = scan.voxel_from_world() * overlay.world_from_voxel();
        let mut space = Self::new(overlay, hiding);
        space.planes.splice(0..0, faces(scan).map(|face| rounded(face * scan_from_overlay)));
        space
    }

    pub fn bind(&self, pass: &Pass) {
        pass.set("planes", &self.planes[..])
            .set("plane_count", self.planes.len() as i32)
            .set("hollow_count", (self.hollow_walls.len() / HOLLOW_WALLS) as i32);
        if !self.hollow_walls.is_empty() {
            pass.set("hollow_walls", &self.hollow_walls[..]);
        }
    }
}

fn faces(grid: &Grid) -> impl Iterator<Item = RowVector4<f64>> {
    (0..3).flat_map(|axis| {
        let mm_per_voxel = 1.0 / grid.voxel_from_world().fixed_view::<1, 3>(axis, 0).norm();
        [(-1.0, -0.5), (1.0, grid.dims()[axis] as f64 - 0.5)].map(|(sign, face)| {
            Vector3::ith(axis, 1.0).push(-face).transpose() * (sign * mm_per_voxel)
        })
    })
}

fn rounded(plane: RowVector4<f64>) -> [f32; 4] {
    plane.map(|number| number.clamp(-1e20, 1e20) as f32).into()
}
