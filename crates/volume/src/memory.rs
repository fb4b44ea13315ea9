//! Arrays so large that not getting one must be an error, and not the end of the process.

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
    /// Finds what can be had by asking, which respects every kind of limit and touches no page.
    fn needing(bytes: usize) -> Self {
        let needed_mib = bytes.div_ceil(MIB);
        let (mut granted_mib, mut refused_mib) = (0, needed_mib);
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
