//! An edit that shows while its controls move, until it is applied or cancelled.
//!
//! It is one open transaction, updated off the interface's thread. Controls only say which edit is
//! wanted; each frame brings the voxels one update closer to that. Edits that apply at once, and
//! those of recipes, go the same way, so that they too have a progress bar and can be cancelled.

use anyhow::Result;
use voxcarve_document::{Document, RecipeRun};
use voxcarve_edit::Edit;
use voxcarve_volume::Progress;

use super::pending_edit::{AfterCommit, Author, PendingEdit, RunningRecipe};
use super::scope::EditScope;
use crate::services::Notices;

#[derive(Default)]
pub struct Preview {
    pending: Option<PendingEdit>,
    failed_growth: Option<Failure>,
}

/// What a frame's work on the preview came to.
#[derive(PartialEq)]
pub(super) enum PreviewStatus {
    /// There is nothing new to show, and nothing more to do.
    Settled,
    Unsettled,
    GrowthApplied,
}

/// An edit that could not be computed at one revision of the document.
struct Failure {
    edit: Edit,
    revision: u64,
    message: String,
}

impl Preview {
    /// Shows a tool's edit without applying it, in place of any other preview. Calling it again with
    /// the same edit costs nothing.
    pub fn show(&mut self, edit: Edit) {
        self.show_for(edit, Author::Tool);
    }

    /// As [`Self::show`], for the edit that grows the seed strokes. Half-drawn strokes often cannot
    /// be grown, so a failure is no notice, and is left for [`Self::failure_of`].
    pub fn show_growth(&mut self, edit: Edit) {
        self.show_for(edit, Author::Seeds);
    }

    fn show_for(&mut self, edit: Edit, author: Author) {
        match &mut self.pending {
            Some(pending) if pending.is_applying => {}
            Some(pending) => {
                pending.wanted = edit;
                pending.author = author;
            }
            None => self.pending = Some(PendingEdit::new(edit, author)),
        }
    }

    /// Keeps slow updates from being stopped when they are outdated. While a stroke is drawn they
    /// all are, so none would ever show.
    pub fn let_updates_finish(&mut self, lets_them: bool) {
        if let Some(pending) = &mut self.pending {
            pending.lets_updates_finish = lets_them;
        }
    }

    /// Why this growth could not be computed, if it has been tried on the voxels as they are.
    pub fn failure_of(&self, edit: &Edit, document: &Document) -> Option<&str> {
        let failure = self.failed_growth.as_ref()?;
        let is_same = failure.revision == document.revision() && failure.edit == *edit;
        is_same.then_some(failure.message.as_str())
    }

