//! Edits. Every write ends in `note_changes` and `record`, which are where the views, history
//! and the journal hear of it.

use voxcarve_edit::{Action, Changes, Edit, Editor, Frames, HistoryBudget, Layer};
use voxcarve_volume::{Progress, Texels, VoxelBox};

use super::Document;
use crate::error::Result;
use crate::history::{History, Step};
use crate::label_names::StylesToRestore;
use crate::layers::WrittenBricks;

impl Document {
    /// The steps since the document was opened.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The box around all that the edits in effect have cut, in any frame.
    pub fn cut_bounds(&self) -> VoxelBox {
        self.history.cut_bounds().union(&self.open_cut.bounds)
    }

    /// Changes how much memory undo may take, dropping old steps to fit.
    pub fn set_history_budget(&mut self, budget: HistoryBudget) -> Result<()> {
        self.voxels.set_history_budget(budget)?;
        self.drop_unreachable_steps();
        Ok(())
    }

    /// Makes an edit as one step, and returns how many voxels it changed.
    pub fn apply(&mut self, edit: &Edit) -> Result<u64> {
        if self.voxels.keeps_history() {
            self.update(edit)?;
            return self.commit();
        }
        let applied = self.editor_for(edit)?.apply(edit);
        let changes = applied.map_err(|error| self.with_label_numbers(error.into()))?;
        self.open_cut.follow(edit);
        let changed = self.note_changes(changes);
        let cut = self.open_cut.end();
        let mut step = Step { name: edit.name.clone(), changed, cut, ..Step::default() };
        step.wrote[edit.action.layer()] = changed > 0;
        step.styles_to_restore = self.list_labels_made_by(edit);
        self.record(step, Vec::new());
        Ok(changed)
    }

    /// Lets the edits that `work` makes report to `progress`, and be cancelled by it.
    pub fn reporting_to<T>(&mut self, progress: Progress, work: impl FnOnce(&mut Self) -> T) -> T {
        self.report_to(progress);
        let outcome = work(self);
        self.report_to(Progress::default());
        outcome
    }

    fn report_to(&mut self, progress: Progress) {
        if let Some(editor) = self.voxels.started_mut() {
            editor.report_to(progress.clone());
        }
        self.progress = progress;
    }

    /// Whether an edit is shown that is neither committed nor cancelled.
    pub fn in_transaction(&self) -> bool {
        self.started_editor().is_some_and(Editor::in_transaction)
    }

    /// Makes the open transaction be this edit, opening one if there is none. Returns how many
    /// voxels now differ from its start. A failure cancels the transaction.
    pub fn update(&mut self, edit: &Edit) -> Result<u64> {
        let revised = self.revise(edit);
        revised.inspect_err(|_| self.cancel_after_failure())
    }

    /// As [`Self::update`], but after a failure the last update still stands.
    pub fn revise(&mut self, edit: &Edit) -> Result<u64> {
        let updated = self.transaction_for(edit).and_then(|editor| Ok(editor.update(edit)?));
        let changes = updated.map_err(|error| self.with_label_numbers(error))?;
        Ok(self.note_changes(changes))
    }

    /// As [`Self::update`], but what runs on the CPU runs on another thread, and [`Self::poll`] gives
    /// the result.
    pub fn update_in_background(&mut self, edit: Edit) -> Result<()> {
        let started =
            self.transaction_for(&edit).and_then(|editor| Ok(editor.update_in_background(edit)?));
        self.cancel_on_error(started)
    }

    /// The result of a background update, once it is there. An update that was stopped through its
    /// progress gives `None` too, and leaves the transaction open.
    pub fn poll(&mut self) -> Result<Option<u64>> {
        match self.voxels.started_mut().and_then(Editor::poll) {
            None | Some(Err(voxcarve_edit::Error::Cancelled)) => Ok(None),
            Some(updated) => {
                let changes = self.cancel_on_error(updated.map_err(Into::into))?;
                Ok(Some(self.note_changes(changes)))
            }
        }
    }

