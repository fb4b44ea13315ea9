//! An edit as a plain value. Its serde form is the recipe format.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Action, Region};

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

    /// The other volumes that it needs.
    pub fn volume_names(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        let mut waiting = vec![&self.region];
        waiting.extend(self.action.seeds().iter().map(|seeds| &seeds.region));
        while let Some(region) = waiting.pop() {
            if let Region::Volume { name, .. } = region {
                names.insert(name.as_str());
            }
            waiting.extend(region.parts());
        }
        names
    }

    /// Whether it reads or writes the scan's values.
    #[doc(hidden)]
    pub fn uses_values(&self) -> bool {
        use Action::{FillBetween, Paint, SmoothLabels, SplitIslands};
        let is_by_place = matches!(
            self.action,
            Paint(_) | FillBetween { .. } | SmoothLabels { .. } | SplitIslands { .. }
        );
        !is_by_place || self.region.reads_values()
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
