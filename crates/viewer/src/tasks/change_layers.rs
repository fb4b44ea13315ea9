//! Adding, activating and removing label layers, once nothing else is going on.

use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::LabelLayerId;
use voxcarve_edit::Layer;

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::Reply;

#[derive(Clone, Copy)]
pub enum LayerChange {
    /// An empty layer, which becomes the active one.
    New,
    /// A copy, which becomes the active one.
    Duplicate(LabelLayerId),
    Activate(LabelLayerId),
    Remove(LabelLayerId),
}

pub struct ChangeLayers {
    change: LayerChange,
    state: State,
}

enum State {
    Settling(SettlePreview),
    Confirming(Reply<()>),
}

impl ChangeLayers {
    pub fn new(change: LayerChange) -> Self {
        Self { change, state: State::Settling(SettlePreview::default()) }
    }

    /// Asks before an unsaved layer is removed. Undo can bring it back, but quitting would not warn
    /// of its loss.
    fn ask_before_loss(&self, context: &mut TaskContext) -> Option<Reply<()>> {
        let LayerChange::Remove(id) = self.change else { return None };
        let layer =
            context.scan.canvas.document.label_layer(id).filter(|layer| layer.is_unsaved)?;
        let title = format!("Remove the layer {}?", layer.name);
        let text = "It has changes that are not saved. Undo brings it back.";
        Some(context.services.dialogs.confirm(title, text, "Remove"))
    }

    fn make_change(&self, scan: &mut OpenScan) -> Result<()> {
        scan.cancel_preview()?;
        let document = &mut scan.canvas.document;
        let id = match self.change {
            LayerChange::New => document.add_label_layer("", None)?,
            LayerChange::Duplicate(id) => document.duplicate_label_layer(id)?,
            LayerChange::Activate(id) => id,
            LayerChange::Remove(id) => return Ok(document.remove_label_layer(id)?),
        };
        document.activate_label_layer(id)?;
        scan.subject.layer = Layer::Labels;
        Ok(())
    }
}

impl Task for ChangeLayers {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        match &mut self.state {
            State::Settling(settle) => {
                ready!(settle.advance(context))?;
                if let Some(reply) = self.ask_before_loss(context) {
                    self.state = State::Confirming(reply);
                    return Poll::Pending;
                }
            }
            State::Confirming(reply) => ready!(reply.poll())?,
        }
        self.make_change(context.scan)?;
        Poll::Ready(Ok(Outcome::Done))
    }
}
