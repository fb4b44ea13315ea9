//! Which labels grow, and from which seeds.

use serde::{Deserialize, Serialize};

use crate::Region;

pub const DEFAULT_MARGIN_MM: f64 = 20.0;

/// Growth of some labels from their seeds. Every other label keeps its voxels and counts as
/// background, except where [`Self::seeds`] puts a label on it.
///
/// ```
/// use voxcarve_edit::{Action, Edit, Growth, Region, Seeds};
///
/// let mut growth = Growth::new(vec![5]);
/// growth.seeds.push(Seeds { label: 5, region: Region::ball([40.0, 0.0, 0.0], 3.0) });
/// growth.seeds.push(Seeds { label: 0, region: Region::ball([90.0, 0.0, 0.0], 3.0) });
/// Edit::new("Grow the liver", Region::All, Action::GrowLabels(growth)).validate()?;
/// # Ok::<(), voxcarve_edit::InvalidEdit>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// The labels that grow.
    pub labels: Vec<u16>,
    /// A label that marks what is not wanted. It competes like the others and then becomes 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub background: Option<u16>,
    /// How far labels may grow beyond the box around all seeds, which other labels do not widen.
    pub margin_mm: f64,
    /// Further seeds, laid over those of the label layer in this order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub seeds: Vec<Seeds>,
    /// Whether the labels' present voxels are seeds too. If not, the labels grow from
    /// [`Self::seeds`] alone, and keep all their voxels except those under a seed. That suits a
    /// finished label, which would otherwise spread from its whole outline.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub from_voxels: bool,
}

impl Growth {
    /// Growth of these labels from their own voxels, with a margin of 20 mm.
    pub fn new(labels: Vec<u16>) -> Self {
        Self {
            labels,
            background: None,
            margin_mm: DEFAULT_MARGIN_MM,
            seeds: Vec::new(),
            from_voxels: true,
        }
    }
}

/// Seeds that need not be painted first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "seeds: an object with \"label\" and \"where\"")]
pub struct Seeds {
    /// One of the labels that grow, or 0 for what is outside them all.
    pub label: u16,
    /// Their voxels.
    #[serde(rename = "where")]
    pub region: Region,
}
