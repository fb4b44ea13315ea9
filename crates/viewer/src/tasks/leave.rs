//! Leaving a scan, which must not lose work unasked.

use std::task::{Poll, ready};

use super::save::{Save, SaveMode};
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Question, Reply};

/// Ends once the work is saved or given up.
pub(super) struct LeaveScan {
    /// Completes "Save before …?".
    reason: &'static str,
    state: State,
}

enum State {
    Waiting,
    AskingOfScreenshot(Reply<ScreenshotChoice>),
    WaitingForScreenshot,
    AskingOfSeeds(Reply<SeedsChoice>),
    Asking(Reply<Choice>),
    Saving(Save),
}

#[derive(Clone, Copy)]
enum Choice {
    Save,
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
        Self { reason, state: State::Waiting }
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
                    State::AskingOfScreenshot(context.services.dialogs.ask(question))
                }
                State::AskingOfScreenshot(reply) => {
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
                    State::AskingOfSeeds(context.services.dialogs.ask(question))
                }
                State::AskingOfSeeds(reply) => {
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
                    let document = &context.scan.canvas.document;
                    if !document.has_unsaved_work() {
                        return Poll::Ready(Ok(()));
                    }
                    let text = format!("{} has changes that are not saved.", document.name());
                    let question = Question::new(format!("Save before {}?", self.reason), text)
                        .answer("Save", Choice::Save)
                        .answer("Discard changes", Choice::Discard);
                    State::Asking(context.services.dialogs.ask(question))
                }
                State::Asking(reply) => match ready!(reply.poll())? {
                    Choice::Save => State::Saving(Save::new(SaveMode::Save)),
                    Choice::Discard => return Poll::Ready(Ok(())),
                },
                State::Saving(save) => {
                    ready!(save.advance(context))?;
                    // Editing goes on during a save, so look again.
                    State::Waiting
                }
            };
        }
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
