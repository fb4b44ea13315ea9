//! Sets of voxels, described in world millimetres (RAS+) and the scan's units.

use serde::{Deserialize, Deserializer, Serialize};
use voxcarve_volume::WorldAxis;

use crate::bounded::at_most;
use crate::validate::{MAX_LABELS, MAX_REGIONS};

/// A set of voxels. A voxel is where its centre is, and bounds are inclusive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Region {
    /// Every voxel.
    All,
    /// Voxels with a value between two others. NaN is in no range.
    Range {
        /// The least value, if there is one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        min: Option<f64>,
        /// The greatest value, if there is one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<f64>,
    },
    /// Voxels near a polyline.
    Stroke(Stroke),
    /// Voxels in a box along the world's axes.
    Box {
        /// The least corner.
        min_mm: [f64; 3],
        /// The greatest corner.
        max_mm: [f64; 3],
    },
    /// Voxels on one side of a plane.
    HalfSpace {
        /// A point on the plane.
        point_mm: [f64; 3],
        /// Points into the region.
        normal: [f64; 3],
    },
    /// Voxels in front of a camera that project inside an outline, by the even-odd rule.
    Lasso {
        /// The camera's four rows.
        clip_from_world: [[f64; 4]; 4],
        /// `[x, y]` after dividing by w.
        outline: Vec<[f64; 2]>,
    },
    /// Voxels with this label; 0 is unlabelled.
    Label(u16),
    /// Voxels outside a region.
    Not(Box<Region>),
    /// Voxels in all of these.
    And(#[serde(deserialize_with = "parts")] Vec<Region>),
    /// Voxels in any of these.
    Or(#[serde(deserialize_with = "parts")] Vec<Region>),
    /// Voxels within a distance of a region.
    Grow {
        /// The region.
        of: Box<Region>,
        /// The distance. A negative one shrinks, though not from the scan's edge.
        mm: f64,
    },
    /// The largest island. A tie goes to the first in file order.
    Largest {
        /// The region whose islands are meant.
        of: Box<Region>,
        /// Which neighbours join.
        #[serde(default)]
        connectivity: Connectivity,
    },
    /// The island that holds the voxel nearest a point.
    Connected {
        /// The region whose islands are meant.
        of: Box<Region>,
        /// The point. If it is outside the region or the volume, no voxel is chosen.
        at_mm: [f64; 3],
        /// Which neighbours join.
        #[serde(default)]
        connectivity: Connectivity,
    },
    /// Islands of at least a size.
    Islands {
        /// The region whose islands are meant.
        of: Box<Region>,
        /// The size.
        min_ml: f64,
        /// Which neighbours join.
        #[serde(default)]
        connectivity: Connectivity,
    },
    /// A region and what it encloses.
    FillHoles {
        /// The region.
        of: Box<Region>,
        /// Fills each of these slices alone, taken along the nearest grid axis.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        per_slice: Option<WorldAxis>,
    },
    /// In a CT in Hounsfield units, the table and the air that is joined to it. What may be of the
    /// patient is left out, so there may be no voxel.
    CtTable,
    /// Voxels with any of these labels.
    Labels(#[serde(deserialize_with = "label_list")] Vec<u16>),
    /// Voxels where the Gaussian mean of a region, as 0 and 1, is at least 0.5.
    Smoothed {
        /// The region.
        of: Box<Region>,
        /// The standard deviation.
        sigma_mm: f64,
    },
    /// Voxels whose nearest voxel of another volume has a value between two others. There are none
    /// outside that volume. [`Editor::set_volume`](crate::Editor::set_volume) gives it.
    Volume {
        /// What the volume is called.
        name: String,
        /// The least value, if there is one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        min: Option<f64>,
        /// The greatest value, if there is one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        max: Option<f64>,
    },
}

pub(crate) fn label_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u16>, D::Error> {
    at_most(MAX_LABELS, "labels", input)
}

fn parts<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Region>, D::Error> {
    at_most(MAX_REGIONS, "regions", input)
}

/// A brush drawn along a polyline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stroke {
    /// The line. `None` lifts the pen, and a point alone is a ball.
    pub points_mm: Vec<Option<[f64; 3]>>,
    /// The brush's radius.
    pub radius_mm: f64,
    /// The share of the radius that has full weight; 1 is a hard edge.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub hardness: f64,
}

pub(crate) fn one() -> f64 {
    1.0
}

pub(crate) fn is_one(number: &f64) -> bool {
    *number == 1.0
}

/// Which neighbours of a voxel belong to its island.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
#[non_exhaustive]
pub enum Connectivity {
    /// The 6 that share a face.
    #[default]
    Faces,
    /// The 26 that share a face, an edge or a corner.
    Corners,
}

impl TryFrom<u32> for Connectivity {
    type Error = String;

    fn try_from(neighbours: u32) -> Result<Self, String> {
        match neighbours {
            6 => Ok(Self::Faces),
            26 => Ok(Self::Corners),
            other => Err(format!("connectivity must be 6 or 26, not {other}")),
        }
    }
}

impl From<Connectivity> for u32 {
    fn from(connectivity: Connectivity) -> Self {
        match connectivity {
            Connectivity::Faces => 6,
            Connectivity::Corners => 26,
        }
    }
}

impl Region {
    /// Voxels with at least this value.
    pub fn at_least(min: f64) -> Self {
        Self::Range { min: Some(min), max: None }
    }

    /// Voxels with a value from `min` to `max`.
    pub fn between(min: f64, max: f64) -> Self {
        Self::Range { min: Some(min), max: Some(max) }
    }

    /// Voxels within `radius_mm` of a point.
    pub fn ball(centre_mm: [f64; 3], radius_mm: f64) -> Self {
        Self::Stroke(Stroke { points_mm: vec![Some(centre_mm)], radius_mm, hardness: 1.0 })
    }

    /// The regions that this one is made from.
    pub(crate) fn parts(&self) -> &[Region] {
        match self {
            Self::And(parts) | Self::Or(parts) => parts,
            Self::Not(of)
            | Self::Grow { of, .. }
            | Self::Smoothed { of, .. }
            | Self::Largest { of, .. }
            | Self::Connected { of, .. }
            | Self::Islands { of, .. }
            | Self::FillHoles { of, .. } => std::slice::from_ref(of),
            _ => &[],
        }
    }

    /// Whether it is made of other volumes alone, so that no edit can change it.
    pub(crate) fn is_of_volumes(&self) -> bool {
        let parts = self.parts();
        matches!(self, Self::Volume { .. })
            || !parts.is_empty() && parts.iter().all(Self::is_of_volumes)
    }

    pub(crate) fn reads_labels(&self) -> bool {
        matches!(self, Self::Label(_) | Self::Labels(_))
            || self.parts().iter().any(Self::reads_labels)
    }

    pub(crate) fn reads_values(&self) -> bool {
        matches!(self, Self::Range { .. } | Self::CtTable)
            || self.parts().iter().any(Self::reads_values)
    }
}

impl std::ops::Not for Region {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}
