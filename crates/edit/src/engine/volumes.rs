//! The other volumes that regions name.

use std::sync::Arc;

use rayon::prelude::*;
use voxcarve_volume::{Encoding, try_zeros};

use super::Engine;
use crate::backend::{Mask, MaskShape, MaskingVolume};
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
            self.forget_derived();
        }
    }

    pub fn replace_given_masks(&mut self, masks: Vec<(String, Arc<Mask>)>) {
        self.given_masks = masks.into_iter().collect();
        self.forget_derived();
    }

    fn forget_derived(&mut self) {
        self.masks.clear();
        self.seed_boxes.clear();
        self.draft.is_outdated = true;
    }

    pub(super) fn has_volume(&self, name: &str) -> bool {
        self.volumes.contains_key(name) || self.given_masks.contains_key(name)
    }

    /// The voxels whose byte is not zero, with x fastest.
    pub fn mask_of_bytes(&mut self, bytes: &[u8]) -> Result<Mask> {
        if bytes.len() != self.scan.grid.voxel_count() {
            return Err(Error::WrongState("a mask must have a byte for each voxel"));
        }
        let shape = MaskShape::new(self.scan.grid.dims());
        let mut words = try_zeros::<u32>(shape.words())?;
        let rows = words.par_chunks_mut(shape.row_words()).zip(bytes.par_chunks(shape.dims()[0]));
        rows.for_each(|(words, row)| {
            for (word, bytes) in words.iter_mut().zip(row.chunks(32)) {
                let bits = bytes.iter().enumerate().map(|(x, &byte)| u32::from(byte != 0) << x);
                *word = bits.sum();
            }
        });
        self.device.mask_from_host(words)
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
