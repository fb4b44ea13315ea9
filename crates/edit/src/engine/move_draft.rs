//! An update on another frame or layer. The draft must leave the voxels before that can start, and
//! must return if it then fails.

use super::draft::Draft;
use super::{Engine, Patch};
use crate::Layer;
use crate::error::Result;

/// A draft whose voxels have been taken out of the layer.
struct SuspendedDraft {
    draft: Draft,
    frame: usize,
    /// The voxels that the draft had written.
    written: Patch,
}

impl Engine {
    /// Runs `update` with an empty draft on this frame and layer. If that fails, the earlier draft
    /// and its frame are shown again.
    pub(super) fn update_elsewhere(
        &mut self,
        frame: usize,
        layer: Layer,
        update: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        // Moving the draft forgets the proposal, which may have been made for this very update.
        let proposal = self.proposal.take();
        let suspended = self.suspend_draft()?;
        let moved = self.show_frame(frame).and_then(|()| self.draft_on(layer));
        self.proposal = proposal;
        if let Err(error) = moved.and_then(|()| update(self)) {
            self.resume_draft(suspended)?;
            return Err(error);
        }
        self.slots[suspended.draft.layer as usize].release_all(&suspended.draft.kept.slots);
        self.discard(suspended.written);
        Ok(())
    }

    /// If this fails, the draft is as it was.
    fn suspend_draft(&mut self) -> Result<SuspendedDraft> {
        let empty = Draft::on(self.draft.layer);
        let draft = std::mem::replace(&mut self.draft, empty);
        // Writing the first values as a new draft keeps the voxels that they replace.
        if let Err(error) = self.write_from_slots(&draft.kept.bricks, &draft.kept.slots) {
            self.draft = draft;
            return Err(error);
        }
        Ok(SuspendedDraft { draft, frame: self.frames.shown(), written: self.end_draft() })
    }

    fn resume_draft(&mut self, suspended: SuspendedDraft) -> Result<()> {
        self.show_frame(suspended.frame)?;
        self.revert(suspended.written)?;
        self.draft = suspended.draft;
        self.written.changed = self.draft.changed_values();
        Ok(())
    }
}
