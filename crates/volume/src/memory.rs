//! Allocates large arrays so that running out of memory is an error and does not abort.

use bytemuck::Zeroable;
use bytemuck::allocation::try_zeroed_vec;

const MIB: usize = 1 << 20;

/// The system refused the memory for an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{needed_mib} MiB of memory are needed, and only {granted_mib} MiB can be had")]
pub struct OutOfMemory {
    needed_mib: usize,
    granted_mib: usize,
}

impl OutOfMemory {
    /// Finds the largest array that the system grants, by bisection. Trying to allocate respects
    /// every kind of limit, and uses no memory since no page is written.
    fn needing(bytes: usize) -> Self {
        let needed_mib = bytes.div_ceil(MIB);
        let mut granted_mib = 0;
        let mut refused_mib = needed_mib;
        while refused_mib - granted_mib > 1 {
            let middle = granted_mib.midpoint(refused_mib);
            match std::hint::black_box(try_zeroed_vec::<u8>(middle * MIB)) {
                Ok(_) => granted_mib = middle,
                Err(()) => refused_mib = middle,
            }
        }
        Self { needed_mib, granted_mib }
    }
}

/// `count` zeros, which take memory only as they are written.
pub fn try_zeros<T: Zeroable>(count: usize) -> Result<Vec<T>, OutOfMemory> {
    try_zeroed_vec(count).map_err(|()| OutOfMemory::needing(count.saturating_mul(size_of::<T>())))
}
