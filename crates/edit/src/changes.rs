use voxcarve_volume::{Grid, VoxelBox};

use crate::{Edit, Layer};

/// What a call wrote, for whoever keeps something that is derived from the voxels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// In the scan.
    pub scan: LayerChange,
    /// In the labels.
    pub labels: LayerChange,
    /// The voxels that differ from when the step began. For an undo or a redo, those it changed.
    pub changed: u64,
}

/// What a call wrote in one layer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerChange {
    /// The smallest box around the voxels written.
    pub bounds: VoxelBox,
    /// Their bricks, in rising order, numbered as in [`voxcarve_volume::BrickGrid`].
    pub bricks: Vec<u32>,
}

impl LayerChange {
    pub(crate) fn of_box(grid: &Grid, bounds: &VoxelBox) -> Self {
        Self { bounds: *bounds, bricks: grid.bricks().touching(bounds).collect() }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.bounds = self.bounds.union(&other.bounds);
        self.bricks = sorted_union(std::mem::take(&mut self.bricks), other.bricks);
    }
}

/// Joins two rising lists of bricks.
pub(crate) fn sorted_union(mut bricks: Vec<u32>, others: Vec<u32>) -> Vec<u32> {
    if bricks.is_empty() {
        return others;
    }
    if !others.is_empty() {
        bricks.extend(others);
        // The stable sort merges the two runs in linear time.
        bricks.sort();
        bricks.dedup();
    }
    bricks
}

impl Changes {
    /// Whether nothing was written.
    pub fn is_empty(&self) -> bool {
        self.scan.bounds.is_empty() && self.labels.bounds.is_empty()
    }

    /// Adds what a later call wrote, and takes its count.
    pub fn merge(&mut self, later: Self) {
        self.scan.merge(later.scan);
        self.labels.merge(later.labels);
        self.changed = later.changed;
    }

    /// What was written in one layer.
    pub fn layer(&self, layer: Layer) -> &LayerChange {
        match layer {
            Layer::Scan => &self.scan,
            Layer::Labels => &self.labels,
        }
    }

    pub(crate) fn layer_mut(&mut self, layer: Layer) -> &mut LayerChange {
        match layer {
            Layer::Scan => &mut self.scan,
            Layer::Labels => &mut self.labels,
        }
    }
}

/// One entry of history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Counts up from 1, and is never used again by the same editor.
    pub id: u64,
    /// What to call it.
    pub name: String,
    /// The edit that would repeat it. `None` if a host wrote the voxels itself.
    pub edit: Option<Edit>,
    /// The voxels that it changed, over all frames.
    pub changed: u64,
    /// Where they are.
    pub bricks: Vec<ChangedBricks>,
}

/// The bricks that a step changed in one layer and frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedBricks {
    /// The layer.
    pub layer: Layer,
    /// The frame; always 0 for labels.
    pub frame: usize,
    /// The bricks, in rising order.
    pub bricks: Vec<u32>,
}
