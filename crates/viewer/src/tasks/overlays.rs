//! Laying another volume over the scan.

use std::path::PathBuf;
use std::task::{Poll, ready};

use voxcarve_canvas::OverlayWithProfile;
use voxcarve_document::{OpenedVolume, VolumeId};
use voxcarve_io::ReadOptions;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::project::ReadQuestion;
use crate::services::{Dialogs, Job, Jobs, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct AddOverlay(State);

enum State {
    ChoosingFile(Reply<PathBuf>),
    Waiting(PathBuf, ReadOptions),
    Reading(PathBuf, ReadOptions, Job<OverlayWithProfile>),
    Asking(PathBuf, ReadQuestion),
}

impl AddOverlay {
    pub fn new(path: PathBuf) -> Self {
        Self(State::Waiting(path, ReadOptions::default()))
    }

    /// Asks which file to add.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let request = FileRequest::scan("Add an overlay");
        Self(State::ChoosingFile(dialogs.choose_file(request)))
    }
}

impl Task for AddOverlay {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.0 = match &mut self.0 {
                State::ChoosingFile(reply) => Self::new(ready!(reply.poll())?).0,
                State::Waiting(path, options) => {
                    // One at a time, so that several lie in the order in which they were asked for.
                    ready!(context.poll_idle());
                    let job = read(path.clone(), *options, 0, &mut context.services.jobs);
                    State::Reading(path.clone(), *options, job)
                }
                State::Reading(path, options, job) => match ready!(job.poll()) {
                    Ok(overlay) => {
                        context.scan.canvas.add_overlay(overlay)?;
                        return Poll::Ready(Ok(Outcome::Done));
                    }
                    Err(error) => {
                        let question =
                            ReadQuestion::about_failure(&error, path, *options, context.services);
                        State::Asking(path.clone(), question.ok_or(error)?)
                    }
                },
                State::Asking(path, question) => {
                    let options = ready!(question.advance(&mut context.services.dialogs))?;
                    State::Waiting(path.clone(), options)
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
        let file = volume.and_then(|it| Some((it.opened.path.clone()?, it.opened.options)));
        let Some((path, options)) = file else {
            return Poll::Ready(Ok(Outcome::Done));
        };
        let job = match &mut self.job {
            Some(job) => job,
            None => {
                ready!(context.poll_idle());
                self.job.insert(read(path, options, self.frame, &mut context.services.jobs))
            }
        };
        context.scan.canvas.replace_overlay(self.id, ready!(job.poll())?)?;
        Poll::Ready(Ok(Outcome::Done))
    }
}

fn read(
    path: PathBuf,
    options: ReadOptions,
    frame: usize,
    jobs: &mut Jobs,
) -> Job<OverlayWithProfile> {
    jobs.spawn(format!("Opening {}", file_name(&path)), move |progress| {
        Ok(OverlayWithProfile::new(OpenedVolume::read_with(&path, options, frame, progress)?))
    })
}
