//! Save and Save as.
//!
//! ```text
//! Settling -> FindingFiles -> Writing -> Done
//!              |  ^     |      ^   |
//!              |  |     |      |   +-> ConfirmingNames   the names file holds something else
//!              |  |     +-> ConfirmingLoss               the GPU failed, and took edits with it
//!              +-> ChoosingFile, ConfirmingReplace       for each layer that needs them
//! ```

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::{Context, Result, ensure};
use voxcarve_document::{Destinations, NamesFile, Snapshot, Written};
use voxcarve_edit::Layer;
use voxcarve_io::{check_savable, file_replaced_by, overwrites, scan_endings, scan_stem};
use voxcarve_volume::Cancelled;

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::{Job, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

const NOT_SAVED: &str = "not saved; the work is still open, and Save as can put it elsewhere";
const NAMES_NOT_SAVED: &str = "the labels are saved, but not their names and colours";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveMode {
    /// Asks for a file only where none is known.
    Save,
    /// Asks for every file.
    SaveAs,
}

pub struct Save {
    mode: SaveMode,
    state: State,
    /// The layers that have no file yet, the next one last.
    layers_left: Vec<Layer>,
    files: Destinations,
}

enum State {
    Settling(SettlePreview),
    /// Finding the next layer's file, or starting to write if each has one.
    FindingFiles,
    ChoosingFile {
        layer: Layer,
        reply: Reply<PathBuf>,
    },
    ConfirmingReplace(Reply<()>),
    ConfirmingLoss(Reply<()>),
    Writing(Job<Written>),
    ConfirmingNames {
        path: PathBuf,
        reply: Reply<()>,
    },
    Done,
}

/// Who chose a file. The user knows what is in one that they named.
#[derive(PartialEq, Eq)]
enum ChosenBy {
    User,
    Program,
}

impl Task for Save {
    /// It ends without an error only if everything was saved.
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    self.layers_left = layers_to_save(context.scan, self.mode);
                    State::FindingFiles
                }
                State::FindingFiles => match self.layers_left.pop() {
                    Some(layer) => self.find_file(layer, context)?,
                    None => self.take_snapshot(context)?,
                },
                State::ChoosingFile { layer, reply } => {
                    let layer = *layer;
                    let path = ready!(reply.poll())?;
                    self.set_file(layer, path, ChosenBy::User, context)?
                }
                State::ConfirmingReplace(reply) => {
                    ready!(reply.poll())?;
                    State::FindingFiles
                }
                State::ConfirmingLoss(reply) => {
                    ready!(reply.poll())?;
                    let snapshot = context.scan.canvas.document.snapshot(&self.files)?;
                    self.start_writing(snapshot, context)
                }
                State::Writing(job) => {
                    let written = ready!(job.poll())?;
                    self.finish_writing(written, context)?;
                    self.save_names(context)?
                }
                State::ConfirmingNames { path, reply } => {
                    ready!(reply.poll())?;
                    let document = &mut context.scan.canvas.document;
                    document.replace_names_file(path).context(NAMES_NOT_SAVED)?;
                    State::Done
                }
                State::Done => return Poll::Ready(Ok(Outcome::Done)),
            };
        }
    }
}

impl Save {
    pub fn new(mode: SaveMode) -> Self {
        let state = State::Settling(SettlePreview::default());
        Self { mode, state, layers_left: Vec::new(), files: Destinations::default() }
    }

    fn find_file(&mut self, layer: Layer, context: &mut TaskContext) -> Result<State> {
        let scan = &*context.scan;
        if self.mode == SaveMode::Save
            && let Some(path) = usual_file(scan, layer)
        {
            let is_named = scan.destinations[layer].is_some();
            let chosen_by = if is_named { ChosenBy::User } else { ChosenBy::Program };
            return self.set_file(layer, path, chosen_by, context);
        }
        let title = match layer {
            Layer::Scan => "Save the scan",
            Layer::Labels => "Save the labels",
        };
        let request = FileRequest::save(title, scan_endings(), suggested_file(scan, layer));
        Ok(State::ChoosingFile { layer, reply: context.services.dialogs.choose_file(request) })
    }

    /// Gives a layer its file, and asks first if that would replace something unexpected.
    fn set_file(
        &mut self,
        layer: Layer,
        path: PathBuf,
        chosen_by: ChosenBy,
        context: &mut TaskContext,
    ) -> Result<State> {
        let document = &context.scan.canvas.document;
        let other = if layer == Layer::Scan { Layer::Labels } else { Layer::Scan };
        let is_others = |file: &PathBuf| *file == path || overwrites(&path, file);
        ensure!(
            document.known_file(other, &path).is_none()
                && !self.files[other].as_ref().is_some_and(is_others),
            "{}: the scan and its labels cannot be saved in one file",
            path.display()
        );
        // Otherwise one layer could be replaced before the other is found to have no place.
        check_savable(&path).context(NOT_SAVED)?;
        self.files[layer] = Some(path.clone());
        let Some(replaced) = file_replaced_by(&path) else { return Ok(State::FindingFiles) };
        let warning = match document.known_file(layer, &path) {
            Some(known) if known.changed_on_disk() => "has been changed by another program",
            _ if chosen_by == ChosenBy::Program => "already exists",
            _ => return Ok(State::FindingFiles),
        };
        let title = format!("Replace {}?", file_name(&replaced));
        let text = format!("{} {warning}. Saving replaces what it holds now.", replaced.display());
        Ok(State::ConfirmingReplace(context.services.dialogs.confirm(title, text, "Replace")))
    }

