//! The edit that a preview is on its way to, and the updates that take the voxels there.

use std::time::{Duration, Instant};

use voxcarve_document::{Document, RecipeRun};
use voxcarve_edit::Edit;

use super::scope::EditScope;
use crate::services::{Blocked, Notices};

/// An outdated update may run this long before it is stopped. Stopping each at once would show
/// nothing until a slider came to rest.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct PendingEdit {
    pub wanted: Edit,
    pub author: Author,
    /// Whether it becomes a step as soon as it is computed.
    pub is_applying: bool,
    last_update: Option<Update>,
    /// How many voxels the views show changed.
    pub changed: Option<u64>,
    /// Whether the voxels were those of the wanted edit when last looked at.
    pub is_shown: bool,
    /// Whether an outdated update runs to its end, however slow it is.
    pub lets_updates_finish: bool,
}

/// Where an edit comes from. Only the edits of tools keep to all of the masking.
pub(super) enum Author {
    Tool,
    /// The Seeds tool, whose strokes outlast a failure and are used up by a step.
    Seeds,
    Button(AfterCommit),
    Recipe(Box<RunningRecipe>),
}

/// What follows an edit at once, given how many voxels it changed.
pub(super) type AfterCommit = Box<dyn FnOnce(&mut Document, u64, &mut Notices)>;

pub(super) struct RunningRecipe {
    pub title: String,
    pub run: RecipeRun,
    pub steps_made: usize,
    /// Whether an edit so far had to go around locked or hidden labels.
    pub has_spared_labels: bool,
}

struct Update {
    edit: Edit,
    started: Instant,
}

impl PendingEdit {
    pub fn new(wanted: Edit, author: Author) -> Self {
        let is_applying = !matches!(author, Author::Tool | Author::Seeds);
        Self {
            wanted,
            author,
            is_applying,
            last_update: None,
            changed: None,
            is_shown: false,
            lets_updates_finish: false,
        }
    }

    /// The wanted edit, within the limits that its author must keep to.
    pub fn limited(&self, scope: &EditScope, document: &Document) -> Result<Edit, Blocked> {
        let edit = self.wanted.clone();
        match self.author {
            Author::Tool | Author::Seeds => scope.limit(edit, document),
            Author::Recipe(_) => scope.limit_recipe(edit, document),
            Author::Button(_) => EditScope::limit_button(edit, document),
        }
    }

    pub fn last_update_is_old(&self) -> bool {
        self.last_update.as_ref().is_some_and(|update| update.started.elapsed() > PATIENCE)
    }

    /// Notes that its transaction was closed, so that it is computed again.
    pub fn forget_updates(&mut self) {
        self.last_update = None;
        self.changed = None;
    }

    /// Brings the voxels one update closer to the wanted edit.
    pub fn compute(
        &mut self,
        wanted: Edit,
        document: &mut Document,
    ) -> voxcarve_document::Result<()> {
        let is_outdated = self.last_update.as_ref().is_none_or(|update| update.edit != wanted);
        self.is_shown = false;
        self.take_result(document)?;
        if let Some(progress) = document.background_progress() {
            if is_outdated && self.last_update_is_old() && !self.lets_updates_finish {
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
