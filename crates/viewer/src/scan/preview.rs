//! An edit that shows while its controls move, until it is applied or cancelled.
//!
//! It is one open transaction, updated off the interface's thread. Controls only say which edit is
//! wanted; each frame brings the voxels one update closer to that. Edits that apply at once, and
//! those of recipes, go the same way, so that they too have a progress bar and can be cancelled.

use std::time::{Duration, Instant};

use anyhow::Result;
use voxcarve_document::{Document, RecipeRun};
use voxcarve_edit::Edit;
use voxcarve_volume::Progress;

use super::masking::EditScope;
use crate::services::Notices;

/// An outdated update may run this long before it is stopped. Stopping each at once would show
/// nothing until a slider came to rest.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Preview(Option<PendingEdit>);

struct PendingEdit {
    wanted: Edit,
    author: Author,
    /// Whether it becomes a step as soon as it is computed.
    is_applying: bool,
    last_update: Option<Update>,
    /// How many voxels the views show changed.
    changed: Option<u64>,
    /// Whether the voxels were those of the wanted edit when last looked at.
    is_shown: bool,
}

/// Only a tool's edits keep to the masking.
enum Author {
    Tool,
    Button,
    Recipe(Box<RunningRecipe>),
}

struct RunningRecipe {
    title: String,
    run: RecipeRun,
    steps_made: usize,
}

struct Update {
    edit: Edit,
    started: Instant,
}

impl Preview {
    /// Shows a tool's edit without applying it, in place of any other preview. Calling it again with
    /// the same edit costs nothing.
    pub fn show(&mut self, edit: Edit) {
        match &mut self.0 {
            Some(pending) if pending.is_applying => {}
            Some(pending) => pending.wanted = edit,
            None => self.0 = Some(PendingEdit::new(edit, Author::Tool)),
        }
    }

    /// Makes the preview a step of history, as soon as it is computed.
    pub fn apply(&mut self) {
        if let Some(pending) = &mut self.0 {
            pending.is_applying = true;
        }
    }

    /// Applies a tool's edit.
    pub fn run(&mut self, edit: Edit) {
        self.show(edit);
        self.apply();
    }

    /// Applies an edit just as it is written, whatever the masking.
    pub fn run_unmasked(&mut self, edit: Edit) {
        self.0 = Some(PendingEdit::new(edit, Author::Button));
    }

    /// Applies a recipe's edits as steps. One that fails or is cancelled ends the recipe.
    pub fn run_recipe(&mut self, title: String, run: RecipeRun, notices: &mut Notices) {
        self.continue_recipe(Box::new(RunningRecipe { title, run, steps_made: 0 }), notices);
    }

    fn continue_recipe(&mut self, recipe: Box<RunningRecipe>, notices: &mut Notices) {
        let title = &recipe.title;
        let Some(mut edit) = recipe.run.next_edit() else {
            return notices.info(match recipe.steps_made {
                0 => format!("{title} changed no voxels."),
                1 => format!("{title} is done."),
                steps => format!("{title} is done, as {steps} steps of history."),
            });
        };
        if edit.name.is_empty() {
            edit.name.clone_from(title);
        }
        self.0 = Some(PendingEdit::new(edit, Author::Recipe(recipe)));
    }

    pub fn cancel(&mut self, document: &mut Document) -> Result<()> {
        if self.0.take().is_some() {
            document.cancel()?;
        }
        Ok(())
    }

    /// Closes the preview's transaction; the next frame opens it again.
    pub(super) fn restart(&mut self, document: &mut Document) -> Result<()> {
        if let Some(pending) = &mut self.0 {
            pending.last_update = None;
            pending.changed = None;
            document.cancel()?;
        }
        Ok(())
    }

    pub fn is_active(&self) -> bool {
        self.0.is_some()
    }

    /// Whether an edit is waiting only for its result.
    pub fn is_applying(&self) -> bool {
        self.0.as_ref().is_some_and(|pending| pending.is_applying)
    }

    /// Whether there is more to compute or to apply.
    pub fn is_computing(&self) -> bool {
        self.0.as_ref().is_some_and(|pending| pending.is_applying || !pending.is_shown)
    }

