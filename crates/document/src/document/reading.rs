//! Reading voxels, wherever they are. None of this starts the editor.

use std::sync::Arc;

use voxcarve_edit::{LabelExtent, LabelStats, Layer};
use voxcarve_volume::{Histogram, Volume, VoxelBox};

use super::Document;
use crate::error::{Error, Result};
use crate::layers::label_values;

impl Document {
    /// A voxel as it is shown, or `None` if that cannot be had at once.
    pub fn value_at(&mut self, layer: Layer, voxel: [usize; 3]) -> Option<f64> {
        if let Some(volume) = self.voxels.on_host(layer) {
            return volume.value(voxel);
        }
        let editor = self.voxels.started_mut().filter(|editor| editor.progress().is_none())?;
        editor.value_at(layer, voxel).ok()
    }

    /// A voxel's red, green and blue, if this is a colour scan.
    pub fn colour_at(&self, voxel: [usize; 3]) -> Option<[u8; 3]> {
        let bounds = self.grid().bounds();
        if !self.is_colour() || !bounds.contains(voxel) {
            return None;
        }
        let bits = self.voxels.on_host(Layer::Scan)?.texels().bits(bounds.offset_of(voxel));
        let [red, green, blue, _] = bits.to_ne_bytes();
        Some([red, green, blue])
    }

    /// The least and the greatest finite value that is shown, once edits may have changed them.
    pub fn edited_value_range(&mut self) -> Result<Option<[f64; 2]>> {
        match self.voxels.started_mut() {
            Some(editor) => Ok(editor.value_range()?),
            None => Ok(None),
        }
    }

    /// Counts the values that are shown, in equal bins.
    pub fn histogram(&mut self, range: [f64; 2], bins: usize) -> Result<Histogram> {
        if let Some(editor) = self.voxels.started_mut() {
            return Ok(editor.histogram(range, bins)?);
        }
        let scan = self.voxels.on_host(Layer::Scan).ok_or(Error::VoxelsLost)?;
        Ok(scan.histogram(range, bins))
    }

    /// Measures each label that has voxels, as it is shown, where edits run.
    pub fn label_stats(&mut self) -> Result<Vec<LabelStats>> {
        if !self.has_labels() {
            return Err(Error::NoLabels);
        }
        if let Some(scan) = self.voxels.on_host(Layer::Scan)
            && let Some(labels) = self.voxels.on_host(Layer::Labels)
        {
            let stats = voxcarve_edit::label_stats(scan, label_values(labels));
            return Ok(stats.map_err(voxcarve_edit::Error::from)?);
        }
        Ok(self.editor()?.label_stats()?)
    }

    /// The size and the box of each label that has voxels, as it is shown. Once the editor has
    /// started, only what was written since the last call is counted again.
    pub fn label_extents(&mut self) -> Result<Arc<[LabelExtent]>> {
        if !self.has_labels() {
            return Ok(Arc::default());
        }
        if let Some(labels) = self.voxels.on_host(Layer::Labels) {
            return Ok(voxcarve_edit::label_extents(labels).into());
        }
        Ok(self.voxels.started_mut().ok_or(Error::VoxelsLost)?.label_extents()?)
    }

    /// How many voxels of the frame shown differ from the opened file.
    pub fn changed_since_open(&mut self) -> Result<u64> {
        match self.voxels.started_mut() {
            Some(editor) => Ok(editor.changed_since_open()?),
            None => Ok(0),
        }
    }

    /// How many voxels show another label than when the labels were opened or made.
    pub fn labels_changed_since_open(&mut self) -> Result<u64> {
        match self.voxels.started_mut().filter(|editor| editor.has_labels()) {
            Some(editor) => Ok(editor.labels_changed_since_open()?),
            None => Ok(0),
        }
    }

    /// How many voxels show another label than the reference layer has, if there is such a layer.
    pub fn labels_differing_from_reference(&mut self) -> Result<Option<u64>> {
        let reference = self.labels.reference().map(|id| self.labels.get(id)).transpose()?;
        let Some(reference) = reference.and_then(|layer| layer.parked.as_ref()) else {
            return Ok(None);
        };
        let read = |bounds: &VoxelBox| {
            if let Some(labels) = self.voxels.on_host(Layer::Labels) {
                return Ok(labels.texels().try_read_box(labels.grid().dims(), bounds)?);
            }
            let editor = self.voxels.started_mut().ok_or(Error::VoxelsLost)?;
            Ok(editor.read_box(Layer::Labels, bounds)?)
        };
        self.differences.total(&reference.voxels, reference.revision, read).map(Some)
    }

    /// A copy of the labels as they were opened or made.
    pub fn opened_labels(&mut self) -> Result<Volume> {
        match self.voxels.started_mut().filter(|editor| editor.has_labels()) {
            Some(editor) => Ok(editor.opened_labels()?),
            None => self.copy_layer(Layer::Labels),
        }
    }

    /// A copy of a layer in the frame shown, without an open transaction's changes.
    pub fn copy_layer(&mut self, layer: Layer) -> Result<Volume> {
        if layer == Layer::Labels && !self.has_labels() {
            return Err(Error::NoLabels);
        }
        if let Some(volume) = self.voxels.on_host(layer) {
            return Ok(volume.try_clone()?);
        }
        Ok(self.voxels.started_mut().ok_or(Error::VoxelsLost)?.snapshot(layer)?)
    }

    /// A copy of every frame that a step has changed, without an open transaction's changes.
    pub fn edited_frames(&mut self) -> Result<Vec<(usize, Volume)>> {
        let Some(editor) = self.voxels.started_mut() else { return Ok(Vec::new()) };
        let frames = editor.edited_frames().into_iter();
        frames.map(|frame| Ok((frame, editor.snapshot_frame(frame)?))).collect()
    }
}
