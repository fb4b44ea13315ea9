//! Reading voxels, and figures about them.

use std::sync::Arc;

use voxcarve_volume::{Binning, ExactValues, Histogram, Texels, Volume, VoxelBox};

use super::{Editor, lock};
use crate::engine::owned;
use crate::error::{Error, Result};
use crate::{BrickCopy, LabelExtent, LabelStats, Layer};

impl Editor {
    /// The least and the greatest finite value that the scan shows now, if any is finite.
    /// On CUDA no voxel leaves the GPU.
    pub fn value_range(&mut self) -> Result<Option<[f64; 2]>> {
        let stored = self.run(|engine, _| engine.device.stored_range())?;
        Ok(stored.map(|stored| self.scan.scaling.value_range(stored)))
    }

    /// Counts the values within `range` that the scan shows now, in 1 to 4096 equal bins.
    /// On CUDA no voxel leaves the GPU.
    pub fn histogram(&mut self, range: [f64; 2], bins: usize) -> Result<Histogram> {
        let is_range = range.iter().all(|end| end.is_finite()) && range[0] <= range[1];
        if !is_range || !(1..=Binning::MAX_BINS).contains(&bins) {
            return Err(Error::InvalidHistogram { range, bins });
        }
        let binning = Binning::new(range, bins, self.scan.scaling);
        Ok(binning.histogram(self.run(|engine, _| engine.device.histogram(&binning))?))
    }

    /// Measures each label but 0 as it shows now, in rising order, with the scan's values under it.
    /// On CUDA no voxel leaves the GPU, unless the scan is float64.
    pub fn label_stats(&mut self) -> Result<Vec<LabelStats>> {
        self.run(|engine, history| history.making_room(engine, |_, engine| engine.label_stats()))
    }

    /// The size and the box of each label but 0 as it shows now, in rising order. It looks again only
    /// at the planes that this editor has written since the last call, so it suits a live list.
    pub fn label_extents(&mut self) -> Result<Arc<[LabelExtent]>> {
        self.run(|engine, history| history.making_room(engine, |_, engine| engine.label_extents()))
    }

    /// How many voxels of the frame shown differ from when the editor was given it.
    pub fn changed_since_open(&mut self) -> Result<u64> {
        self.require_history("counting changes")?;
        self.run(|engine, history| {
            history.making_room(engine, |_, engine| engine.changed_since_open())
        })
    }

    /// How many voxels show another label than when the editor was given the labels.
    pub fn labels_changed_since_open(&mut self) -> Result<u64> {
        self.require_history("counting changes")?;
        self.run(|engine, history| {
            history.making_room(engine, |_, engine| engine.labels_changed_since_open())
        })
    }

    /// A copy of the labels as the editor was given them.
    pub fn opened_labels(&mut self) -> Result<Volume> {
        self.require_history("reading the opened labels")?;
        let texels = self.run(|engine, history| {
            history.making_room(engine, |_, engine| engine.read_opened_labels())
        })?;
        self.scan.volume_of(Layer::Labels, texels)
    }

    /// Makes the committed labels count as the opened ones. Call it after a step that loads a file.
    #[doc(hidden)]
    pub fn mark_labels_opened(&mut self) {
        lock(&self.engine).mark_labels_opened();
    }

    /// The texels that a box shows now, x fastest. Use it to keep a copy on the host true.
    pub fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels> {
        self.require_inside(bounds)?;
        self.run(|engine, _| owned(engine.read_box(layer, bounds)?))
    }

    /// The values that the texels shown now are roundings of, if they are.
    #[doc(hidden)]
    pub fn shown_exact_values(&self) -> Option<ExactValues> {
        lock(&self.engine).shown_exact_values().cloned()
    }

    /// One voxel as it shows now, in the scan's units, or its label.
    pub fn value_at(&mut self, layer: Layer, voxel: [usize; 3]) -> Result<f64> {
        let bounds = VoxelBox { min: voxel, end: voxel.map(|at| at.min(usize::MAX - 1) + 1) };
        if !self.scan.grid.bounds().contains(voxel) {
            return Err(Error::OutsideVolume { bounds, dims: self.scan.grid.dims() });
        }
        let texel = self.scan.encoding_of(layer).decode(self.read_box(layer, &bounds)?.bits(0));
        let stored = match lock(&self.engine).shown_exact_values() {
            Some(exact) if layer == Layer::Scan => {
                exact.stored(self.scan.grid.bounds().offset_of(voxel), texel)
            }
            _ => texel.into(),
        };
        Ok(self.scan.scaling_of(layer).value(stored))
    }

    /// A copy of a layer as the last step left it, without an open transaction's changes.
    pub fn snapshot(&mut self, layer: Layer) -> Result<Volume> {
        let scan = self.scan;
        self.run(|engine, _| {
            let exact = engine.exact_values(engine.frames.shown()).filter(|_| layer == Layer::Scan);
            let texels = engine.read_committed(layer, &scan.grid.bounds())?;
            Ok(scan.volume_of(layer, texels)?.with_exact_values(exact))
        })
    }

    /// Bricks as the last step left them. The slow part of reading them is left to
    /// [`BrickCopy::into_texels`], on any thread.
    pub fn copy_bricks(&mut self, layer: Layer, frame: usize, bricks: &[u32]) -> Result<BrickCopy> {
        let grid = self.scan.grid.bricks();
        if let Some(&beyond) = bricks.iter().find(|&&brick| brick as usize >= grid.total()) {
            return Err(Error::OutsideVolume {
                bounds: grid.bounds(beyond),
                dims: self.scan.grid.dims(),
            });
        }
        self.run(|engine, _| engine.copy_bricks(layer, frame, bricks))
    }

    pub(super) fn require_inside(&self, bounds: &VoxelBox) -> Result<()> {
        let dims = self.scan.grid.dims();
        let is_inside = (0..3)
            .all(|axis| bounds.min[axis] <= bounds.end[axis] && bounds.end[axis] <= dims[axis]);
        if is_inside { Ok(()) } else { Err(Error::OutsideVolume { bounds: *bounds, dims }) }
    }
}