    pub fn name(&self) -> Option<&str> {
        self.0.as_ref().map(|pending| pending.wanted.name.as_str())
    }

    /// The preview's name, unless it is known to change nothing, and so is no loss.
    pub fn unapplied_name(&self) -> Option<&str> {
        self.name().filter(|_| self.changed() != Some(0))
    }

    /// How many voxels the preview changes, once that is known.
    pub fn changed(&self) -> Option<u64> {
        self.0.as_ref()?.changed
    }

    /// The progress of an update that has run long enough to be worth a bar.
    pub fn slow_progress(&self, document: &Document) -> Option<Progress> {
        let is_slow = self.0.as_ref()?.last_update_is_old();
        document.background_progress().filter(|_| is_slow)
    }

    /// Does a frame's worth of work. Returns whether there is anything new to show, or more to do.
    pub fn advance(
        &mut self,
        document: &mut Document,
        scope: &EditScope,
        notices: &mut Notices,
    ) -> bool {
        let Some(mut pending) = self.0.take() else { return false };
        let changed_before = pending.changed;
        let outcome = pending.compute(document, scope).and_then(|()| {
            let is_due = pending.is_shown && pending.is_applying;
            is_due.then(|| document.commit()).transpose()
        });
        match (outcome, pending.author) {
            (Ok(None), author) => {
                let is_settled = pending.is_shown && pending.changed == changed_before;
                self.0 = Some(PendingEdit { author, ..pending });
                return !is_settled;
            }
            (Ok(Some(0)), Author::Tool) => {
                let cause = if scope.masking.is_on() { " Masking is on." } else { "" };
                notices.info(format!("{} changed no voxels.{cause}", pending.wanted.name));
            }
            (Ok(Some(changed)), Author::Recipe(mut recipe)) => {
                recipe.run.finish_edit(changed);
                recipe.steps_made += usize::from(changed > 0);
                self.continue_recipe(recipe, notices);
            }
            (Ok(Some(_)), _) => {}
            (Err(error), Author::Recipe(recipe)) => {
                let error = anyhow::Error::from(recipe.run.blame_next_edit(error));
                notices.error(error.context(recipe.title));
            }
            (Err(error), _) => notices.error(error),
        }
        true
    }
}

impl PendingEdit {
    fn new(wanted: Edit, author: Author) -> Self {
        let is_applying = !matches!(author, Author::Tool);
        Self { wanted, author, is_applying, last_update: None, changed: None, is_shown: false }
    }

    fn last_update_is_old(&self) -> bool {
        self.last_update.as_ref().is_some_and(|update| update.started.elapsed() > PATIENCE)
    }

    /// Brings the voxels one update closer to the wanted edit.
    fn compute(
        &mut self,
        document: &mut Document,
        scope: &EditScope,
    ) -> voxcarve_document::Result<()> {
        let wanted = match self.author {
            Author::Tool => scope.limit(self.wanted.clone(), document),
            Author::Button | Author::Recipe(_) => self.wanted.clone(),
        };
        let is_outdated = self.last_update.as_ref().is_none_or(|update| update.edit != wanted);
        self.is_shown = false;
        self.take_result(document)?;
        if let Some(progress) = document.background_progress() {
            if is_outdated && self.last_update_is_old() {
                progress.cancel();
                // The control may yet come back to the edit that was just stopped.
                self.last_update = None;
            }
            return Ok(());
        }
        if !is_outdated {
            self.is_shown = true;
            return Ok(());
        }
        document.update_in_background(wanted.clone())?;
        self.last_update = Some(Update { edit: wanted, started: Instant::now() });
        // On CUDA the result is there already, and shows in this frame.
        self.is_shown = self.take_result(document)?;
        Ok(())
    }

    /// Returns whether an update has ended.
    fn take_result(&mut self, document: &mut Document) -> voxcarve_document::Result<bool> {
        let changed = document.poll()?;
        self.changed = changed.or(self.changed);
        Ok(changed.is_some())
    }
}
