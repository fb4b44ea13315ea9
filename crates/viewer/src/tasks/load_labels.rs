//! Loading a label file, which replaces the active layer as one step or becomes another layer.
//!
//! ```text
//! ChoosingFile -> Reading -> Waiting -> Confirming -> Taking
//!                                       only before unsaved or locked labels are replaced
//! ```

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Document, OpenedLabels};
use voxcarve_edit::Layer;
use voxcarve_io::scan_endings;

use super::read_labels::{ReadLabels, RefusedLabels};
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::{Dialogs, Reply};
use crate::ui::file_dialog::FileRequest;

pub struct LoadLabels {
    place: Place,
    state: State,
    read: Option<OpenedLabels>,
}

/// Where the file's labels go.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    ActiveLayer,
    NewLayer,
}

enum State {
    ChoosingFile(Reply<PathBuf>),
    Reading(ReadLabels),
    Waiting,
    Confirming(Reply<()>),
    Taking,
}

impl LoadLabels {
    /// Asks which file to load.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let reply = dialogs.choose_file(FileRequest::open("Load labels", scan_endings()));
        Self { place: Place::ActiveLayer, state: State::ChoosingFile(reply), read: None }
    }

    /// Asks which file to add as another layer.
    pub fn choose_layer(dialogs: &mut Dialogs) -> Self {
        let reply = dialogs.choose_file(FileRequest::open("Add a label layer", scan_endings()));
        Self { place: Place::NewLayer, state: State::ChoosingFile(reply), read: None }
    }

    /// Asks how to make a file fit.
    pub fn fit(refused: RefusedLabels, dialogs: &mut Dialogs) -> Self {
        let state = State::Reading(ReadLabels::of_refused(refused, dialogs));
        Self { place: Place::ActiveLayer, state, read: None }
    }

    fn take_labels(&mut self, scan: &mut OpenScan) -> Result<()> {
        let Some(labels) = self.read.take() else { return Ok(()) };
        // A preview goes on under a layer that is only laid beside the active one.
        if self.place == Place::ActiveLayer || !scan.canvas.document.has_labels() {
            scan.cancel_preview()?;
            scan.subject.layer = Layer::Labels;
        }
        let document = &mut scan.canvas.document;
        match self.place {
            Place::ActiveLayer => document.load_labels(labels)?,
            Place::NewLayer => drop(document.add_label_layer("", Some(labels))?),
        }
        Ok(())
    }
}

impl Task for LoadLabels {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::ChoosingFile(reply) => {
                    State::Reading(ReadLabels::new(ready!(reply.poll())?))
                }
                State::Reading(reading) => {
                    self.read = Some(ready!(reading.advance(context))?);
                    State::Waiting
                }
                State::Waiting => {
                    ready!(context.poll_idle());
                    let reason = reason_to_ask(&context.scan.canvas.document);
                    match reason.filter(|_| self.place == Place::ActiveLayer) {
                        Some(reason) => {
                            let title = "Replace the labels?";
                            let text = format!("{reason} Undo brings them back.");
                            let dialogs = &mut context.services.dialogs;
                            State::Confirming(dialogs.confirm(title, text, "Replace"))
                        }
                        None => State::Taking,
                    }
                }
                State::Confirming(reply) => {
                    ready!(reply.poll())?;
                    State::Taking
                }
                State::Taking => {
                    self.take_labels(context.scan)?;
                    return Poll::Ready(Ok(Outcome::Done));
                }
            };
        }
    }
}

fn reason_to_ask(document: &Document) -> Option<&'static str> {
    let names = document.label_names();
    let has_locks = names.listed().any(|(label, _)| names.is_locked(label));
    match (document.is_unsaved(Layer::Labels), has_locks) {
        (true, true) => Some("The present labels are not saved, and some are locked."),
        (true, false) => Some("The present labels are not saved."),
        (false, true) => Some("The locked labels will be replaced too."),
        (false, false) => None,
    }
}
