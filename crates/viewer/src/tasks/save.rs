//! Save and Save as.
//!
//! ```text
//! Settling -> FindingFiles -> Writing -> SavingNames -> Done
//!              |  ^     |      ^          |  ^
//!              |  |     |      |          +-> ConfirmingNames   a names file holds something else
//!              |  |     +-> ConfirmingLoss               the GPU failed, and took edits with it
//!              +-> ChoosingFile, ConfirmingReplace       for each layer that needs them
//! ```

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::{Context, Result};
use voxcarve_document::{DocumentLayer, LabelLayerId, NamesFile, SaveFiles, Snapshot, Written};
use voxcarve_io::{check_labels_savable, check_savable, file_replaced_by};
use voxcarve_volume::Cancelled;

pub use super::save_files::SaveMode;
use super::save_files::{
    check_is_own, file_request, file_request_for_all, layers_to_save, usual_file,
};
use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::{Job, Reply};
use crate::ui::file_dialog::file_name;

const NOT_SAVED: &str = "not saved; the work is still open, and Save as can put it elsewhere";
const NAMES_NOT_SAVED: &str = "the labels are saved, but not their names and colours";

pub struct Save {
    mode: SaveMode,
    state: State,
    /// The layers that have no file yet, the next one last.
    layers_left: Vec<DocumentLayer>,
    /// The layers that are still to be written, or whose names are.
    files: SaveFiles,
}

enum State {
    Settling(SettlePreview),
    /// Finding the next layer's file, or starting to write if each has one.
    FindingFiles,
    ChoosingFile {
        layer: DocumentLayer,
        reply: Reply<PathBuf>,
    },
    ConfirmingReplace(Reply<()>),
    ConfirmingLoss(Reply<()>),
    Writing(Job<Written>),
    SavingNames,
    ConfirmingNames {
        layer: LabelLayerId,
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
                    self.layers_left = layers_to_save(&context.scan.canvas.document, self.mode);
                    self.layers_left.reverse();
                    State::FindingFiles
                }
                State::FindingFiles => match self.layers_left.pop() {
                    Some(layer) if self.files.contains_key(&layer) => State::FindingFiles,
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
                    let snapshot = context.scan.canvas.document.snapshot_of(&self.files)?;
                    self.start_writing(snapshot, context)
                }
                State::Writing(job) => {
                    let written = ready!(job.poll())?;
                    self.finish_writing(written, context)?;
                    State::SavingNames
                }
                State::SavingNames => self.save_next_names(context)?,
                State::ConfirmingNames { layer, path, reply } => {
                    ready!(reply.poll())?;
                    let document = &mut context.scan.canvas.document;
                    document.replace_names_file(*layer, path).context(NAMES_NOT_SAVED)?;
                    State::SavingNames
                }
                State::Done => return Poll::Ready(Ok(Outcome::Done)),
            };
        }
    }
}

impl Save {
    pub fn new(mode: SaveMode) -> Self {
        let state = State::Settling(SettlePreview::default());
        Self { mode, state, layers_left: Vec::new(), files: SaveFiles::new() }
    }

    fn find_file(&mut self, layer: DocumentLayer, context: &mut TaskContext) -> Result<State> {
        let document = &context.scan.canvas.document;
        if self.mode == SaveMode::Save
            && let Some(path) = usual_file(layer, document)
        {
            let is_named = document.destination(layer).is_some();
            let chosen_by = if is_named { ChosenBy::User } else { ChosenBy::Program };
            return self.set_file(layer, path, chosen_by, context);
        }
        let request = match self.mode {
            SaveMode::LayersTogether => file_request_for_all(document),
            SaveMode::Save | SaveMode::SaveAs => file_request(layer, document),
        };
        Ok(State::ChoosingFile { layer, reply: context.services.dialogs.choose_file(request) })
    }

    /// Gives a layer its file, as well as those that go in it too, and asks first if that would
    /// replace something unexpected.
    fn set_file(
        &mut self,
        layer: DocumentLayer,
        path: PathBuf,
        chosen_by: ChosenBy,
        context: &mut TaskContext,
    ) -> Result<State> {
        let document = &context.scan.canvas.document;
        check_is_own(layer, &path, &self.files, document)?;
        // Otherwise one layer could be replaced before the other is found to have no place.
        let checked = match layer {
            DocumentLayer::Scan => check_savable(&path),
            DocumentLayer::Labels(_) => {
                check_labels_savable(&path, document.scan_header_as_opened())
            }
        };
        checked.context(NOT_SAVED)?;
        self.files.insert(layer, path.clone());
        if self.mode == SaveMode::LayersTogether {
            let layers = document.label_layers().into_iter();
            self.files.extend(layers.map(|it| (DocumentLayer::Labels(it.id), path.clone())));
        }
        self.files = document.with_shared_layers(&self.files);
        let Some(replaced) = file_replaced_by(&path) else { return Ok(State::FindingFiles) };
        let mut sharing = self.files.iter().filter(|&(_, file)| *file == path);
        let dropped = document.layers_dropped_from(&path, &self.files);
        let warning = match sharing.find_map(|(&layer, _)| document.known_file_of(layer, &path)) {
            Some(known) if known.changed_on_disk() => "has been changed by another program",
            _ if chosen_by == ChosenBy::Program => "already exists",
            _ if dropped == 1 => "has a label layer that this save leaves out",
            _ if dropped > 1 => "has label layers that this save leaves out",
            _ => return Ok(State::FindingFiles),
        };
        let title = format!("Replace {}?", file_name(&replaced));
        let text = format!("{} {warning}. Saving replaces what it holds now.", replaced.display());
        Ok(State::ConfirmingReplace(context.services.dialogs.confirm(title, text, "Replace")))
    }

    fn take_snapshot(&self, context: &mut TaskContext) -> Result<State> {
        let snapshot = context.scan.canvas.document.snapshot_of(&self.files)?;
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
        // One layer may be saved though another failed, and its next save goes to the same file.
        for (&layer, path) in self.files.iter().filter(|&(&layer, _)| written.succeeded(layer)) {
            scan.canvas.document.set_destination(layer, Some(path.clone()));
            if layer == DocumentLayer::Scan {
                services.settings.remember_file(path);
            }
        }
        for note in written.notes() {
            services.notices.warn(note);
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

    fn save_next_names(&mut self, context: &mut TaskContext) -> Result<State> {
        // The scan sorts first, so it is the last that is left.
        let Some((DocumentLayer::Labels(layer), labels)) = self.files.pop_last() else {
            return Ok(State::Done);
        };
        let document = &mut context.scan.canvas.document;
        if document.label_layer(layer).is_none() {
            return Ok(State::SavingNames);
        }
        let names = document.save_names_beside(layer, &labels);
        let NamesFile::HoldsSomethingElse(path) = names.context(NAMES_NOT_SAVED)? else {
            return Ok(State::SavingNames);
        };
        let title = format!("Replace {}?", file_name(&path));
        let text = format!(
            "The labels are saved. Their names and colours go in {}, which holds something else.",
            path.display()
        );
        let reply = context.services.dialogs.confirm(title, text, "Replace");
        Ok(State::ConfirmingNames { layer, path, reply })
    }

    fn file_names(&self) -> String {
        let mut seen = BTreeSet::new();
        let files = self.files.values().filter(|&path| seen.insert(path));
        Vec::from_iter(files.map(|path| file_name(path))).join(" and ")
    }
}
