//! Converts between labels and a file's voxels, which may have any type and scaling.

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{Encoding, Scaling, Texel, Volume, try_zeros, with_texels};

use super::rounding::{NOISE, NotLabels, nearest_label, round_to_labels, rounding_error};
use crate::Scan;
use crate::error::Cause;

/// The file's labels, in its own order.
pub(super) fn read_labels(file: &Scan) -> Result<Vec<u16>, Cause> {
    if file.frame_count() > 1 {
        return Err(NotLabels::Frames(file.frame_count()).into());
    }
    let mut labels = try_zeros(file.grid().voxel_count())?;
    round_to_labels(file.header().format(), file.scaling(), file.stored_voxels(), &mut labels)?;
    Ok(labels)
}

/// The file's frame with these labels, unless its type cannot hold one of them.
pub(super) fn patched_frame(file: &Scan, labels: &[u16]) -> Result<Option<Volume>, Cause> {
    let mut texels = file.header().format().try_to_texels(file.stored_voxels())?;
    let codec = Codec { encoding: file.encoding(), scaling: file.scaling() };
    let patched = with_texels!(&mut texels, texels => codec.patch(texels, labels));
    Ok(patched.map(|()| file.header().layout().volume(texels)))
}

#[derive(Clone, Copy)]
struct Codec {
    encoding: Encoding,
    scaling: Scaling,
}

impl Codec {
    #[inline]
    fn value(self, bits: u32) -> f64 {
        self.scaling.value(self.encoding.decode(bits).into())
    }

    /// The texel whose value is exactly this label, if there is one.
    fn exact_texel(self, label: u16) -> Option<u32> {
        let bits = self.encoding.encode(self.scaling.stored(label.into()));
        (self.value(bits) == f64::from(label)).then_some(bits)
    }

    /// The texels of the labels that the file holds rescaled. New voxels of such a label must get
    /// the same value, or the file would no longer round unambiguously.
    fn rescaled_texels(self, texels: &[impl Texel]) -> BTreeMap<u16, u32> {
        let note = |mut found: BTreeMap<u16, u32>, bits: u32| {
            found.insert(nearest_label(self.value(bits)), bits);
            found
        };
        let bits = texels.par_iter().map(|&texel| texel.into());
        let rescaled = bits.filter(|&bits| rounding_error(self.value(bits)) > NOISE);
        rescaled.fold(BTreeMap::new, note).flatten_iter().collect()
    }

    fn patch<T: Texel>(self, texels: &mut [T], labels: &[u16]) -> Option<()> {
        let rescaled = self.rescaled_texels(texels);
        texels.par_iter_mut().zip(labels).try_for_each(|(texel, &label)| {
            if nearest_label(self.value((*texel).into())) != label {
                let bits = rescaled.get(&label).copied().or_else(|| self.exact_texel(label));
                *texel = T::from_bits(bits?);
            }
            Some(())
        })
    }
}
