//! Lets Ctrl+C stop an edit of a host's texture, though its calls must stay on the context's thread.

use std::time::Instant;

use pyo3::prelude::*;
use voxcarve_edit::{Changes, Edit};

use crate::error::raised;
use crate::pool::{WATCH_INTERVAL, call_back};

/// As [`voxcarve_edit::Editor::apply`], but what runs on the CPU can be stopped with Ctrl+C.
pub fn apply_watching(editor: &mut voxcarve_edit::Editor, edit: Edit) -> PyResult<Changes> {
    editor.begin().map_err(raised)?;
    let applied = update_watching(editor, edit).and_then(|changes| {
        Python::attach(|py| call_back(py, &None, 1.0))?;
        editor.commit().map_err(raised)?;
        Ok(changes)
    });
    // A failure to cancel is ignored, so that the caller gets the error that came first.
    applied.inspect_err(|_| drop(editor.cancel()))
}

fn update_watching(editor: &mut voxcarve_edit::Editor, edit: Edit) -> PyResult<Changes> {
    editor.update_in_background(edit).map_err(raised)?;
    let started = Instant::now();
    loop {
        if let Some(updated) = editor.poll() {
            return updated.map_err(raised);
        }
        // Sleep for a sixteenth of the time so far, so that polling delays no edit by much.
        std::thread::sleep((started.elapsed() / 16).min(WATCH_INTERVAL));
        if started.elapsed() > WATCH_INTERVAL {
            Python::attach(|py| call_back(py, &None, 0.0))?;
        }
    }
}
