//! How well two sets of labels agree.
//!
//! A label's surface is its voxels that share a face with a voxel of another label, or with the edge
//! of the grid. Each surface voxel of one set has a distance to the nearest of the other, between
//! their centres. The Hausdorff distance is the greatest of both directions' distances, and its 95th
//! percentile is taken over both together, as in MedPy's `hd` and `hd95`.
//!
//! The usual way, a distance transform for each label, is wrong on a sheared grid and takes time in
//! proportion to the label's box. A search among the surface's points has neither fault.

mod nearest;
mod overlap;
mod surfaces;

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use voxcarve_volume::{
    Cancelled, Grid, OutOfMemory, Progress, VolumeError, try_collect, try_with_capacity, try_zeros,
};

use self::nearest::PointTree;
use self::overlap::{Overlap, overlaps};
use self::surfaces::{SurfaceVoxel, Surfaces};

/// Neighbouring voxels are searched for in turn, since each answer is a good start for the next.
const SEARCHES_PER_TASK: usize = 1024;

/// How one label agrees with the same label of a reference.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct LabelComparison {
    /// The code that its voxels have in both sets.
    #[serde(skip)]
    pub label: u16,
    /// Twice the voxels that both give it, over the sum of their voxels.
    pub dice: f64,
    /// The greatest distance from either surface to the other. `None` if one set lacks the label.
    pub hausdorff_mm: Option<f64>,
    /// The 95th percentile of those distances.
    pub hausdorff_95_mm: Option<f64>,
    /// Its volume.
    pub ml: f64,
    /// Its volume in the reference.
    pub reference_ml: f64,
}

/// Why labels could not be compared.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    /// One set does not have the grid's number of voxels.
    #[error(transparent)]
    Size(#[from] VolumeError),
    /// The surfaces do not fit in memory.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    /// The work was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Compares each label but 0 that either set has, in ascending order. Both are on `grid`.
pub fn compare_labels(
    grid: &Grid,
    labels: &[u16],
    reference: &[u16],
    progress: &Progress,
) -> Result<Vec<LabelComparison>, CompareError> {
    let needed = grid.voxel_count();
    if let Some(given) = [labels.len(), reference.len()].into_iter().find(|&len| len != needed) {
        return Err(VolumeError::Count { needed, given }.into());
    }
    let overlaps = overlaps(labels, reference)?;
    let surfaces = Surfaces::find(grid.dims(), labels)?;
    progress.report(1, 4)?;
    let reference_surfaces = Surfaces::find(grid.dims(), reference)?;
    let progress = progress.stage(1, 2);
    let total = surfaces.voxel_count() + reference_surfaces.voxel_count();
    let done = AtomicUsize::new(0);
    let row = |label: u16| {
        let Overlap { voxels, reference_voxels, shared } = overlaps[usize::from(label)];
        let own = surfaces.of(label);
        let other = reference_surfaces.of(label);
        let mut row = LabelComparison {
            label,
            dice: 2.0 * shared as f64 / (voxels + reference_voxels) as f64,
            hausdorff_mm: None,
            hausdorff_95_mm: None,
            ml: voxels as f64 * grid.voxel_ml(),
            reference_ml: reference_voxels as f64 * grid.voxel_ml(),
        };
        let count = own.len() + other.len();
        if !own.is_empty() && !other.is_empty() {
            let mut distances = try_zeros(count)?;
            let (forward, backward) = distances.split_at_mut(own.len());
            measure_distances(grid, own, other, forward, &progress)?;
            measure_distances(grid, other, own, backward, &progress)?;
            row.hausdorff_mm = Some(percentile(&mut distances, 1.0));
            row.hausdorff_95_mm = Some(percentile(&mut distances, 0.95));
        }
        progress.report(done.fetch_add(count, Ordering::Relaxed) + count, total)?;
        Ok(row)
    };
    let present =
        (1..=u16::MAX).filter(|&label| overlaps[usize::from(label)] != Overlap::default());
    Vec::from_iter(present).into_par_iter().with_max_len(1).map(row).collect()
}

/// Finds the distance from each voxel of `from` to the nearest of `to`, in no particular order.
/// `distances_mm` must start as zeros, which stay for the voxels that are in both.
fn measure_distances(
    grid: &Grid,
    from: &[SurfaceVoxel],
    to: &[SurfaceVoxel],
    distances_mm: &mut [f64],
    progress: &Progress,
) -> Result<(), CompareError> {
    let apart = not_among(from, to)?;
    if apart.is_empty() {
        return Ok(());
    }
    // The grid's origin is left out, since it would only cost precision.
    let axes_mm = grid.axes_mm();
    let centre_mm = |voxel: &SurfaceVoxel| (axes_mm * voxel.indices(grid.dims())).into();
    let tree = PointTree::new(try_collect(to.iter().map(centre_mm))?)?;
    let tasks = apart.par_chunks(SEARCHES_PER_TASK);
    tasks.zip(distances_mm.par_chunks_mut(SEARCHES_PER_TASK)).try_for_each(|(voxels, found_mm)| {
        let mut search = tree.search();
        for (voxel, distance_mm) in voxels.iter().zip(found_mm) {
            *distance_mm = search.distance_to_nearest(centre_mm(voxel));
        }
        Ok(progress.check()?)
    })
}

/// The voxels that `others` lacks. Both lists are sorted.
fn not_among(
    voxels: &[SurfaceVoxel],
    others: &[SurfaceVoxel],
) -> Result<Vec<SurfaceVoxel>, OutOfMemory> {
    let mut apart = try_with_capacity(voxels.len())?;
    let mut others = others.iter().peekable();
    for voxel in voxels {
        while others.next_if(|&other| other < voxel).is_some() {}
        if others.peek() != Some(&voxel) {
            apart.push(*voxel);
        }
    }
    Ok(apart)
}

/// Interpolates between the two nearest ranks, as NumPy does by default.
fn percentile(values: &mut [f64], share: f64) -> f64 {
    let rank = share * (values.len() - 1) as f64;
    let (_, &mut below, greater) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = greater.iter().copied().reduce(f64::min).unwrap_or(below);
    below + (above - below) * rank.fract()
}
