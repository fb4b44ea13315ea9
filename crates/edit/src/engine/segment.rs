//! Gathers the input of fill between slices, which always runs on the host, and caches its result.

use std::collections::BTreeMap;
use std::sync::Arc;

use voxcarve_volume::{Progress, Texels, VoxelBox, WorldAxis};

use super::Engine;
use crate::backend::{Field, FieldShape, MaskShape, Target};
use crate::error::Result;
use crate::plan::{LabelSet, Selection};
use crate::segment::{Filling, Stack, fill_between};
use crate::{Action, Edit, Layer};

/// What filling adds to the labels that the last step left.
pub struct Proposal {
    label: Option<u16>,
    slices: Option<WorldAxis>,
    filling: Arc<Filling>,
}

/// Work that needs neither the engine nor its thread.
pub type ProposalTask = Box<dyn FnOnce(&Progress) -> Result<Proposal> + Send>;

/// The labels that filled voxels get.
pub(super) enum FilledLabels {
    One(u16),
    Several(Field),
}

impl FilledLabels {
    pub fn target(&self) -> Target<'_> {
        match self {
            Self::One(label) => Target::Constant((*label).into()),
            Self::Several(field) => Target::Field(field),
        }
    }
}

/// What the host needs of the label layer.
enum Drawn {
    Nothing,
    /// One bit for each voxel is enough for one label.
    One {
        label: u16,
        mask: Vec<u32>,
    },
    Several {
        bounds: VoxelBox,
        labels: Texels,
    },
}

impl Engine {
    /// Narrows the selection to the unlabelled voxels that are filled.
    pub(super) fn filled_labels(
        &mut self,
        label: Option<u16>,
        slices: Option<WorldAxis>,
        selection: &mut Selection,
        progress: &Progress,
    ) -> Result<FilledLabels> {
        if selection.bounds.is_empty() {
            return Ok(FilledLabels::One(0));
        }
        let filling = self.filling(label, slices, progress)?;
        selection.bounds = selection.bounds.intersection(&filling.bounds);
        let unlabelled = LabelSet::of_labels(&[0]);
        selection.labels = Some(match &selection.labels {
            Some(labels) => labels.intersection(&unlabelled),
            None => unlabelled,
        });
        let words = filling.mask(MaskShape::new(self.scan.grid.dims()))?;
        let filled = self.device.mask_from_host(words)?;
        selection.mask = Some(Arc::new(match &selection.mask {
            Some(region) => self.intersection(region, &filled)?,
            None => filled,
        }));

        Ok(match filling.only_label {
            Some(label) => FilledLabels::One(label),
            None if selection.bounds.is_empty() => FilledLabels::One(0),
            None => {
                let shape = FieldShape::around(filling.bounds);
                FilledLabels::Several(self.device.field_from_host(shape, filling.field(shape)?)?)
            }
        })
    }

    /// The slow part of an edit that runs on the host, if it has one that is not yet done.
    /// The draft is left as it is.
    pub fn host_task(&mut self, edit: &Edit) -> Result<Option<ProposalTask>> {
        let Action::FillBetween { label, slices } = edit.action else { return Ok(None) };
        self.check(edit)?;
        if self.kept_filling(label, slices).is_some() {
            return Ok(None);
        }
        self.proposal_task(label, slices).map(Some)
    }

    pub fn accept(&mut self, proposal: Proposal) {
        self.proposal = Some(proposal);
    }

    fn kept_filling(&self, label: Option<u16>, slices: Option<WorldAxis>) -> Option<Arc<Filling>> {
        let kept = self.proposal.as_ref()?;
        (kept.label == label && kept.slices == slices).then(|| kept.filling.clone())
    }

    fn filling(
        &mut self,
        label: Option<u16>,
        slices: Option<WorldAxis>,
        progress: &Progress,
    ) -> Result<Arc<Filling>> {
        if let Some(filling) = self.kept_filling(label, slices) {
            return Ok(filling);
        }
        let proposal = self.proposal_task(label, slices)?(progress)?;
        Ok(self.proposal.insert(proposal).filling.clone())
    }

    fn proposal_task(
        &mut self,
        label: Option<u16>,
        slices: Option<WorldAxis>,
    ) -> Result<ProposalTask> {
        let grid = self.scan.grid;
        let drawn = self.drawn(label)?;
        Ok(Box::new(move |progress| {
            let stacks = match drawn {
                Drawn::Nothing => BTreeMap::new(),
                Drawn::One { label, mask } => {
                    BTreeMap::from([(label, Stack::of_mask(&mask, MaskShape::new(grid.dims()))?)])
                }
                Drawn::Several { bounds, labels } => {
                    Stack::of_labels(bytemuck::cast_slice(labels.as_bytes()), &bounds)?
                }
            };
            let axis = slices.map(|slices| grid.nearest_axis(slices));
            let filling = Arc::new(fill_between(&stacks, &grid, label, axis, progress)?);
            Ok(Proposal { label, slices, filling })
        }))
    }

    /// One label, or all, as the last step left them.
    fn drawn(&mut self, label: Option<u16>) -> Result<Drawn> {
        let (label, bounds) = match label {
            Some(0) => return Ok(Drawn::Nothing),
            Some(label) => (label, self.scan.grid.bounds()),
            None => match &self.first_label_extents()?[..] {
                [] => return Ok(Drawn::Nothing),
                [only] => (only.label, only.bounds),
                several => {
                    let bounds =
                        several.iter().fold(VoxelBox::EMPTY, |all, one| all.union(&one.bounds));
                    let labels = self.read_committed(Layer::Labels, &bounds)?;
                    return Ok(Drawn::Several { bounds, labels });
                }
            },
        };
        let mask = self.mask_of_labels(&[label], bounds)?;
        Ok(Drawn::One { label, mask: self.words_on_host(&mask)? })
    }
}
