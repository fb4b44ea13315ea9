//! What a label's own menu does. Each change is one edit, with any change to the list in the same
//! step, and no masking limits it.
//!
//! Labels of one layer never overlap, so one cannot be subtracted from another as it is. What is
//! subtracted or intersected is an [`Operand`]: the surroundings of a label, or a range of values.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use voxcarve_document::{Document, LabelNames};
use voxcarve_edit::{Action, Connectivity, Edit, Frames, Region};
use voxcarve_io::LabelStyle;

use crate::scan::{OpenScan, grown, label_refusal, value_range};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelChange {
    /// Its voxels join another label, and it leaves the list.
    MergeInto(u16),
    /// It loses its voxels within the operand.
    Subtract(Operand),
    /// It keeps only its voxels within the operand.
    Intersect(Operand),
    /// Its voxels, name and colour move to a number that is not listed. This is a label's number;
    /// the other variants hold codes.
    Renumber(u32),
    SplitIslands,
    Smooth {
        sigma_mm: f64,
    },
    /// Every label that is neither locked nor hidden is smoothed, with no gaps between them.
    SmoothAll {
        sigma_mm: f64,
    },
    /// It loses its voxels, and stays in the list.
    Erase,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// A label, with what it encloses if `fills_holes`, grown by a margin.
    Around { label: u16, fills_holes: bool, margin_mm: f64 },
    /// The voxels with values between these, where an infinite end is no limit.
    Values([f64; 2]),
}

impl Operand {
    fn region(self) -> Region {
        match self {
            Self::Values(ends) => value_range(ends),
            Self::Around { label, fills_holes, margin_mm } => {
                let mut region = Region::Label(label);
                if fills_holes {
                    region = Region::FillHoles { of: Box::new(region), per_slice: None };
                }
                if margin_mm > 0.0 { grown(region, margin_mm) } else { region }
            }
        }
    }

    fn name(self, names: &LabelNames) -> String {
        match self {
            Self::Values(_) => "a range of values".to_owned(),
            Self::Around { label, .. } => names.name_of(label),
        }
    }
}

pub fn check_unlocked(label: u16, names: &LabelNames) -> Result<()> {
    ensure!(!names.is_locked(label), label_refusal(label, names));
    Ok(())
}

