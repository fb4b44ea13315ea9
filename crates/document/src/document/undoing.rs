//! Moving back and forth in history.

use super::Document;
use crate::error::Result;
use crate::history::Direction;
use crate::layers::WrittenBricks;

impl Document {
    /// Undoes the last step, if there is one.
    pub fn undo(&mut self) -> Result<()> {
        self.move_in_history(Direction::Undo)
    }

    /// Does the next undone step again, if there is one.
    pub fn redo(&mut self) -> Result<()> {
        self.move_in_history(Direction::Redo)
    }

    /// Undoes or redoes until this many of the history's steps are done.
    pub fn go_to_step(&mut self, steps_done: usize) -> Result<()> {
        self.end_restyling();
        let now = self.history.steps_done();
        (steps_done..now).try_for_each(|_| self.undo())?;
        (now..steps_done).try_for_each(|_| self.redo())
    }

    /// Undoes the steps after the first `kept`, and forgets them. Returns false, and does nothing,
    /// if undo no longer reaches that far.
    pub fn take_back_steps_after(&mut self, kept: usize) -> Result<bool> {
        let Some(steps_done) = kept.checked_sub(self.history.dropped_steps()) else {
            return Ok(false);
        };
        if steps_done < self.history.steps_done() {
            self.go_to_step(steps_done)?;
            self.editor()?.forget_undone_steps()?;
            self.history.forget_undone();
        }
        Ok(true)
    }

    fn move_in_history(&mut self, direction: Direction) -> Result<()> {
        self.end_restyling();
        let Some(step) = self.history.next(direction) else { return Ok(()) };
        let changes_voxels = step.changes_voxels();
        let changes_file = step.source_to_restore.is_some();
        match (step.label_layer, step.removed_layer, direction) {
            (Some(id), ..) => self.activate_label_layer(id)?,
            (_, Some(id), Direction::Undo) => self.restore_layer(id)?,
            (_, Some(id), Direction::Redo) => self.set_layer_aside(id)?,
            (None, None, _) => {}
        }
        if changes_voxels {
            self.swap_voxels(direction)?;
        }
        if let Some(step) = self.history.next(direction) {
            if !step.styles_to_restore.is_empty() {
                self.labels.active_mut().names.swap(&mut step.styles_to_restore);
            }
            if let Some(source) = &mut step.source_to_restore {
                self.labels.swap_source(source);
            }
        }
        self.history.advance(direction);
        if changes_file {
            self.journal_layer_afresh(self.labels.active().id);
        }
        self.drop_unreachable_steps();
        Ok(())
    }

    fn swap_voxels(&mut self, direction: Direction) -> Result<()> {
        let editor = self.editor()?;
        let (done, undone) = editor.history().split_at(editor.steps_done());
        let step = match direction {
            Direction::Undo => done.last(),
            Direction::Redo => undone.first(),
        };
        let written = step.map(WrittenBricks::of_step).unwrap_or_default();
        let changes = match direction {
            Direction::Undo => editor.undo()?,
            Direction::Redo => editor.redo()?,
        };
        self.note_changes(changes);
        self.journal_bricks(written);
        Ok(())
    }
}
