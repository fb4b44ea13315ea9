//! The frames of a 4D scan. The layer holds the one that is shown, and the others wait on the host.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use voxcarve_volume::{OutOfMemory, Texels};

use super::Engine;
use crate::error::{Error, Result};
use crate::plan::ScanInfo;
use crate::{Layer, LayerChange};

pub type FrameLoader = Box<dyn Fn(usize) -> std::result::Result<Texels, OutOfMemory> + Send>;

pub struct FrameStore {
    count: usize,
    shown: usize,
    /// Gives a frame's first voxels again. Without it, every frame must be kept.
    load: Option<FrameLoader>,
    /// The hidden frames that cannot be loaded again. A back end that copies its voxels also leaves
    /// the shown frame here until it is written, so that it need not be read back.
    on_host: BTreeMap<usize, Texels>,
    /// The frames that a step has changed.
    pub edited: BTreeSet<usize>,
}

impl FrameStore {
    /// Frame 0 is shown, and `later` are frames 1 and up.
    pub fn owning(later: Vec<Texels>) -> Self {
        Self {
            count: later.len() + 1,
            shown: 0,
            load: None,
            on_host: (1..).zip(later).collect(),
            edited: BTreeSet::new(),
        }
    }

    pub fn loading(count: usize, shown: usize, load: FrameLoader) -> Result<Self> {
        let frames = Self { count, shown, load: Some(load), ..Self::owning(Vec::new()) };
        frames.check(shown)?;
        Ok(frames)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn shown(&self) -> usize {
        self.shown
    }

    pub fn owns_hidden_frames(&self) -> bool {
        self.load.is_none() && self.count > 1
    }

    pub fn check(&self, frame: usize) -> Result<()> {
        if frame < self.count {
            Ok(())
        } else {
            Err(Error::NoSuchFrame { frame, count: self.count })
        }
    }

    /// The voxels of a frame that is not shown.
    pub fn hidden(&self, frame: usize, scan: &ScanInfo) -> Result<Cow<'_, Texels>> {
        match self.on_host.get(&frame) {
            Some(texels) => Ok(Cow::Borrowed(texels)),
            None => self.load(frame, scan).map(Cow::Owned),
        }
    }

    /// What the layer holds, if the host has it too.
    pub(super) fn copy_of_shown(&self) -> Option<&Texels> {
        self.on_host.get(&self.shown)
    }

    pub(super) fn forget_copy_of_shown(&mut self) {
        self.on_host.remove(&self.shown);
    }

    fn load(&self, frame: usize, scan: &ScanInfo) -> Result<Texels> {
        self.check(frame)?;
        let load = self.load.as_ref().ok_or(Error::NoSuchFrame { frame, count: self.count })?;
        Ok(scan.volume_of(Layer::Scan, load(frame)?)?.into_texels())
    }

    fn can_load_again(&self, frame: usize) -> bool {
        self.load.is_some() && !self.edited.contains(&frame)
    }
}

impl Engine {
    /// Puts another frame in the layer, rolling back the draft.
    pub fn show_frame(&mut self, frame: usize) -> Result<()> {
        let leaving = self.frames.shown;
        if frame == leaving {
            return Ok(());
        }
        self.frames.check(frame)?;
        self.roll_back()?;
        if !self.frames.on_host.contains_key(&frame) {
            let loaded = self.frames.load(frame, &self.scan)?;
            self.frames.on_host.insert(frame, loaded);
        }
        if self.frames.can_load_again(leaving) {
            self.frames.forget_copy_of_shown();
        } else {
            self.bring_shown_to_host()?;
        }

        if let Some(texels) = self.frames.on_host.get_mut(&frame) {
            self.device.set_layer(Layer::Scan, texels)?;
            if texels.is_empty() {
                self.frames.on_host.remove(&frame);
            }
        }
        self.frames.shown = frame;
        self.written.scan = LayerChange::of_box(&self.scan.grid, &self.scan.grid.bounds());
        // Taking back a failed edit comes through here, so this must not fail for lack of memory.
        if let Err(error) = self.unload_first_copies(leaving) {
            log::warn!("the first copies of frame {leaving} stay where edits run: {error}");
        }
        Ok(())
    }

    /// Gives up the voxels of every frame. The engine cannot be used afterwards.
    pub fn take_frames(&mut self) -> Result<Vec<Texels>> {
        self.bring_shown_to_host()?;
        let frames = &mut self.frames;
        let count = frames.count;
        let take = |frame| match frames.on_host.remove(&frame) {
            Some(texels) => Ok(texels),
            None => frames.load(frame, &self.scan),
        };
        (0..count).map(take).collect()
    }

    fn bring_shown_to_host(&mut self) -> Result<()> {
        if self.frames.copy_of_shown().is_none() {
            let texels = self.device.take_layer(Layer::Scan)?;
            self.frames.on_host.insert(self.frames.shown, texels);
        }
        Ok(())
    }
}