impl LabelChange {
    /// Fails, with the reason, if this may not be done to a label now.
    pub fn check(self, label: u16, names: &LabelNames) -> Result<()> {
        if !matches!(self, Self::SmoothAll { .. }) {
            check_unlocked(label, names)?;
        }
        match self {
            Self::MergeInto(other) => {
                ensure!(other != label, "A label cannot be merged into itself.");
                check_unlocked(other, names)?;
            }
            Self::Renumber(number) => {
                ensure!(number != 0, "0 is no label.");
                if let Some(taken) = names.code(number).filter(|&code| names.is_listed(code)) {
                    bail!("{number} is taken by {}.", names.name_of(taken));
                }
            }
            Self::Subtract(Operand::Around { label: other, fills_holes, margin_mm })
            | Self::Intersect(Operand::Around { label: other, fills_holes, margin_mm }) => {
                ensure!(other != label, "Choose another label than the one that changes.");
                let reaches_out = fills_holes || margin_mm > 0.0;
                ensure!(
                    reaches_out,
                    "Labels never overlap, so this needs a distance, or what is enclosed."
                );
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn edit(self, label: u16, scan: &mut OpenScan) -> Result<Edit> {
        self.check(label, scan.canvas.document.label_names())?;
        let own = Region::Label(label);
        let (region, action) = match self {
            Self::MergeInto(other) => (own, Action::Paint(other)),
            Self::Renumber(number) => (own, Action::Paint(scan.canvas.document.code_for(number)?)),
            Self::Subtract(operand) => (Region::And(vec![own, operand.region()]), Action::Paint(0)),
            Self::Intersect(operand) => {
                (Region::And(vec![own, !operand.region()]), Action::Paint(0))
            }
            Self::SplitIslands => (Region::All, split_islands(label, &mut scan.canvas.document)?),
            Self::Smooth { sigma_mm } => {
                (Region::All, Action::SmoothLabels { sigma_mm, labels: Some(vec![label]) })
            }
            Self::SmoothAll { sigma_mm } => {
                (Region::All, Action::SmoothLabels { sigma_mm, labels: unprotected_labels(scan)? })
            }
            Self::Erase | Self::Delete => (own, Action::Paint(0)),
        };
        let document = &scan.canvas.document;
        let edit = Edit::new(self.step_name(label, document.label_names()), region, action);
        // A recipe for a 4D scan must say which frame's values it reads.
        let has_frames = document.frame_count() > 1;
        Ok(if has_frames { edit.with_frames(Frames::One(document.frame())) } else { edit })
    }

    /// What history calls it.
    pub fn step_name(self, label: u16, names: &LabelNames) -> String {
        let name = names.name_of(label);
        match self {
            Self::MergeInto(other) => format!("Merge {name} into {}", names.name_of(other)),
            Self::Subtract(operand) => format!("Subtract {} from {name}", operand.name(names)),
            Self::Intersect(operand) => format!("Intersect {name} with {}", operand.name(names)),
            Self::Renumber(number) => format!("Renumber {name} as {number}"),
            Self::SplitIslands => format!("Split {name} into islands"),
            Self::Smooth { .. } => format!("Smooth {name}"),
            Self::SmoothAll { .. } => "Smooth all labels".to_owned(),
            Self::Erase => format!("Erase {name}"),
            Self::Delete => format!("Delete {name}"),
        }
    }

    /// The styles that the list gains, or with `None` loses, once the edit has listed `added`.
    pub(super) fn styles(
        self,
        label: u16,
        added: &[u16],
        document: &Document,
    ) -> BTreeMap<u16, Option<LabelStyle>> {
        let names = document.label_names();
        match self {
            Self::MergeInto(_) | Self::Delete => [(label, None)].into(),
            Self::Renumber(_) => {
                let moved = added.iter().map(|&code| (code, Some(document.style_as(label, code))));
                moved.chain([(label, None)]).collect()
            }
            Self::SplitIslands => {
                let Some(name) = names.given_name(label) else { return BTreeMap::new() };
                let named = |(&island, rank): (&u16, usize)| {
                    let mut style = names.style(island);
                    style.name = format!("{name} {rank}");
                    (island, Some(style))
                };
                let mut added = added.to_vec();
                added.sort_by_key(|&island| names.number(island));
                added.iter().zip(2..).map(named).collect()
            }
            _ => BTreeMap::new(),
        }
    }

    /// The label that has the voxels afterwards, if that is another.
    pub(super) fn successor(self, names: &LabelNames) -> Option<u16> {
        match self {
            Self::MergeInto(other) => Some(other),
            Self::Renumber(number) => names.code(number),
            _ => None,
        }
    }
}

/// New islands are numbered above all that are listed, since an empty label has a name to keep too.
fn split_islands(label: u16, document: &mut Document) -> Result<Action> {
    let names = document.label_names();
    let highest = names.listed().last().map_or(0, |(highest, _)| names.number(highest));
    let first = highest.checked_add(1).context(
        "islands are numbered above the highest label, which is 4294967295; renumber that label first",
    )?;
    let first_label = Some(document.code_for(first)?);
    let connectivity = Connectivity::default();
    Ok(Action::SplitIslands { label, first_label, connectivity, min_ml: 0.0 })
}

/// `None` is all of them, which suits another scan's labels too.
fn unprotected_labels(scan: &OpenScan) -> Result<Option<Vec<u16>>> {
    let names = scan.canvas.document.label_names();
    let protected = scan.scope.protection(names);
    if protected.labels().is_empty() {
        return Ok(None);
    }
    let listed = names.listed().map(|(label, _)| label);
    let free = Vec::from_iter(listed.filter(|&label| !protected.contains(label)));
    ensure!(!free.is_empty(), "every label is locked or hidden");
    Ok(Some(free))
}
