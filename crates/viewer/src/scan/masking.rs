//! The limits that every tool keeps to.

use voxcarve_document::{Document, LabelNames, OUTSIDE_SEEDS};
use voxcarve_edit::{Action, Edit, Frames, Layer, Region};

use super::regions::{limited, value_range};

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
    /// Whether the user has said that edits may change hidden labels.
    pub changes_hidden: bool,
}

/// The frames and the voxels that tools may change.
#[derive(Default)]
pub struct EditScope {
    pub masking: Masking,
    /// Whether edits of a 4D scan go to every frame.
    pub all_frames: bool,
}

impl EditScope {
    /// Turns what a tool built into the edit that is run. Every tool's edit passes through here.
    pub fn limit(&self, mut edit: Edit, document: &Document) -> Edit {
        if document.frame_count() > 1 && edit.frames.is_none() {
            let all = self.all_frames && edit.action.layer() == Layer::Scan;
            edit.frames = Some(if all { Frames::All } else { Frames::One(document.frame()) });
        }
        self.masking.mask(edit, document.label_names())
    }
}

impl Masking {
    pub fn is_on(&self) -> bool {
        self.values.is_some() || self.area != Area::Everywhere || self.overwrite != Overwrite::All
    }

    /// The labels that no edit may change now, in rising order: the locked ones, and the hidden ones
    /// unless the user has said otherwise.
    pub fn protected_labels(&self, labels: &LabelNames) -> Vec<u16> {
        let is_protected = |label: u16, is_visible: bool| {
            labels.is_locked(label) || !is_visible && !self.changes_hidden
        };
        let protected =
            labels.listed().filter(|(label, style)| is_protected(*label, style.visible));
        protected.map(|(label, _)| label).collect()
    }

    /// What an action must stay within.
    pub fn limits(&self, action: &Action, labels: &LabelNames) -> Vec<Region> {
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

    fn replaceable_by(&self, own: u16, labels: &LabelNames) -> Option<Region> {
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

    fn mask(&self, mut edit: Edit, labels: &LabelNames) -> Edit {
        let mut limits = self.limits(&edit.action, labels);
        // Outside seeds must not be left behind, so the masking does not protect them.
        if matches!(edit.action, Action::GrowSeeds { background: Some(_), .. })
            && !limits.is_empty()
        {
            limits = vec![Region::Or(vec![Region::And(limits), Region::Label(OUTSIDE_SEEDS)])];
        }
        edit.region = limited(edit.region, limits);
        edit
    }
}
