//! 4D scans: the layer shows one frame, and the editor keeps the others.

use voxcarve_volume::{ExactValues, OutOfMemory, Texels, Volume};

use super::Editor;
use crate::engine::{FrameStore, owned};
use crate::error::{Error, Result};
use crate::{Changes, Layer};

impl Editor {
    /// Says, before any edit, that the scan is frame `shown` of `count`. `load` gives a frame's
    /// texels as they were at first; the editor keeps those that it has edited.
    pub fn set_frames(
        &mut self,
        count: usize,
        shown: usize,
        load: impl Fn(usize) -> Texels + Send + 'static,
    ) -> Result<()> {
        self.set_fallible_frames(count, shown, move |frame| Ok(load(frame)))
    }

    /// As [`Self::set_frames`], for frames that may not fit in memory.
    #[doc(hidden)]
    pub fn set_fallible_frames(
        &mut self,
        count: usize,
        shown: usize,
        load: impl Fn(usize) -> std::result::Result<Texels, OutOfMemory> + Send + 'static,
    ) -> Result<()> {
        if self.in_transaction || !self.edited_frames.is_empty() {
            return Err(Error::WrongState("frames must be set before the first edit"));
        }
        let frames = FrameStore::loading(count, shown, Box::new(load))?;
        self.run(|engine, _| {
            if engine.frames.owns_hidden_frames() {
                return Err(Error::WrongState("this editor was given all of its frames already"));
            }
            engine.frames = frames;
            Ok(())
        })
    }

    /// Says, before any edit, which values the `f32` texels of each frame are roundings of.
    #[doc(hidden)]
    pub fn set_exact_values(&mut self, frames: Vec<ExactValues>) -> Result<()> {
        self.run(|engine, _| {
            if frames.len() != engine.frames.count() {
                return Err(Error::WrongState("each frame needs its exact values"));
            }
            engine.set_exact_values(frames);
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
                owned(engine.frames.hidden(frame, &scan)?)?
            };
            Ok(scan.volume_of(Layer::Scan, texels)?.with_exact_values(engine.exact_values(frame)))
        })
    }
}
