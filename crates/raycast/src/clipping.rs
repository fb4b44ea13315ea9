//! What a view hides with no voxel changed: a clip plane, a box and a cut-out.

use nalgebra::{Point3, Rotation3, RowVector4, Vector3};
use serde::{Deserialize, Serialize};
use voxcarve_volume::{Grid, WorldAxis};

use crate::error::{are_finite, require, require_within};
use crate::{Result, ViewSettings};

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
    pub(crate) fn row(&self) -> RowVector4<f64> {
        let normal = Vector3::from(self.normal).normalize();
        normal.push(-normal.dot(&Vector3::from(self.point_mm))).transpose()
    }

    /// How far a point is into the hidden side.
    fn depth_mm(&self, point_mm: Point3<f64>) -> f64 {
        (self.row() * point_mm.to_homogeneous()).x
    }

    fn reversed(self) -> Self {
        Self::new(self.point_mm, self.normal.map(|part| -part))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let rule = "needs a finite point_mm and a normal that is not zero";
        require(are_finite(self.row().as_slice()), "clip", rule)
    }
}

/// A box along the world's axes that hides what is outside it, or what is inside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CropBox {
    /// The corner with the least coordinates.
    pub min_mm: [f64; 3],
    /// The opposite corner.
    pub max_mm: [f64; 3],
    /// Whether it is the inside that is hidden.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inverted: bool,
}

impl CropBox {
    /// The box between two corners.
    pub fn new(min_mm: [f64; 3], max_mm: [f64; 3]) -> Self {
        Self { min_mm, max_mm, inverted: false }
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

/// The form of a [`CutOut`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum CutOutShape {
    /// One of the eight parts that the axial, coronal and sagittal planes divide space into.
    Corner,
    /// A slice of cake.
    Wedge {
        /// The axis that its edge runs along.
        edge: WorldAxis,
        /// The angle between its two walls, from 1 to 180.
        degrees: f64,
    },
}

/// A corner or a wedge that is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CutOut {
    /// The corner's tip, or any point of the wedge's edge.
    pub point_mm: [f64; 3],
    /// A direction from there into what is hidden. A wedge opens evenly to both sides of it.
    pub towards: [f64; 3],
    /// Its form.
    pub shape: CutOutShape,
}

impl CutOut {
    /// Its two or three walls, whose normals point into what is hidden.
    pub fn walls(&self) -> Vec<ClipPlane> {
        let wall = |normal: Vector3<f64>| ClipPlane::new(self.point_mm, normal.into());
        match self.shape {
            CutOutShape::Corner => {
                (0..3).map(|axis| wall(Vector3::ith(axis, self.towards[axis].signum()))).collect()
            }
            CutOutShape::Wedge { edge, degrees } => {
                let mut middle = Vector3::from(self.towards);
                middle[edge as usize] = 0.0;
                let edge = Vector3::ith_axis(edge as usize);
                let turn = (90.0 - degrees / 2.0).to_radians();
                let turned = |angle| Rotation3::from_axis_angle(&edge, angle) * middle;
                vec![wall(turned(turn)), wall(turned(-turn))]
            }
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let is_finite = are_finite([self.point_mm, self.towards].as_flattened());
        require(is_finite, "cut_out", "must be finite")?;
        if let CutOutShape::Wedge { degrees, .. } = self.shape {
            require_within("degrees", degrees, 1.0..=180.0)?;
        }
        let has_walls = self.walls().iter().all(|wall| wall.validate().is_ok());
        require(has_walls, "towards", "must not be zero or lie along the wedge's edge")
    }
}

/// All that a view hides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hiding {
    /// Planes that each hide one side.
    pub(crate) planes: Vec<ClipPlane>,
    /// Convex holes, such as the cut-out. Each hides what is on the hidden side of all its walls.
    pub(crate) hollows: Vec<Vec<ClipPlane>>,
}

impl Hiding {
    pub(crate) fn of(settings: &ViewSettings) -> Self {
        let mut hiding = Self::default();
        match settings.crop {
            Some(crop) if crop.inverted => {
                hiding.hollows.push(crop.faces().map(ClipPlane::reversed).collect());
            }
            Some(crop) => hiding.planes.extend(crop.faces()),
            None => {}
        }
        hiding.planes.extend(settings.clip);
        hiding.hollows.extend(settings.cut_out.iter().map(CutOut::walls));
        hiding
    }

    /// Whether everything shows.
    pub fn is_empty(&self) -> bool {
        self.planes.is_empty() && self.hollows.is_empty()
    }

    /// The convex parts that are hidden. A point is in a part if it is on the hidden side of each
    /// of the part's planes.
    pub fn parts(&self) -> impl Iterator<Item = &[ClipPlane]> {
        self.planes.chunks(1).chain(self.hollows.iter().map(Vec::as_slice))
    }

    /// How far a point is into what is hidden. It is negative for a point that shows.
    pub fn depth_mm(&self, point_mm: Point3<f64>) -> f64 {
        let depth_in = |part: &[ClipPlane]| {
            part.iter().map(|plane| plane.depth_mm(point_mm)).fold(f64::INFINITY, f64::min)
        };
        self.parts().map(depth_in).fold(f64::NEG_INFINITY, f64::max)
    }
}
