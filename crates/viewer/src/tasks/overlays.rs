//! Laying another volume over the scan.

use std::path::PathBuf;
use std::task::{Poll, ready};

use voxcarve_canvas::OverlayWithProfile;
use voxcarve_document::{OpenedVolume, VolumeId};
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

/// Reads another frame of a 4D overlay from its file.
pub struct ShowOverlayFrame {
    id: VolumeId,
    frame: usize,
    job: Option<Job<OverlayWithProfile>>,
}

impl ShowOverlayFrame {
    pub fn new(id: VolumeId, frame: usize) -> Self {
        Self { id, frame, job: None }
    }
}

impl Task for ShowOverlayFrame {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        let volume = context.scan.canvas.document.volume(self.id);
        let Some(path) = volume.and_then(|loaded| loaded.opened.path.clone()) else {
            return Poll::Ready(Ok(Outcome::Done));
        };
        let job = match &mut self.job {
            Some(job) => job,
            None => {
                ready!(context.poll_idle());
                self.job.insert(read(path, self.frame, &mut context.services.jobs))
            }
        };
        context.scan.canvas.replace_overlay(self.id, ready!(job.poll())?)?;
        Poll::Ready(Ok(Outcome::Done))
    }
}

fn read(path: PathBuf, frame: usize, jobs: &mut Jobs) -> Job<OverlayWithProfile> {
    jobs.spawn(format!("Opening {}", file_name(&path)), move |progress| {
        Ok(OverlayWithProfile::new(OpenedVolume::read(&path, frame, progress)?))
    })
}
