//! Allocates large arrays so that running out of memory is an error and does not abort.
//!
//! Small allocations cannot fail gracefully, and one would follow an array that only just fits. So
//! an array is granted only if some headroom is left after it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;
use bytemuck::allocation::try_zeroed_vec;

const MIB: usize = 1 << 20;

/// Room for the lists of bricks, buffers and messages between one array and the next. glibc maps a
/// block of this size afresh, so asking for it does not disturb the heap.
const HEADROOM_BYTES: usize = 32 * MIB;

/// Below this, asking for the headroom would take longer than the allocation.
const SMALL_BYTES: usize = 64 << 10;

/// Arrays between the small and the large may together take this much of the headroom before it is
/// checked again.
const UNCHECKED_BYTES: usize = 4 * MIB;

/// The system refused the memory for an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{needed_mib} MiB of memory are needed, and only {granted_mib} MiB can be had")]
pub struct OutOfMemory {
    needed_mib: usize,
    granted_mib: usize,
}

impl OutOfMemory {
    /// Finds the largest array that the system grants, by bisection.
    #[doc(hidden)]
    pub fn needing(bytes: usize) -> Self {
        let needed_mib = bytes.div_ceil(MIB).max(1);
        let mut granted_mib = 0;
        let mut refused_mib = needed_mib;
        while refused_mib - granted_mib > 1 {
            let middle = granted_mib.midpoint(refused_mib);
            if has_room(middle * MIB) {
                granted_mib = middle;
            } else {
                refused_mib = middle;
            }
        }
        Self { needed_mib, granted_mib }
    }
}

/// Trying to allocate respects every kind of limit, and uses no memory since no page is written.
fn has_room(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes.saturating_add(HEADROOM_BYTES)).is_ok();
    std::hint::black_box(trial);
    is_granted
}

/// Fails unless this much more can be allocated. Call it before work that takes that much in many
/// small pieces, or inside a library.
pub fn check_room(bytes: usize) -> Result<(), OutOfMemory> {
    static SINCE_LAST_CHECK: AtomicUsize = AtomicUsize::new(0);
    if bytes < SMALL_BYTES {
        return Ok(());
    }
    let counted = bytes.min(UNCHECKED_BYTES);
    if SINCE_LAST_CHECK.fetch_add(counted, Relaxed) + counted < UNCHECKED_BYTES {
        return Ok(());
    }
    if !has_room(bytes) {
        return Err(OutOfMemory::needing(bytes));
    }
    SINCE_LAST_CHECK.store(0, Relaxed);
    Ok(())
}

/// Runs an allocation of `count` values, which gives `None` if it is refused.
fn allocate<T, Allocated>(
    count: usize,
    allocation: impl FnOnce() -> Option<Allocated>,
) -> Result<Allocated, OutOfMemory> {
    let bytes = count.saturating_mul(size_of::<T>());
    check_room(bytes)?;
    allocation().ok_or_else(|| OutOfMemory::needing(bytes))
}

/// `count` zeros, which take memory only as they are written.
pub fn try_zeros<T: Zeroable>(count: usize) -> Result<Vec<T>, OutOfMemory> {
    allocate::<T, _>(count, || try_zeroed_vec(count).ok()).inspect(prefer_huge_pages)
}

/// Filling a volume in pages of 4 KiB takes longer than most edits of it, and Linux usually gives
/// huge pages only to those who ask.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "calls the system")]
fn prefer_huge_pages<T>(values: &Vec<T>) {
    /// A smaller array would not gain enough to make up for its partly used pages.
    const LEAST_BYTES: usize = 8 * MIB;
    let bytes = values.capacity() * size_of::<T>();
    if bytes < LEAST_BYTES {
        return;
    }
    // SAFETY: takes a constant, and no memory.
    let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    // Advice for only a part of the allocator's mapping would split it, and then it could not grow.
    let lead = values.as_ptr().addr() % page_bytes;
    let start = values.as_ptr().cast::<std::ffi::c_void>().wrapping_byte_sub(lead).cast_mut();
    // SAFETY: these pages are mapped, and the advice changes none of their contents. A system that
    // has no huge pages refuses it, and is merely slower.
    unsafe { libc::madvise(start, lead + bytes, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &Vec<T>) {}

/// Makes room for `additional` more values, growing as [`Vec::reserve`] does.
#[inline]
pub fn try_reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<(), OutOfMemory> {
    if values.capacity() - values.len() >= additional {
        return Ok(());
    }
    let additional = additional.max(values.len());
    allocate::<T, _>(additional, || values.try_reserve_exact(additional).ok())
}

/// An empty vector with room for `count` values.
pub fn try_with_capacity<T>(count: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut values = Vec::new();
    try_reserve(&mut values, count)?;
    prefer_huge_pages(&values);
    Ok(values)
}

/// A copy of a slice.
pub fn try_copy<T: Copy>(values: &[T]) -> Result<Vec<T>, OutOfMemory> {
    let mut copy = try_with_capacity(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}

/// The values of an iterator that knows its length.
pub fn try_collect<T>(values: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut collected = try_with_capacity(values.len())?;
    collected.extend(values);
    Ok(collected)
}

/// As [`try_collect`], in parallel.
pub fn try_par_collect<T: Send>(
    values: impl rayon::iter::IndexedParallelIterator<Item = T>,
) -> Result<Vec<T>, OutOfMemory> {
    let mut collected = try_with_capacity(values.len())?;
    values.collect_into_vec(&mut collected);
    Ok(collected)
}
