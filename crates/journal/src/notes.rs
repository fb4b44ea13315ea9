use serde::{Deserialize, Serialize};

/// Unsaved work that is not voxels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The labels' names and colours, as an ITK-SNAP label description.
    pub label_names: Option<String>,
    /// Whether the header's text is to be left out of saves.
    pub clears_header: bool,
}
