//! Leaving a scan, which must not lose work unasked.

use std::task::{Poll, ready};

use super::save_work::SaveWork;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::restoring::has_unsaved_project;
use crate::review::Review;
use crate::scan::OpenScan;
use crate::services::{Question, Reply};

/// Ends once the work is saved or given up.
pub(super) struct LeaveScan {
    /// Completes "Save before …?".
    reason: &'static str,
    /// Whether the measurements go on to the next scan, and so cannot be lost.
    pub keeps_measurements: bool,
    state: State,
}

enum State {
    Waiting,
    AskingAboutScreenshot(Reply<ScreenshotChoice>),
    WaitingForScreenshot,
    AskingAboutSeeds(Reply<SeedsChoice>),
    Asking(Reply<Choice>),
    Saving(SaveWork),
    Ending,
    AskingAboutNote(Reply<()>),
}

#[derive(Clone, Copy)]
enum Choice {
    Save,
    SaveProject,
    Discard,
}

#[derive(Clone, Copy)]
enum SeedsChoice {
    Apply,
    Discard,
}

#[derive(Clone, Copy, PartialEq)]
enum ScreenshotChoice {
    Wait,
    GiveUp,
}

impl LeaveScan {
    pub fn new(reason: &'static str) -> Self {
        Self { reason, keeps_measurements: false, state: State::Waiting }
    }

    pub fn advance(&mut self, context: &mut TaskContext) -> Advance<()> {
        loop {
            self.state = match &mut self.state {
                State::Waiting if context.services.jobs.drawings().count() > 0 => {
                    ready!(context.poll_idle());
                    let title = format!("Finish the screenshot before {}?", self.reason);
                    let question = Question::new(title, "It is still being drawn.")
                        .answer("Wait for it", ScreenshotChoice::Wait)
                        .answer("Give it up", ScreenshotChoice::GiveUp);
                    State::AskingAboutScreenshot(context.services.dialogs.ask(question))
                }
                State::AskingAboutScreenshot(reply) => {
                    if ready!(reply.poll())? == ScreenshotChoice::GiveUp {
                        for drawing in context.services.jobs.drawings() {
                            drawing.progress.cancel();
                        }
                    }
                    State::WaitingForScreenshot
                }
                State::WaitingForScreenshot if context.services.jobs.drawings().count() > 0 => {
                    return Poll::Pending;
                }
                State::WaitingForScreenshot => State::Waiting,
                State::Waiting if !context.scan.seeds.is_empty() => {
                    ready!(context.poll_idle());
                    let text = format!("They are in no file, so {} loses them.", self.reason);
                    let mut question = Question::new("The seed strokes are not applied", text);
                    if context.scan.preview.is_growth() {
                        question = question.answer("Apply them", SeedsChoice::Apply);
                    }
                    let question = question.answer("Discard them", SeedsChoice::Discard);
                    State::AskingAboutSeeds(context.services.dialogs.ask(question))
                }
                State::AskingAboutSeeds(reply) => {
                    let choice = ready!(reply.poll())?;
                    let scan = &mut *context.scan;
                    match choice {
                        SeedsChoice::Apply => scan.preview.apply(),
                        SeedsChoice::Discard => {
                            scan.seeds.discard(scan.canvas.document.history());
                            scan.cancel_preview()?;
                        }
                    }
                    State::Waiting
                }
                State::Waiting => {
                    ready!(context.poll_idle());
                    match self.question(context.scan) {
                        Some(question) => State::Asking(context.services.dialogs.ask(question)),
                        None => State::Ending,
                    }
                }
                State::Asking(reply) => match ready!(reply.poll())? {
                    Choice::Save => State::Saving(SaveWork::usual()),
                    Choice::SaveProject => State::Saving(SaveWork::as_project()),
                    Choice::Discard => State::Ending,
                },
                State::Ending => match context.scan.review.as_mut().map(Review::store_note) {
                    None | Some(Ok(())) => return Poll::Ready(Ok(())),
                    Some(Err(error)) => {
                        let dialogs = &mut context.services.dialogs;
                        let title = "The note cannot be saved";
                        State::AskingAboutNote(dialogs.confirm(
                            title,
                            format!("{error:#}."),
                            "Drop it",
                        ))
                    }
                },
                State::AskingAboutNote(reply) => {
                    ready!(reply.poll())?;
                    return Poll::Ready(Ok(()));
                }
                State::Saving(save) => {
                    ready!(save.advance(context))?;
                    // Editing goes on during a save, so look again.
                    State::Waiting
                }
            };
        }
    }

    /// What to ask, if leaving would lose anything.
    fn question(&self, scan: &OpenScan) -> Option<Question<Choice>> {
        let name = scan.canvas.document.name();
        let loses_project = has_unsaved_project(scan) && !self.keeps_measurements;
        let has_unsaved_work = scan.canvas.document.has_unsaved_work();
        let of_project = match scan.project_file {
            Some(_) => "The project's measurements or files have changed.",
            None => "The measurements are not saved. A project keeps them.",
        };
        let text = match (has_unsaved_work, loses_project) {
            (false, false) => return None,
            (true, false) => format!("{name} has changes that are not saved."),
            (true, true) => format!("{name} has changes that are not saved. {of_project}"),
            (false, true) => of_project.to_owned(),
        };
        let (button, choice) = if has_unsaved_work || scan.project_file.is_some() {
            ("Save", Choice::Save)
        } else {
            ("Save a project…", Choice::SaveProject)
        };
        let question = Question::new(format!("Save before {}?", self.reason), text);
        Some(question.answer(button, choice).answer("Discard changes", Choice::Discard))
    }
}

pub struct Quit(LeaveScan);

impl Default for Quit {
    fn default() -> Self {
        Self(LeaveScan::new("quitting"))
    }
}

impl Task for Quit {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        self.0.advance(context).map_ok(|()| Outcome::Quit)
    }

    fn outlives_scan(&self) -> bool {
        true
    }
}
