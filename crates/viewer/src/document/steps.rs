//! Everything that moves a document's history.

use anyhow::Result;
use voxcarve_edit::{Changes, Edit, Editor, HistoryBudget, Layer, Step};
use voxcarve_io::LabelFile;
use voxcarve_volume::Texels;

use super::ledger::Touched;
use super::{Document, Entry, Voxels};

impl Document {
    /// The steps that can be undone, and then those that can be redone.
    pub fn history(&self) -> &[Step] {
        self.attached().map_or(&[], |editor| editor.history())
    }

    /// How many of [`Self::history`] are done.
    pub fn steps_done(&self) -> usize {
        self.attached().map_or(0, |editor| editor.steps_done())
    }

    /// Every step that is done, including those too old to undo.
    pub fn all_steps_done(&self) -> &[Entry] {
        self.ledger.done()
    }

    /// How many steps are done but too old to undo.
    pub fn dropped_steps(&self) -> usize {
        self.ledger.done().len().saturating_sub(self.steps_done())
    }

    pub fn in_transaction(&self) -> bool {
        self.attached().is_some_and(|editor| editor.in_transaction())
    }

    pub fn set_history_budget(&mut self, budget: HistoryBudget) -> Result<()> {
        self.options = self.options.with_history(budget);
        if let Voxels::Attached(editor) = &mut self.voxels {
            editor.set_history_budget(budget)?;
        }
        Ok(())
    }

    pub(crate) fn commit(&mut self) -> Result<Option<Step>> {
        let step = self.editor()?.commit()?;
        if let Some(step) = &step {
            self.record(&step.name, step.edit.clone(), Touched::by(step));
        }
        Ok(step)
    }

    fn record(&mut self, name: &str, edit: Option<Edit>, changed: Vec<Touched>) {
        self.ledger.record(name, edit, &changed);
        self.journal(changed);
    }

    pub(crate) fn undo(&mut self) -> Result<Changes> {
        let Some(step) = self.history()[..self.steps_done()].last() else {
            return Ok(Changes::default());
        };
        let bricks = Touched::by(step);
        let changes = self.editor()?.undo()?;
        self.ledger.undo();
        self.journal(bricks);
        Ok(changes)
    }

    pub(crate) fn redo(&mut self) -> Result<Changes> {
        let Some(step) = self.history().get(self.steps_done()) else {
            return Ok(Changes::default());
        };
        let bricks = Touched::by(step);
        let changes = self.editor()?.redo()?;
        self.ledger.redo();
        self.journal(bricks);
        Ok(changes)
    }

    /// Replaces a layer's voxels in the frame shown, as one step.
    pub(crate) fn write(&mut self, name: &str, layer: Layer, texels: &Texels) -> Result<Changes> {
        let bounds = self.grid().bounds();
        let editor = self.editor()?;
        // A step too large for history is dropped at once, so it cannot be looked up there.
        let steps_made = |editor: &Editor| editor.steps_done() + editor.dropped_steps();
        let (before, frame) = (steps_made(editor), editor.frame());
        let changes = editor.write_box(name, layer, &bounds, texels)?;
        if steps_made(editor) > before {
            let written = if layer == Layer::Scan { &changes.scan } else { &changes.labels };
            self.record(name, None, vec![Touched { layer, frame, bricks: written.bricks.clone() }]);
        }
        Ok(changes)
    }

    /// Replaces the label layer by a file's, as one step.
    pub(crate) fn load_labels(&mut self, file: LabelFile, values: Vec<u16>) -> Result<Changes> {
        self.ensure_labels()?;
        let changes = self.write("Load labels", Layer::Labels, &values.into())?;
        self.adopt_label_file(file);
        Ok(changes)
    }
}