    /// How far a background update has come, and the way to stop it. `None` if none is running.
    pub fn background_progress(&self) -> Option<Progress> {
        self.started_editor()?.progress()
    }

    /// Ends the open transaction as one step, or as none if it changed nothing. Returns how many
    /// voxels it changed.
    pub fn commit(&mut self) -> Result<u64> {
        if !self.in_transaction() {
            return Ok(0);
        }
        let cut = self.open_cut.end();
        let committed = self.voxels.editor_of_scan()?.commit().map_err(Into::into);
        let Some(committed) = self.cancel_on_error(committed)? else { return Ok(0) };
        let written = WrittenBricks::of_step(&committed);
        let voxcarve_edit::Step { name, edit, changed, .. } = committed;
        // The commit has only now edited the other frames, and each of them painted the labels.
        if edit.as_ref().is_some_and(paints_from_all_frames) {
            self.note_whole_layer(Layer::Labels);
        }
        let styles_to_restore =
            edit.as_ref().map(|edit| self.list_labels_made_by(edit)).unwrap_or_default();
        self.record(
            Step { name, edit, changed, cut, styles_to_restore, ..Step::default() },
            written,
        );
        Ok(changed)
    }

    /// Takes back the open transaction, if there is one.
    pub fn cancel(&mut self) -> Result<()> {
        self.open_cut.end();
        if self.in_transaction() {
            let changes = self.voxels.editor_of_scan()?.cancel()?;
            self.note_changes(changes);
        }
        Ok(())
    }

    /// Shows another frame of the scan, with its edits.
    pub fn show_frame(&mut self, frame: usize) -> Result<()> {
        if frame == self.frame() {
            return Ok(());
        }
        if self.is_colour() {
            self.voxels.load_frame(frame)?;
            self.note_whole_layer(Layer::Scan);
        } else {
            let changes = self.editor()?.show_frame(frame)?;
            self.note_changes(changes);
        }
        Ok(())
    }

    fn editor_for(&mut self, edit: &Edit) -> Result<&mut Editor> {
        if edit.action.layer() == Layer::Scan || self.is_colour() {
            self.check_editable()?;
        }
        self.give_volumes_to_editor(edit)?;
        self.voxels.editor_of_scan()?.report_to(self.progress.clone());
        if !edit.uses_labels() {
            return self.voxels.editor_of_scan();
        }
        self.ensure_labels()?;
        match &edit.action {
            Action::Paint(label) => self.list_label(*label),
            Action::GrowLabels(growth) => {
                growth.labels.iter().for_each(|&label| self.list_label(label))
            }
            _ => {}
        }
        self.plan_islands(edit)?;
        self.editor()
    }

    /// Lists the labels whose numbers an edit chose as it ran. Returns what would unlist them.
    fn list_labels_made_by(&mut self, edit: &Edit) -> StylesToRestore {
        if !matches!(edit.action, Action::SplitIslands { .. }) {
            return StylesToRestore::new();
        }
        // The voxels are written, so the step must be recorded even if this fails.
        let extents = self.label_extents().unwrap_or_else(|error| {
            log::warn!("the new labels could not be listed: {error}");
            Default::default()
        });
        self.number_islands(&extents.iter().map(|extent| extent.label).collect());
        let names = &mut self.labels.active_mut().names;
        let unlisted = extents.iter().map(|extent| extent.label).filter(|&n| !names.is_listed(n));
        let styles = unlisted.map(|label| (label, Some(names.style(label)))).collect();
        names.replace(styles)
    }

    fn transaction_for(&mut self, edit: &Edit) -> Result<&mut Editor> {
        self.open_cut.follow(edit);
        let editor = self.editor_for(edit)?;
        if !editor.in_transaction() {
            editor.begin()?;
        }
        Ok(editor)
    }

    fn cancel_on_error<T>(&mut self, result: Result<T>) -> Result<T> {
        if result.is_err() {
            self.cancel_after_failure();
        }
        result.map_err(|error| self.with_label_numbers(error))
    }

