//! What the 3D view hides, in the terms of an edit.
//!
//! A voxel whose centre lies on a wall shows, since the wall is drawn through it. Walls start at
//! the crosshair, which is a voxel's centre, so that is the usual case.

use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::Region;
use voxcarve_raycast::ClipPlane;
use voxcarve_volume::Grid;

use super::planes::{point_and_normal, reversed};

/// How near a wall a point must be to count as on it.
pub fn wall_tolerance_mm(grid: &Grid) -> f64 {
    1e-6 * lengths::finest_mm(grid)
}

/// The regions that a voxel must all be in to show in the 3D view.
pub fn shown_part(canvas: &Canvas) -> Vec<Region> {
    let tolerance_mm = wall_tolerance_mm(canvas.document.grid());
    let beyond = |wall: &ClipPlane| {
        let (point, normal) = point_and_normal(wall);
        half_space(ClipPlane::new((point + normal * tolerance_mm).into(), normal.into()))
    };
    let outside = |walls: &[ClipPlane]| match walls {
        [wall] => half_space(reversed(wall)),
        // The editor makes one mask of this, where an `or` would take one for each wall.
        _ => !Region::And(walls.iter().map(beyond).collect()),
    };
    // A recipe is easier to read with a box than with its six sides.
    let mut view = canvas.view.clone();
    let kept = view.crop.take_if(|crop| !crop.inverted);
    let mut regions: Vec<_> = view.hiding().parts().map(outside).collect();
    regions.extend(kept.map(|crop| Region::Box { min_mm: crop.min_mm, max_mm: crop.max_mm }));
    regions
}

/// The side that a plane's normal points to.
pub fn half_space(plane: ClipPlane) -> Region {
    Region::HalfSpace { point_mm: plane.point_mm, normal: plane.normal }
}