    fn take_snapshot(&self, context: &mut TaskContext) -> Result<State> {
        let snapshot = context.scan.canvas.document.snapshot(&self.files)?;
        if !snapshot.lacks_steps {
            return Ok(self.start_writing(snapshot, context));
        }
        let title = "Save without the latest edits?";
        let text = "The GPU failed before the latest edits could be read from it, so the files \
                    would hold the work from before them.";
        Ok(State::ConfirmingLoss(context.services.dialogs.confirm(title, text, "Save the rest")))
    }

    fn start_writing(&self, mut snapshot: Snapshot, context: &mut TaskContext) -> State {
        for warning in snapshot.warnings.drain(..) {
            context.services.notices.warn(warning);
        }
        let title = format!("Saving {}", self.file_names());
        State::Writing(context.services.jobs.spawn(title, |progress| Ok(snapshot.write(progress))))
    }

    fn finish_writing(&self, written: Written, context: &mut TaskContext) -> Result<()> {
        let TaskContext { scan, services } = context;
        // One layer may be saved though the other failed, and its next save goes to the same file.
        for layer in [Layer::Scan, Layer::Labels] {
            if written.succeeded(layer) {
                scan.destinations[layer].clone_from(&self.files[layer]);
            }
        }
        if let Some(path) = self.files.scan.as_ref().filter(|_| written.succeeded(Layer::Scan)) {
            services.settings.remember_file(path);
        }
        let outcome = scan.canvas.document.finish_save(written);
        if outcome.as_ref().is_err_and(voxcarve_document::Error::is_cancelled) {
            services.notices.info("Saving was cancelled.");
            return Err(Cancelled.into());
        }
        outcome.context(NOT_SAVED)?;
        services.notices.info(format!("Saved {}", self.file_names()));
        Ok(())
    }

    fn save_names(&self, context: &mut TaskContext) -> Result<State> {
        let Some(labels) = &self.files.labels else { return Ok(State::Done) };
        let names = context.scan.canvas.document.save_names_beside(labels);
        let NamesFile::HoldsSomethingElse(path) = names.context(NAMES_NOT_SAVED)? else {
            return Ok(State::Done);
        };
        let title = format!("Replace {}?", file_name(&path));
        let text = format!(
            "The labels are saved. Their names and colours go in {}, which holds something else.",
            path.display()
        );
        let reply = context.services.dialogs.confirm(title, text, "Replace");
        Ok(State::ConfirmingNames { path, reply })
    }

    fn file_names(&self) -> String {
        let files = self.files.scan.iter().chain(&self.files.labels);
        files.map(|path| file_name(path)).collect::<Vec<_>>().join(" and ")
    }
}

/// The scan comes last, so that its file is found first.
fn layers_to_save(scan: &OpenScan, mode: SaveMode) -> Vec<Layer> {
    let document = &scan.canvas.document;
    let is_due = |layer| document.is_unsaved(layer) || scan.destinations[layer].is_some();
    let mut layers = Vec::new();
    if document.has_labels() && (is_due(Layer::Labels) || mode == SaveMode::SaveAs) {
        layers.push(Layer::Labels);
    }
    // Someone who only paints labels is not made to copy the scan.
    if is_due(Layer::Scan) || layers.is_empty() {
        layers.push(Layer::Scan);
    }
    layers
}

/// Where a layer goes without asking. Labels follow a scan that has a place.
fn usual_file(scan: &OpenScan, layer: Layer) -> Option<PathBuf> {
    let beside_scan = || Some(sibling(scan.destinations.scan.as_ref()?, "_labels"));
    match layer {
        Layer::Scan => scan.destinations.scan.clone(),
        Layer::Labels => scan.destinations.labels.clone().or_else(beside_scan),
    }
}

fn suggested_file(scan: &OpenScan, layer: Layer) -> PathBuf {
    let document = &scan.canvas.document;
    let opened_scan = document.opened_path(Layer::Scan).unwrap_or("phantom.nii.gz".as_ref());
    let path = usual_file(scan, layer).unwrap_or_else(|| {
        match (layer, document.opened_path(Layer::Labels)) {
            (Layer::Scan, _) => sibling(opened_scan, "_edited"),
            (Layer::Labels, Some(opened_labels)) => sibling(opened_labels, "_edited"),
            (Layer::Labels, None) => sibling(opened_scan, "_labels"),
        }
    });
    std::path::absolute(&path).unwrap_or(path)
}

/// `head.nii.gz` becomes `head_labels.nii.gz`.
fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let stem = scan_stem(path);
    let name = file_name(path);
    let ending = stem.as_ref().and_then(|stem| name.strip_prefix(&*stem.to_string_lossy()));
    let mut sibling = stem.or(path.file_name().map(Into::into)).unwrap_or_default();
    sibling.extend([suffix, ending.unwrap_or(".nii.gz")].map(OsStr::new));
    path.with_file_name(sibling)
}
