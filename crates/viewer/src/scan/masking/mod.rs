//! The limits that the user sets for every tool.

mod volume;

use voxcarve_document::Document;
use voxcarve_edit::{Action, Region};

pub use self::volume::{MaskSource, Side, VolumeMask};
use super::protection::Hidden;
use super::regions::value_range;
use crate::services::Blocked;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Area {
    #[default]
    Everywhere,
    Inside,
    Outside,
}

/// Which other labels painting may replace, of those that are not protected.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Overwrite {
    #[default]
    All,
    Nothing,
    Only(u16),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Masking {
    /// The values that may be edited, where an infinite end is no limit.
    pub values: Option<[f64; 2]>,
    pub area: Area,
    /// The label that the area is of; `None` is any.
    pub area_label: Option<u16>,
    /// Unlike the other limits, it holds for recipes too.
    pub volume: Option<VolumeMask>,
    pub overwrite: Overwrite,
    /// Whether the user has said that edits may change hidden labels.
    pub changes_hidden: bool,
}

impl Masking {
    pub fn is_on(&self) -> bool {
        self.values.is_some()
            || self.area != Area::Everywhere
            || self.overwrite != Overwrite::All
            || self.volume.is_some()
    }

    /// Lifts every limit. Whether hidden labels may change is a choice of its own, and stays.
    pub fn turn_off(&mut self) {
        *self = Self { changes_hidden: self.changes_hidden, ..Self::default() };
    }

    /// The voxels that another volume lets edits change, if one masks.
    pub fn volume_limit(&self, document: &Document) -> Result<Option<Region>, Blocked> {
        self.volume.map(|mask| mask.region(document)).transpose()
    }

    pub(super) fn hidden(&self) -> Hidden {
        if self.changes_hidden { Hidden::Changeable } else { Hidden::Protected }
    }

    /// What an action must stay within, besides [`Self::volume_limit`].
    pub(super) fn limits(&self, action: &Action) -> Vec<Region> {
        let labelled = self.area_label.map_or(!Region::Label(0), Region::Label);
        let area = match self.area {
            Area::Everywhere => None,
            Area::Inside => Some(labelled),
            Area::Outside => Some(!labelled),
        };
        // No other action takes voxels from a label that it does not name.
        let replaceable = match action {
            Action::Paint(label) if *label != 0 => self.replaceable_by(&[*label]),
            Action::GrowLabels(growth) => self.replaceable_by(&growth.labels),
            _ => None,
        };
        [self.values.map(value_range), area, replaceable].into_iter().flatten().collect()
    }

    fn replaceable_by(&self, own: &[u16]) -> Option<Region> {
        let other = match self.overwrite {
            Overwrite::All => return None,
            Overwrite::Nothing => None,
            Overwrite::Only(other) => Some(other),
        };
        Some(Region::Labels([0].iter().chain(own).copied().chain(other).collect()))
    }
}
