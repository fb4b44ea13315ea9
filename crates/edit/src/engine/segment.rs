//! Feeds the label-making actions, which run on the host on every path, and keeps their result.

use voxcarve_volume::{Progress, Texels, VoxelBox, try_collect};

use super::Engine;
use crate::backend::MaskShape;
use crate::error::Result;
use crate::plan::{LabelSet, Selection};
use crate::segment::{fill_between, grow_seeds};
use crate::{Action, Edit, Layer, Region};

/// Interpolation takes the edge of its box for the edge of the scan, so the box needs some room.
const FILL_MARGIN_VOXELS: usize = 6;

/// The labels that an action makes within a box, from one frame.
pub struct Proposal {
    action: Action,
    frame: usize,
    pub bounds: VoxelBox,
    pub labels: Texels,
}

impl Proposal {
    fn is_for(&self, action: &Action, frame: usize) -> bool {
        self.action == *action && self.frame == frame
    }
}

/// Work that needs neither the engine nor its thread.
pub type ProposalTask = Box<dyn FnOnce(&Progress) -> Result<Proposal> + Send>;

impl Engine {
    pub(super) fn propose(&mut self, action: &Action, progress: &Progress) -> Result<&Proposal> {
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
        if !matches!(edit.action, Action::GrowSeeds { .. } | Action::FillBetween { .. }) {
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
        let spacing_mm = grid.spacing_mm();
        let margin = match action {
            Action::GrowSeeds { margin_mm, .. } => {
                grid.slice_spacing_mm().map(|spacing| (margin_mm / spacing).ceil() as usize)
            }
            _ => [FILL_MARGIN_VOXELS; 3],
        };
        // With no labels, one voxel is enough for the action to say what is missing.
        let labelled = self.labelled_bounds()?.unwrap_or(VoxelBox::whole([1; 3]));
        let bounds = labelled.grown(margin, grid.dims());
        let labels = self.read_committed(Layer::Labels, &bounds)?;
        let values = match action {
            Action::GrowSeeds { .. } => self.stored_values(frame, &bounds)?,
            _ => Vec::new(),
        };
        Ok(Box::new(move |progress| {
            let labels: &[u16] = bytemuck::cast_slice(labels.as_bytes());
            let size = bounds.size();
            let labels = match action {
                Action::GrowSeeds { background, .. } => {
                    grow_seeds(&values, labels, size, spacing_mm, background, progress)?
                }
                Action::FillBetween { label, slices } => {
                    let axis = slices.map(|slices| grid.nearest_axis(slices));
                    fill_between(labels, size, &grid, label, axis, progress)?
                }
                _ => labels.to_vec(),
            };
            Ok(Proposal { action, frame, bounds, labels: labels.into() })
        }))
    }

    /// The box around all labels, as the last step left them. It is found from a mask, so that only
    /// one bit of each voxel comes to the host.
    fn labelled_bounds(&mut self) -> Result<Option<VoxelBox>> {
        let labels = LabelSet::of(&!Region::Label(0));
        let selection = Selection { labels, ..Selection::of_box(self.scan.grid.bounds()) };
        let mask = self.select(&selection)?.download()?;
        Ok(MaskShape::new(self.scan.grid.dims()).bounds_of(&mask))
    }

    fn stored_values(&mut self, frame: usize, bounds: &VoxelBox) -> Result<Vec<f32>> {
        let texels = if frame == self.frames.shown() {
            self.read_committed(Layer::Scan, bounds)?
        } else {
            self.frames.hidden(frame, &self.scan)?.try_read_box(self.scan.grid.dims(), bounds)?
        };
        let encoding = self.scan.encoding;
        Ok(try_collect((0..texels.len()).map(|offset| encoding.decode(texels.bits(offset))))?)
    }
}
