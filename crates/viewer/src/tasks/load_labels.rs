//! Loading a label file, which replaces the layer as one step.
//!
//! ```text
//! ChoosingFile -> Reading -> Waiting -> Confirming -> Replacing
//!                  |  ^                 only if the present labels are unsaved or locked
//!                  +-> ChoosingFit      the labels are on another grid
//! ```

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Document, Error, OpenedLabels};
use voxcarve_edit::Layer;
use voxcarve_io::{LabelFit, scan_endings};

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Dialogs, Job, Question, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct LoadLabels {
    state: State,
    read: Option<OpenedLabels>,
}

enum State {
    ChoosingFile(Reply<PathBuf>),
    Reading { path: PathBuf, job: Job<Result<OpenedLabels, Error>> },
    ChoosingFit { path: PathBuf, reply: Reply<LabelFit> },
    Waiting,
    Confirming(Reply<()>),
    Replacing,
}

/// A label file that was refused, and could be loaded with the user's leave.
pub struct RefusedLabels {
    pub path: PathBuf,
    pub error: Error,
}

impl RefusedLabels {
    /// Gives the error back if there is nothing to ask.
    pub fn new(path: PathBuf, error: Error) -> Result<Self, Error> {
        match error.misfit() {
            Some(misfit) if misfit.can_resample() || misfit.has_scans_shape() => {
                Ok(Self { path, error })
            }
            _ => Err(error),
        }
    }

    fn into_state(self, dialogs: &mut Dialogs) -> State {
        State::ChoosingFit { reply: self.ask(dialogs), path: self.path }
    }

    pub(super) fn ask(&self, dialogs: &mut Dialogs) -> Reply<LabelFit> {
        let misfit = self.error.misfit();
        let mut text = format!("{}. Check that they belong to this scan.", self.error);
        let mut answers = Vec::new();
        if misfit.is_some_and(|misfit| misfit.can_resample()) {
            text += "\n\nIf their position is right, resample them: each of the scan's voxels takes \
                     the nearest label.";
            answers.push(("Resample", LabelFit::Resample));
        }
        if misfit.is_some_and(|misfit| misfit.has_scans_shape()) {
            text += "\n\nIf only their header is wrong, match them voxel for voxel.";
            answers.push(("Match voxel for voxel", LabelFit::ByIndex));
        }
        let question = Question::new("Fit the labels to the scan?", text);
        let question = answers.into_iter().fold(question, |all, (name, fit)| all.answer(name, fit));
        dialogs.ask(question)
    }
}

impl LoadLabels {
    /// Asks which file to load.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let reply = dialogs.choose_file(FileRequest::open("Load labels", scan_endings()));
        Self { state: State::ChoosingFile(reply), read: None }
    }

    /// Asks how to make a file fit.
    pub fn fit(refused: RefusedLabels, dialogs: &mut Dialogs) -> Self {
        Self { state: refused.into_state(dialogs), read: None }
    }
}

impl Task for LoadLabels {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::ChoosingFile(reply) => {
                    start_reading(ready!(reply.poll())?, LabelFit::AsTheyLie, context)?
                }
                State::Reading { path, job } => match ready!(job.poll())? {
                    Ok(labels) => {
                        self.read = Some(labels);
                        State::Waiting
                    }
                    Err(error) => RefusedLabels::new(path.clone(), error)?
                        .into_state(&mut context.services.dialogs),
                },
                State::ChoosingFit { path, reply } => {
                    start_reading(path.clone(), ready!(reply.poll())?, context)?
                }
                State::Waiting => {
                    ready!(context.poll_idle());
                    match reason_to_ask(&context.scan.canvas.document) {
                        Some(reason) => {
                            let title = "Replace the labels?";
                            let text = format!("{reason} Undo brings them back.");
                            let dialogs = &mut context.services.dialogs;
                            State::Confirming(dialogs.confirm(title, text, "Replace"))
                        }
                        None => State::Replacing,
                    }
                }
                State::Confirming(reply) => {
                    ready!(reply.poll())?;
                    State::Replacing
                }
                State::Replacing => {
                    if let Some(labels) = self.read.take() {
                        context.scan.cancel_preview()?;
                        context.scan.subject.layer = Layer::Labels;
                        context.scan.canvas.document.load_labels(labels)?;
                    }
                    return Poll::Ready(Ok(Outcome::Done));
                }
            };
        }
    }
}

fn reason_to_ask(document: &Document) -> Option<&'static str> {
    let names = document.label_names();
    let has_locks = names.listed().any(|(label, _)| names.is_locked(label));
    match (document.is_unsaved(Layer::Labels), has_locks) {
        (true, true) => Some("The present labels are not saved, and some are locked."),
        (true, false) => Some("The present labels are not saved."),
        (false, true) => Some("The locked labels will be replaced too."),
        (false, false) => None,
    }
}

fn start_reading(path: PathBuf, fit: LabelFit, context: &mut TaskContext) -> Result<State> {
    let scan = context.scan.canvas.document.original()?.clone();
    let title = format!("Opening {}", file_name(&path));
    let file = path.clone();
    let read = move |progress: &_| match OpenedLabels::read(&file, scan.header(), fit, progress) {
        Err(error) if error.misfit().is_none() => Err(error.into()),
        fitted_or_not => Ok(fitted_or_not),
    };
    Ok(State::Reading { path, job: context.services.jobs.spawn(title, read) })
}
