//! Which edits cut through tissue, so that the views can draw the walls that they leave.

use voxcarve_edit::{Action, Edit, Region};
use voxcarve_volume::VoxelBox;

/// What the edit that is being made has cut so far.
#[derive(Default)]
pub(crate) struct OpenCut {
    is_cutting: bool,
    pub bounds: VoxelBox,
}

impl OpenCut {
    /// Takes the writes that follow to be this edit's.
    pub fn follow(&mut self, edit: &Edit) {
        let clears = matches!(edit.action, Action::Set(_) | Action::Lower(_));
        self.is_cutting = clears && !follows_tissue(&edit.region);
    }

    pub fn note_write(&mut self, bounds: &VoxelBox) {
        if self.is_cutting {
            self.bounds = self.bounds.union(bounds);
        }
    }

    /// Ends the edit, and returns what it cut.
    pub fn end(&mut self) -> VoxelBox {
        std::mem::take(self).bounds
    }
}

/// Whether a region's border lies where values change, as a threshold's does.
fn follows_tissue(region: &Region) -> bool {
    match region {
        Region::All | Region::Range { .. } | Region::CtTable => true,
        Region::And(parts) | Region::Or(parts) => parts.iter().all(follows_tissue),
        Region::Not(of)
        | Region::Largest { of, .. }
        | Region::Connected { of, .. }
        | Region::Islands { of, .. }
        | Region::FillHoles { of, .. } => follows_tissue(of),
        _ => false,
    }
}
