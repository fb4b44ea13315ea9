//! Transactions and history.

use voxcarve_volume::Progress;

use super::Editor;
use super::all_frames::{edit_every_frame, spans_frames};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::history::History;
use crate::{Changes, Edit, Frames, HistoryBudget, Layer, Step};

impl Editor {
    /// Applies an edit as one step. If it fails, nothing is changed.
    pub fn apply(&mut self, edit: &Edit) -> Result<Changes> {
        self.require_no_transaction()?;
        self.write(|engine, history| {
            // Even without history, a later frame's failure must take back the frames before it.
            engine.keeps_copies_anyway = spans_frames(engine, edit);
            let applied = apply(engine, history, edit);
            engine.keeps_copies_anyway = false;
            match applied {
                Ok(step) => engine.written.changed = step.map_or(0, |step| step.changed),
                Err(error) => return engine.roll_back().and(Err(error)),
            }
            Ok(())
        })
    }

    /// Opens a transaction, which is one step however many updates it takes.
    ///
    /// ```
    /// # use voxcarve_edit::volume::{Encoding, Grid, Volume};
    /// # use voxcarve_edit::{Action, Edit, Editor, Options, Region};
    /// # let ramp = Volume::from_fn(Grid::with_spacing([100, 1, 1], [1.0; 3])?, Encoding::U8, |[x, ..]| x as f64);
    /// # let mut editor = Editor::from_volume(ramp, Options::default())?;
    /// let threshold = |level| Edit::new("Threshold", !Region::at_least(level), Action::Set(0.0));
    /// editor.begin()?;
    /// assert_eq!(editor.update(&threshold(90.0))?.changed, 89);
    /// assert_eq!(editor.update(&threshold(10.0))?.changed, 9); // The slider went back.
    /// editor.commit()?;
    /// assert_eq!(editor.history().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn begin(&mut self) -> Result<()> {
        self.require_history("a transaction")?;
        self.require_no_transaction()?;
        self.in_transaction = true;
        Ok(())
    }

    /// Shows this edit of the voxels as they were at [`Self::begin`], in place of the last update.
    ///
    /// For a brush, pass the whole stroke so far. If it has only gained points, just the new
    /// segments are applied, with the same result. If this fails, the last update still stands.
    pub fn update(&mut self, edit: &Edit) -> Result<Changes> {
        self.require_transaction()?;
        let changes = self.write(|engine, history| update(engine, history, edit));
        self.background.forget_outcome();
        changes
    }

    /// Ends the transaction and keeps its last update. If that changed nothing, there is no step.
    /// If this fails, the transaction is still open.
    ///
    /// An update for [`Frames::All`] edits only the shown frame. The others are edited here, and
    /// [`Step::bricks`] says where. If one of them fails, the update is taken back too.
    pub fn commit(&mut self) -> Result<Option<Step>> {
        self.require_transaction()?;
        self.finish_background();
        self.background.take_failure()?;
        self.in_transaction = false;
        self.run(commit).inspect_err(|_| self.in_transaction = true)
    }

    /// Ends the transaction, if there is one, and puts the voxels back.
    pub fn cancel(&mut self) -> Result<Changes> {
        self.background.stop();
        self.in_transaction = false;
        let changes = self.write(|engine, _| engine.roll_back());
        self.background.forget_outcome();
        changes.inspect_err(|_| self.in_transaction = true)
    }

    /// Lets edits on the caller's thread report to `progress` from now on, and be cancelled by it.
    #[doc(hidden)]
    pub fn report_to(&mut self, progress: Progress) {
        self.finish_background();
        super::lock(&self.engine).progress = progress;
    }

    /// Whether a transaction is open.
    pub fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    /// Undoes the last step, if there is one, and shows its frame.
    pub fn undo(&mut self) -> Result<Changes> {
        self.require_no_transaction()?;
        self.write(|engine, history| history.undo(engine))
    }

    /// Does the next undone step again, if there is one, and shows its frame.
    pub fn redo(&mut self) -> Result<Changes> {
        self.require_no_transaction()?;
        self.write(|engine, history| history.redo(engine))
    }

    /// Drops the steps that are undone, for a caller that has made a step of its own in their place.
    #[doc(hidden)]
    pub fn forget_undone_steps(&mut self) -> Result<()> {
        if self.steps_done() == self.history().len() {
            return Ok(());
        }
        self.run(|engine, history| {
            history.forget_undone(engine);
            Ok(())
        })
    }

    /// The steps that are done, oldest first, and then those that are undone.
    pub fn history(&self) -> &[Step] {
        self.history.steps()
    }

    /// How many steps of [`Self::history`] are done.
    pub fn steps_done(&self) -> usize {
        self.history.done()
    }

    /// How many steps have been dropped to stay within the budget.
    pub fn dropped_steps(&self) -> usize {
        self.history.dropped()
    }

    /// How much of each budget is in use.
    pub fn history_used(&self) -> HistoryBudget {
        self.history.used()
    }

    /// Changes the budget, compressing and dropping steps to fit it.
    pub fn set_history_budget(&mut self, budget: HistoryBudget) -> Result<()> {
        self.require_history("a budget")?;
        self.run(|engine, history| {
            history.budget = Some(budget);
            history.fit_budget(engine);
            Ok(())
        })
    }

    pub(super) fn require_history(&self, what: &'static str) -> Result<()> {
        self.history.budget.map(drop).ok_or(Error::NoHistory(what))
    }

    pub(super) fn require_transaction(&self) -> Result<()> {
        if self.in_transaction {
            Ok(())
        } else {
            Err(Error::WrongState("no transaction is open; call begin first"))
        }
    }

    pub(super) fn require_no_transaction(&self) -> Result<()> {
        if self.in_transaction {
            Err(Error::WrongState("a transaction is open; commit or cancel it first"))
        } else {
            Ok(())
        }
    }
}

pub(super) fn update(engine: &mut Engine, history: &mut History, edit: &Edit) -> Result<()> {
    let progress = match spans_frames(engine, edit) {
        true => engine.progress.stage(engine.frames.shown(), engine.frames.count()),
        false => engine.progress.clone(),
    };
    history.making_room(engine, |_, engine| engine.update(edit, &progress))
}

fn apply(engine: &mut Engine, history: &mut History, edit: &Edit) -> Result<Option<Step>> {
    // An edit of labels on all frames starts from the first, so the shown one has no part yet.
    if edit.action.layer() == Layer::Scan || !spans_frames(engine, edit) {
        update(engine, history, edit)?;
    }
    make_step(engine, history, edit.clone())
}

fn commit(engine: &mut Engine, history: &mut History) -> Result<Option<Step>> {
    match engine.draft_edit()?.cloned() {
        Some(edit) => make_step(engine, history, edit),
        None => engine.roll_back().map(|()| None),
    }
}

fn make_step(engine: &mut Engine, history: &mut History, mut edit: Edit) -> Result<Option<Step>> {
    let patches = if spans_frames(engine, &edit) {
        edit_every_frame(engine, history, &edit).inspect_err(|_| engine.mark_withdrawn())?
    } else {
        if engine.frames.count() > 1 {
            edit.frames = Some(Frames::One(engine.frames.shown()));
        }
        vec![engine.commit_draft()]
    };
    Ok(history.push(engine, &edit.name.clone(), Some(edit), patches))
}
