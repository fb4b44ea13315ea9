//! Opening another scan or a project. It is read first, so that a file that cannot be read loses
//! nothing, and unsaved work is asked about only then, as editing goes on meanwhile.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::{Result, anyhow};
use voxcarve_document::OpenRequest;

use super::leave::LeaveScan;
use super::task::{Advance, LoadedScan, Outcome, Task, TaskContext};
use crate::project::{
    LabelLayerEntry, Opening, Project, ReadProject, is_project_file, openable_endings,
};
use crate::restoring::project_of;
use crate::services::{Dialogs, Reply};
use crate::settings::{RecentLabels, Settings};
use crate::ui::file_dialog::FileRequest;

pub struct OpenScanFile {
    opening: Opening,
    /// Whether the new scan takes over the open one's overlays, measurements and views.
    takes_over: bool,
    state: State,
}

enum State {
    ChoosingFile(Reply<PathBuf>),
    Waiting,
    Reading,
    Leaving { leave: Box<LeaveScan>, read: Option<Box<ReadProject>> },
}

impl OpenScanFile {
    pub fn new(files: impl Into<Project>) -> Self {
        Self::of(Opening::of_files(files.into()))
    }

    fn of(opening: Opening) -> Self {
        Self { opening, takes_over: false, state: State::Waiting }
    }

    /// A scan or a project.
    pub fn of_path(path: &Path) -> Result<Self> {
        Opening::of_request(OpenRequest::scan(path)).map(Self::of)
    }

    /// A project, or a scan with the labels that it last had.
    pub fn recent(path: &Path, settings: &Settings) -> Result<Self> {
        if is_project_file(path) {
            return Self::of_path(path);
        }
        let mut project = Project::from(OpenRequest::scan(path));
        project.scan.read = settings.options_of(path);
        let entry = |labels: &RecentLabels| LabelLayerEntry::new(labels.file.clone(), labels.fit);
        project.label_layers = settings.labels_of(path).iter().map(entry).collect();
        Ok(Self::of(Opening::of_remembered(project)))
    }

    /// A copy of the open scan on another grid, which keeps the overlays, measurements and views.
    pub fn in_place_of_scan(files: impl Into<Project>) -> Self {
        Self { takes_over: true, ..Self::new(files) }
    }

    /// Asks which scan or project to open.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let request = FileRequest::open("Open a scan or a project", openable_endings()).or_folder();
        let state = State::ChoosingFile(dialogs.choose_file(request));
        Self { state, ..Self::new(OpenRequest::default()) }
    }
}

impl Task for OpenScanFile {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::ChoosingFile(reply) => {
                    let path = ready!(reply.poll())?;
                    self.opening = Opening::of_request(OpenRequest::scan(path))?;
                    State::Waiting
                }
                State::Waiting => {
                    ready!(context.poll_idle());
                    if self.takes_over {
                        self.opening.project.overlays = project_of(context.scan).overlays;
                    }
                    State::Reading
                }
                State::Reading => {
                    let read = Some(Box::new(ready!(self.opening.advance(context.services))?));
                    let mut leave = Box::new(LeaveScan::new("opening another scan"));
                    leave.keeps_measurements = self.takes_over;
                    State::Leaving { leave, read }
                }
                State::Leaving { leave, read } => {
                    ready!(leave.advance(context))?;
                    // The user may just have saved over a file that was read.
                    if let Some(path) = self.opening.outdated_file() {
                        self.opening = Opening::of_project_file(&path)?;
                    } else if let Some(mut read) = read.take().filter(|read| !read.is_stale()) {
                        if self.takes_over {
                            let open = project_of(context.scan);
                            read.project.measurements = open.measurements;
                            read.project.views = open.views;
                            let has_locks =
                                open.label_layers.iter().any(|it| !it.locked_labels.is_empty());
                            if has_locks || context.scan.scope.masking.is_on() {
                                let text = "masking and the labels' locks are off in the copy";
                                read.problems.push(anyhow!("{text}; set them again if need be"));
                            }
                        }
                        let loaded = Box::new(LoadedScan::Project(*read));
                        return Poll::Ready(Ok(Outcome::ReplaceScan(loaded)));
                    }
                    State::Waiting
                }
            };
        }
    }

    fn outlives_scan(&self) -> bool {
        true
    }
}
