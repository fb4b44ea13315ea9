//! What the kind of a scan says about finding and drawing its cuts.

use voxcarve_volume::{Volume, VoxelBox};

use super::ct::CtKind;
use super::{Emptiness, Kind, Outline, ScanProfile};

/// How far above its median air may be. Lung is higher.
const AIR_SPREAD_HU: f64 = 90.0;

/// The least value of fat, with its noise.
const FAT_HU: f64 = -200.0;

/// The least value that a threshold for bone is likely to keep.
const BONE_HU: f64 = 120.0;

impl ScanProfile {
    /// Whether cut faces are best drawn like slices. That fails if a mask or a threshold has made
    /// the subject's own surface look like a cut, or if air has been given a value of tissue.
    pub fn suits_slice_faces(&self) -> bool {
        !matches!(self.kind, Kind::Ct(CtKind::Masked) | Kind::Sparse | Kind::Signed)
            && self.outline.as_ref().is_some_and(|outline| !outline.is_masked)
    }

    pub(crate) fn outline(&self) -> Option<&Outline> {
        self.outline.as_ref()
    }

    pub(super) fn find_outline(&self, volume: &Volume) -> Option<Outline> {
        let mut outline = Outline::of(volume, self.emptiness()?);
        if matches!(self.kind, Kind::Sparse | Kind::Signed) {
            // Vessels and maps come thresholded, and their abrupt edges are no cuts.
            outline.walled = VoxelBox::default();
        }
        log::info!("walls of cuts may lie in {:?}; masked: {}", outline.walled, outline.is_masked);
        Some(outline)
    }

    /// What tells empty space from tissue, unless the scan has no tissue.
    fn emptiness(&self) -> Option<Emptiness> {
        let background = self.background;
        let fraction = if self.has_constant_background { 0.025 } else { 0.08 };
        let faint = self.value_at(fraction).max(self.empty_up_to.unwrap_or(f64::MIN));
        let values = match self.kind {
            Kind::Atlas | Kind::Mask => return None,
            Kind::Signed => [self.value_at(-fraction), self.value_at(fraction)],
            Kind::Ct(_) => [f64::MIN, faint.min(background + AIR_SPREAD_HU)],
            _ => [f64::MIN, faint],
        };
        let contrast = self.window().width;
        let [solid_from, dense_from] =
            if self.is_ct() { [FAT_HU, BONE_HU] } else { [f64::MIN, f64::MAX] };
        Some(Emptiness { background, values, contrast, solid_from, dense_from })
    }
}
