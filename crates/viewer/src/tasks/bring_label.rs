//! Painting a label of the active layer from other voxels: another layer's label, or a mask.

use std::task::{Poll, ready};

use anyhow::{Context, Result, bail, ensure};
use voxcarve_document::{Document, Error, LabelLayerId};
use voxcarve_edit::{Action, Edit, Layer, Region};

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::Notices;

/// A label that comes from outside the active layer.
pub(super) struct Incoming {
    pub step_name: String,
    /// The name that edits know its voxels by.
    pub volume: String,
    /// Its code in that volume; codes mean the same in every layer. `None` takes every voxel that
    /// is not 0.
    pub label: Option<u16>,
    pub name: Option<String>,
    pub rgb: Option<[u8; 3]>,
}

/// What became of an [`Incoming`] label.
pub(super) struct Painted {
    pub label: u16,
    pub changed: u64,
}

impl Incoming {
    /// Makes one step, which keeps to locks and masking as a tool does.
    pub fn paint(self, scan: &mut OpenScan) -> Result<Painted> {
        let document = &mut scan.canvas.document;
        document.ensure_labels()?;
        let blank = blank_labels(document)?;
        let label = self.choose_label(document, &blank)?;
        let added = Vec::from_iter((!document.label_names().is_listed(label)).then_some(label));
        let edit = Edit::new("", labelled(self.volume, self.label), Action::Paint(label));
        let mut edit = scan.scope.limit(edit, document)?;
        edit.name.clone_from(&self.step_name);
        let changed = document.apply(&edit)?;
        let mut style = document.label_names().style(label);
        if !added.is_empty() || blank.contains(&label) {
            style.name = self.name.unwrap_or(style.name);
            style.rgb = self.rgb.unwrap_or(style.rgb);
        }
        document.relist_after_edit(&self.step_name, changed, &added, [(label, Some(style))].into());
        scan.subject.layer = Layer::Labels;
        scan.subject.choose_label(label, document);
        Ok(Painted { label, changed })
    }

    /// It joins a label of its own name or, if it has none, of its own number. Otherwise it takes a
    /// free number, its own if it can.
    fn choose_label(&self, document: &Document, blank: &[u16]) -> Result<u16> {
        let names = document.label_names();
        let same = match &self.name {
            Some(name) => names.listed().find(|(_, style)| style.name == *name).map(|(at, _)| at),
            None => self.label,
        };
        let is_free = |label: &u16| !names.is_listed(*label) || blank.contains(label);
        let lowest_first = (1..=u16::MAX).filter_map(|number| names.code(number.into()));
        let free = || self.label.into_iter().chain(lowest_first).find(is_free);
        same.or_else(free).context("every label number is in use")
    }
}

/// The listed labels that have neither a name nor a voxel, and are not protected.
fn blank_labels(document: &mut Document) -> Result<Vec<u16>> {
    let extents = document.label_extents()?;
    let names = document.label_names();
    let is_blank = |&label: &u16| {
        names.given_name(label).is_none()
            && !names.is_locked(label)
            && !names.is_hidden(label)
            && extents.binary_search_by_key(&label, |extent| extent.label).is_err()
    };
    Ok(names.listed().map(|(label, _)| label).filter(is_blank).collect())
}

/// Where a volume has this label, or with `None` any.
fn labelled(name: String, label: Option<u16>) -> Region {
    Region::Volume { name, min: Some(label.unwrap_or(1).into()), max: label.map(f64::from) }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Copy,
    /// A second step erases it from its own layer, wherever the first could paint it.
    Move,
}

/// Copies or moves a label from another layer into the active one.
pub struct BringLabel {
    layer: LabelLayerId,
    label: u16,
    transfer: Transfer,
    settle: SettlePreview,
}

impl BringLabel {
    pub fn new(layer: LabelLayerId, label: u16, transfer: Transfer) -> Self {
        Self { layer, label, transfer, settle: SettlePreview::default() }
    }

    fn bring(&self, scan: &mut OpenScan, notices: &mut Notices) -> Result<()> {
        let document = &mut scan.canvas.document;
        let source = document.label_layer(self.layer).ok_or(Error::NoSuchLabelLayer)?;
        ensure!(!source.is_active, "that label is in the active layer already");
        let what = format!("{} from {}", source.names.name_of(self.label), source.name);
        if self.transfer == Transfer::Move && source.names.is_locked(self.label) {
            // The usual refusal would offer to unlock the active layer's label of that number.
            bail!("{what} is locked there, so it can only be copied");
        }
        let incoming = Incoming {
            step_name: format!("Copy {what}"),
            volume: Document::volume_name_of(&source),
            label: Some(self.label),
            name: source.names.given_name(self.label),
            rgb: Some(source.names.style(self.label).rgb),
        };
        let Painted { label, mut changed } = incoming.paint(scan)?;
        if self.transfer == Transfer::Move {
            changed += self.erase_from_source(label, &what, &mut scan.canvas.document)?;
        }
        notices.info(match changed {
            0 => format!("Bringing {what} changed no voxels."),
            _ => format!(
                "Label {} now has {what}.",
                scan.canvas.document.label_numbers().number(label)
            ),
        });
        Ok(())
    }

    fn erase_from_source(
        &self,
        arrived_as: u16,
        what: &str,
        document: &mut Document,
    ) -> Result<u64> {
        let active = document.active_label_layer().ok_or(Error::NoLabels)?;
        let target = document.label_layer(active).ok_or(Error::NoSuchLabelLayer)?;
        let arrived = labelled(Document::volume_name_of(&target), Some(arrived_as));
        let moved = Region::And(vec![Region::Label(self.label), arrived]);
        document.activate_label_layer(self.layer)?;
        let erased = document.apply(&Edit::new(format!("Erase {what}"), moved, Action::Paint(0)));
        document.activate_label_layer(active)?;
        Ok(erased?)
    }
}

impl Task for BringLabel {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        ready!(self.settle.advance(context))?;
        self.bring(context.scan, &mut context.services.notices)?;
        Poll::Ready(Ok(Outcome::Done))
    }
}
