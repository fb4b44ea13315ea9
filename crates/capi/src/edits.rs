//! The calls that write voxels.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;

use voxcarve_document::{RecipeTarget, Refusal};
use voxcarve_edit::{Edit, Error, Recipe};

use crate::editor::with_editor;
use crate::status::{Failure, Result};
use crate::types::{self, required, text};
use crate::voxels::{checked_box, copied_texels, encoding_of};
use crate::{Bounds, Changes, Editor, Status};

/// Queues a kernel on `stream`, a `cudaStream_t`, that works on `surface`, a `cudaSurfaceObject_t`
/// whose x is in bytes. Both are valid during this call alone, with the GPU's primary context
/// current. It returns 0 if it succeeds, and must not throw or call this library.
pub type KernelFunction =
    Option<unsafe extern "C" fn(surface: u64, stream: *mut c_void, user: *mut c_void) -> c_int>;

/// Runs a call that writes voxels, and reports what it wrote. After a failure that is nothing.
fn writing(
    editor: Option<&mut Editor>,
    report: Option<&mut MaybeUninit<Changes>>,
    write: impl FnOnce(&mut voxcarve_edit::Editor) -> Result<voxcarve_edit::Changes>,
) -> Status {
    reporting(editor, report, |editor, changes| write(editor).map(|written| *changes = written))
}

/// Reports what `write` has noted, whether or not it then fails.
fn reporting(
    editor: Option<&mut Editor>,
    report: Option<&mut MaybeUninit<Changes>>,
    write: impl FnOnce(&mut voxcarve_edit::Editor, &mut voxcarve_edit::Changes) -> Result<()>,
) -> Status {
    let mut changes = voxcarve_edit::Changes::default();
    let status = with_editor(editor, |editor| write(editor, &mut changes));
    if let Some(report) = report {
        report.write(changes.into());
    }
    status
}

fn malformed(cause: impl ToString) -> Failure {
    Failure(Status::InvalidEdit, cause.to_string())
}

fn refused(refusal: Refusal) -> Failure {
    let cause = match &refusal {
        Refusal::NoSuchVolume { name, .. } => Error::NoSuchVolume(name.clone()),
        &Refusal::NoSuchFrame { frame, last, .. } => Error::NoSuchFrame { frame, count: last + 1 },
        _ => Error::NoLabels,
    };
    // The status is the one that the edit by itself would get.
    let Failure(status, _) = cause.into();
    Failure(status, refusal.to_string())
}

fn parse_edit(json: &str) -> Result<Edit> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(malformed)
}

/// Makes one edit, as one step. `json` is one entry of a recipe's "edits", such as
/// `{"where": {"range": {"max": 200}}, "do": {"set": 0}}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_apply(
    editor: Option<&mut Editor>,
    json: *const c_char,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| {
        // SAFETY: the caller's promise.
        Ok(editor.apply(&parse_edit(unsafe { text(json, "json") }?)?)?)
    })
}

/// Checks a whole recipe, and then makes each of its edits as a step. `changes` covers all that
/// were made, even if a later one fails, and adds up their counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_apply_recipe(
    editor: Option<&mut Editor>,
    json: *const c_char,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    reporting(editor, changes, |editor, all| {
        // SAFETY: the caller's promise.
        let recipe = Recipe::from_json(unsafe { text(json, "json") }?).map_err(malformed)?;
        RecipeTarget::of_editor(editor).check(&recipe, None).map_err(refused)?;
        for edit in &recipe.edits {
            // `merge` takes the later count in place of the earlier, but here they add up.
            let earlier = all.changed;
            all.merge(editor.apply(edit)?);
            all.changed += earlier;
        }
        Ok(())
    })
}

/// Opens a step for a gesture, such as a drag of a brush or a slider.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_begin(editor: Option<&mut Editor>) -> Status {
    with_editor(editor, |editor| Ok(editor.begin()?))
}

/// Replaces the open step's edit, starting from the values at voxcarve_begin. For a brush, pass the
/// whole stroke so far; only its new part costs time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_update(
    editor: Option<&mut Editor>,
    json: *const c_char,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| {
        // SAFETY: the caller's promise.
        Ok(editor.update(&parse_edit(unsafe { text(json, "json") }?)?)?)
    })
}

/// Keeps the open step.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_commit(editor: Option<&mut Editor>) -> Status {
    with_editor(editor, |editor| Ok(editor.commit().map(drop)?))
}

/// Takes the open step back.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_cancel(
    editor: Option<&mut Editor>,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| Ok(editor.cancel()?))
}

/// Takes the last step back, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_undo(
    editor: Option<&mut Editor>,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| Ok(editor.undo()?))
}

/// Makes the last undone step again, if there is one.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_redo(
    editor: Option<&mut Editor>,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| Ok(editor.redo()?))
}

/// Overwrites a box of a VoxcarveLayer with `bytes` of stored values, as one step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_write_box(
    editor: Option<&mut Editor>,
    layer: u32,
    bounds: Option<&Bounds>,
    voxels: *const c_void,
    bytes: usize,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| {
        let layer = types::layer(layer)?;
        let bounds = checked_box(editor, bounds)?;
        // SAFETY: the caller's promise.
        let texels = unsafe { copied_texels(voxels, bytes, encoding_of(editor, layer), &bounds) }?;
        Ok(editor.write_box("Write", layer, &bounds, &texels)?)
    })
}

/// Runs the caller's own CUDA kernel on a VoxcarveLayer, as one step. The kernel must write nothing
/// outside `bounds`. `user` is passed on, and may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_run_kernel(
    editor: Option<&mut Editor>,
    layer: u32,
    bounds: Option<&Bounds>,
    launch: KernelFunction,
    user: *mut c_void,
    changes: Option<&mut MaybeUninit<Changes>>,
) -> Status {
    writing(editor, changes, |editor| {
        let layer = types::layer(layer)?;
        let bounds = checked_box(editor, bounds)?;
        let launch = required(launch, "launch")?;
        Ok(editor.run_kernel("Kernel", layer, &bounds, |target| {
            // SAFETY: the caller's promise.
            match unsafe { launch(target.surface, target.stream, user) } {
                0 => Ok(()),
                code => Err(format!("its function returned {code}")),
            }
        })?)
    })
}
