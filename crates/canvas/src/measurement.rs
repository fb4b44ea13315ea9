//! Lines, angles and named points, in the world's millimetres.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use voxcarve_raycast::{SlicePlane, SliceStyle};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use crate::numbers::rounded;

/// A thousand kilometres. Within that, every length and every place in a picture is finite.
const FARTHEST_MM: f64 = 1e9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// What the user calls it, if anything.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub shape: MeasuredShape,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeasuredShape {
    Point([f64; 3]),
    Line([[f64; 3]; 2]),
    /// The second point is the vertex.
    Angle([[f64; 3]; 3]),
}

impl MeasuredShape {
    /// The shape that has this many points, if one has.
    pub fn through(points_mm: &[Point3<f64>]) -> Option<Self> {
        match *points_mm {
            [point] => Some(Self::Point(point.into())),
            [from, to] => Some(Self::Line([from, to].map(Into::into))),
            [from, vertex, to] => Some(Self::Angle([from, vertex, to].map(Into::into))),
            _ => None,
        }
    }

    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Point(_) => "Point",
            Self::Line(_) => "Line",
            Self::Angle(_) => "Angle",
        }
    }

    pub fn points_mm(&self) -> Vec<Point3<f64>> {
        match *self {
            Self::Point(point) => vec![point.into()],
            Self::Line(points) => points.map(Point3::from).into(),
            Self::Angle(points) => points.map(Point3::from).into(),
        }
    }

    /// The point itself, the middle of a line, or the vertex of an angle.
    pub fn centre_mm(&self) -> Point3<f64> {
        match *self {
            Self::Point(point) | Self::Angle([_, point, _]) => point.into(),
            Self::Line([from, to]) => Point3::from(from).lerp(&to.into(), 0.5),
        }
    }

    pub fn length_mm(&self) -> Option<f64> {
        let Self::Line([from, to]) = *self else { return None };
        Some((Vector3::from(to) - Vector3::from(from)).norm())
    }

    /// From 0 to 180, in space and not as a view shows it.
    pub fn degrees(&self) -> Option<f64> {
        let Self::Angle([from, vertex, to]) = *self else { return None };
        let [first, second] = [from, to].map(|end| Vector3::from(end) - Vector3::from(vertex));
        Some(first.angle(&second).to_degrees())
    }

    /// Its length or angle, with the unit.
    pub fn value_text(&self) -> Option<String> {
        let length = self.length_mm().map(|mm| format!("{} mm", rounded(mm, mm.min(99.0))));
        length.or(self.degrees().map(|degrees| format!("{degrees:.1}°")))
    }
}

impl Measurement {
    /// In characters.
    pub const LONGEST_NAME: usize = 200;

    pub fn line(from_mm: [f64; 3], to_mm: [f64; 3]) -> Self {
        Self { name: String::new(), shape: MeasuredShape::Line([from_mm, to_mm]) }
    }

    pub fn validate(&self) -> Result<()> {
        let longest = Self::LONGEST_NAME;
        ensure!(
            self.name.chars().count() <= longest,
            "a measurement's name is longer than {longest} characters"
        );
        ensure!(
            self.shape.points_mm().into_iter().all(|point| is_position(point.into())),
            "a point of a measurement is too far from any scan"
        );
        Ok(())
    }

    /// What is written beside it: its name and its value, as far as it has them.
    pub fn text(&self) -> String {
        match self.shape.value_text() {
            Some(value) if self.name.is_empty() => value,
            Some(value) => format!("{}: {value}", self.name),
            None => self.name.clone(),
        }
    }

    /// Which of its points a view shows. A slice shows those within its thickness or its slab, and
    /// the 3D view shows them all.
    pub fn shown_points(
        &self,
        slice: Option<(&SlicePlane, &SliceStyle)>,
        grid: &Grid,
    ) -> Vec<bool> {
        let shows = |point: Point3<f64>| {
            slice.is_none_or(|(plane, style)| {
                let slab_mm = style.slab.map_or(0.0, |slab| slab.thickness_mm);
                let off_plane_mm = (point - plane.centre_mm).dot(&plane.normal()).abs();
                // A point halfway between two slices must not be rounded off both.
                off_plane_mm <= plane.spacing_mm(grid).max(slab_mm) * 0.500_001
            })
        };
        self.shape.points_mm().into_iter().map(shows).collect()
    }
}

/// What a list calls each: its name, or else its kind and its number among those, as in "Line 2".
pub fn measurement_titles(measurements: &[Measurement]) -> Vec<String> {
    let mut counts = HashMap::new();
    let title = |Measurement { name, shape }: &Measurement| {
        let kind = shape.kind_name();
        let number = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1_usize);
        if name.is_empty() { format!("{kind} {number}") } else { name.clone() }
    };
    measurements.iter().map(title).collect()
}

pub(crate) fn is_position(point_mm: [f64; 3]) -> bool {
    point_mm.iter().all(|mm| mm.abs() <= FARTHEST_MM)
}
