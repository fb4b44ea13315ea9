//! Whether a recipe on arrays ends sooner on the CPU or with CUDA.
//!
//! The GPU makes almost any edit in milliseconds, but CUDA takes half a second to start, and each
//! scan must cross the bus twice. In that time the CPU can finish a threshold, but not a median.
//! Both give the same voxels, so a wrong choice costs only time.

mod batch;
mod calls;
mod cpu_work;
mod estimate;
#[cfg(test)]
mod tests;

pub use self::batch::BatchChooser;
pub use self::calls::CallChooser;
pub use self::estimate::{Estimate, ScanSize};

/// What the driver takes, once in a process, before the first edit.
const CUDA_START_SECONDS: f64 = 0.5;

/// What it takes when that process ends.
const CUDA_EXIT_SECONDS: f64 = 0.1;
