//! The one list of steps since a document was opened.
//!
//! A step may change voxels, names and colours, or both, or remove a label layer. The editor stores
//! the voxels of the most recent steps, within its budget, and so decides how far back undo reaches.
//! Older steps stay listed here, since they are still unsaved work and belong in an exported recipe.

use std::collections::BTreeMap;
use std::ops::Range;

use voxcarve_edit::{Edit, Editor};
use voxcarve_volume::VoxelBox;

use crate::label_layer::{LabelLayerId, LabelSource};
use crate::label_names::StylesToRestore;
use crate::layers::{DocumentLayer, PerLayer};

/// Identifies a step. The id of the last step to write a layer serves as that layer's version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StepId(u64);

/// One entry of history.
#[derive(Debug, Default)]
pub struct Step {
    /// What to call it.
    pub name: String,
    /// The edit that makes it again, if a recipe can hold it.
    pub edit: Option<Edit>,
    /// How many voxels it changed, over all frames.
    pub changed: u64,
    /// The layers whose voxels it changed.
    pub(crate) wrote: PerLayer<bool>,
    /// The box around what it cut and, once it is in history, what the steps before it cut.
    pub(crate) cut: VoxelBox,
    pub(crate) styles_to_restore: StylesToRestore,
    /// The label layer whose voxels or names it changed.
    pub(crate) label_layer: Option<LabelLayerId>,
    /// If the step loaded a file, the source that undo or redo swaps into that layer.
    pub(crate) source_to_restore: Option<Box<LabelSource>>,
    pub(crate) removed_layer: Option<LabelLayerId>,
    /// For each layer that has been written, the last step to do so, up to and including this one.
    pub(crate) last_writers: BTreeMap<DocumentLayer, StepId>,
}

impl Step {
    /// Whether it changed voxels, and not only names and colours.
    pub fn changes_voxels(&self) -> bool {
        self.wrote.scan || self.wrote.labels
    }

    /// The label layer whose voxels or names it changed, if any.
    pub fn label_layer(&self) -> Option<LabelLayerId> {
        self.label_layer
    }
}

/// A document's steps.
#[derive(Default)]
pub struct History {
    /// Those that are done, and then those that are undone.
    steps: Vec<Step>,
    done: usize,
    /// How many of the first steps are too old to undo.
    dropped: usize,
    /// The indices of the steps that changed voxels, which are the ones that the editor knows of.
    voxel_steps: Vec<usize>,
    last_id: u64,
}

impl History {
    /// The steps that can be undone, and then those that can be redone.
    pub fn steps(&self) -> &[Step] {
        &self.steps[self.dropped..]
    }

    /// How many of [`Self::steps`] are done.
    pub fn steps_done(&self) -> usize {
        self.done - self.dropped
    }

    /// How many steps are done but too old to undo.
    pub fn dropped_steps(&self) -> usize {
        self.dropped
    }

    /// Every step that is done, including those too old to undo.
    pub fn all_steps_done(&self) -> &[Step] {
        &self.steps[..self.done]
    }

    pub(crate) fn last_writer(&self, layer: DocumentLayer) -> StepId {
        let last = self.all_steps_done().last();
        last.and_then(|step| step.last_writers.get(&layer)).copied().unwrap_or_default()
    }

    pub(crate) fn cut_bounds(&self) -> VoxelBox {
        self.all_steps_done().last().map(|step| step.cut).unwrap_or_default()
    }

    /// Adds a step in place of any that are undone.
    pub(crate) fn push(&mut self, mut step: Step) {
        self.forget_undone();
        self.last_id += 1;
        step.cut = step.cut.union(&self.cut_bounds());
        if let Some(last) = self.all_steps_done().last() {
            step.last_writers.clone_from(&last.last_writers);
        }
        if step.wrote.scan {
            step.last_writers.insert(DocumentLayer::Scan, StepId(self.last_id));
        }
        if let Some(id) = step.label_layer.filter(|_| step.wrote.labels) {
            step.last_writers.insert(DocumentLayer::Labels(id), StepId(self.last_id));
        }
        if step.changes_voxels() {
            self.voxel_steps.push(self.done);
        }
        self.steps.push(step);
        self.done += 1;
    }

    pub(crate) fn forget_undone(&mut self) {
        self.truncate(self.done);
    }

    pub(crate) fn next(&mut self, direction: Direction) -> Option<&mut Step> {
        match direction {
            Direction::Undo => self.steps[self.dropped..self.done].last_mut(),
            Direction::Redo => self.steps.get_mut(self.done),
        }
    }

    /// Moves over the step that [`Self::next`] gave.
    pub(crate) fn advance(&mut self, direction: Direction) {
        match direction {
            Direction::Undo => self.done -= 1,
            Direction::Redo => self.done += 1,
        }
    }

    /// When the editor drops a step's voxels, undo and redo can no longer pass that step.
    pub(crate) fn drop_unreachable_steps(&mut self, editor: &Editor) {
        self.keep_reachable(editor.steps_done(), editor.history().len() - editor.steps_done());
    }

    fn keep_reachable(&mut self, undoable: usize, redoable: usize) {
        let present = self.voxel_steps.partition_point(|&index| index < self.done);
        let stored: Range<usize> = present.saturating_sub(undoable)..present + redoable;
        if let Some(&lost) = self.voxel_steps[..stored.start].last() {
            self.dropped = lost + 1;
        }
        if let Some(&lost) = self.voxel_steps.get(stored.end) {
            self.truncate(lost);
        }
    }

    fn truncate(&mut self, length: usize) {
        self.steps.truncate(length);
        self.voxel_steps.truncate(self.voxel_steps.partition_point(|&index| index < length));
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Capitals change voxels, and small letters only names.
    fn history_of(steps: &str) -> History {
        let mut history = History::default();
        for letter in steps.chars() {
            let wrote = PerLayer { scan: letter.is_uppercase(), labels: false };
            history.push(Step { name: letter.to_string(), wrote, ..Step::default() });
        }
        history
    }

    fn names(history: &History) -> String {
        history.steps().iter().map(|step| step.name.as_str()).collect()
    }

    #[test]
    fn undo_reaches_back_to_the_last_step_whose_voxels_are_gone() {
        let mut history = history_of("aBcDe");
        history.keep_reachable(2, 0);
        assert_eq!(names(&history), "aBcDe");
        history.keep_reachable(1, 0);
        assert_eq!(names(&history), "cDe");
        assert_eq!(history.all_steps_done().len(), 5);
    }

    #[test]
    fn redo_reaches_up_to_the_first_step_whose_voxels_are_gone() {
        let mut history = history_of("AbCd");
        (0..4).for_each(|_| history.advance(Direction::Undo));
        history.keep_reachable(0, 1);
        assert_eq!(names(&history), "Ab");
    }

    #[test]
    fn a_new_name_writes_neither_layer() {
        let last_writer = |steps| history_of(steps).last_writer(DocumentLayer::Scan);
        assert_eq!(last_writer("Ab"), last_writer("A"));
        assert_ne!(last_writer("AB"), last_writer("A"));
    }
}
