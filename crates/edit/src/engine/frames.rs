//! The frames of a 4D scan. The layer holds one, and edited ones wait in host memory.

use std::borrow::Cow;
use std::collections::BTreeMap;

use voxcarve_volume::Texels;

use super::Engine;
use crate::error::{Error, Result};
use crate::plan::ScanInfo;
use crate::{Layer, LayerChange};

pub type FrameLoader = Box<dyn Fn(usize) -> Texels + Send>;

pub struct Frames {
    count: usize,
    shown: usize,
    load: Option<FrameLoader>,
    /// Each frame that was ever edited, with its voxels unless it is the one shown.
    edited: BTreeMap<usize, Option<Texels>>,
}

impl Default for Frames {
    fn default() -> Self {
        Self { count: 1, shown: 0, load: None, edited: BTreeMap::new() }
    }
}

impl Frames {
    pub fn new(count: usize, shown: usize, load: FrameLoader) -> Result<Self> {
        let frames = Self { count, shown, load: Some(load), edited: BTreeMap::new() };
        frames.check(shown).map(|()| frames)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn shown(&self) -> usize {
        self.shown
    }

    pub fn edited(&self) -> Vec<usize> {
        self.edited.keys().copied().collect()
    }

    pub(super) fn mark_edited(&mut self) {
        self.edited.insert(self.shown, None);
    }

    fn check(&self, frame: usize) -> Result<()> {
        if frame < self.count {
            Ok(())
        } else {
            Err(Error::NoSuchFrame { frame, count: self.count })
        }
    }

    /// The voxels of a frame that is not shown.
    pub fn hidden(&self, frame: usize, scan: &ScanInfo) -> Result<Cow<'_, Texels>> {
        self.check(frame)?;
        match (self.edited.get(&frame), &self.load) {
            (Some(Some(texels)), _) => Ok(Cow::Borrowed(texels)),
            (_, Some(load)) => {
                Ok(Cow::Owned(scan.volume_of(Layer::Scan, load(frame))?.into_texels()))
            }
            (_, None) => Err(Error::NoSuchFrame { frame, count: self.count }),
        }
    }
}

impl Engine {
    /// Puts another frame in the layer, rolling back the draft.
    pub fn show_frame(&mut self, frame: usize) -> Result<()> {
        if frame == self.frames.shown {
            return Ok(());
        }
        self.frames.check(frame)?;
        self.roll_back()?;
        let (bounds, leaving) = (self.scan.grid.bounds(), self.frames.shown);
        let is_edited = self.frames.edited.contains_key(&leaving);
        let left = is_edited.then(|| self.device.read_box(Layer::Scan, &bounds)).transpose()?;
        self.device.write_all(Layer::Scan, &*self.frames.hidden(frame, &self.scan)?)?;
        self.frames.edited.entry(leaving).and_modify(|texels| *texels = left);
        self.frames.edited.entry(frame).and_modify(|texels| *texels = None);
        self.frames.shown = frame;
        self.written.scan = LayerChange::of_box(&self.scan.grid, &bounds);
        Ok(())
    }
}
