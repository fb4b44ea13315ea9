//! The faces that cuts and clipping leave in a 3D picture.

use serde::{Deserialize, Serialize};
use voxcarve_gl::Pass;

use crate::error::require_within;
use crate::{ColourMap, Result, Scene, SliceStyle, Window};

/// The look of faces that are drawn like slices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FaceStyle {
    /// The values that the colour map spans.
    pub window: Window,
    /// Their colours. A colour scan keeps its own.
    pub colour_map: ColourMap,
    /// The opacity of a label's tint, from 0 to 1, which multiplies the label's own.
    pub label_opacity: f32,
    /// Whether a line runs just inside each label.
    pub outlines_labels: bool,
}

impl FaceStyle {
    /// The faces that match some slices.
    pub fn like(slices: &SliceStyle) -> Self {
        Self {
            window: slices.window,
            colour_map: slices.colour_map,
            label_opacity: if slices.fills_labels { slices.label_opacity } else { 0.0 },
            outlines_labels: slices.outlines_labels,
        }
    }

    /// Makes slices look like these faces.
    pub fn apply_to(&self, slices: &mut SliceStyle) {
        slices.window = self.window;
        slices.colour_map = self.colour_map;
        slices.outlines_labels = self.outlines_labels;
        slices.fills_labels = self.label_opacity > 0.0;
        if slices.fills_labels {
            slices.label_opacity = self.label_opacity;
        }
    }

    /// Gives a pass the inputs of `faces.glsl`.
    pub(crate) fn bind(&self, pass: &Pass, scene: &Scene) {
        pass.sample(8, &scene.colour_maps)
            .set("colour_map", self.colour_map as i32)
            .set("fraction_from_sample", scene.after_sampling(self.window.fraction_from_value()))
            .set("label_fill", self.label_opacity)
            .set("label_outline", self.outlines_labels);
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.window.validate("window")?;
        require_within("label_opacity", self.label_opacity, 0.0..=1.0)
    }
}
