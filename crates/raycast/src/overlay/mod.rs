//! Other volumes and other label layers, drawn over the scan.
//!
//! Each has passes of its own, in which it is bound as the scan and the rays, planes and pixels are
//! given in its own voxel coordinates. Sampling overlays within the scan's march would double the
//! variants of a shader that takes seconds to compile, make its rays wait in cells that only an
//! overlay occupies, and limit their number to the texture units. Nor could a ray stop at the skin.

mod layer;
mod rays;
mod style;

use voxcarve_volume::{Encoding, Grid, Scaling};

pub(crate) use self::layer::OverlayLayer;
pub(crate) use self::rays::{OverlayTargets, cast};
pub use self::style::OverlayStyle;
use crate::{LabelStyles, Result, Scene};

/// A volume for a scene to borrow, and its look.
#[derive(Clone, Copy, Debug)]
pub struct OverlayTexture {
    /// The GL name of a texture with the grid's size and the encoding's filterable format.
    pub name: u32,
    /// Its size and place, which need not be the scan's.
    pub grid: Grid,
    /// What its texels are.
    pub encoding: Encoding,
    /// From its stored values to its own units.
    pub scaling: Scaling,
    /// Its look.
    pub style: OverlayStyle,
}

/// A layer of labels for a scene to borrow, besides the one that is edited.
#[derive(Clone, Debug)]
pub struct LabelTexture {
    /// The GL name of an `R16UI` texture on the scan's grid.
    pub name: u32,
    /// The look of its labels.
    pub styles: LabelStyles,
}

#[derive(Debug, Default)]
pub(crate) struct Overlays {
    volumes: Vec<OverlayLayer>,
    label_layers: Vec<OverlayLayer>,
}

impl Overlays {
    /// Those that are drawn, from the bottom up.
    pub fn shown(&self) -> impl Iterator<Item = &OverlayLayer> {
        self.volumes.iter().chain(&self.label_layers).filter(|layer| layer.is_shown())
    }

    pub fn is_empty(&self) -> bool {
        self.shown().next().is_none()
    }
}

impl Scene {
    /// Borrows volumes to draw over the scan, from the bottom up, in place of any earlier ones.
    /// After a failure there are none. Call it again if their voxels change.
    pub fn set_overlays(&mut self, overlays: &[OverlayTexture]) -> Result<()> {
        self.overlays.volumes.clear();
        self.changes.record_overlays();
        let layers = overlays.iter().map(|overlay| OverlayLayer::of_volume(&self.gl, overlay));
        self.overlays.volumes = layers.collect::<Result<_>>()?;
        Ok(())
    }

    /// Changes the look of the overlay at a place in that list. The same look again costs nothing.
    pub fn set_overlay_style(&mut self, index: usize, style: &OverlayStyle) -> Result<()> {
        style.validate()?;
        if self.overlays.volumes.get_mut(index).is_some_and(|layer| layer.restyle(style)) {
            self.changes.record_overlays();
        }
        Ok(())
    }

    /// As [`Self::set_overlays`], for the label layers that are shown but not edited.
    pub fn set_other_labels(&mut self, layers: &[LabelTexture]) -> Result<()> {
        self.overlays.label_layers.clear();
        self.changes.record_overlays();
        let layers = layers.iter().map(|layer| OverlayLayer::of_labels(self, layer));
        self.overlays.label_layers = layers.collect::<Result<_>>()?;
        Ok(())
    }

    /// Recomputes the skip fields of the overlays whose thresholds have changed.
    pub(crate) fn refresh_overlays(&mut self) -> Result<()> {
        let mut overlays = std::mem::take(&mut self.overlays);
        let layers = overlays.volumes.iter_mut().chain(&mut overlays.label_layers);
        let refreshed =
            layers.filter(|layer| layer.is_shown()).try_for_each(|layer| layer.refresh(self));
        self.overlays = overlays;
        refreshed
    }
}