    /// Whether the preview is of the seed strokes.
    pub fn is_growth(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| matches!(pending.author, Author::Seeds))
    }

    /// Makes the preview a step of history, as soon as it is computed.
    pub fn apply(&mut self) {
        if let Some(pending) = &mut self.pending {
            pending.is_applying = true;
        }
    }

    /// Applies a tool's edit.
    pub fn run(&mut self, edit: Edit) {
        self.show(edit);
        self.apply();
    }

    /// Applies an edit just as it is written, whatever the masking. It still keeps to locks.
    pub fn run_unmasked(&mut self, edit: Edit) {
        self.run_then(edit, Box::new(|_, _, _| {}));
    }

    /// As [`Self::run_unmasked`]. `after` is not called if the edit fails or is cancelled.
    pub fn run_then(&mut self, edit: Edit, after: AfterCommit) {
        self.pending = Some(PendingEdit::new(edit, Author::Button(after)));
    }

    /// Applies a recipe's edits as steps. One that fails or is cancelled ends the recipe.
    pub fn run_recipe(&mut self, title: String, run: RecipeRun, notices: &mut Notices) {
        let recipe = RunningRecipe { title, run, steps_made: 0, has_spared_labels: false };
        self.continue_recipe(Box::new(recipe), notices);
    }

    fn continue_recipe(&mut self, recipe: Box<RunningRecipe>, notices: &mut Notices) {
        let title = &recipe.title;
        let Some(mut edit) = recipe.run.next_edit() else {
            if recipe.has_spared_labels {
                notices.warn(format!("{title} left the locked and hidden labels as they were."));
            }
            return notices.info(match recipe.steps_made {
                0 => format!("{title} changed no voxels."),
                1 => format!("{title} is done."),
                steps => format!("{title} is done, as {steps} steps of history."),
            });
        };
        if edit.name.is_empty() {
            edit.name.clone_from(title);
        }
        self.pending = Some(PendingEdit::new(edit, Author::Recipe(recipe)));
    }

    pub fn cancel(&mut self, document: &mut Document) -> Result<()> {
        if self.pending.take().is_some() {
            document.cancel()?;
        }
        Ok(())
    }

    /// Closes the preview's transaction; the next frame opens it again.
    pub(super) fn restart(&mut self, document: &mut Document) -> Result<()> {
        if let Some(pending) = &mut self.pending {
            pending.forget_updates();
            document.cancel()?;
        }
        Ok(())
    }

    pub fn is_active(&self) -> bool {
        self.pending.is_some()
    }

    /// Whether an edit is waiting only for its result.
    pub fn is_applying(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.is_applying)
    }

    /// Whether there is more to compute or to apply.
    pub fn is_computing(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.is_applying || !pending.is_shown)
    }

    pub fn name(&self) -> Option<&str> {
        self.pending.as_ref().map(|pending| pending.wanted.name.as_str())
    }

    /// The preview's name, unless it is known to change nothing, and so is no loss.
    pub fn unapplied_name(&self) -> Option<&str> {
        self.name().filter(|_| self.changed() != Some(0))
    }

    /// How many voxels the preview changes, once that is known.
    pub fn changed(&self) -> Option<u64> {
        self.pending.as_ref()?.changed
    }

    /// The progress of an update that has run long enough to be worth a bar.
    pub fn slow_progress(&self, document: &Document) -> Option<Progress> {
        let is_slow = self.pending.as_ref()?.last_update_is_old();
        document.background_progress().filter(|_| is_slow)
    }

    /// Does a frame's worth of work.
    pub(super) fn advance(
        &mut self,
        document: &mut Document,
        scope: &EditScope,
        notices: &mut Notices,
    ) -> PreviewStatus {
        let Some(mut pending) = self.pending.take() else { return PreviewStatus::Settled };
        let wanted = match pending.limited(scope, document) {
            Ok(wanted) => wanted,
            Err(blocked) => {
                notices.offer(blocked);
                notices.report(document.cancel());
                return PreviewStatus::Unsettled;
            }
        };
        if let Author::Recipe(recipe) = &mut pending.author {
            recipe.has_spared_labels |= wanted != pending.wanted;
        }
        let changed_before = pending.changed;
        let outcome = pending.compute(wanted, document).and_then(|()| {
            let is_due = pending.is_shown && pending.is_applying;
            is_due.then(|| document.commit()).transpose()
        });
        match (outcome, pending.author) {
            (Ok(None), author) => {
                let is_settled = pending.is_shown && pending.changed == changed_before;
                pending.author = author;
                self.pending = Some(pending);
                return if is_settled { PreviewStatus::Settled } else { PreviewStatus::Unsettled };
            }
            (Ok(Some(0)), Author::Tool | Author::Seeds) => {
                scope.report_no_change(&pending.wanted, document.label_names(), notices);
            }
            (Ok(Some(_)), Author::Seeds) => return PreviewStatus::GrowthApplied,
            (Err(error), Author::Seeds) => {
                let message = error.to_string();
                let revision = document.revision();
                self.failed_growth = Some(Failure { edit: pending.wanted, revision, message });
                if pending.is_applying {
                    notices.error(error);
                }
            }
            (Ok(Some(changed)), Author::Recipe(mut recipe)) => {
                recipe.run.finish_edit(changed);
                recipe.steps_made += usize::from(changed > 0);
                self.continue_recipe(recipe, notices);
            }
            (Ok(Some(changed)), Author::Button(after)) => after(document, changed, notices),
            (Ok(Some(_)), _) => {}
            (Err(error), Author::Recipe(recipe)) => {
                let error = anyhow::Error::from(recipe.run.blame_next_edit(error));
                notices.error(error.context(recipe.title));
            }
            (Err(error), _) => notices.error(error),
        }
        PreviewStatus::Unsettled
    }
}
