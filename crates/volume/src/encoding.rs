/// How a texel's bits represent a stored value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// An unsigned byte.
    U8,
    /// A signed byte, as in an array or an `R8_SNORM` texture.
    I8,
    /// A signed byte with its sign bit flipped, so that an `R8` texture can filter it.
    I8Flipped,
    /// An unsigned 16-bit integer. Labels are always this.
    U16,
    /// A signed 16-bit integer, as in an array or an `R16_SNORM` texture.
    I16,
    /// A signed 16-bit integer with its sign bit flipped, so that an `R16` texture can filter it.
    I16Flipped,
    /// A float, which may be NaN or infinite.
    F32,
    /// A float that edits round and clamp as a signed 32-bit integer.
    I32InF32,
    /// A float that edits round and clamp as an unsigned 32-bit integer.
    U32InF32,
    /// A float that edits round and clamp as a signed 64-bit integer.
    I64InF32,
    /// A float that edits round and clamp as an unsigned 64-bit integer.
    U64InF32,
    /// Red, green, blue and alpha bytes, in that order. Its stored value is the brightest of the
    /// three colours. It can be shown but not edited.
    Rgba8,
}

impl Encoding {
    /// The size of one texel.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::I8Flipped => 1,
            Self::U16 | Self::I16 | Self::I16Flipped => 2,
            _ => 4,
        }
    }

    /// Whether stored values are whole numbers.
    pub fn is_integer(self) -> bool {
        self != Self::F32
    }

    /// The least and the greatest finite stored value.
    pub fn limits(self) -> [f32; 2] {
        match self {
            Self::U8 | Self::Rgba8 => [0.0, 255.0],
            Self::I8 | Self::I8Flipped => [-128.0, 127.0],
            Self::U16 => [0.0, 65_535.0],
            Self::I16 | Self::I16Flipped => [-32_768.0, 32_767.0],
            Self::F32 => [f32::MIN, f32::MAX],
            Self::I32InF32 => [i32::MIN as f32, i32::MAX as f32],
            Self::U32InF32 => [0.0, u32::MAX as f32],
            Self::I64InF32 => [i64::MIN as f32, i64::MAX as f32],
            Self::U64InF32 => [0.0, u64::MAX as f32],
        }
    }

    /// The bits to flip in an 8- or 16-bit texel so that it counts up from the least stored value.
    #[inline]
    #[doc(hidden)]
    pub fn order_flip(self) -> u32 {
        match self {
            Self::I8 => 0x80,
            Self::I16 => 0x8000,
            _ => 0,
        }
    }

    /// The stored value of a texel.
    #[inline]
    pub fn decode(self, bits: u32) -> f32 {
        match self {
            Self::U8 | Self::U16 => bits as f32,
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::I8Flipped => bits as f32 - 128.0,
            Self::I16Flipped => bits as f32 - 32_768.0,
            Self::Rgba8 => {
                let [red, green, blue, _] = bits.to_ne_bytes();
                f32::from(red.max(green).max(blue))
            }
            _ => f32::from_bits(bits),
        }
    }

    /// The nearest stored value that a texel can hold. Halves round to even.
    #[doc(hidden)]
    pub fn nearest(self, stored: f64) -> f32 {
        let [least, greatest] = self.limits();
        // Adding zero turns -0 into 0, which an integer held in a float must be.
        let rounded = if self.is_integer() { stored.round_ties_even() + 0.0 } else { stored };
        (rounded as f32).clamp(least, greatest)
    }

    /// The texel nearest a stored value.
    pub fn encode(self, stored: f64) -> u32 {
        let stored = self.nearest(stored);
        match self {
            Self::Rgba8 => u32::from_ne_bytes([stored as u8, stored as u8, stored as u8, 255]),
            _ if self.texel_bytes() == 4 => stored.to_bits(),
            _ => (stored - self.limits()[0]) as u32 ^ self.order_flip(),
        }
    }

    /// A bound in the scan's units, as it is compared with values. Unscaled floats are compared with
    /// the float nearest to it, as in NumPy, so that the voxel which reads 0.7 is at least 0.7.
    #[doc(hidden)]
    pub fn comparable(self, bound: f64, scaling: Scaling) -> f64 {
        let nearest = bound as f32;
        let is_plain_float = self == Self::F32 && scaling == Scaling::IDENTITY;
        if is_plain_float && nearest.is_normal() { nearest.into() } else { bound }
    }

    /// Turns what a shader samples from this encoding's usual texture into a stored value.
    #[doc(hidden)]
    pub fn stored_from_sample(self) -> Scaling {
        let [least, greatest] = self.limits().map(f64::from);
        match self {
            Self::I8 | Self::I16 => Scaling { slope: greatest, intercept: 0.0 },
            Self::U8 | Self::I8Flipped | Self::U16 | Self::I16Flipped | Self::Rgba8 => {
                Scaling { slope: greatest - least, intercept: least }
            }
            _ => Scaling::IDENTITY,
        }
    }
}

/// The linear map from stored values to the scan's units. The slope may be negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// Units per stored step.
    pub slope: f64,
    /// The value of a stored 0.
    pub intercept: f64,
}

impl Scaling {
    /// Stored values are the values.
    pub const IDENTITY: Self = Self { slope: 1.0, intercept: 0.0 };

    /// Whether the map is finite and can be inverted.
    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        self.slope.is_finite() && self.slope != 0.0 && self.intercept.is_finite()
    }

    /// A stored value in the scan's units.
    #[inline]
    pub fn value(&self, stored: f64) -> f64 {
        stored * self.slope + self.intercept
    }

    /// A value as an unrounded stored one.
    pub fn stored(&self, value: f64) -> f64 {
        (value - self.intercept) / self.slope
    }

    /// A range of stored values in the scan's units, least first.
    #[doc(hidden)]
    pub fn value_range(&self, stored: [f32; 2]) -> [f64; 2] {
        let [first, second] = stored.map(|end| self.value(end.into()));
        [first.min(second), first.max(second)]
    }
}

impl Default for Scaling {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_texel_survives_a_round_trip() {
        use Encoding::*;
        for encoding in [U8, I8, I8Flipped, U16, I16, I16Flipped] {
            for bits in 0..1 << (8 * encoding.texel_bytes()) {
                assert_eq!(encoding.encode(encoding.decode(bits).into()), bits, "{encoding:?}");
            }
        }
    }

    #[test]
    fn encoding_rounds_halves_to_even_and_clamps() {
        assert_eq!([2.5, 3.5, -7.0, 1e9].map(|stored| Encoding::U8.encode(stored)), [2, 4, 0, 255]);
        assert_eq!(Encoding::I32InF32.encode(-0.2), 0);
    }
}
