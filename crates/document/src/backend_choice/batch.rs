//! The choice for a command, which knows how many scans it has left.

use std::time::Instant;

use voxcarve_edit::Backend;

use super::{CUDA_EXIT_SECONDS, CUDA_START_SECONDS, Estimate};

/// Added to both the measured and the estimated total before they are divided. Without it, a tiny
/// scan whose time is all overhead would distort the estimate for a large one.
const TRUST_IN_ESTIMATES_SECONDS: f64 = 0.02;

/// Chooses a back end for each scan of a batch, which may be just one.
///
/// CUDA starts in the background once the scans that are left would repay that. Until it is up, the
/// CPU takes those that it finishes sooner.
#[derive(Default)]
pub struct BatchChooser {
    cuda_start: Option<Instant>,
    has_run_on_cuda: bool,
    cpu: Correction,
    cuda: Correction,
}

/// How one back end's measured times compare with their estimates.
#[derive(Default)]
struct Correction {
    measured_seconds: f64,
    estimated_seconds: f64,
}

impl Correction {
    fn add(&mut self, measured_seconds: f64, estimated_seconds: f64) {
        self.measured_seconds += measured_seconds;
        self.estimated_seconds += estimated_seconds;
    }

    fn factor(&self) -> f64 {
        (self.measured_seconds + TRUST_IN_ESTIMATES_SECONDS)
            / (self.estimated_seconds + TRUST_IN_ESTIMATES_SECONDS)
    }
}

impl BatchChooser {
    /// Whether to start CUDA now, for `scans_left` scans like this one. CUDA can start during the
    /// `reading_seconds` that the first scan takes to read, so that time costs nothing.
    pub fn should_start_cuda(
        &self,
        estimate: Estimate,
        scans_left: usize,
        reading_seconds: f64,
    ) -> bool {
        let cost = (CUDA_START_SECONDS - reading_seconds).max(0.0) + CUDA_EXIT_SECONDS;
        self.cuda_start.is_none() && scans_left as f64 * self.saved_seconds(estimate) > cost
    }

    /// Notes that CUDA has begun to start.
    pub fn note_cuda_start(&mut self, now: Instant) {
        self.cuda_start = Some(now);
    }

    /// The CPU, or [`Backend::Auto`] for CUDA if that works.
    pub fn backend_for(&self, estimate: Estimate, now: Instant) -> Backend {
        let Some(start) = self.cuda_start else { return Backend::Cpu };
        let wait_seconds = (CUDA_START_SECONDS - (now - start).as_secs_f64()).max(0.0);
        if self.saved_seconds(estimate) > wait_seconds { Backend::Auto } else { Backend::Cpu }
    }

    /// Learns from a scan that has been edited.
    pub fn note_time(&mut self, estimate: Estimate, ran_on: Backend, seconds: f64) {
        match ran_on {
            // The first time on CUDA includes starting it and compiling kernels, so it is ignored.
            Backend::Cuda if !self.has_run_on_cuda => self.has_run_on_cuda = true,
            Backend::Cuda => self.cuda.add(seconds, estimate.cuda_seconds),
            _ => self.cpu.add(seconds, estimate.cpu_seconds),
        }
    }

    fn saved_seconds(&self, estimate: Estimate) -> f64 {
        estimate.cpu_seconds * self.cpu.factor() - estimate.cuda_seconds * self.cuda.factor()
    }
}
