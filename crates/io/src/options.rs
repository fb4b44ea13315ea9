//! What a user may have to say before a scan can be read.

use serde::{Deserialize, Serialize};

/// Answers to the questions that some files leave open. A file that raises none ignores them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// Which of a folder's series to read, counted from 1 in the order of
    /// [`list_series`](crate::list_series).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<usize>,
    /// Finds a series again when others have been added to its folder, and so wins over `series`.
    /// It is a hash, as a UID may hold a date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series_key: Option<u32>,
    /// The spacing of a file that states none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voxel_size_mm: Option<[f64; 3]>,
    /// Whether unevenly spaced slices are interpolated to an even spacing, and not refused.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resample_slices: bool,
}

impl ReadOptions {
    /// Whether nothing is chosen.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
