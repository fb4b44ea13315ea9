//! The lengths that suit a scan, which may be of a mouse or of a whole body.

use voxcarve_volume::Grid;

pub fn finest_mm(grid: &Grid) -> f64 {
    grid.spacing_mm().into_iter().fold(f64::MAX, f64::min)
}

pub fn coarsest_mm(grid: &Grid) -> f64 {
    grid.spacing_mm().into_iter().fold(0.0, f64::max)
}

pub fn diagonal_mm(grid: &Grid) -> f64 {
    let [first, .., last] = grid.corners_mm(&grid.bounds());
    (last - first).norm()
}
