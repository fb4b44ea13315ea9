//! What tests and benchmarks need beyond the public calls.

use super::{Editor, cuda_of, lock};
use crate::error::Result;

/// A failure to bring about in a test.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The next call that reserves history fails.
    OutOfMemory,
    /// Copies of bricks can take no more than this many bytes, until a call has failed for it.
    MemoryLimit(usize),
    /// Every later call fails.
    DeviceLost,
}

/// What the CUDA back end has used, for benchmarks.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The time that kernels ran since the last profile, on the GPU's clock.
    pub kernel_ms: f64,
    /// The most that scratch and history memory has been.
    pub peak_bytes: usize,
}

impl Editor {
    #[doc(hidden)]
    pub fn inject_fault(&mut self, fault: Fault) {
        lock(&self.engine).fault = Some(fault);
    }

    /// Starts timing kernels, and returns what was measured since the last call. `None` on the CPU.
    #[doc(hidden)]
    pub fn take_profile(&mut self) -> Result<Option<Profile>> {
        cuda_of(&mut lock(&self.engine)).map(|cuda| cuda.take_profile()).transpose()
    }

    /// The most memory that uncompressed copies of bricks have taken at once, where edits run.
    #[doc(hidden)]
    pub fn peak_copy_bytes(&self) -> usize {
        lock(&self.engine).peak_copy_bytes
    }
}
