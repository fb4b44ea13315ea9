//! Jobs whose results come back to the workspace, and work that waits for them.

use std::time::Duration;

use anyhow::Result;
use voxcarve_volume::Progress;

use super::{Then, Workspace};
use crate::job::Job;

/// How often running work is looked at, which is also how often its bar moves.
const POLL_INTERVAL: Duration = Duration::from_millis(30);

pub(super) type Running = Box<dyn Finishing>;

/// A job and what is done with its result, whatever type that has.
pub(super) trait Finishing {
    fn status(&self) -> (&str, &Progress);
    fn is_finished(&self) -> bool;
    fn finish(self: Box<Self>, workspace: &mut Workspace) -> Result<()>;
}

impl<T: Send + 'static, F: FnOnce(&mut Workspace, T) -> Result<()>> Finishing for (Job<T>, F) {
    fn status(&self) -> (&str, &Progress) {
        (&self.0.title, &self.0.progress)
    }

    fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    fn finish(self: Box<Self>, workspace: &mut Workspace) -> Result<()> {
        let (job, then) = *self;
        job.join()?.map_or(Ok(()), |result| then(workspace, result))
    }
}

impl Workspace {
    /// Does `work` on a thread, with a progress bar and a Cancel button, and then hands its result
    /// to `then`. The document is still the same one by then, but may have been edited.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<()> + 'static,
    ) {
        self.jobs.push(Box::new((Job::spawn(title, work), then)));
    }

    /// Runs `then` once no job is running and no edit is being applied, which may be at once.
    pub fn when_idle(&mut self, then: impl FnOnce(&mut Self) -> Result<()> + 'static) {
        if self.is_idle() {
            self.attempt(then);
        } else {
            self.waiting.push_back(Box::new(then) as Then);
        }
    }

    /// Whether no job is running, no edit is being applied and no stroke is being drawn.
    pub fn is_idle(&self) -> bool {
        self.jobs.is_empty() && !self.is_applying() && !self.is_drawing()
    }

    /// Whether a job or an edit is running, or is about to.
    pub fn is_computing(&self) -> bool {
        let about_to = !self.waiting.is_empty() && !self.is_asking() && !self.is_drawing();
        !self.jobs.is_empty()
            || self.is_applying()
            || about_to
            || self.is_previewing() && !self.preview_is_shown()
    }

    fn is_drawing(&self) -> bool {
        self.in_gesture && self.canvas.document.in_transaction() && !self.is_previewing()
    }

    /// The title and the progress of each running job.
    pub fn jobs(&self) -> impl Iterator<Item = (&str, &Progress)> {
        self.jobs.iter().map(|running| running.status())
    }

    /// Waits for every job, and takes its result.
    pub(super) fn finish_jobs(&mut self) {
        for running in std::mem::take(&mut self.jobs) {
            self.attempt(|workspace| running.finish(workspace));
        }
    }

    pub(crate) fn advance_jobs(&mut self, ctx: &egui::Context) {
        // A result may edit the document, which must not happen in the middle of a stroke.
        let drawing = self.is_drawing();
        let finished = |running: &mut Running| !drawing && running.is_finished();
        for running in self.jobs.extract_if(.., finished).collect::<Vec<_>>() {
            self.attempt(|workspace| running.finish(workspace));
            ctx.request_repaint();
        }
        while self.is_idle()
            && !self.is_asking()
            && let Some(then) = self.waiting.pop_front()
        {
            self.attempt(then);
            ctx.request_repaint();
        }
        if !self.jobs.is_empty() {
            // egui wakes one frame early.
            let frame = Duration::from_secs_f32(ctx.input(|input| input.predicted_dt));
            ctx.request_repaint_after(POLL_INTERVAL + frame);
        }
    }
}
