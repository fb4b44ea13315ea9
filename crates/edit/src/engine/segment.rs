//! Feeds fill between slices, which runs on the host on every path, and keeps its result.

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use crate::backend::{Field, FieldShape};
use crate::error::Result;
use crate::segment::fill_between;
use crate::{Action, Edit, Layer, Region};

/// Interpolation takes the edge of its box for the edge of the scan, so the box needs some room.
const FILL_MARGIN_VOXELS: usize = 6;

/// The labels that an action makes within a box, from one frame.
pub struct Proposal {
    action: Action,
    frame: usize,
    bounds: VoxelBox,
    labels: Vec<u16>,
}

impl Proposal {
    fn is_for(&self, action: &Action, frame: usize) -> bool {
        self.action == *action && self.frame == frame
    }
}

/// Work that needs neither the engine nor its thread.
pub type ProposalTask = Box<dyn FnOnce(&Progress) -> Result<Proposal> + Send>;

impl Engine {
    /// The targets of fill between slices within `bounds`, which shrinks to where there are any.
    pub(super) fn filled_labels(
        &mut self,
        action: &Action,
        bounds: &mut VoxelBox,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        let proposal = self.propose(action, progress)?;
        *bounds = bounds.intersection(&proposal.bounds);
        let shape = FieldShape::around(proposal.bounds);
        let values = shape.values_of_labels(&proposal.bounds, &proposal.labels)?;
        self.device.field_from_host(shape, values).map(Some)
    }

    fn propose(&mut self, action: &Action, progress: &Progress) -> Result<&Proposal> {
        let frame = self.frames.shown();
        let proposal = match self.proposal.take().filter(|proposal| proposal.is_for(action, frame))
        {
            Some(proposal) => proposal,
            None => self.proposal_task(action, frame)?(progress)?,
        };
        Ok(self.proposal.insert(proposal))
    }

    /// The slow part of an edit that runs on the host, if it has one that is not yet done.
    /// The draft is left as it is.
    pub fn host_task(&mut self, edit: &Edit) -> Result<Option<ProposalTask>> {
        if !matches!(edit.action, Action::FillBetween { .. }) {
            return Ok(None);
        }
        self.check(edit)?;
        let frame = self.frame_of(edit);
        if self.proposal.as_ref().is_some_and(|proposal| proposal.is_for(&edit.action, frame)) {
            return Ok(None);
        }
        self.proposal_task(&edit.action, frame).map(Some)
    }

    pub fn accept(&mut self, proposal: Proposal) {
        self.proposal = Some(proposal);
    }

    fn proposal_task(&mut self, action: &Action, frame: usize) -> Result<ProposalTask> {
        let grid = self.scan.grid;
        let action = action.clone();
        let labelled = self.mask(&!Region::Label(0), &Progress::default())?;
        // With no labels, one voxel is enough for the action to say what is missing.
        let labelled = self.device.mask_bounds(&labelled)?.unwrap_or(VoxelBox::whole([1; 3]));
        let bounds = labelled.grown([FILL_MARGIN_VOXELS; 3], grid.dims());
        let labels = self.read_committed(Layer::Labels, &bounds)?;
        Ok(Box::new(move |progress| {
            let labels: &[u16] = bytemuck::cast_slice(labels.as_bytes());
            let labels = match action {
                Action::FillBetween { label, slices } => {
                    let axis = slices.map(|slices| grid.nearest_axis(slices));
                    fill_between(labels, bounds.size(), &grid, label, axis, progress)?
                }
                _ => labels.to_vec(),
            };
            Ok(Proposal { action, frame, bounds, labels })
        }))
    }
}
