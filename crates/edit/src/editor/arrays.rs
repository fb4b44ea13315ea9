//! Editors of plain arrays, which need no GL.

use voxcarve_volume::{Encoding, Volume};

use super::{Editor, lock, start};
use crate::engine::{Engine, FrameStore};
use crate::error::{Error, Result};
use crate::plan::ScanInfo;
use crate::{Layer, Options};

impl Editor {
    /// Gives the labels that splitting hands out, in order, for a host whose labels stand for other
    /// numbers. No voxel may have any of them. `None` is the rising numbers that the action asks for.
    #[doc(hidden)]
    pub fn set_island_labels(&mut self, labels: Option<Vec<u16>>) {
        self.finish_background();
        super::lock(&self.engine).island_labels = labels;
    }

    /// Edits an array, with no GL. On the CPU path the array is not copied.
    pub fn from_volume(volume: Volume, options: Options) -> Result<Self> {
        Self::from_frames(vec![volume], options)
    }

    /// As [`Self::from_volume`], for all frames of a scan. It shows frame 0. On the CPU path no
    /// frame is ever copied.
    #[doc(hidden)]
    pub fn from_frames(frames: Vec<Volume>, options: Options) -> Result<Self> {
        let first = frames.first().ok_or(Error::NoSuchFrame { frame: 0, count: 0 })?;
        let scan = ScanInfo::of(first);
        if scan.encoding == Encoding::Rgba8 {
            return Err(Error::NotEditable);
        }
        if frames.iter().any(|frame| ScanInfo::of(frame) != scan) {
            return Err(Error::WrongState("all frames must have one grid, voxel type and scaling"));
        }
        let exact = frames.iter().filter_map(|frame| frame.exact_values().cloned()).collect();
        let mut frames = Vec::from_iter(frames.into_iter().map(Volume::into_texels));
        let mut first = frames.remove(0);
        let started = start::on_array(scan, &mut first, options.backend, "there is no texture")?;
        let editor = Self::new(scan, started, options);
        lock(&editor.engine).frames = FrameStore::owning(frames);
        lock(&editor.engine).set_exact_values(exact);
        Ok(editor)
    }

    /// Gives an editor made by [`Self::from_volume`] its label layer, x fastest.
    pub fn set_labels(&mut self, labels: Vec<u16>) -> Result<()> {
        if !self.links.is_empty() {
            return Err(Error::WrongState("an attached editor takes labels as a texture"));
        }
        if labels.len() != self.scan.grid.voxel_count() {
            return Err(Error::LabelsDoNotFit(self.scan.grid.dims()));
        }
        self.add_labels(|engine| engine.device.set_layer(Layer::Labels, &mut labels.into()))
    }

    /// Ends editing and returns the scan and the labels, without any open transaction's changes.
    /// On the CPU path they are not copied.
    pub fn into_volumes(mut self) -> Result<(Volume, Option<Volume>)> {
        self.cancel()?;
        self.run(|engine, _| {
            let exact = engine.exact_values(engine.frames.shown());
            Ok((take_volume(engine, Layer::Scan)?.with_exact_values(exact), take_labels(engine)?))
        })
    }

    /// As [`Self::into_volumes`], with every frame of the scan.
    #[doc(hidden)]
    pub fn into_frames(mut self) -> Result<(Vec<Volume>, Option<Volume>)> {
        self.cancel()?;
        self.run(|engine, _| {
            let frames = engine.take_frames()?.into_iter().enumerate();
            let volumes = frames.map(|(frame, texels)| {
                let volume = engine.scan.volume_of(Layer::Scan, texels)?;
                Ok(volume.with_exact_values(engine.exact_values(frame)))
            });
            Ok((volumes.collect::<Result<_>>()?, take_labels(engine)?))
        })
    }
}

fn take_volume(engine: &mut Engine, layer: Layer) -> Result<Volume> {
    engine.scan.volume_of(layer, engine.device.take_layer(layer)?)
}

fn take_labels(engine: &mut Engine) -> Result<Option<Volume>> {
    engine.has_labels.then(|| take_volume(engine, Layer::Labels)).transpose()
}
