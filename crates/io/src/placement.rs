//! Where programs put a file's voxels. They do not all read a header alike, and a mask lies where
//! the program that made it put the scan.

use std::path::Path;

use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::Grid;

use crate::Header;
use crate::formats::TIFF;
use crate::names::format_named_by;

/// Two positions count as the same within this many voxels. Headers round to `f32`, and tools that
/// pass an affine through a quaternion lose more.
pub(crate) const TOLERANCE_VOXELS: f64 = 0.05;

/// What a header says about its place, beyond the grid that Voxcarve reads from it.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    /// Whether it has a position at all. If not, its grid is only a convention.
    pub is_stated: bool,
    /// The length of the unit that its numbers are in.
    pub unit_mm: f64,
    /// Whether it looks as the headers that ITK writes do.
    pub is_like_itks: bool,
    pub other_readings: Vec<Reading>,
}

/// A grid that another program reads from a header.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub grid: Grid,
    /// Completes "the labels lie where …".
    pub description: &'static str,
    pub is_itks: bool,
}

impl Default for Placement {
    fn default() -> Self {
        Self { is_stated: true, unit_mm: 1.0, is_like_itks: false, other_readings: Vec::new() }
    }
}

impl Header {
    /// Whether its format never has a position, so that labels in it go with their scan by index.
    pub(crate) fn is_stack(&self) -> bool {
        self.patchable().is_some_and(|original| original.fits(TIFF))
    }
}

/// Whether a file of this name will be [a stack](Header::is_stack).
pub(crate) fn is_stack_name(path: &Path) -> bool {
    format_named_by(path).is_some_and(|format| format.name() == TIFF.name())
}

/// Changes an affine's world from LPS to RAS, or back.
pub(crate) fn flip_lps_and_ras(affine: &Matrix4<f64>) -> Matrix4<f64> {
    let flip = Matrix4::new_nonuniform_scaling(&Vector3::new(-1.0, -1.0, 1.0));
    // Adding zero turns -0 into 0.
    (flip * affine).add_scalar(0.0)
}

/// [`TOLERANCE_VOXELS`] of a grid's finest spacing.
pub(crate) fn tolerance_mm(grid: &Grid) -> f64 {
    TOLERANCE_VOXELS * grid.spacing_mm().into_iter().fold(f64::INFINITY, f64::min)
}

/// The farthest that two grids of one size put a voxel apart.
pub(crate) fn disagreement_mm(first: &Grid, second: &Grid) -> f64 {
    let [first, second] = [first, second].map(|grid| grid.corners_mm(&grid.bounds()));
    first.iter().zip(second).map(|(one, other)| (one - other).norm()).fold(0.0, f64::max)
}

/// A length or an angle for a message, to four significant digits.
pub(crate) fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}
