//! An edit as a plain value. Its serde form is the recipe format.

use serde::{Deserialize, Serialize};
use voxcarve_volume::WorldAxis;

use crate::Region;

/// What to do, and to which voxels.
///
/// ```
/// use voxcarve_edit::{Action, Edit, Region};
///
/// let keep_bone = Edit::new("Keep bone", !Region::at_least(200.0), Action::Set(-1024.0));
/// assert_eq!(keep_bone.strength, 1.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Edit {
    /// What history and reports call it.
    #[serde(default)]
    pub name: String,
    /// The voxels to act on.
    #[serde(rename = "where")]
    pub region: Region,
    /// What they become.
    #[serde(rename = "do")]
    pub action: Action,
    /// How far, from 0 to 1, a voxel moves toward its target.
    #[serde(default = "crate::region::one", skip_serializing_if = "crate::region::is_one")]
    pub strength: f64,
    /// Which frames of a 4D scan to edit. `None` is the frame that the editor shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frames: Option<Frames>,
}

impl Edit {
    /// An edit at full strength.
    pub fn new(name: impl Into<String>, region: Region, action: Action) -> Self {
        Self { name: name.into(), region, action, strength: 1.0, frames: None }
    }

    /// This edit at another strength.
    #[must_use]
    pub fn with_strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }

    /// This edit on other frames.
    #[must_use]
    pub fn with_frames(self, frames: Frames) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Whether it reads or writes the label layer.
    pub fn uses_labels(&self) -> bool {
        self.action.layer() == Layer::Labels || self.region.reads_labels()
    }

    /// Whether it reads or writes the scan's values.
    #[doc(hidden)]
    pub fn uses_values(&self) -> bool {
        let is_by_place = matches!(self.action, Action::Paint(_) | Action::FillBetween { .. });
        !is_by_place || self.region.reads_values()
    }
}

/// The target of each voxel in a region. Values are in the scan's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Action {
    /// This value.
    Set(f64),
    /// The smaller of its value and this one.
    Lower(f64),
    /// The larger of its value and this one.
    Raise(f64),
    /// The Gaussian mean of its neighbours.
    Smooth {
        /// The standard deviation.
        sigma_mm: f64,
    },
    /// The median of its 3x3x3 neighbourhood.
    Median,
    /// Its value when the editor was given the scan.
    Restore,
    /// This label; 0 erases.
    Paint(u16),
    /// The label of the seed that it is most like, where every labelled voxel is a seed.
    GrowSeeds {
        /// How far beyond the seeds' bounding box labels may grow.
        #[serde(default = "default_seed_margin_mm")]
        margin_mm: f64,
        /// A label that marks what is not wanted. It competes like the others and then becomes 0.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        background: Option<u16>,
    },
    /// For an unlabelled voxel, the label of the shape that is interpolated between labelled slices.
    FillBetween {
        /// The label to fill; `None` fills each.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        label: Option<u16>,
        /// The slices that were drawn on; `None` finds them from the gaps.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        slices: Option<WorldAxis>,
    },
}

fn default_seed_margin_mm() -> f64 {
    20.0
}

impl Action {
    /// The layer that it writes.
    pub fn layer(&self) -> Layer {
        match self {
            Self::Paint(_) | Self::GrowSeeds { .. } | Self::FillBetween { .. } => Layer::Labels,
            _ => Layer::Scan,
        }
    }
}

/// One of the arrays that an editor holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Layer {
    /// The image.
    Scan,
    /// One 16-bit label per voxel, shared by all frames.
    Labels,
}

/// Frames of a 4D scan, counted from 0 over dimensions 4 and up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "frames must be a frame number or \"all\"")]
#[non_exhaustive]
pub enum Frames {
    /// Every frame. A label edit is made from each in turn, on the one label layer.
    All,
    /// This frame.
    #[serde(untagged)]
    One(usize),
}
