//! The part of space that a mesh leaves out, and the flat faces where it is cut.

use nalgebra::{Point3, RowVector4, Vector3};
use voxcarve_volume::Grid;

/// How near a vertex may come to a voxel's centre, in voxels. Without this, a value equal to the
/// level would put several vertices at that centre, and a reader of STL would weld them into a pinch.
pub(crate) const CLEARANCE: f64 = 0.01;

/// A vertex this near to what is hidden, in voxels, is part of a cut face.
pub(crate) const ON_FACE: f64 = 2.5 * CLEARANCE;

/// The side of a plane that its normal points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// Any point of the plane.
    pub point_mm: [f64; 3],
    /// A direction of any length but 0.
    pub normal: [f64; 3],
}

/// A plane's equation over voxel coordinates. It gives how far a point is into the hidden side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wall {
    pub normal: Vector3<f64>,
    pub offset: f64,
}

impl Wall {
    fn new(half: &HalfSpace, grid: &Grid) -> Self {
        let normal = Vector3::from(half.normal).normalize();
        let in_mm = normal.push(-normal.dot(&Vector3::from(half.point_mm))).transpose();
        Self::from_row(in_mm * grid.world_from_voxel())
    }

    fn from_row(row: RowVector4<f64>) -> Self {
        let normal = row.transpose().xyz();
        Self { normal: normal.normalize(), offset: row.w / normal.norm() }
    }

    /// The same plane over world millimetres.
    pub fn in_mm(&self, grid: &Grid) -> Self {
        Self::from_row(self.normal.push(self.offset).transpose() * grid.voxel_from_world())
    }

    pub fn depth(&self, point: Point3<f64>) -> f64 {
        self.normal.dot(&point.coords) + self.offset
    }
}

/// Convex parts of space, in voxel coordinates. Each is the hidden side of all of its walls.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Hidden(Vec<Vec<Wall>>);

impl Hidden {
    pub fn new(parts: &[Vec<HalfSpace>], grid: &Grid) -> Self {
        let walls = |part: &Vec<HalfSpace>| part.iter().map(|half| Wall::new(half, grid)).collect();
        Self(parts.iter().map(walls).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The wall that decides how far a point is into what is hidden, or how far from it.
    fn nearest_wall(&self, point: Point3<f64>) -> Option<&Wall> {
        let by_depth = |a: &&Wall, b: &&Wall| a.depth(point).total_cmp(&b.depth(point));
        self.0.iter().filter_map(|part| part.iter().min_by(by_depth)).max_by(by_depth)
    }

    /// How far a point is into what is hidden. It is negative for a point that is kept.
    pub fn depth(&self, point: Point3<f64>) -> f64 {
        self.nearest_wall(point).map_or(f64::NEG_INFINITY, |wall| wall.depth(point))
    }

    /// A voxel on a wall is hidden too, which leaves room for a vertex before the wall.
    pub fn hides_voxel(&self, centre: Point3<f64>) -> bool {
        self.0.iter().any(|part| part.iter().all(|wall| wall.depth(centre) > -CLEARANCE))
    }

    /// The wall of the cut face that a vertex is part of.
    pub fn face_at(&self, vertex: Point3<f64>) -> Option<&Wall> {
        self.nearest_wall(vertex).filter(|wall| wall.depth(vertex) > -ON_FACE)
    }

    /// The share of the way from a kept point to another at which something hidden begins.
    pub fn entry(&self, from: Point3<f64>, to: Point3<f64>) -> Option<f64> {
        let entry_into = |part: &Vec<Wall>| {
            let mut enters = 0.0_f64;
            let mut leaves = 1.0_f64;
            for wall in part {
                let [first, last] = [from, to].map(|point| wall.depth(point));
                match (first >= 0.0, last >= 0.0) {
                    (false, false) => return None,
                    (false, true) => enters = enters.max(first / (first - last)),
                    (true, false) => leaves = leaves.min(first / (first - last)),
                    (true, true) => {}
                }
            }
            (enters <= leaves).then_some(enters)
        };
        self.0.iter().filter_map(entry_into).min_by(f64::total_cmp)
    }

    /// The nearest point of a cut face.
    pub fn onto_face(&self, point: Point3<f64>) -> Point3<f64> {
        let wall = self.nearest_wall(point);
        self.pushed_out(wall.map_or(point, |wall| point - wall.normal * wall.depth(point)), 0.0)
    }

    /// A point moved, if need be, until it is `gap` away from what is hidden.
    pub fn pushed_out(&self, mut point: Point3<f64>, gap: f64) -> Point3<f64> {
        // Near a box's corner, it may have to cross three walls.
        for _ in 0..3 {
            if let Some(wall) = self.nearest_wall(point) {
                point -= wall.normal * (wall.depth(point) + gap).max(0.0);
            }
        }
        point
    }
}
