//! Loading a label file, which replaces the active layer as one step or becomes another layer. A
//! file of several layers also replaces those that share a file with the active one.
//!
//! ```text
//! ChoosingFile -> Reading -> Waiting -> Confirming -> Taking
//!                                       only before unsaved or locked labels are replaced
//! ```

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Document, LabelLayerId, LabelLayerInfo, OpenedLabels};
use voxcarve_edit::Layer;
use voxcarve_io::readable_endings;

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
        let reply = dialogs.choose_file(FileRequest::open("Load labels", readable_endings()));
        Self { place: Place::ActiveLayer, state: State::ChoosingFile(reply), read: None }
    }

    /// Asks which file to add as another layer.
    pub fn choose_layer(dialogs: &mut Dialogs) -> Self {
        let reply = dialogs.choose_file(FileRequest::open("Add a label layer", readable_endings()));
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
            Place::ActiveLayer => replace_layers(document, labels)?,
            Place::NewLayer => {
                document.add_label_layer("", Some(labels))?;
            }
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
                    let document = &context.scan.canvas.document;
                    let reason = self.read.as_ref().and_then(|read| reason_to_ask(document, read));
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

/// The open layers that the file's layers replace, in order. The list is empty if there are no
/// labels yet.
fn replaced_by(coming: &OpenedLabels, document: &Document) -> Vec<LabelLayerId> {
    let Some(active) = document.active_label_layer() else { return Vec::new() };
    let sharing = document.layers_sharing_file(active);
    let count = 1 + coming.further_layers.len();
    let replaced = &sharing[..sharing.len().min(count)];
    if count > 1 && replaced.contains(&active) { replaced.to_vec() } else { vec![active] }
}

fn replace_layers(document: &mut Document, coming: OpenedLabels) -> Result<()> {
    let replaced = replaced_by(&coming, document);
    let Some(active) = document.active_label_layer() else {
        return Ok(document.load_labels(coming)?);
    };
    for (index, labels) in coming.into_layers().into_iter().enumerate() {
        if let Some(&id) = replaced.get(index) {
            document.activate_label_layer(id)?;
            document.load_labels(labels)?;
        } else {
            document.add_label_layer("", Some(labels))?;
        }
    }
    Ok(document.activate_label_layer(active)?)
}

fn reason_to_ask(document: &Document, coming: &OpenedLabels) -> Option<&'static str> {
    let replaced = replaced_by(coming, document);
    let mut layers = document.label_layers();
    layers.retain(|layer| replaced.contains(&layer.id));
    let has_locks = |layer: &LabelLayerInfo| {
        layer.names.listed().any(|(label, _)| layer.names.is_locked(label))
    };
    match (layers.iter().any(|layer| layer.is_unsaved), layers.iter().any(has_locks)) {
        (true, true) => Some("The present labels are not saved, and some are locked."),
        (true, false) => Some("The present labels are not saved."),
        (false, true) => Some("The locked labels will be replaced too."),
        (false, false) => None,
    }
}
