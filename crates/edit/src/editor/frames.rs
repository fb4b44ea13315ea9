//! 4D scans: the layer shows one frame, and the editor keeps the others.

use voxcarve_volume::{Texels, Volume};

use super::Editor;
use super::steps::update;
use crate::engine::{Engine, Frames, Patch};
use crate::error::{Error, Result};
use crate::history::History;
use crate::{Changes, Edit, Layer};

impl Editor {
    /// Says, before any edit, that the scan is frame `shown` of `count`. `load` gives a frame's
    /// texels as they were at first; the editor keeps those that it has edited.
    pub fn set_frames(
        &mut self,
        count: usize,
        shown: usize,
        load: impl Fn(usize) -> Texels + Send + 'static,
    ) -> Result<()> {
        if self.in_transaction || !self.edited_frames.is_empty() {
            return Err(Error::WrongState("frames must be set before the first edit"));
        }
        let frames = Frames::new(count, shown, Box::new(load))?;
        self.run(|engine, _| {
            engine.frames = frames;
            Ok(())
        })
    }

    /// The frame that is shown.
    pub fn frame(&self) -> usize {
        self.frame
    }

    /// Shows another frame, with its edits.
    pub fn show_frame(&mut self, frame: usize) -> Result<Changes> {
        self.require_no_transaction()?;
        self.write(|engine, _| engine.show_frame(frame))
    }

    /// The frames that a step has changed, even one that was undone since, in rising order.
    pub fn edited_frames(&self) -> Vec<usize> {
        self.edited_frames.clone()
    }

    /// As [`Self::snapshot`], for any frame of the scan.
    pub fn snapshot_frame(&mut self, frame: usize) -> Result<Volume> {
        self.run(|engine, _| {
            let scan = engine.scan;
            let texels = if frame == engine.frames.shown() {
                engine.read_committed(Layer::Scan, &scan.grid.bounds())?
            } else {
                engine.frames.hidden(frame, &scan)?.into_owned()
            };
            scan.volume_of(Layer::Scan, texels)
        })
    }
}

pub(super) fn spans_frames(engine: &Engine, edit: &Edit) -> bool {
    edit.frames == Some(crate::Frames::All) && engine.frames.count() > 1
}

/// Edits every frame or, if one fails, none. The draft of a scan edit is the part of the frame shown.
/// One label layer serves all frames, so a label edit takes them in order, and each finds the labels
/// as the one before left them.
pub(super) fn edit_every_frame(
    engine: &mut Engine,
    history: &mut History,
    edit: &Edit,
) -> Result<Vec<Patch>> {
    let (shown, is_drafted) = (engine.frames.shown(), edit.action.layer() == Layer::Scan);
    let mut patches = Vec::from_iter(is_drafted.then(|| engine.take_patch(true)));
    let written = engine.written.scan.clone();
    let mut frames = (0..engine.frames.count()).filter(|&frame| !(is_drafted && frame == shown));
    let edited = frames.try_for_each(|frame| {
        engine.show_frame(frame)?;
        update(engine, history, edit)?;
        patches.push(engine.take_patch(true));
        Ok(())
    });
    if edited.is_err() {
        patches.drain(..).rev().try_for_each(|patch| engine.revert(patch))?;
    }
    engine.show_frame(shown)?;
    edited.map(|()| {
        // The layer holds just what it did before the other frames passed through it.
        engine.written.scan = written;
        patches
    })
}
