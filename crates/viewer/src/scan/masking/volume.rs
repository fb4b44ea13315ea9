//! Masking by an overlay, or by a label layer that is not the active one.

use voxcarve_document::{Document, LabelLayerId, LoadedVolume, VolumeId};
use voxcarve_edit::Region;

use crate::scan::regions::finite_ends;
use crate::services::{Blocked, Remedy};

/// Something that lies over the scan, and that edits do not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaskSource {
    Overlay(VolumeId),
    LabelLayer(LabelLayerId),
}

impl MaskSource {
    /// What edits call it, unless it is gone or has become the active layer.
    pub fn name(self, document: &Document) -> Option<String> {
        match self {
            Self::Overlay(id) => Some(document.volume(id)?.opened.name.clone()),
            Self::LabelLayer(id) => {
                let layer = document.label_layer(id).filter(|layer| !layer.is_active)?;
                Some(Document::volume_name_of(&layer))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Inside,
    Outside,
}

/// Keeps edits inside or outside the voxels where another volume has some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VolumeMask {
    pub source: MaskSource,
    pub side: Side,
    /// The values that are inside, where an infinite end is no limit.
    pub values: [f64; 2],
    /// The least and the greatest value that it has.
    pub range: [f64; 2],
}

impl VolumeMask {
    /// The values of a label layer that stand for any label.
    pub const ANY_LABEL: [f64; 2] = [1.0, f64::INFINITY];

    /// Inside the subject if it is a mask, and otherwise from `threshold` up.
    pub fn of_overlay(overlay: &LoadedVolume, threshold: Option<f64>) -> Self {
        let range = overlay.opened.voxels.value_range().unwrap_or([0.0, 1.0]);
        let level = overlay.opened.mask_level(range).or(threshold).unwrap_or(range[0]);
        let source = MaskSource::Overlay(overlay.id);
        Self { source, side: Side::Inside, values: [level, f64::INFINITY], range }
    }

    /// Inside any of its labels.
    pub fn of_label_layer(id: LabelLayerId) -> Self {
        let source = MaskSource::LabelLayer(id);
        Self { source, side: Side::Inside, values: Self::ANY_LABEL, range: [0.0, u16::MAX.into()] }
    }

    /// The voxels that may change. Without its volume it refuses every edit, as one that was meant
    /// to be masked must not run unmasked.
    pub fn region(&self, document: &Document) -> Result<Region, Blocked> {
        let name = self.source.name(document);
        let name =
            name.ok_or_else(|| Blocked::new(self.why_lost(document), Remedy::TurnMaskingOff))?;
        let [min, max] = finite_ends(self.values);
        let inside = Region::Volume { name, min, max };
        Ok(if self.side == Side::Inside { inside } else { !inside })
    }

    /// Why it has no volume.
    pub fn why_lost(&self, document: &Document) -> &'static str {
        match self.source {
            MaskSource::Overlay(_) => {
                "Nothing is edited, as the overlay that masks has been removed."
            }
            MaskSource::LabelLayer(id) if document.label_layer(id).is_some() => {
                "Nothing is edited, as the label layer that masks is now the active one."
            }
            MaskSource::LabelLayer(_) => {
                "Nothing is edited, as the label layer that masks has been removed."
            }
        }
    }
}
