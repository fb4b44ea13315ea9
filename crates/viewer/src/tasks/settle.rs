//! The first part of every task that reads the work: what the views show must be committed voxels.

use std::task::{Poll, ready};

use super::task::{Advance, TaskContext};
use crate::services::{Question, Reply};

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Apply,
    Discard,
}

/// Waits until nothing else is going on, and has a preview applied or discarded.
#[derive(Default)]
pub(super) enum SettlePreview {
    #[default]
    Waiting,
    Asking(Reply<Choice>),
}

impl SettlePreview {
    pub fn advance(&mut self, context: &mut TaskContext) -> Advance<()> {
        loop {
            *self = match self {
                Self::Waiting => {
                    ready!(context.poll_idle());
                    let Some(name) = context.scan.preview.unapplied_name() else {
                        return Poll::Ready(context.scan.cancel_preview());
                    };
                    let text = format!("{name} is only a preview so far.");
                    let question = Question::new("Apply the preview first?", text)
                        .answer("Apply it", Choice::Apply)
                        .answer("Discard it", Choice::Discard);
                    Self::Asking(context.services.dialogs.ask(question))
                }
                Self::Asking(reply) => {
                    match ready!(reply.poll())? {
                        Choice::Apply => context.scan.preview.apply(),
                        Choice::Discard => context.scan.discard_preview()?,
                    }
                    Self::Waiting
                }
            };
        }
    }
}
