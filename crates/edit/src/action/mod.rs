//! What an edit makes of its voxels.

mod growth;
mod keys;

use serde::{Deserialize, Serialize};
use voxcarve_volume::WorldAxis;

pub use self::growth::{Growth, Seeds};
use crate::{Connectivity, Layer};

/// The target of each voxel in a region. Values are in the scan's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "keys::Action")]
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
        margin_mm: f64,
        /// A label that marks what is not wanted. It competes like the others and then becomes 0.
        #[serde(skip_serializing_if = "Option::is_none")]
        background: Option<u16>,
    },
    /// For an unlabelled voxel, the label of the shape that is interpolated between labelled slices.
    FillBetween {
        /// The label to fill; `None` fills each.
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<u16>,
        /// The slices that were drawn on; `None` finds them from the gaps.
        #[serde(skip_serializing_if = "Option::is_none")]
        slices: Option<WorldAxis>,
    },
    /// As [`Self::GrowSeeds`], for some labels only. In a recipe it is `grow_seeds` with `labels`.
    #[serde(rename = "grow_seeds")]
    GrowLabels(Growth),
    /// The label with the greatest Gaussian mean, or 0 where the means of all add up to less than a
    /// half. Neighbours therefore stay in touch, and their common outline is smoothed as one.
    SmoothLabels {
        /// The standard deviation.
        sigma_mm: f64,
        /// The labels to smooth; `None` is all. Others keep their voxels and gain none.
        #[serde(skip_serializing_if = "Option::is_none")]
        labels: Option<Vec<u16>>,
    },
    /// For a voxel of a label, the number of its island. The largest island keeps the label, and the
    /// others get numbers that no voxel has, in falling order of size and then in file order.
    SplitIslands {
        /// The label to split.
        label: u16,
        /// The least number to give; `None` is the one above the highest label that has voxels.
        #[serde(skip_serializing_if = "Option::is_none")]
        first_label: Option<u16>,
        /// Which neighbours join.
        connectivity: Connectivity,
        /// Islands smaller than this keep the label.
        min_ml: f64,
    },
}

impl Action {
    /// The layer that it writes.
    pub fn layer(&self) -> Layer {
        match self {
            Self::Set(_)
            | Self::Lower(_)
            | Self::Raise(_)
            | Self::Smooth { .. }
            | Self::Median
            | Self::Restore => Layer::Scan,
            Self::Paint(_)
            | Self::GrowSeeds { .. }
            | Self::GrowLabels(_)
            | Self::FillBetween { .. }
            | Self::SmoothLabels { .. }
            | Self::SplitIslands { .. } => Layer::Labels,
        }
    }

    /// The seeds that it brings with it.
    pub(crate) fn seeds(&self) -> &[Seeds] {
        match self {
            Self::GrowLabels(growth) => &growth.seeds,
            _ => &[],
        }
    }
}
