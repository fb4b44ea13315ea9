//! The lengths that suit a scan, which may be of a mouse or of a whole body.

use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::Vector3;

pub fn finest_mm(grid: &Grid) -> f64 {
    grid.spacing_mm().into_iter().fold(f64::MAX, f64::min)
}

pub fn coarsest_mm(grid: &Grid) -> f64 {
    grid.spacing_mm().into_iter().fold(0.0, f64::max)
}

/// The edge of a cube with the volume of a voxel.
pub fn mean_spacing_mm(grid: &Grid) -> f64 {
    (grid.voxel_ml() * 1000.0).cbrt()
}

/// The end of a slider for a margin: a tenth of the scan, or 8 voxels if that is more.
pub fn greatest_margin_mm(grid: &Grid) -> f64 {
    (diagonal_mm(grid) / 10.0).max(8.0 * coarsest_mm(grid))
}

pub fn diagonal_mm(grid: &Grid) -> f64 {
    let [first, .., last] = grid.corners_mm(&grid.bounds());
    (last - first).norm()
}

/// The least and the greatest distance of the scan from the origin, along a unit direction.
pub fn extent_along(grid: &Grid, direction: Vector3<f64>) -> [f64; 2] {
    let distances = grid.corners_mm(&grid.bounds()).map(|corner| corner.coords.dot(&direction));
    [distances.into_iter().fold(f64::MAX, f64::min), distances.into_iter().fold(f64::MIN, f64::max)]
}
