//! The limits that every tool keeps to.

use voxcarve_edit::{Action, Edit, Region};

use super::{Labels, OUTSIDE_SEEDS, limited};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Area {
    #[default]
    Everywhere,
    Inside,
    Outside,
}

/// Which other labels painting may replace.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Overwrite {
    #[default]
    All,
    Visible,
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
    pub overwrite: Overwrite,
}

/// The voxels with a value between two others, of which either may be infinite.
pub fn value_range(ends: [f64; 2]) -> Region {
    let [min, max] = ends.map(|end| Some(end).filter(|end| end.is_finite()));
    Region::Range { min, max }
}

impl Masking {
    pub fn is_on(&self) -> bool {
        self.values.is_some() || self.area != Area::Everywhere || self.overwrite != Overwrite::All
    }

    /// What an action must stay within.
    pub fn limits(&self, action: &Action, labels: &Labels) -> Vec<Region> {
        let labelled = self.area_label.map_or(!Region::Label(0), Region::Label);
        let area = match self.area {
            Area::Everywhere => None,
            Area::Inside => Some(labelled),
            Area::Outside => Some(!labelled),
        };
        let replaceable = match *action {
            // Tools erase only the active label, which is always theirs to change.
            Action::Paint(label) if label != 0 => self.replaceable_by(label, labels),
            _ => None,
        };
        [self.values.map(value_range), area, replaceable].into_iter().flatten().collect()
    }

    fn replaceable_by(&self, own: u16, labels: &Labels) -> Option<Region> {
        let any_of =
            |labels: &[u16]| Region::Or(labels.iter().map(|&n| Region::Label(n)).collect());
        match self.overwrite {
            Overwrite::All => None,
            Overwrite::Visible => {
                let hidden =
                    labels.listed().filter(|(label, style)| !style.visible && *label != own);
                let hidden: Vec<u16> = hidden.map(|(label, _)| label).collect();
                (!hidden.is_empty()).then(|| !any_of(&hidden))
            }
            Overwrite::Nothing => Some(any_of(&[0, own])),
            Overwrite::Only(other) => Some(any_of(&[0, own, other])),
        }
    }

    pub(super) fn mask(&self, mut edit: Edit, labels: &Labels) -> Edit {
        let mut limits = self.limits(&edit.action, labels);
        // Outside seeds are scaffolding, and go wherever they are.
        if matches!(edit.action, Action::GrowSeeds { background: Some(_), .. })
            && !limits.is_empty()
        {
            limits = vec![Region::Or(vec![Region::And(limits), Region::Label(OUTSIDE_SEEDS)])];
        }
        edit.region = limited(edit.region, limits);
        edit
    }
}
