//! Opening another scan. It is read first, so that a file that cannot be read loses nothing, and
//! unsaved work is asked about only then, as editing goes on meanwhile.

use std::path::PathBuf;
use std::task::{Poll, ready};

use voxcarve_canvas::ScanWithProfile;
use voxcarve_document::OpenRequest;
use voxcarve_io::scan_endings;

use super::leave::LeaveScan;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Dialogs, Job, Jobs, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub fn reading_title(request: &OpenRequest) -> String {
    match &request.scan {
        Some(path) => format!("Opening {}", file_name(path)),
        None => "Making the demo phantom".to_owned(),
    }
}

fn read_scan(request: OpenRequest, jobs: &mut Jobs) -> Job<ScanWithProfile> {
    let title = reading_title(&request);
    jobs.spawn(title, move |progress| Ok(ScanWithProfile::new(request.read(progress)?)))
}

pub struct OpenScanFile {
    request: OpenRequest,
    state: State,
}

enum State {
    ChoosingFile(Reply<PathBuf>),
    Waiting,
    Reading(Job<ScanWithProfile>),
    Leaving { leave: LeaveScan, read: Option<Box<ScanWithProfile>> },
}

impl OpenScanFile {
    pub fn new(request: OpenRequest) -> Self {
        Self { request, state: State::Waiting }
    }

    /// Asks which scan to open.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let reply = dialogs.choose_file(FileRequest::open("Open a scan", scan_endings()));
        Self { request: OpenRequest::default(), state: State::ChoosingFile(reply) }
    }
}

impl Task for OpenScanFile {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::ChoosingFile(reply) => {
                    self.request = OpenRequest::scan(ready!(reply.poll())?);
                    State::Waiting
                }
                State::Waiting => {
                    ready!(context.poll_idle());
                    State::Reading(read_scan(self.request.clone(), &mut context.services.jobs))
                }
                State::Reading(job) => {
                    let read = Some(Box::new(ready!(job.poll())?));
                    State::Leaving { leave: LeaveScan::new("opening another scan"), read }
                }
                State::Leaving { leave, read } => {
                    ready!(leave.advance(context))?;
                    // The user may just have saved over the file that was read.
                    match read.take().filter(|read| !read.opened.is_stale()) {
                        Some(read) => return Poll::Ready(Ok(Outcome::ReplaceScan(read))),
                        None => State::Waiting,
                    }
                }
            };
        }
    }

    fn outlives_scan(&self) -> bool {
        true
    }
}
