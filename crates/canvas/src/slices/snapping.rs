//! Where the crosshair may be: within the scan, and on voxel centres where slices follow the grid.

use voxcarve_raycast::{CropBox, SliceAxes};
use voxcarve_volume::nalgebra::Point3;
use voxcarve_volume::{Grid, WorldAxis};

use super::SLICE_AXES;
use super::orientation::Orientation;
use crate::lengths::extent_along;

/// The place that the crosshair takes when it is sent to a point.
pub(super) fn snapped_mm(
    point_mm: Point3<f64>,
    grid: &Grid,
    orientation: &Orientation,
) -> Point3<f64> {
    if orientation.turned_frame().is_some() {
        let snap = |point_mm, axis| snapped_along_normal_mm(point_mm, axis, grid, orientation);
        SLICE_AXES.into_iter().fold(point_mm, snap)
    } else if orientation.axes == SliceAxes::Grid || !orientation.is_oblique() {
        nearest_voxel_mm(point_mm, grid)
    } else {
        let CropBox { min_mm, max_mm, .. } = CropBox::around(grid);
        point_mm.sup(&min_mm.into()).inf(&max_mm.into())
    }
}

fn nearest_voxel_mm(point_mm: Point3<f64>, grid: &Grid) -> Point3<f64> {
    let voxel = grid.voxel_from_world().transform_point(&point_mm);
    let last = grid.dims().map(|edge| (edge - 1) as f64);
    let indices: [f64; 3] = std::array::from_fn(|axis| voxel[axis].round().clamp(0.0, last[axis]));
    grid.world_mm(indices)
}

/// Moves a point along one turned slice's normal until that slice meets the scan. The other two
/// stay where they are, which they would not if the point were kept inside the scan itself.
fn snapped_along_normal_mm(
    point_mm: Point3<f64>,
    axis: WorldAxis,
    grid: &Grid,
    orientation: &Orientation,
) -> Point3<f64> {
    let direction = orientation.direction(axis);
    let now_mm = point_mm.coords.dot(&direction);
    let wanted_mm = if orientation.fitted(axis, [1; 2]).layer_axis(grid).is_some() {
        nearest_voxel_mm(point_mm, grid).coords.dot(&direction)
    } else {
        let [first_mm, last_mm] = extent_along(grid, direction);
        now_mm.clamp(first_mm, last_mm)
    };
    point_mm + direction * (wanted_mm - now_mm)
}
