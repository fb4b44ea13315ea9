use voxcarve_raycast::SlicePlane;
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::Point3;

use crate::numbers::rounded;

/// A straight line of the ruler, between two points of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub ends_mm: [Point3<f64>; 2],
}

impl Measurement {
    pub fn line(from_mm: [f64; 3], to_mm: [f64; 3]) -> Self {
        Self { ends_mm: [from_mm.into(), to_mm.into()] }
    }

    /// Its length, with the unit.
    pub fn text(&self) -> String {
        let [from, to] = self.ends_mm;
        let mm = (to - from).norm();
        format!("{} mm", rounded(mm, mm.min(99.0)))
    }

    /// Which of its ends a view shows. The 3D view, which has no plane, shows both.
    pub fn shown_ends(&self, plane: Option<&SlicePlane>, grid: &Grid) -> [bool; 2] {
        self.ends_mm.map(|end| {
            plane.is_none_or(|plane| {
                let off_plane_mm = (end - plane.centre_mm).dot(&plane.normal()).abs();
                off_plane_mm <= plane.spacing_mm(grid) / 2.0
            })
        })
    }
}
