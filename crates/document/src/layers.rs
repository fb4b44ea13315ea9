//! Small types about a document's layers: the scan and the labels.

use std::ops::{Index, IndexMut};
use std::path::PathBuf;

use voxcarve_edit::Layer;
use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume, VolumeError};

use crate::label_layer::LabelLayerId;

/// The scan or any one of the label layers, where [`Layer`] knows only the active one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DocumentLayer {
    /// All frames of the scan.
    Scan,
    /// A label layer.
    Labels(LabelLayerId),
}

/// One value for the scan, and one for the active labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerLayer<T> {
    /// The scan's value.
    pub scan: T,
    /// The labels' value.
    pub labels: T,
}

/// The files that a save writes. A layer with none is left out.
pub type Destinations = PerLayer<Option<PathBuf>>;

impl<T> Index<Layer> for PerLayer<T> {
    type Output = T;

    fn index(&self, layer: Layer) -> &T {
        match layer {
            Layer::Scan => &self.scan,
            Layer::Labels => &self.labels,
        }
    }
}

impl<T> IndexMut<Layer> for PerLayer<T> {
    fn index_mut(&mut self, layer: Layer) -> &mut T {
        match layer {
            Layer::Scan => &mut self.scan,
            Layer::Labels => &mut self.labels,
        }
    }
}

/// What all frames of a scan have in common.
#[derive(Clone, Copy)]
pub(crate) struct FrameLayout {
    pub grid: Grid,
    pub encoding: Encoding,
    pub scaling: Scaling,
}

impl FrameLayout {
    pub fn of(frame: &Volume) -> Self {
        Self { grid: *frame.grid(), encoding: frame.encoding(), scaling: frame.scaling() }
    }

    pub fn volume(&self, layer: Layer, texels: Texels) -> Result<Volume, VolumeError> {
        match layer {
            Layer::Scan => Volume::new(self.grid, self.encoding, self.scaling, texels),
            Layer::Labels => Volume::new(self.grid, Encoding::U16, Scaling::IDENTITY, texels),
        }
    }

    pub fn empty_labels(&self) -> crate::Result<Volume> {
        let texels = Texels::try_zeroed(Encoding::U16, self.grid.voxel_count())?;
        Ok(self.volume(Layer::Labels, texels)?)
    }
}

/// The bricks that a step wrote in the labels or in one frame of the scan.
pub(crate) struct WrittenBricks {
    pub layer: Layer,
    /// Always 0 for the labels, which all frames share.
    pub frame: usize,
    pub bricks: Vec<u32>,
}

impl WrittenBricks {
    pub fn of_step(step: &voxcarve_edit::Step) -> Vec<Self> {
        let parts = step.bricks.iter();
        parts
            .map(|part| Self { layer: part.layer, frame: part.frame, bricks: part.bricks.clone() })
            .collect()
    }
}

/// The voxels of a label layer, x fastest.
pub fn label_values(layer: &Volume) -> &[u16] {
    bytemuck::cast_slice(layer.texels().as_bytes())
}
