//! What a task is, and the list of those that are under way.

use std::task::Poll;

use anyhow::Result;
use voxcarve_stats::{ComparisonRow, LabelStats};
use voxcarve_volume::Cancelled;

use crate::project::ReadProject;
use crate::review::{ReadCase, Review};
use crate::scan::OpenScan;
use crate::services::Services;

pub struct TaskContext<'a> {
    pub scan: &'a mut OpenScan,
    pub services: &'a mut Services,
}

impl TaskContext<'_> {
    /// Ready once no job is running, no edit is being applied and no dialog is open. A task waits
    /// for this before it reads or replaces the work, so that two never do so at once.
    pub fn poll_idle(&self) -> Poll<()> {
        let is_busy = !self.services.jobs.is_empty()
            || self.services.dialogs.is_asking()
            || self.scan.preview.is_applying();
        if is_busy { Poll::Pending } else { Poll::Ready(()) }
    }
}

/// How the open labels agree with those of a file or of another layer.
#[derive(Clone)]
pub struct Comparison {
    /// The name of the file or the layer.
    pub reference: String,
    /// With the open labels' names, and the reference's for those that have none.
    pub rows: Vec<ComparisonRow>,
    /// What the user should know of how the file was read and placed.
    pub notes: Vec<String>,
}

/// Files that have been read, to take the place of the open scan.
pub enum LoadedScan {
    Project(ReadProject),
    FirstCase(Box<Review>, ReadCase),
    /// Another case of the review that is open.
    OtherCase(ReadCase),
}

/// What a task that has ended leaves for the application to do.
pub enum Outcome {
    Done,
    ShowLabelStats(Vec<LabelStats>),
    ShowComparison(Comparison),
    ReplaceScan(Box<LoadedScan>),
    Quit,
}

pub type Advance<T = Outcome> = Poll<Result<T>>;

pub trait Task {
    /// Goes on until it has to wait. It is not called in the middle of a stroke, nor once it has ended.
    fn advance(&mut self, context: &mut TaskContext) -> Advance;

    /// Whether it goes on after another scan is opened.
    fn outlives_scan(&self) -> bool {
        false
    }
}

/// The tasks that are under way, oldest first.
#[derive(Default)]
pub struct Tasks(Vec<Box<dyn Task>>);

impl Tasks {
    pub fn start(&mut self, task: Box<dyn Task>) {
        self.0.push(task);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Advances tasks in turn until one ends, and returns its outcome. `None` if all are waiting.
    pub fn advance(&mut self, context: &mut TaskContext) -> Option<Outcome> {
        for index in 0..self.0.len() {
            let Poll::Ready(result) = self.0[index].advance(context) else { continue };
            self.0.remove(index);
            return Some(result.unwrap_or_else(|error| {
                if !error.is::<Cancelled>() {
                    context.services.notices.error(error);
                }
                Outcome::Done
            }));
        }
        None
    }

    /// Drops the tasks that were about the scan that is being closed.
    pub fn leave_scan(&mut self) {
        self.0.retain(|task| task.outlives_scan());
    }
}
