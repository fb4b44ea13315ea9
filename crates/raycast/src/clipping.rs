//! The clip plane and the crop box.

use nalgebra::{Point3, RowVector4, Vector3};
use serde::{Deserialize, Serialize};
use voxcarve_volume::Grid;

use crate::Result;
use crate::error::{are_finite, require};

/// A plane that hides the side that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClipPlane {
    /// Any point of the plane.
    pub point_mm: [f64; 3],
    /// A direction of any length.
    pub normal: [f64; 3],
}

impl ClipPlane {
    /// The plane through a point.
    pub fn new(point_mm: [f64; 3], normal: [f64; 3]) -> Self {
        Self { point_mm, normal }
    }

    /// The plane's equation. Times a world point, it gives how far that is into the hidden side.
    fn row(&self) -> RowVector4<f64> {
        let normal = Vector3::from(self.normal).normalize();
        normal.push(-normal.dot(&Vector3::from(self.point_mm))).transpose()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let rule = "needs a finite point_mm and a normal that is not zero";
        require(are_finite(self.row().as_slice()), "clip", rule)
    }
}

/// A box along the world's axes that hides what is outside it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CropBox {
    /// The corner with the least coordinates.
    pub min_mm: [f64; 3],
    /// The opposite corner.
    pub max_mm: [f64; 3],
}

impl CropBox {
    /// The box between two corners.
    pub fn new(min_mm: [f64; 3], max_mm: [f64; 3]) -> Self {
        Self { min_mm, max_mm }
    }

    /// The smallest box that hides nothing of a grid.
    pub fn around(grid: &Grid) -> Self {
        let [first, others @ ..] = grid.corners_mm(&grid.bounds());
        let extreme = |pick: fn(&Point3<f64>, &Point3<f64>) -> Point3<f64>| {
            others.iter().fold(first, |so_far, corner| pick(&so_far, corner)).into()
        };
        Self::new(extreme(Point3::inf), extreme(Point3::sup))
    }

    fn faces(&self) -> impl Iterator<Item = ClipPlane> {
        let face = |corner, axis, sign| ClipPlane::new(corner, Vector3::ith(axis, sign).into());
        (0..3).flat_map(move |axis| [face(self.min_mm, axis, -1.0), face(self.max_mm, axis, 1.0)])
    }

    pub(crate) fn validate(&self) -> Result<()> {
        require(are_finite([self.min_mm, self.max_mm].as_flattened()), "crop", "must be finite")?;
        let ordered = Point3::from(self.min_mm) <= Point3::from(self.max_mm);
        require(ordered, "min_mm", "must not be above max_mm along any axis")
    }
}

/// The planes of `space.glsl`, over voxel coordinates: the scan's six faces, then the others.
pub(crate) fn planes(grid: &Grid, clip: Option<ClipPlane>, crop: Option<CropBox>) -> Vec<[f32; 4]> {
    let mut planes = Vec::new();
    for axis in 0..3 {
        let mm_per_voxel = 1.0 / grid.voxel_from_world().fixed_view::<1, 3>(axis, 0).norm();
        for (sign, face) in [(-1.0, -0.5), (1.0, grid.dims()[axis] as f64 - 0.5)] {
            planes.push(Vector3::ith(axis, 1.0).push(-face).transpose() * (sign * mm_per_voxel));
        }
    }
    let cuts = crop.iter().flat_map(CropBox::faces).chain(clip);
    planes.extend(cuts.map(|plane| plane.row() * grid.world_from_voxel()));
    planes
        .into_iter()
        .map(|plane| plane.map(|number| number.clamp(-1e20, 1e20) as f32).into())
        .collect()
}
