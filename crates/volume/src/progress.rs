use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// The work was stopped through [`Progress::cancel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// How far slow work has come, and a way to stop it. Clones share both.
#[derive(Clone, Debug)]
pub struct Progress {
    shared: Arc<Shared>,
    /// The fractions of the whole work at which this handle's stage starts and ends.
    span: [f32; 2],
}

#[derive(Debug, Default)]
struct Shared {
    fraction_bits: AtomicU32,
    cancelled: AtomicBool,
}

impl Default for Progress {
    fn default() -> Self {
        Self { shared: Arc::default(), span: [0.0, 1.0] }
    }
}

impl Progress {
    /// The fraction of the whole work that is done, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.shared.fraction_bits.load(Relaxed))
    }

    /// Asks the work to stop at its next report.
    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Relaxed);
    }

    /// Fails once the work is cancelled.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.shared.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Records that `done` of this handle's `total` is done, and fails once the work is cancelled.
    #[doc(hidden)]
    pub fn report(&self, done: usize, total: usize) -> Result<(), Cancelled> {
        // Taking the maximum keeps the bar from moving back. For floats that are not negative,
        // comparing the bits is the same as comparing the numbers.
        self.shared.fraction_bits.fetch_max(self.fraction_at(done, total).to_bits(), Relaxed);
        self.check()
    }

    /// A handle for one of `count` equal stages of this handle's work.
    #[must_use]
    #[doc(hidden)]
    pub fn stage(&self, index: usize, count: usize) -> Self {
        Self {
            shared: self.shared.clone(),
            span: [self.fraction_at(index, count), self.fraction_at(index + 1, count)],
        }
    }

    fn fraction_at(&self, done: usize, total: usize) -> f32 {
        let [start, end] = self.span;
        start + (end - start) * (done as f32 / total.max(1) as f32).min(1.0)
    }
}
