//! What a call wrote, as `Changes.of` in `_changes.py` takes it.

use voxcarve_edit::Changes;
use voxcarve_volume::VoxelBox;

pub type Triple = (usize, usize, usize);

type Corners = Option<(Triple, Triple)>;

/// The box in the scan, the number of voxels that the step has changed, and the box in the labels.
pub type Written = (Corners, u64, Corners);

pub fn written(changes: Changes) -> Written {
    let corners = |it: VoxelBox| (!it.is_empty()).then(|| (it.min.into(), it.end.into()));
    (corners(changes.scan.bounds), changes.changed, corners(changes.labels.bounds))
}
