//! Feeds the label-making actions, which run on the host on every path, and keeps their result.

use voxcarve_volume::{Progress, Texels, VoxelBox};

use super::Engine;
use crate::error::Result;
use crate::segment::{fill_between, grow_seeds};
use crate::{Action, Edit, Layer};

/// The labels that an action makes within a box.
pub struct Proposal {
    action: Action,
    pub bounds: VoxelBox,
    pub labels: Texels,
}

/// Work that needs neither the engine nor its thread.
pub type ProposalTask = Box<dyn FnOnce(&Progress) -> Result<Proposal> + Send>;

impl Engine {
    pub(super) fn propose(&mut self, action: &Action, progress: &Progress) -> Result<&Proposal> {
        let proposal = match self.proposal.take().filter(|proposal| proposal.action == *action) {
            Some(proposal) => proposal,
            None => self.proposal_task(action)?(progress)?,
        };
        Ok(self.proposal.insert(proposal))
    }

    /// The slow part of an edit that runs on the host, if it has one that is not yet done.
    pub fn host_task(&mut self, edit: &Edit) -> Result<Option<ProposalTask>> {
        let is_done = self.proposal.as_ref().is_some_and(|proposal| proposal.action == edit.action);
        if is_done || !matches!(edit.action, Action::GrowSeeds { .. } | Action::FillBetween { .. })
        {
            return Ok(None);
        }
        self.prepare_for(edit)?;
        self.proposal_task(&edit.action).map(Some)
    }

    pub fn accept(&mut self, proposal: Proposal) {
        self.proposal = Some(proposal);
    }

    fn proposal_task(&mut self, action: &Action) -> Result<ProposalTask> {
        let (grid, action) = (self.scan.grid, action.clone());
        let (dims, spacing_mm) = (grid.dims(), grid.spacing_mm());
        let all_labels = self.read_committed(Layer::Labels, &grid.bounds())?;
        let margin = match action {
            Action::GrowSeeds { margin_mm, .. } => {
                spacing_mm.map(|spacing| (margin_mm / spacing).ceil() as usize)
            }
            // Interpolation takes the edge of its box for the edge of the scan.
            _ => [6; 3],
        };
        let (layer, whole) = (as_labels(&all_labels), grid.bounds());
        // With no labels, one voxel is enough for the action to say what is missing.
        let bounds = VoxelBox::around(dims, |voxel| layer[whole.offset_of(voxel)] != 0)
            .unwrap_or(VoxelBox::whole([1; 3]))
            .grown(margin, dims);
        let labels = all_labels.read_box(dims, &bounds);
        let values: Vec<f32> = if let Action::GrowSeeds { .. } = action {
            let texels = self.read_committed(Layer::Scan, &bounds)?;
            (0..texels.len()).map(|offset| self.scan.encoding.decode(texels.bits(offset))).collect()
        } else {
            Vec::new()
        };
        Ok(Box::new(move |progress| {
            let (labels, size) = (as_labels(&labels), bounds.size());
            let labels = match action {
                Action::GrowSeeds { background, .. } => {
                    grow_seeds(&values, labels, size, spacing_mm, background, progress)?
                }
                Action::FillBetween { label, slices } => {
                    let axis = slices.map(|slices| grid.nearest_axis(slices));
                    fill_between(labels, size, spacing_mm, label, axis, progress)?
                }
                _ => labels.to_vec(),
            };
            Ok(Proposal { action, bounds, labels: labels.into() })
        }))
    }
}

fn as_labels(texels: &Texels) -> &[u16] {
    bytemuck::cast_slice(texels.as_bytes())
}
