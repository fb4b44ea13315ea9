//! Where the slices are, as a plain value to save or to go back to.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use voxcarve_raycast::SliceAxes;
use voxcarve_volume::nalgebra::{Quaternion, UnitQuaternion, Vector4};

use crate::measurement::is_position;

/// The crosshair, the turn, and each slice's pan and zoom. None of these depends on the size of the
/// views, or on the radiological or neurological convention.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlicesState {
    pub(super) crosshair_mm: [f64; 3],
    /// The axes of the straight slices, which decide where the crosshair can be.
    #[serde(default)]
    pub(super) axes: SliceAxes,
    /// The quaternion `[x, y, z, w]` that takes the world's axes to the turned slices' normals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) turn: Option<[f64; 4]>,
    #[serde(default)]
    pub(super) sagittal: Framing,
    #[serde(default)]
    pub(super) coronal: Framing,
    #[serde(default)]
    pub(super) axial: Framing,
}

/// The part of a slice that is in view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Framing {
    /// From the middle of the scan to the middle of the picture, along the world's axes.
    pub pan_mm: [f64; 3],
    /// At 1 the straight slice just fits.
    pub zoom: f64,
}

impl Default for Framing {
    fn default() -> Self {
        Self { pan_mm: [0.0; 3], zoom: 1.0 }
    }
}

impl SlicesState {
    pub fn validate(&self) -> Result<()> {
        ensure!(is_position(self.crosshair_mm), "the crosshair is too far from any scan");
        let is_unit = |turn: [f64; 4]| (Vector4::from(turn).norm() - 1.0).abs() < 0.01;
        ensure!(self.turn.is_none_or(is_unit), "the slices' turn must be a quaternion of length 1");
        for Framing { pan_mm, zoom } in [self.sagittal, self.coronal, self.axial] {
            ensure!(is_position(pan_mm), "a slice is panned too far from the scan");
            ensure!(
                (1e-6..=1e6).contains(&zoom),
                "a slice's zoom must be from 0.000001 to 1000000, not {zoom}"
            );
        }
        Ok(())
    }

    pub(super) fn turned_frame(&self) -> Option<UnitQuaternion<f64>> {
        let turn = Quaternion::from(self.turn?);
        // Normalising anew could change the last digit of what was saved.
        let is_exact = (turn.norm() - 1.0).abs() < 1e-12;
        Some(UnitQuaternion::new_unchecked(if is_exact { turn } else { turn.normalize() }))
    }
}
