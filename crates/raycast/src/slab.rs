//! Thick slices, which show more than one plane's voxels.

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use voxcarve_volume::Grid;

use crate::error::require_within;
use crate::named::named;
use crate::{Result, SlicePlane};

/// What a slab makes of the values across its thickness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SlabMode {
    /// The greatest.
    #[default]
    Maximum,
    /// The least.
    Minimum,
    /// Their mean.
    Mean,
}

named!(SlabMode, "slab mode", Maximum => "maximum", Minimum => "minimum", Mean => "mean");

/// A slice with a thickness. Labels and differences stay those of its middle plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slab {
    /// Half of it lies on each side of the plane.
    pub thickness_mm: f64,
    /// What it shows.
    pub mode: SlabMode,
}

impl Slab {
    /// The greatest thickness. A slab ends where the scan does anyway.
    pub const MAX_THICKNESS_MM: f64 = 1e9;

    pub(crate) fn validate(&self) -> Result<()> {
        require_within("thickness_mm", self.thickness_mm, 0.0..=Self::MAX_THICKNESS_MM)
    }
}

/// Where a slab is sampled: at whole steps along the plane's normal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlabSteps {
    step_mm: Vector3<f64>,
    /// The number of steps to each side.
    pub reach: i32,
}

impl SlabSteps {
    /// Enough for the largest texture, and few enough for one shader's loop.
    const MAX_REACH: f64 = 16_384.0;

    /// The steps are short enough to skip no voxel plane of either grid, and end where the first
    /// grid does. Along a grid's axis they meet each voxel's own value.
    pub fn new(slab: &Slab, plane: &SlicePlane, grids: [&Grid; 2]) -> Self {
        let normal = plane.normal();
        let length_mm =
            |grid: &Grid| 1.0 / grid.voxel_from_world().transform_vector(&normal).amax();
        let length_mm = length_mm(grids[0]).min(length_mm(grids[1]));
        let corners = grids[0].corners_mm(&grids[0].bounds());
        let heights = corners.map(|corner| (corner - plane.centre_mm).dot(&normal).abs());
        let half_mm = (slab.thickness_mm / 2.0).min(heights.into_iter().fold(0.0, f64::max));
        let reach = (half_mm / length_mm + 1e-4).min(Self::MAX_REACH) as i32;
        Self { step_mm: normal * length_mm, reach }
    }

    /// One step, in a grid's voxels.
    pub fn in_voxels(&self, grid: &Grid) -> [f32; 3] {
        grid.voxel_from_world().transform_vector(&self.step_mm).cast::<f32>().into()
    }
}
