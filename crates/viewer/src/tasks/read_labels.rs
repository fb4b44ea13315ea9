//! Reading a label file for the open scan, with a question if it is on another grid.

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Error, OpenedLabels};
use voxcarve_io::LabelFit;

use super::task::{Advance, TaskContext};
use crate::services::{Dialogs, Job, Question, Reply};
use crate::ui::file_dialog::file_name;

/// A label file that is not on the scan's grid, and can be loaded if the user says how to fit it.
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

pub(super) struct ReadLabels {
    path: PathBuf,
    state: State,
    /// The last answer, which holds for the next file if that differs from the scan in the same way.
    answer: Option<Answer>,
}

struct Answer {
    misfit: Option<String>,
    fit: LabelFit,
}

enum State {
    Starting(LabelFit),
    Reading { fit: LabelFit, job: Job<Result<OpenedLabels, Error>> },
    ChoosingFit { misfit: Option<String>, reply: Reply<LabelFit> },
}

impl ReadLabels {
    pub fn new(path: PathBuf) -> Self {
        Self { path, state: State::Starting(LabelFit::AsTheyLie), answer: None }
    }

    /// Begins by asking how to make a file fit.
    pub fn of_refused(refused: RefusedLabels, dialogs: &mut Dialogs) -> Self {
        let state = State::ChoosingFit { misfit: None, reply: refused.ask(dialogs) };
        Self { state, ..Self::new(refused.path) }
    }

    /// Goes on to another file of the same batch.
    pub fn restart(&mut self, path: PathBuf) {
        self.path = path;
        self.state = State::Starting(LabelFit::AsTheyLie);
    }

    pub fn advance(&mut self, context: &mut TaskContext) -> Advance<OpenedLabels> {
        loop {
            self.state = match &mut self.state {
                State::Starting(fit) => start_reading(self.path.clone(), *fit, context)?,
                State::Reading { fit, job } => {
                    let tried = *fit;
                    let read = ready!(job.poll());
                    // A job that is still held would keep the caller from ever being idle.
                    self.state = State::Starting(tried);
                    match read? {
                        Ok(labels) => return Poll::Ready(Ok(labels)),
                        Err(error) => self.choose_fit(tried, error, context)?,
                    }
                }
                State::ChoosingFit { misfit, reply } => {
                    let fit = ready!(reply.poll())?;
                    self.answer = Some(Answer { misfit: misfit.take(), fit });
                    State::Starting(fit)
                }
            };
        }
    }

    fn choose_fit(
        &self,
        tried: LabelFit,
        error: Error,
        context: &mut TaskContext,
    ) -> Result<State> {
        let misfit = error.misfit().map(ToString::to_string);
        let refused = RefusedLabels::new(self.path.clone(), error)?;
        Ok(match &self.answer {
            Some(answer) if answer.misfit == misfit && answer.fit != tried => {
                State::Starting(answer.fit)
            }
            _ => State::ChoosingFit { misfit, reply: refused.ask(&mut context.services.dialogs) },
        })
    }
}

fn start_reading(path: PathBuf, fit: LabelFit, context: &mut TaskContext) -> Result<State> {
    let scan = context.scan.canvas.document.scan_header_as_opened();
    let scan = scan.ok_or(Error::NoOriginal)?.clone();
    let title = format!("Opening {}", file_name(&path));
    let read = move |progress: &_| match OpenedLabels::read(&path, &scan, fit, progress) {
        Err(error) if error.misfit().is_none() => Err(error.into()),
        fitted_or_not => Ok(fitted_or_not),
    };
    Ok(State::Reading { fit, job: context.services.jobs.spawn(title, read) })
}
