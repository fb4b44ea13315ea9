use serde::{Deserialize, Serialize};

use crate::error::{are_finite, require, require_within};
use crate::{ColourMap, Result, Sampling, Window};

/// The look of a volume that lies over the scan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OverlayStyle {
    /// Whether it is drawn.
    pub is_shown: bool,
    /// The values at the two ends of the colour map. The first is also the threshold: lower values
    /// are clear, and so is 0 itself if the range starts there.
    pub range: [f64; 2],
    /// The colours of the range. A colour volume keeps its own.
    pub colour_map: ColourMap,
    /// With this, the range mirrored about 0 shows too, in these colours. It has no effect on a
    /// range that starts below 0.
    pub negative_colour_map: Option<ColourMap>,
    /// Whether values are label numbers, as in an atlas. Each then has a colour of its own, and is
    /// never interpolated.
    pub colours_by_number: bool,
    /// How values are interpolated.
    pub sampling: Sampling,
    /// From 0 to 1.
    pub opacity: f32,
    /// How much of it shows through the scan's surface in 3D, from 0 to 1.
    pub show_through: f32,
}

impl Default for OverlayStyle {
    fn default() -> Self {
        Self {
            is_shown: true,
            range: [0.0, 1.0],
            colour_map: ColourMap::RedYellow,
            negative_colour_map: None,
            colours_by_number: false,
            sampling: Sampling::Linear,
            opacity: 1.0,
            show_through: 1.0,
        }
    }
}

impl OverlayStyle {
    /// Fails if a number is out of range.
    pub fn validate(&self) -> Result<()> {
        let [least, greatest] = self.range;
        let is_usable = are_finite(&[greatest - least, greatest + least]) && least <= greatest;
        require(is_usable, "range", "needs two finite values, the lesser first")?;
        require_within("opacity", self.opacity, 0.0..=1.0)?;
        require_within("show_through", self.show_through, 0.0..=1.0)
    }

    /// The colours of the mirrored range, if that is drawn.
    pub fn negative_colours(&self) -> Option<ColourMap> {
        self.negative_colour_map.filter(|_| self.range[0] >= 0.0)
    }

    pub(crate) fn window(&self) -> Window {
        Window::between(self.range[0], self.range[1])
    }

    pub(crate) fn interpolates(&self) -> bool {
        self.sampling == Sampling::Linear && !self.colours_by_number
    }
}
