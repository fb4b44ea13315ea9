//! Laying another volume over the scan.

use std::path::PathBuf;
use std::task::{Poll, ready};

use voxcarve_canvas::OverlayWithProfile;
use voxcarve_document::OpenedVolume;
use voxcarve_io::scan_endings;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Dialogs, Job, Jobs, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct AddOverlay(State);

enum State {
    ChoosingFile(Reply<PathBuf>),
    Waiting(PathBuf),
    Reading(Job<OverlayWithProfile>),
}

impl AddOverlay {
    pub fn new(path: PathBuf) -> Self {
        Self(State::Waiting(path))
    }

    /// Asks which file to add.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let request = FileRequest::open("Add an overlay", scan_endings());
        Self(State::ChoosingFile(dialogs.choose_file(request)))
    }
}

impl Task for AddOverlay {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.0 = match &mut self.0 {
                State::ChoosingFile(reply) => State::Waiting(ready!(reply.poll())?),
                State::Waiting(path) => {
                    // One at a time, so that several lie in the order in which they were asked for.
                    ready!(context.poll_idle());
                    State::Reading(read(path.clone(), 0, &mut context.services.jobs))
                }
                State::Reading(job) => {
                    context.scan.canvas.add_overlay(ready!(job.poll())?)?;
                    return Poll::Ready(Ok(Outcome::Done));
                }
            };
        }
    }
}

fn read(path: PathBuf, frame: usize, jobs: &mut Jobs) -> Job<OverlayWithProfile> {
    jobs.spawn(format!("Opening {}", file_name(&path)), move |progress| {
        Ok(OverlayWithProfile::new(OpenedVolume::read(&path, frame, progress)?))
    })
}
