//! Edits, gestures and history.

use std::path::PathBuf;

use pyo3::prelude::*;
use voxcarve_document::NumberedRecipe;
use voxcarve_edit::Changes;

use super::{Document, WithoutGl};
use crate::changes::{Written, written};
use crate::error::{Error, RecipeError, document_error, document_refusal, raised};
use crate::masks::{Masks, set_document_masks};
use crate::pool::{OnProgress, in_own_pool, watched};
use crate::recipe::parse_numbered_recipe;
use crate::voxels::PlacedArray;

/// Each edit's name and count of changed voxels, and what all of them wrote.
type Applied = (Vec<(String, u64)>, Written);

#[pyfunction]
pub fn apply_json(
    py: Python<'_>,
    document: &Document,
    recipe: &str,
    masks: Masks,
    on_progress: OnProgress,
) -> PyResult<Applied> {
    apply(py, document, &parse_numbered_recipe(recipe)?, masks, &on_progress)
}

#[pyfunction]
pub fn apply_file(
    py: Python<'_>,
    document: &Document,
    path: PathBuf,
    on_progress: OnProgress,
) -> PyResult<Applied> {
    let recipe = NumberedRecipe::read(&path).map_err(document_error)?;
    apply(py, document, &recipe, Masks::new(), &on_progress)
}

/// Makes every edit or, after a failure or Ctrl+C, none.
fn apply(
    py: Python<'_>,
    document: &Document,
    recipe: &NumberedRecipe,
    mut masks: Masks,
    on_progress: &OnProgress,
) -> PyResult<Applied> {
    let document = &mut *document.lock(py)?;
    require_no_gesture(document.get())?;
    let steps_before = document.get().history().all_steps_done().len();
    let applied = watched(py, on_progress, |progress| {
        let document = document.get();
        document.take_changes();
        set_document_masks(document, &mut masks)?;
        let recipe = document.adopt_recipe(recipe).map_err(document_error)?;
        let run = document.plan_recipe(&recipe, None).map_err(document_refusal)?;
        let reports = document.run_recipe(run, progress).map_err(document_error)?;
        let changed = reports.iter().map(|report| report.changed).sum();
        let edits = reports.into_iter().map(|report| (report.name, report.changed)).collect();
        Ok((edits, unreported(document, changed)))
    });
    take_back_on_error(py, document, steps_before, applied)
}

/// Leaves only the first `kept` steps if the work has failed, even by Ctrl+C as it ended.
fn take_back_on_error<T>(
    py: Python<'_>,
    document: &mut WithoutGl,
    kept: usize,
    outcome: PyResult<T>,
) -> PyResult<T> {
    let Err(error) = &outcome else { return outcome };
    if !in_own_pool(py, || document.get().take_back_steps_after(kept).map_err(document_error))? {
        error.add_note(py, "The edits before it stay, as they were too large to undo.")?;
    }
    outcome
}

/// Makes the open gesture be the one edit of this recipe, and opens one if there is none.
#[pyfunction]
pub fn update(
    py: Python<'_>,
    document: &Document,
    recipe: &str,
    mut masks: Masks,
) -> PyResult<Written> {
    let recipe = parse_numbered_recipe(recipe)?;
    let document = &mut *document.lock(py)?;
    let changed = watched(py, &None, |progress| {
        let document = document.get();
        set_document_masks(document, &mut masks)?;
        let recipe = document.adopt_recipe(&recipe).map_err(document_error)?;
        let run = document.plan_recipe(&recipe, None).map_err(document_refusal)?;
        let edit = run.next_edit().ok_or_else(|| RecipeError::new_err("there is no edit"))?;
        document.reporting_to(progress.clone(), |it| it.revise(&edit)).map_err(document_error)
    })?;
    Ok(unreported(document.get(), changed))
}

#[pyfunction]
pub fn commit(py: Python<'_>, document: &Document) -> PyResult<()> {
    let document = &mut *document.lock(py)?;
    let steps_before = document.get().history().all_steps_done().len();
    let committed = watched(py, &None, |progress| {
        let committed = document.get().reporting_to(progress.clone(), |it| it.commit());
        committed.map(drop).map_err(document_error)
    });
    take_back_on_error(py, document, steps_before, committed)
}

#[pyfunction]
pub fn cancel(py: Python<'_>, document: &Document) -> PyResult<Written> {
    document.with(py, |document| {
        document.cancel().map_err(document_error)?;
        Ok(unreported(document, 0))
    })
}

#[pyfunction]
pub fn undo(py: Python<'_>, document: &Document) -> PyResult<Written> {
    document.with(py, |document| {
        let history = document.history();
        let changed = history.steps()[..history.steps_done()].last().map_or(0, |it| it.changed);
        document.take_changes();
        document.undo().map_err(document_error)?;
        Ok(unreported(document, changed))
    })
}

#[pyfunction]
pub fn redo(py: Python<'_>, document: &Document) -> PyResult<Written> {
    document.with(py, |document| {
        let history = document.history();
        let changed = history.steps().get(history.steps_done()).map_or(0, |it| it.changed);
        document.take_changes();
        document.redo().map_err(document_error)?;
        Ok(unreported(document, changed))
    })
}

/// How many steps can be undone, and how many redone.
#[pyfunction]
pub fn step_counts(py: Python<'_>, document: &Document) -> PyResult<(usize, usize)> {
    let mut document = document.lock(py)?;
    let history = document.get().history();
    Ok((history.steps_done(), history.steps().len() - history.steps_done()))
}

/// Gives the volume that edits mean by a name, or with `None` frees it.
#[pyfunction]
pub fn set_volume(
    py: Python<'_>,
    document: &Document,
    name: &str,
    mut array: Option<PlacedArray>,
) -> PyResult<()> {
    let voxels = array.as_mut().map(PlacedArray::voxels).transpose()?;
    document.with(py, |document| {
        let volume = voxels.map(|it| it.into_volume()).transpose().map_err(raised)?;
        document.set_named_volume(name, volume).map_err(document_error)
    })
}

/// What has been written since the last report, including what a failed call took back.
pub(super) fn unreported(document: &mut voxcarve_document::Document, changed: u64) -> Written {
    let mut changes: Changes = document.take_changes();
    changes.changed = changed;
    written(changes)
}

fn require_no_gesture(document: &voxcarve_document::Document) -> PyResult<()> {
    if document.in_transaction() {
        return Err(Error::new_err("a transaction is open; commit or cancel it first"));
    }
    Ok(())
}
