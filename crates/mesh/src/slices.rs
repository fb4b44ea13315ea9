//! Parallel work on the slices of a volume.

use rayon::prelude::*;
use voxcarve_volume::{Cancelled, Progress};

/// Threads wait for each other after this many slices each.
const SLICES_PER_THREAD: usize = 16;

/// Gives `work` each slice's number and part. It runs in batches, so that progress is reported in
/// order.
pub(crate) fn each_slice<T: Send>(
    parts: impl ExactSizeIterator<Item = T>,
    progress: &Progress,
    work: impl Fn(usize, T) + Sync,
) -> Result<(), Cancelled> {
    let count = parts.len();
    let batch_slices = SLICES_PER_THREAD * rayon::current_num_threads();
    let mut parts = parts.enumerate();
    while parts.len() > 0 {
        let batch = Vec::from_iter(parts.by_ref().take(batch_slices));
        batch.into_par_iter().for_each(|(z, part)| work(z, part));
        progress.report(count - parts.len(), count)?;
    }
    Ok(())
}

/// Splits an array into parts of these lengths.
pub(crate) fn split<T>(
    mut rest: &mut [T],
    lengths: impl ExactSizeIterator<Item = usize>,
) -> impl ExactSizeIterator<Item = &mut [T]> {
    lengths
        .map(move |length| rest.split_off_mut(..length).expect("the lengths add up to the array's"))
}
