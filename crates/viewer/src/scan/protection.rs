//! What no edit may change: a locked scan, locked labels and hidden ones.
//!
//! An edit that is aimed at one of them is refused. Any other edit of the labels goes around their
//! voxels.

use voxcarve_document::{Document, LabelNames};
use voxcarve_edit::{Action, Edit, Layer, Region};

use super::regions::{limited, only_label};
use crate::services::{Blocked, Remedy};

/// Whether hidden labels count as protected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hidden {
    Protected,
    Changeable,
}

/// The protected labels, at one revision of their names.
#[derive(Debug)]
pub struct Protection {
    revision: u64,
    hidden: Hidden,
    /// By rising code.
    labels: Vec<u16>,
    /// The voxels that have none of them. `None` if that is every voxel.
    free: Option<Region>,
}

impl Protection {
    pub fn new(names: &LabelNames, hidden: Hidden) -> Self {
        let is_protected = |&label: &u16| {
            names.is_locked(label) || hidden == Hidden::Protected && names.is_hidden(label)
        };
        let (mut labels, mut others): (Vec<u16>, Vec<u16>) =
            names.listed().map(|(label, _)| label).partition(is_protected);
        labels.sort_unstable();
        // Every step of history keeps this list, so it is the shorter of the two.
        let free = if labels.is_empty() {
            None
        } else if labels.len() <= others.len() {
            Some(!Region::Labels(labels.clone()))
        } else {
            others.insert(0, 0);
            Some(Region::Labels(others))
        };
        Self { revision: names.revision(), hidden, labels, free }
    }

    pub(super) fn is_current(&self, names: &LabelNames, hidden: Hidden) -> bool {
        self.revision == names.revision() && self.hidden == hidden
    }

    pub fn labels(&self) -> &[u16] {
        &self.labels
    }

    pub fn contains(&self, label: u16) -> bool {
        self.labels.binary_search(&label).is_ok()
    }

    /// The voxels whose label may change, unless that is all of them.
    pub fn free_voxels(&self) -> Option<Region> {
        self.free.clone()
    }

    /// Refuses an edit that is aimed at something protected.
    pub fn check(&self, edit: &Edit, document: &Document) -> Result<(), Blocked> {
        if edit.action.layer() == Layer::Scan {
            return check_scan(document);
        }
        let names = document.label_names();
        let blocked = match aim_of(edit) {
            Aim::Labels(labels) => {
                let protected = labels.into_iter().find(|&label| self.contains(label));
                protected.map(|label| label_refusal(label, names))
            }
            Aim::Unprotected => None,
            Aim::Every => self.refusal_of_all(names),
        };
        blocked.map_or(Ok(()), Err)
    }

    fn refusal_of_all(&self, names: &LabelNames) -> Option<Blocked> {
        let reason = "This may change any label, and";
        if let Some(&locked) = self.labels.iter().find(|&&label| names.is_locked(label)) {
            let text = format!("{reason} {} is locked.", names.title(locked));
            return Some(Blocked::new(text, Remedy::UnlockLabel(locked)));
        }
        let text = format!("{reason} some are hidden.");
        (!self.labels.is_empty()).then(|| Blocked::new(text, Remedy::ChangeHiddenLabels))
    }

    /// The edit, made to leave every protected label as it is.
    pub fn enforce(&self, mut edit: Edit, document: &Document) -> Result<Edit, Blocked> {
        self.check(&edit, document)?;
        let Some(free) = self.free_voxels().filter(|_| edit.action.layer() == Layer::Labels) else {
            return Ok(edit);
        };
        if let Action::SmoothLabels { labels: labels @ None, .. } = &mut edit.action {
            let listed = document.label_names().listed().map(|(label, _)| label);
            *labels = Some(listed.filter(|&label| !self.contains(label)).collect());
        }
        if only_label(&edit.region).is_none() {
            edit.region = limited(edit.region, [free]);
        }
        Ok(edit)
    }
}

pub fn check_scan(document: &Document) -> Result<(), Blocked> {
    if document.is_scan_locked() {
        return Err(Blocked::new("The scan is locked.", Remedy::UnlockScan));
    }
    Ok(())
}

/// Why a protected label stays as it is.
pub fn label_refusal(label: u16, names: &LabelNames) -> Blocked {
    let number = names.number(label);
    // The name begins a sentence, so "label 3" needs a capital.
    let name = names.name_of(label).replace(&format!("label {number}"), &format!("Label {number}"));
    if names.is_locked(label) {
        Blocked::new(format!("{name} is locked."), Remedy::UnlockLabel(label))
    } else {
        Blocked::new(format!("{name} is hidden, so it is not changed."), Remedy::ShowLabel(label))
    }
}

/// The labels that an edit of the label layer is meant to change.
pub(super) enum Aim {
    Labels(Vec<u16>),
    /// Whichever labels lie in its region, which can be made to leave out the protected ones.
    Unprotected,
    /// Any label may gain voxels, whatever the region.
    Every,
}

pub(super) fn aim_of(edit: &Edit) -> Aim {
    let mut labels = match &edit.action {
        Action::Paint(0) | Action::SmoothLabels { labels: None, .. } => Vec::new(),
        Action::Paint(label)
        | Action::FillBetween { label: Some(label), .. }
        | Action::SplitIslands { label, .. } => vec![*label],
        Action::SmoothLabels { labels: Some(labels), .. } => labels.clone(),
        Action::GrowLabels(growth) => {
            let seeded = growth.seeds.iter().map(|seeds| seeds.label).filter(|&label| label != 0);
            growth.labels.iter().copied().chain(seeded).chain(growth.background).collect()
        }
        _ => return Aim::Every,
    };
    labels.extend(only_label(&edit.region).filter(|&label| label != 0));
    labels.sort_unstable();
    labels.dedup();
    if labels.is_empty() { Aim::Unprotected } else { Aim::Labels(labels) }
}
