//! Slow work on its own thread, with progress and a way to cancel.

use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use voxcarve_volume::Progress;

/// Work that is running. Dropping it cancels it and waits, so that no file is left half made.
pub struct Job<T> {
    /// What it is doing, such as "Saving head.nii".
    pub title: String,
    pub progress: Progress,
    thread: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        let progress = Progress::default();
        let shared = progress.clone();
        let thread = Some(std::thread::spawn(move || work(&shared)));
        Self { title: title.into(), progress, thread }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the result. It is `None` if cancelling stopped the work.
    pub fn join(mut self) -> Result<Option<T>> {
        let result = self.thread.take().and_then(|thread| thread.join().ok());
        match result.ok_or_else(|| anyhow!("{} stopped on an internal error", self.title))? {
            Err(_) if self.progress.check().is_err() => Ok(None),
            result => result.map(Some),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.progress.cancel();
            let _ = thread.join();
        }
    }
}
