//! An open scan. The class is only a lock around it, and each file here has one group of calls.

pub mod editing;
pub mod labels;
pub mod mesh;
pub mod opening;
pub mod picture;
pub mod reading;
pub mod saving;

use std::sync::{Mutex, MutexGuard};

use pyo3::prelude::*;
use voxcarve_volume::{Progress, VoxelFormat};

use crate::pool::{OnProgress, in_own_pool, lock, watched};

struct WithoutGl(voxcarve_document::Document);

// SAFETY: only textures tie a document to a thread, and this one has none. Each of its CUDA calls
// makes the context current first.
unsafe impl Send for WithoutGl {}

impl WithoutGl {
    fn get(&mut self) -> &mut voxcarve_document::Document {
        &mut self.0
    }
}

#[pyclass(frozen, module = "voxcarve._native")]
pub struct Document {
    document: Mutex<WithoutGl>,
    /// The lengths of the grid's axes, and then those of any frames.
    shape: Vec<usize>,
    format: VoxelFormat,
}

impl Document {
    fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, WithoutGl>> {
        lock(py, &self.document)
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut voxcarve_document::Document) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let document = &mut *self.lock(py)?;
        in_own_pool(py, || work(document.get()))
    }

    /// As [`Self::with`], for work that Ctrl+C can stop.
    pub fn watching<T: Send>(
        &self,
        py: Python<'_>,
        on_progress: &OnProgress,
        work: impl FnOnce(&mut voxcarve_document::Document, &Progress) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let document = &mut *self.lock(py)?;
        watched(py, on_progress, |progress| work(document.get(), progress))
    }
}
