//! Slow work on its own thread, with progress and a way to cancel.

use std::io;
use std::rc::{Rc, Weak};
use std::task::Poll;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use voxcarve_volume::{Cancelled, Progress};

/// What the status bar shows of a job.
pub struct JobStatus {
    /// What it is doing, such as "Saving head.nii".
    pub title: String,
    pub progress: Progress,
}

/// The list of jobs. Whoever started one owns it, and it is listed until they drop it.
#[derive(Default)]
pub struct Jobs {
    on_threads: Vec<Weak<JobStatus>>,
    drawings: Vec<Weak<JobStatus>>,
}

impl Jobs {
    pub fn spawn<T: Send + 'static>(
        &mut self,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Job<T> {
        let job = Job::unlisted(title, work);
        self.list(&job);
        job
    }

    /// Shows a job in the status bar, and makes other work wait for it.
    pub fn list<T>(&mut self, job: &Job<T>) {
        self.on_threads.retain(|status| status.strong_count() > 0);
        self.on_threads.push(Rc::downgrade(&job.status));
    }

    /// Lists a picture that its owner draws a little in each frame. It only looks at the scan, so
    /// other work need not wait for it.
    pub fn list_drawing(&mut self, title: String) -> Rc<JobStatus> {
        let status = Rc::new(JobStatus { title, progress: Progress::default() });
        log::info!("{}", status.title);
        self.drawings.retain(|status| status.strong_count() > 0);
        self.drawings.push(Rc::downgrade(&status));
        status
    }

    pub fn drawings(&self) -> impl Iterator<Item = Rc<JobStatus>> {
        self.drawings.iter().filter_map(Weak::upgrade)
    }

    /// All that the status bar shows, drawings included.
    pub fn running(&self) -> impl Iterator<Item = Rc<JobStatus>> {
        self.on_threads.iter().filter_map(Weak::upgrade).chain(self.drawings())
    }

    /// Whether no job is on a thread.
    pub fn is_empty(&self) -> bool {
        self.on_threads.iter().all(|status| status.strong_count() == 0)
    }
}

/// Work that is running. Dropping it cancels it and waits, so that no file is left half made.
pub struct Job<T> {
    status: Rc<JobStatus>,
    thread: Option<io::Result<JoinHandle<Result<T>>>>,
}

impl<T: Send + 'static> Job<T> {
    /// Work that the user has not asked for yet, so that nothing shows it or waits for it.
    pub fn unlisted(
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Self {
        let status = Rc::new(JobStatus { title: title.into(), progress: Progress::default() });
        log::info!("{}", status.title);
        let progress = status.progress.clone();
        Self { status, thread: Some(thread::Builder::new().spawn(move || work(&progress))) }
    }
}

impl<T> Job<T> {
    pub fn status(&self) -> &JobStatus {
        &self.status
    }

    pub fn is_finished(&self) -> bool {
        !matches!(&self.thread, Some(Ok(thread)) if !thread.is_finished())
    }

    /// The result, once it is there.
    pub fn poll(&mut self) -> Poll<Result<T>> {
        if self.is_finished() { Poll::Ready(self.wait()) } else { Poll::Pending }
    }

    /// Waits for the result. The error is [`Cancelled`] if cancelling stopped the work.
    pub fn wait(&mut self) -> Result<T> {
        let JobStatus { title, progress } = &*self.status;
        let thread = self.thread.take().transpose();
        let thread = thread.with_context(|| format!("{title}: no thread could be started"))?;
        match thread.map(JoinHandle::join) {
            Some(Ok(Err(_))) if progress.check().is_err() => Err(Cancelled.into()),
            Some(Ok(result)) => result,
            Some(Err(_)) | None => Err(anyhow!("{title} stopped on an internal error")),
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if let Some(Ok(thread)) = self.thread.take() {
            self.status.progress.cancel();
            let _ = thread.join();
        }
    }
}
