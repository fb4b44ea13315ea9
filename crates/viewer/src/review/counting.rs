//! Counting the voxels that a review has changed in a case.
//!
//! The saved file is compared with the input. Unlike a sum over the steps of history, that count is
//! right after any number of visits, and it can run while the next case is open.

use anyhow::Result;
use rayon::prelude::*;
use voxcarve_io::{Header, LabelFile, LabelFit};
use voxcarve_volume::Progress;

use super::folders::Case;

/// `fit` is what the user allowed for the labels that are open.
pub(super) fn voxels_changed(case: &Case, scan: &Header, fit: LabelFit) -> Result<u64> {
    // A count is wanted even when the window closes, so it cannot be cancelled.
    let progress = &Progress::default();
    // Results that were resampled on an earlier visit now fit as they lie, but their input does not.
    let fit = if fit == LabelFit::AsTheyLie { LabelFit::Resample } else { fit };
    let before = LabelFile::open_layers(&case.labels, scan, fit, progress)?;
    let after = LabelFile::open_layers(&case.labels_out, scan, fit, progress)?;
    let number_at = |layers: &[(LabelFile, Vec<u16>)], layer: usize, voxel: usize| {
        layers.get(layer).map_or(0, |(file, codes)| file.numbers().number(codes[voxel]))
    };
    let layers = 0..before.len().max(after.len());
    let has_changed = |&voxel: &usize| {
        layers.clone().any(|at| number_at(&before, at, voxel) != number_at(&after, at, voxel))
    };
    Ok((0..scan.grid().voxel_count()).into_par_iter().filter(has_changed).count() as u64)
}
