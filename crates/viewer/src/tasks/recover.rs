//! Offers the work that a crash left behind.

use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Abandoned, Document, Recovery};
use voxcarve_edit::Layer;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Dialogs, Job, Question, Reply};

pub struct Recover {
    /// The journal, until it is read or discarded. Dropping it leaves it for the next time.
    abandoned: Option<Abandoned>,
    state: State,
}

enum State {
    Asking(Reply<Choice>),
    Reading(Job<Recovery>),
}

#[derive(Clone, Copy)]
enum Choice {
    Recover,
    Discard,
}

impl Recover {
    pub fn offer(abandoned: Abandoned, document: &Document, dialogs: &mut Dialogs) -> Self {
        let age = indicatif::HumanDuration(abandoned.modified().elapsed().unwrap_or_default());
        let name = document.name();
        let mut text =
            format!("Voxcarve was interrupted. It left unsaved edits of {name}, made {age} ago.");
        if document.original().is_ok_and(|scan| !abandoned.names(scan)) {
            text += &format!(" They were made to the same scan at {}.", abandoned.title());
        }
        let question = Question::new("Recover unsaved work?", text)
            .answer("Recover", Choice::Recover)
            .answer("Discard it", Choice::Discard)
            .cancel_name("Not now");
        Self { abandoned: Some(abandoned), state: State::Asking(dialogs.ask(question)) }
    }
}

impl Task for Recover {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        match &mut self.state {
            State::Asking(reply) => match (ready!(reply.poll())?, self.abandoned.take()) {
                (Choice::Recover, Some(abandoned)) => {
                    let scan = context.scan.canvas.document.original()?.clone();
                    let read = move |progress: &_| Ok(Recovery::read(abandoned, &scan, progress)?);
                    self.state = State::Reading(context.services.jobs.spawn("Recovering", read));
                    return Poll::Pending;
                }
                (Choice::Discard, Some(abandoned)) => abandoned.discard()?,
                (_, None) => {}
            },
            State::Reading(job) => restore(ready!(job.poll())?, context)?,
        }
        Poll::Ready(Ok(Outcome::Done))
    }
}

fn restore(recovery: Recovery, context: &mut TaskContext) -> Result<()> {
    context.scan.cancel_preview()?;
    if recovery.has_labels() {
        context.scan.subject.layer = Layer::Labels;
    }
    context.scan.canvas.document.recover(recovery)?;
    context.services.notices.info("The work is recovered, but not saved yet.");
    Ok(())
}
