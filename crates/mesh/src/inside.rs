//! Tells which voxels have the values that a surface encloses.
//!
//! Decoding and scaling every voxel would take longer than the rest of the extraction. Scaling keeps
//! or reverses the order of stored values, so those that are inside form one range. It is found once,
//! and texels are then compared with its ends, many to an instruction.

use std::ops::RangeInclusive;

use voxcarve_volume::{Encoding, Scaling, Texel, Texels, Volume};

use crate::Surface;

/// The test of one volume's voxels against one surface.
pub(crate) struct InsideTest<'a> {
    volume: &'a Volume,
    /// In the scan's units.
    values: RangeInclusive<f64>,
    /// The stored values that scale to those. It may be empty.
    stored: RangeInclusive<f32>,
}

impl<'a> InsideTest<'a> {
    pub fn new(volume: &'a Volume, surface: Surface) -> Self {
        let values = match surface {
            // No value is in a range that starts at NaN.
            Surface::Level(level) if level.is_nan() => level..=level,
            Surface::Level(level) => volume.comparable(level).max(f64::MIN)..=f64::MAX,
            Surface::Label(label) => label.into()..=label.into(),
        };
        Self { volume, stored: stored_range(&values, volume.scaling()), values }
    }

    pub fn accepts(&self, value: f64) -> bool {
        self.values.contains(&value)
    }

    pub fn accepts_any_voxel(&self) -> bool {
        let mut offsets = 0..self.volume.grid().voxel_count();
        offsets.any(|offset| self.accepts(self.volume.value_at(offset)))
    }

    /// Sets each flag to 1 or 0, for the voxels from the offset `first` on.
    pub fn flag_voxels(&self, first: usize, flags: &mut [u8]) {
        let volume = self.volume;
        match volume.texels() {
            _ if volume.exact_values().is_some() || volume.encoding() == Encoding::Rgba8 => {
                for (flag, offset) in flags.iter_mut().zip(first..) {
                    *flag = self.accepts(volume.value_at(offset)).into();
                }
            }
            Texels::Bits8(texels) => self.flag_integers(&texels[first..], flags),
            Texels::Bits16(texels) => self.flag_integers(&texels[first..], flags),
            Texels::Bits32(texels) => {
                let (least, greatest) = self.stored.clone().into_inner();
                for (flag, &texel) in flags.iter_mut().zip(&texels[first..]) {
                    let stored = f32::from_bits(texel);
                    *flag = u8::from(least <= stored) & u8::from(stored <= greatest);
                }
            }
        }
    }

    /// Compares ranks, which count up from the type's least value.
    fn flag_integers<T: Texel>(&self, texels: &[T], flags: &mut [u8]) {
        let encoding = self.volume.encoding();
        let [type_least, type_greatest] = encoding.limits();
        let least = self.stored.start().ceil().max(type_least);
        let greatest = self.stored.end().floor().min(type_greatest);
        if least > greatest {
            return flags.fill(0);
        }
        let least_rank = T::from_bits((least - type_least) as u32);
        let greatest_rank = T::from_bits((greatest - type_least) as u32);
        let flip = encoding.order_flip();
        for (flag, &texel) in flags.iter_mut().zip(texels) {
            let rank = T::from_bits(texel.into() ^ flip);
            *flag = u8::from(least_rank <= rank) & u8::from(rank <= greatest_rank);
        }
    }
}

/// The finite stored values that scale to `values`. Inverting the scaling could round either way, so
/// the ends are searched for.
fn stored_range(values: &RangeInclusive<f64>, scaling: Scaling) -> RangeInclusive<f32> {
    let reaches = |stored: f32| scaling.value(stored.into()) >= *values.start();
    let exceeds = |stored: f32| scaling.value(stored.into()) > *values.end();
    if scaling.slope > 0.0 {
        first_float(reaches)..=first_float(exceeds).next_down()
    } else {
        first_float(|stored| !exceeds(stored))..=first_float(|stored| !reaches(stored)).next_down()
    }
}

/// The least finite float that passes a test which all greater ones pass, or infinity if none does.
fn first_float(passes: impl Fn(f32) -> bool) -> f32 {
    // The bits of a float's magnitude, with its sign, are an integer in the same order.
    let float = |index: i32| f32::from_bits(index.unsigned_abs()).copysign(index as f32);
    let mut passing = f32::INFINITY.to_bits() as i32;
    let mut failing = -passing;
    while failing + 1 < passing {
        let middle = failing.midpoint(passing);
        if passes(float(middle)) {
            passing = middle;
        } else {
            failing = middle;
        }
    }
    float(passing)
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::Grid;

    use super::*;

    #[test]
    fn texels_are_flagged_as_their_values_would_be() {
        use Encoding::*;
        let stored = [-1e30, -32_768.0, -128.0, -3.0, -0.0, 0.0, 0.7, 1.0, 3.0, 255.0, 65_535.0];
        let not_finite = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(f32::to_bits);
        let scalings = [(1.0, 0.0), (0.1, 0.7), (-3.0, 1.0), (1e-30, 1.0), (1e300, 0.0)];
        let levels = [f64::NEG_INFINITY, -8.0, 0.0, 1e-50, 0.7, 1.0, 255.0, 1e9, f64::NAN];
        let labels = [0, 1, 10, 65_535].map(Surface::Label);
        for encoding in [U8, I8, I8Flipped, U16, I16, I16Flipped, F32, I32InF32, Rgba8] {
            let bits = || stored.map(|it| encoding.encode(it)).into_iter().chain(not_finite);
            let texels: Texels = match encoding.texel_bytes() {
                1 => Vec::from_iter(bits().map(u8::from_bits)).into(),
                2 => Vec::from_iter(bits().map(u16::from_bits)).into(),
                _ => Vec::from_iter(bits()).into(),
            };
            let grid = Grid::with_spacing([texels.len(), 1, 1], [1.0; 3]).unwrap();
            for (slope, intercept) in scalings {
                let scaling = Scaling { slope, intercept };
                let volume = Volume::new(grid, encoding, scaling, texels.clone()).unwrap();
                for surface in levels.map(Surface::Level).into_iter().chain(labels) {
                    let test = InsideTest::new(&volume, surface);
                    let mut flags = vec![9; texels.len()];
                    test.flag_voxels(0, &mut flags);
                    let by_value = |offset| u8::from(test.accepts(volume.value_at(offset)));
                    let expected = Vec::from_iter((0..texels.len()).map(by_value));
                    assert_eq!(flags, expected, "{encoding:?}, {scaling:?}, {surface:?}");
                }
            }
        }
    }
}
