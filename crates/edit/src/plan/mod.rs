//! Turns regions in millimetres and the scan's units into plain numbers on the grid.
//!
//! Whatever needs `f64` or a library function is done here, once, so that the back ends are left
//! with rules simple enough to agree bit for bit.

mod ball;
mod chords;
mod gaussian;
mod label_set;
mod lasso;
mod plane;
mod range;
mod selection;
mod stroke;

pub use ball::{Ball, reach_of};
pub use chords::{Chord, ball_chords};
pub use gaussian::{Gaussian, Tap};
pub use label_set::LabelSet;
pub use lasso::LassoPlan;
pub use plane::Plane;
pub use range::{StoredRange, stored_target};
pub use selection::{Selection, Softness, applied_points};
pub use stroke::{Segment, SegmentIndex};

use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume, VolumeError, VoxelBox};

use crate::Layer;
use crate::error::Result;

/// What planning needs to know about the scan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScanInfo {
    pub grid: Grid,
    pub encoding: Encoding,
    pub scaling: Scaling,
    /// Whether the texels are rounded, so that ranges must be tested on the host.
    pub has_exact_values: bool,
}

impl ScanInfo {
    pub fn of(volume: &Volume) -> Self {
        Self {
            grid: *volume.grid(),
            encoding: volume.encoding(),
            scaling: volume.scaling(),
            has_exact_values: volume.exact_values().is_some(),
        }
    }

    /// Fails unless `texels` can be a box of `layer`.
    pub fn check_texels(&self, layer: Layer, bounds: &VoxelBox, texels: &Texels) -> Result<()> {
        let needed = bounds.voxel_count();
        if texels.len() != needed {
            return Err(VolumeError::Count { needed, given: texels.len() }.into());
        }
        let encoding = self.encoding_of(layer);
        if texels.texel_bytes() != encoding.texel_bytes() {
            return Err(VolumeError::TexelSize(encoding, texels.texel_bytes()).into());
        }
        Ok(())
    }

    /// The fewest voxels that hold at least `ml` millilitres.
    pub fn voxels_in(&self, ml: f64) -> u64 {
        // The slack keeps an island of exactly that size, whichever way the division rounds.
        (ml / self.grid.voxel_ml() * (1.0 - 1e-12)).ceil() as u64
    }

    pub fn scaling_of(&self, layer: Layer) -> Scaling {
        if layer == Layer::Scan { self.scaling } else { Scaling::IDENTITY }
    }

    pub fn volume_of(&self, layer: Layer, texels: Texels) -> Result<Volume> {
        Ok(Volume::new(self.grid, self.encoding_of(layer), self.scaling_of(layer), texels)?)
    }

    pub fn encoding_of(&self, layer: Layer) -> Encoding {
        match layer {
            Layer::Scan => self.encoding,
            Layer::Labels => Encoding::U16,
        }
    }
}
