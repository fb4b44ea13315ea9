//! Where long work runs.

use pyo3::prelude::*;
use voxcarve_volume::thread_pool;

use crate::error::no_threads;

/// Works without the GIL. The global pool would hang in a process that `multiprocessing` has forked.
pub fn in_own_pool<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    py.detach(|| thread_pool().map_err(no_threads)?.install(work))
}
