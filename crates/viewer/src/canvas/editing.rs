//! Changing the document, and telling the views what changed.

use anyhow::Result;
use voxcarve_edit::{Changes, Edit, Layer, Step};
use voxcarve_io::LabelFile;
use voxcarve_volume::Texels;

use super::Canvas;

impl Canvas {
    /// Makes the open transaction be this edit, opening one if there is none. Returns how many
    /// voxels now differ from its start. A failure cancels the transaction.
    pub fn update(&mut self, edit: &Edit) -> Result<u64> {
        let changes = self.begin(edit).and_then(|()| Ok(self.document.editor()?.update(edit)?));
        self.show_update(changes)
    }

    /// Like [`Self::update`], but [`Self::poll`] gives the result.
    pub fn update_in_background(&mut self, edit: Edit) -> Result<()> {
        let started = (self.begin(&edit))
            .and_then(|()| Ok(self.document.editor()?.update_in_background(edit)?));
        self.cancel_on_error(started)
    }

    /// The result of a background update, once it is there. An update that was stopped through its
    /// progress gives `Ok(None)` too, and leaves the transaction open.
    pub fn poll(&mut self) -> Result<Option<u64>> {
        match self.document.editor()?.poll() {
            None | Some(Err(voxcarve_edit::Error::Cancelled)) => Ok(None),
            Some(changes) => self.show_update(changes.map_err(Into::into)).map(Some),
        }
    }

    fn begin(&mut self, edit: &Edit) -> Result<()> {
        if edit.action.layer() == Layer::Scan {
            self.document.check_editable()?;
        }
        if edit.uses_labels() {
            self.ensure_labels()?;
        }
        if !self.document.in_transaction() {
            self.document.editor()?.begin()?;
        }
        Ok(())
    }

    fn show_update(&mut self, changes: Result<Changes>) -> Result<u64> {
        let changes = self.cancel_on_error(changes)?;
        self.show(&changes).map(|()| changes.changed)
    }

    fn cancel_on_error<T>(&mut self, result: Result<T>) -> Result<T> {
        // The first error is the cause; a device that is lost cannot cancel either.
        result.inspect_err(|_| drop(self.cancel()))
    }

    /// Ends the open transaction as one step of history, or as none if it changed nothing.
    pub fn commit(&mut self) -> Result<Option<Step>> {
        if !self.document.in_transaction() {
            return Ok(None);
        }
        let committed = self.document.commit();
        self.cancel_on_error(committed)
    }

    /// Takes back the open transaction, if there is one.
    pub fn cancel(&mut self) -> Result<()> {
        if self.document.in_transaction() {
            let editor = self.document.editor()?;
            editor.progress().inspect(|progress| progress.cancel());
            let changes = editor.cancel()?;
            self.show(&changes)?;
        }
        Ok(())
    }

    /// One whole step.
    pub fn apply(&mut self, edit: &Edit) -> Result<Option<Step>> {
        self.update(edit)?;
        self.commit()
    }

    pub fn undo(&mut self) -> Result<()> {
        let changes = self.document.undo()?;
        self.show(&changes)
    }

    pub fn redo(&mut self) -> Result<()> {
        let changes = self.document.redo()?;
        self.show(&changes)
    }

    /// Undoes or redoes until this many steps of the history are done.
    pub fn go_to_step(&mut self, steps_done: usize) -> Result<()> {
        let now = self.document.steps_done();
        (steps_done..now).try_for_each(|_| self.undo())?;
        (now..steps_done).try_for_each(|_| self.redo())
    }

    pub fn show_frame(&mut self, frame: usize) -> Result<()> {
        let changes = self.document.show_frame(frame)?;
        self.show(&changes)
    }

    /// Makes an empty label layer if there is none.
    pub fn ensure_labels(&mut self) -> Result<()> {
        if self.document.label_texture().is_none() {
            self.document.ensure_labels()?;
            self.scene.set_labels(self.document.label_texture().map(|labels| labels.name()))?;
        }
        Ok(())
    }

    /// Replaces the label layer by what [`LabelFile::open`] read, as one step.
    pub fn load_labels(&mut self, file: LabelFile, values: Vec<u16>) -> Result<()> {
        self.ensure_labels()?;
        let changes = self.document.load_labels(file, values)?;
        self.show(&changes)
    }

    /// Replaces a layer's voxels in the frame shown, as one step.
    pub fn write(&mut self, name: &str, layer: Layer, texels: &Texels) -> Result<()> {
        let changes = self.document.write(name, layer, texels)?;
        self.show(&changes)
    }

    fn show(&mut self, changes: &Changes) -> Result<()> {
        if !changes.scan.bounds.is_empty() {
            self.scene.invalidate(&changes.scan.bounds, &changes.scan.bricks);
            self.revision += 1;
        }
        if !changes.labels.bounds.is_empty() {
            self.scene.invalidate_labels(&changes.labels.bounds, &changes.labels.bricks);
            self.revision += 1;
        }
        match &self.opened {
            Some((frame, _)) if *frame != self.document.frame() => self.highlight_differences(true),
            _ => Ok(()),
        }
    }
}
