//! Converts between labels and a file's texels, which may have any type and scaling.

use rayon::prelude::*;
use voxcarve_volume::{Encoding, Scaling, Texel, Volume, with_texels};

use crate::Scan;
use crate::error::Cause;

#[derive(Clone, Copy)]
struct LabelCodec {
    encoding: Encoding,
    scaling: Scaling,
    /// How far from a whole number a value may be.
    tolerance: f64,
}

impl LabelCodec {
    fn of(file: &Scan) -> Self {
        let encoding = file.encoding();
        let scaling = file.scaling();
        // Writers that rescale labels to fill an integer type leave them up to half a step off.
        let step =
            if encoding.is_integer() && scaling.slope.abs() < 0.5 { scaling.slope } else { 0.0 };
        Self { encoding, scaling, tolerance: (step.abs() / 2.0).max(0.01) }
    }

    #[inline]
    fn value(self, bits: u32) -> f64 {
        self.scaling.value(self.encoding.decode(bits).into())
    }

    /// NaN, which tools write outside a mask, counts as label 0.
    #[inline]
    fn label(self, bits: u32) -> Option<u16> {
        let value = self.value(bits);
        let label = (value + 0.5) as u16;
        ((value - f64::from(label)).abs() <= self.tolerance || value.is_nan()).then_some(label)
    }

    /// The texel whose value is exactly this label, if there is one.
    fn texel(self, label: u16) -> Option<u32> {
        let bits = self.encoding.encode(self.scaling.stored(label.into()));
        (self.value(bits) == f64::from(label)).then_some(bits)
    }
}

pub(super) fn read_labels(file: &Scan) -> Result<Vec<u16>, Cause> {
    let voxel_type = file.header().format().voxel_type;
    if file.frame_count() > 1 {
        return Err(Cause::NotLabels(format!("it has {} frames, not one", file.frame_count())));
    }
    if file.encoding() == Encoding::Rgba8 || voxel_type.name().starts_with("complex") {
        return Err(Cause::NotLabels(format!("its voxels are {}", voxel_type.name())));
    }
    let codec = LabelCodec::of(file);
    let labels = with_texels!(file.frame_texels(0), texels => labels_of(&texels, codec));
    labels.map_err(|value| {
        Cause::NotLabels(format!("it holds {value}, and labels are whole numbers from 0 to 65535"))
    })
}

/// The labels, or the first value that is not a label.
fn labels_of(texels: &[impl Texel], codec: LabelCodec) -> Result<Vec<u16>, f32> {
    let bits = || texels.par_iter().map(|&texel| texel.into());
    match bits().find_first(|&bits| codec.label(bits).is_none()) {
        Some(bits) => Err(codec.value(bits) as f32),
        None => Ok(bits().map(|bits| codec.label(bits).unwrap_or(0)).collect()),
    }
}

/// The file's frame with these labels, unless its type cannot hold one of them.
pub(super) fn patched_frame(file: &Scan, labels: &[u16]) -> Option<Volume> {
    fn patch<T: Texel>(texels: &mut [T], labels: &[u16], codec: LabelCodec) -> Option<()> {
        texels.par_iter_mut().zip(labels).try_for_each(|(texel, &label)| {
            if codec.label((*texel).into()) != Some(label) {
                *texel = T::from_bits(codec.texel(label)?);
            }
            Some(())
        })
    }
    let mut texels = file.frame_texels(0);
    with_texels!(&mut texels, texels => patch(texels, labels, LabelCodec::of(file)))?;
    Some(file.header().layout().volume(texels))
}
