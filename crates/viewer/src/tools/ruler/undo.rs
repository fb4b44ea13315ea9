//! Earlier states of the measurements. They are no steps of the document's history, which would
//! then count a look with the ruler as an edit of the scan.

use voxcarve_canvas::Measurement;

use crate::tools::tool::ToolContext;

const MOST_STATES: usize = 200;

#[derive(Default)]
pub(super) struct UndoStack {
    earlier: Vec<State>,
    /// The next to redo is last.
    undone: Vec<State>,
}

struct State {
    measurements: Vec<Measurement>,
    /// How many edits of the document came before the change, so that Undo and Redo take edits and
    /// measurements in the order in which they were made.
    edits_before: usize,
}

fn edits_done(context: &ToolContext) -> usize {
    let history = context.canvas.document.history();
    history.dropped_steps() + history.steps_done()
}

impl UndoStack {
    /// Notes a change from these measurements.
    pub fn record(&mut self, measurements: Vec<Measurement>, context: &ToolContext) {
        if self.earlier.len() == MOST_STATES {
            self.earlier.remove(0);
        }
        self.earlier.push(State { measurements, edits_before: edits_done(context) });
        self.undone.clear();
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Whether the last change is later than the document's last edit.
    pub fn is_next_to_undo(&self, context: &ToolContext) -> bool {
        self.earlier.last().is_some_and(|state| state.edits_before >= edits_done(context))
    }

    pub fn is_next_to_redo(&self, context: &ToolContext) -> bool {
        let history = context.canvas.document.history();
        let has_undone_edits = history.steps_done() < history.steps().len();
        let is_next =
            |state: &State| !has_undone_edits || state.edits_before <= edits_done(context);
        self.undone.last().is_some_and(is_next)
    }

    pub fn undo(&mut self, context: &mut ToolContext) {
        self.undone.extend(self.earlier.pop().map(|state| state.swapped_in(context)));
    }

    pub fn redo(&mut self, context: &mut ToolContext) {
        self.earlier.extend(self.undone.pop().map(|state| state.swapped_in(context)));
    }
}

impl State {
    /// Returns the state that it replaces.
    fn swapped_in(mut self, context: &mut ToolContext) -> Self {
        std::mem::swap(&mut self.measurements, context.measurements);
        self
    }
}
