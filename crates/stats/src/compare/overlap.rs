//! Counts the voxels on which two sets of labels agree.

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, try_collect};

const LEAST_VOXELS_PER_TASK: usize = 1 << 20;

/// How many voxels have one label: in the first set, in the reference, and in both.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Overlap {
    pub voxels: u64,
    pub reference_voxels: u64,
    pub shared: u64,
}

/// One for each code. That of 0 means nothing.
pub(super) fn overlaps(labels: &[u16], reference: &[u16]) -> Result<Vec<Overlap>, OutOfMemory> {
    let of_chunk = |(labels, reference): (&[u16], &[u16])| {
        let mut overlaps = try_collect((0..=u16::MAX).map(|_| Overlap::default()))?;
        for (&own, &other) in labels.iter().zip(reference) {
            if own != 0 || other != 0 {
                overlaps[usize::from(own)].voxels += 1;
                overlaps[usize::from(other)].reference_voxels += 1;
                overlaps[usize::from(own)].shared += u64::from(own == other);
            }
        }
        Ok(overlaps)
    };
    let add = |mut sums: Vec<Overlap>, more: Vec<Overlap>| {
        for (sum, more) in sums.iter_mut().zip(more) {
            sum.voxels += more.voxels;
            sum.reference_voxels += more.reference_voxels;
            sum.shared += more.shared;
        }
        Ok(sums)
    };
    let chunk = labels.len().div_ceil(rayon::current_num_threads()).max(LEAST_VOXELS_PER_TASK);
    let chunks = labels.par_chunks(chunk).zip(reference.par_chunks(chunk));
    chunks.map(of_chunk).try_reduce_with(add).expect("a grid has at least one voxel")
}
