//! Labels from one grid on another.

use rayon::prelude::*;
use voxcarve_volume::{Grid, OutOfMemory, try_zeros};

/// Gives each voxel of `scan` the label of the voxel of `file` that holds its centre, or 0 if none
/// does. A centre on the border of two takes the later one, as in ITK.
pub(super) fn nearest_labels(
    labels: &[u16],
    file: &Grid,
    scan: &Grid,
) -> Result<Vec<u16>, OutOfMemory> {
    // Without this, rounding in the affines would decide which side a border belongs to.
    const HALF: f64 = 0.5 + 1e-6;
    let file_from_scan = file.voxel_from_world() * scan.world_from_voxel();
    let [width, height, _] = scan.dims();
    let bounds = file.bounds();
    let mut resampled = try_zeros(scan.voxel_count())?;
    resampled.par_chunks_mut(width).enumerate().for_each(|(row, row_labels)| {
        for (x, label) in row_labels.iter_mut().enumerate() {
            let centre = [x, row % height, row / height].map(|index| index as f64);
            let from_corner =
                file_from_scan.transform_point(&centre.into()).coords.add_scalar(HALF);
            let voxel = from_corner.map(|index| index as usize).into();
            if from_corner.min() >= 0.0 && bounds.contains(voxel) {
                *label = labels[bounds.offset_of(voxel)];
            }
        }
    });
    Ok(resampled)
}
