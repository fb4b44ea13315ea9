use serde::{Deserialize, Serialize};
use voxcarve_volume::Scaling;

use crate::Result;
use crate::error::{are_finite, require};

/// The span of values that a colour map covers, in the scan's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    /// The middle of the span.
    pub level: f64,
    /// Its size. At 0 the window is a threshold.
    pub width: f64,
}

impl Window {
    /// The usual windows for CT, in Hounsfield units.
    pub const CT_PRESETS: &[(&str, Self)] = &[
        ("Soft tissue", Self::new(40.0, 400.0)),
        ("Brain", Self::new(40.0, 80.0)),
        ("Liver", Self::new(70.0, 160.0)),
        ("Vessels", Self::new(200.0, 700.0)),
        ("Bone", Self::new(450.0, 1800.0)),
        ("Lung", Self::new(-600.0, 1500.0)),
    ];

    /// A window around a level.
    pub const fn new(level: f64, width: f64) -> Self {
        Self { level, width }
    }

    /// The window from one value to another.
    pub fn between(low: f64, high: f64) -> Self {
        Self::new((low + high) / 2.0, (high - low).abs())
    }

    /// The values at the two ends of the colour map.
    pub fn ends(&self) -> [f64; 2] {
        [self.level - self.width / 2.0, self.level + self.width / 2.0]
    }

    /// The scaling from values to fractions of the window.
    pub(crate) fn fraction_from_value(&self) -> Scaling {
        let width = self.width.max(self.level.abs() * 1e-6).max(1e-30);
        Scaling { slope: 1.0 / width, intercept: 0.5 - self.level / width }
    }

    pub(crate) fn validate(&self, key: &'static str) -> Result<()> {
        let usable = are_finite(&self.ends()) && self.width >= 0.0;
        require(usable, key, "needs a finite level and a width of 0 or more")
    }
}
