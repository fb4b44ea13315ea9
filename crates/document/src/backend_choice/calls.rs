//! The choice for a library, which cannot know how many calls are to come.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use voxcarve_edit::Backend;

use super::{CUDA_EXIT_SECONDS, CUDA_START_SECONDS, Estimate};

/// Chooses a back end for each call in a process.
///
/// The CPU takes the calls until CUDA would have saved, over all of them, as much as it costs to
/// start. So a script with one small edit never starts it, and a long loop loses about one start's
/// time by waiting.
#[derive(Default)]
pub struct CallChooser {
    /// Not behind a lock, which a forked process could inherit locked.
    saved_microseconds: AtomicU64,
}

impl CallChooser {
    /// For a process that has made no call yet.
    pub const fn new() -> Self {
        Self { saved_microseconds: AtomicU64::new(0) }
    }

    /// The CPU, or [`Backend::Auto`] for CUDA if that works.
    pub fn backend_for(&self, estimate: Estimate) -> Backend {
        let cost_seconds = CUDA_START_SECONDS + CUDA_EXIT_SECONDS;
        if estimate.saved_seconds() <= 0.0 {
            return Backend::Cpu;
        }
        let saved = (estimate.saved_seconds() * 1e6) as u64;
        let in_all = self.saved_microseconds.fetch_add(saved, Relaxed).saturating_add(saved);
        if in_all as f64 > cost_seconds * 1e6 { Backend::Auto } else { Backend::Cpu }
    }
}
