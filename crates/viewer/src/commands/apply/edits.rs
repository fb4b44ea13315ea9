//! Runs a recipe's edits on a scan's frames, in place.
//!
//! Each frame moves into an editor of its own and back, so no voxel is held twice. Frames are done
//! one at a time, unless the recipe paints: then one frame's edit can change what the next selects,
//! and each edit goes through all its frames before the next begins.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use voxcarve_edit::{Backend, Edit, Editor, Frames, Layer, Options, Recipe};
use voxcarve_io::NiftiFrames;
use voxcarve_volume::{Encoding, Grid, Progress, Texels, Volume};

use super::{Args, uses_labels, writes};
use crate::cli::check_frame;

#[derive(Serialize)]
pub(super) struct Report {
    backend: &'static str,
    edits: Vec<EditReport>,
}

#[derive(Serialize)]
struct EditReport {
    name: String,
    changed: u64,
}

impl Report {
    pub fn changed(&self) -> u64 {
        self.edits.iter().map(|edit| edit.changed).sum()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(index, edit): (usize, &EditReport)| {
            format!("{}: {} voxels changed", title(index, &edit.name), edit.changed)
        };
        out.write_str(&self.edits.iter().enumerate().map(line).collect::<Vec<_>>().join("\n"))
    }
}

fn title(index: usize, name: &str) -> String {
    match name {
        "" => format!("edit {}", index + 1),
        _ => format!("edit {} ({})", index + 1, name.replace(char::is_control, " ")),
    }
}

/// One edit on one frame.
#[derive(Clone, Copy)]
struct Turn {
    edit: usize,
    frame: usize,
}

pub(super) fn run(
    args: &Args,
    recipe: &Recipe,
    scan: &mut NiftiFrames,
    labels: &mut Option<Vec<u16>>,
    progress: &Progress,
) -> Result<Report> {
    if let Some(reason) = scan.view_only_reason().filter(|_| !recipe.edits.is_empty()) {
        bail!("{reason}");
    }
    let turns = schedule(recipe, args.frame, scan.frames.len())?;
    let options = Options::default().with_backend(args.backend.backend).for_batch(&recipe.edits);
    let mut is_cuda = args.backend.backend == Backend::Cuda;
    if is_cuda && turns.is_empty() {
        // Asking for CUDA fails without it, even when there is nothing to do.
        let grid = Grid::with_spacing([1; 3], [1.0; 3])?;
        Editor::from_volume(Volume::from_fn(grid, Encoding::U8, |_| 0.0), options)?;
    }

    let needs_labels = uses_labels(recipe);
    let mut frames: Vec<Option<Volume>> = scan.frames.drain(..).map(Some).collect();
    let last_turns: HashMap<usize, usize> =
        (0..).zip(&turns).map(|(at, turn)| (turn.frame, at)).collect();
    let (mut editors, mut changed) = (HashMap::new(), vec![0; recipe.edits.len()]);
    for (at, &Turn { edit: index, frame }) in turns.iter().enumerate() {
        progress.report(at, turns.len())?;
        let mut editor = match frames[frame].take() {
            Some(volume) => Editor::from_volume(volume, options)?,
            None => editors.remove(&frame).expect("a frame is in its editor until its last turn"),
        };
        is_cuda = editor.path().is_cuda();
        // The labels go with whichever editor is at work.
        if let Some(labels) = labels.take_if(|_| needs_labels) {
            hand_over(&mut editor, labels)?;
        }

        let mut edit = recipe.edits[index].clone();
        edit.frames = None;
        changed[index] += editor.apply(&edit).with_context(|| title(index, &edit.name))?.changed;

        let mut layer = None;
        if last_turns[&frame] == at {
            let (volume, own_labels) = editor.into_volumes()?;
            (frames[frame], layer) = (Some(volume), own_labels);
        } else {
            if turns[at + 1].frame != frame && editor.has_labels() {
                layer = Some(editor.snapshot(Layer::Labels)?);
            }
            editors.insert(frame, editor);
        }
        if let Some(Texels::Bits16(returned)) = layer.map(Volume::into_texels) {
            *labels = Some(returned);
        }
    }
    scan.frames = frames.into_iter().flatten().collect();

    let report = |(edit, changed): (&Edit, u64)| EditReport { name: edit.name.clone(), changed };
    let edits = recipe.edits.iter().zip(changed).map(report).collect();
    Ok(Report { backend: if is_cuda { "cuda" } else { "cpu" }, edits })
}

fn hand_over(editor: &mut Editor, labels: Vec<u16>) -> Result<(), voxcarve_edit::Error> {
    if !editor.has_labels() {
        return editor.set_labels(labels);
    }
    let bounds = editor.grid().bounds();
    editor.write_box("Labels", Layer::Labels, &bounds, &labels.into()).map(drop)
}

fn schedule(recipe: &Recipe, default: Option<Frames>, count: usize) -> Result<Vec<Turn>> {
    if let Some(Frames::One(frame)) = default {
        check_frame(frame, count)?;
    }
    let mut turns = Vec::new();
    for (index, edit) in recipe.edits.iter().enumerate() {
        let frames = match edit.frames.or(default) {
            Some(Frames::One(frame)) => {
                check_frame(frame, count).with_context(|| title(index, &edit.name))?;
                frame..frame + 1
            }
            None if count > 1 => bail!(
                "the scan has {count} frames, and {} does not say which to change; add --frame all \
                 or --frame N, or give the edit \"frames\"",
                title(index, &edit.name)
            ),
            _ => 0..count,
        };
        turns.extend(frames.map(|frame| Turn { edit: index, frame }));
    }
    if !writes(recipe, Layer::Labels) {
        turns.sort_by_key(|turn| turn.frame);
    }
    Ok(turns)
}
