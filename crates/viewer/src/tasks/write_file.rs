//! Writing a file that is not the document, as a job.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_volume::Progress;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Job, Jobs};
use crate::ui::file_dialog::file_name;

pub struct WriteFile {
    name: String,
    job: Job<String>,
}

impl WriteFile {
    /// `write` returns what to add to the notice that the file is saved.
    pub fn start(
        path: PathBuf,
        jobs: &mut Jobs,
        write: impl FnOnce(&Path, &Progress) -> Result<String> + Send + 'static,
    ) -> Self {
        let name = file_name(&path);
        let job = jobs.spawn(format!("Saving {name}"), move |progress| write(&path, progress));
        Self { name, job }
    }
}

impl Task for WriteFile {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        let details = ready!(self.job.poll())?;
        context.services.notices.info(format!("Saved {}{details}", self.name));
        Poll::Ready(Ok(Outcome::Done))
    }
}