    /// Only logs a failure to cancel, so that the caller reports the error that came first.
    fn cancel_after_failure(&mut self) {
        if let Err(error) = self.cancel() {
            log::warn!("a failed edit could not be taken back: {error}");
        }
    }

    /// Replaces a layer's voxels in the frame shown. Returns the step and its bricks, for the caller
    /// to add to and to record.
    pub(super) fn overwrite(
        &mut self,
        name: &str,
        layer: Layer,
        texels: &Texels,
    ) -> Result<(Step, Vec<WrittenBricks>)> {
        let bounds = self.grid().bounds();
        let frame = if layer == Layer::Scan { self.frame() } else { 0 };
        let editor = self.editor()?;
        // A step too large for the budget is dropped at once, so it cannot be looked up afterwards.
        let steps_made = |editor: &Editor| editor.steps_done() + editor.dropped_steps();
        let steps_before = steps_made(editor);
        let changes = editor.write_box(name, layer, &bounds, texels)?;
        let mut written = Vec::new();
        if steps_made(editor) > steps_before {
            let bricks = changes.layer(layer).bricks.clone();
            written.push(WrittenBricks { layer, frame, bricks });
        }
        // Nothing says how these voxels came about, so they may have been cut.
        let cut = changes.scan.bounds;
        let changed = self.note_changes(changes);
        Ok((Step { name: name.to_owned(), changed, cut, ..Step::default() }, written))
    }

    /// Notes what the editor wrote, for the views. Returns how many voxels that changed.
    pub(super) fn note_changes(&mut self, mut changes: Changes) -> u64 {
        let changed = changes.changed;
        self.open_cut.note_write(&changes.scan.bounds);
        self.differences.forget(&changes.labels.bounds);
        if !changes.is_empty() {
            self.redraw.revision += 1;
            // Only a texture's reader needs the bricks, and merging them takes time.
            if self.texture(Layer::Scan).is_none() {
                changes.scan.bricks.clear();
                changes.labels.bricks.clear();
            }
            self.redraw.unseen.merge(changes);
        }
        changed
    }

    pub(super) fn note_whole_layer(&mut self, layer: Layer) {
        let mut changes = Changes::default();
        let whole = match layer {
            Layer::Scan => &mut changes.scan,
            Layer::Labels => &mut changes.labels,
        };
        whole.bounds = self.grid().bounds();
        whole.bricks = self.every_brick();
        self.note_changes(changes);
    }

    pub(super) fn every_brick(&self) -> Vec<u32> {
        (0..self.grid().bricks().total() as u32).collect()
    }

    /// Adds a step to history and to the journal, unless it changed nothing.
    pub(super) fn record(&mut self, mut step: Step, written: Vec<WrittenBricks>) {
        for part in &written {
            step.wrote[part.layer] = true;
        }
        if step.wrote.labels || !step.styles_to_restore.is_empty() {
            step.label_layer = Some(self.labels.active().id);
        } else if !step.wrote.scan && step.removed_layer.is_none() {
            return;
        }
        log::debug!("step {:?} changed {} voxels", step.name, step.changed);
        self.end_restyling();
        // A step with voxels has made the editor drop its undone steps already.
        if let Some(Err(error)) = self.voxels.started_mut().map(Editor::forget_undone_steps) {
            log::warn!("undone steps could not be freed: {error}");
        }
        self.history.push(step);
        self.drop_unreachable_steps();
        self.journal_bricks(written);
    }

    pub(super) fn journal_bricks(&mut self, written: Vec<WrittenBricks>) {
        if let Some(journal) = &mut self.journal {
            journal.note_bricks(written, self.labels.active().id);
        }
    }

    pub(super) fn drop_unreachable_steps(&mut self) {
        if let Some(editor) = self.voxels.started() {
            self.history.drop_unreachable_steps(editor);
        }
        let steps = self.history.steps();
        self.labels.drop_removed(|id| steps.iter().any(|step| step.removed_layer == Some(id)));
    }
}

fn paints_from_all_frames(edit: &Edit) -> bool {
    edit.frames == Some(Frames::All) && edit.action.layer() == Layer::Labels
}
