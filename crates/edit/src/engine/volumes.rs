//! The other volumes that regions name.

use voxcarve_volume::Encoding;

use super::Engine;
use crate::backend::{Mask, MaskingVolume};
use crate::cpu::select_by_value;
use crate::error::{Error, Result};
use crate::plan::{ScanInfo, StoredRange};

impl Engine {
    /// Gives a name another volume, or none, and forgets all that was derived from the last.
    pub fn replace_volume(&mut self, name: &str, volume: Option<MaskingVolume>) {
        let earlier = match volume {
            Some(volume) => self.volumes.insert(name.to_owned(), volume),
            None => self.volumes.remove(name),
        };
        if earlier.is_some() {
            self.masks.clear();
            self.seed_boxes.clear();
            self.draft.is_outdated = true;
        }
    }

    /// The voxels whose nearest voxel of a volume has a value in a range.
    pub(super) fn volume_range(
        &mut self,
        name: &str,
        min: Option<f64>,
        max: Option<f64>,
    ) -> Result<Mask> {
        let volume = self.volumes.get_mut(name).ok_or_else(|| Error::NoSuchVolume(name.into()))?;
        let info = ScanInfo::of(&volume.voxels);
        if !info.has_exact_values && info.encoding != Encoding::Rgba8 {
            let Some(range) = StoredRange::of_values(min, max, &info) else {
                return self.nothing();
            };
            match self.device.select_in_volume(volume, &range) {
                // The mask may fit where the volume does not.
                Err(error) if error.is_out_of_memory() => log::warn!("{name}: {error}"),
                selected => return selected,
            }
        }
        let comparable = |bound| volume.voxels.comparable(bound);
        let range =
            min.map_or(f64::NEG_INFINITY, comparable)..=max.map_or(f64::INFINITY, comparable);
        let words = select_by_value(&volume.map, &volume.voxels, range)?;
        self.device.mask_from_host(words)
    }
}
