//! Turns regions in millimetres and the scan's units into plain numbers on the grid.
//!
//! Whatever needs `f64` or a library function is done here, once, so that the back ends are left
//! with rules simple enough to agree bit for bit.

mod ball;
mod gaussian;
mod label_set;
mod lasso;
mod plane;
mod range;
mod selection;
mod stroke;

pub use ball::Ball;
pub use gaussian::gaussian_weights;
pub use label_set::LabelSet;
pub use lasso::LassoPlan;
pub use plane::Plane;
pub use range::{StoredRange, stored_target};
pub use selection::{Selection, Softness, applied_points};
pub use stroke::{Segment, SegmentIndex};

use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume};

use crate::Layer;
use crate::error::Result;

/// What planning needs to know about the scan.
#[derive(Clone, Copy, Debug)]
pub struct ScanInfo {
    pub grid: Grid,
    pub encoding: Encoding,
    pub scaling: Scaling,
}

impl ScanInfo {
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
