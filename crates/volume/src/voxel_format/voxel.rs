//! The Rust types that hold one voxel, and the texel of each.

use bytemuck::Pod;

pub(super) trait Voxel: Pod {
    fn texel(self) -> u32;
    fn from_texel(bits: u32) -> Self;

    /// This voxel in the other byte order.
    fn swapped(self) -> Self;

    /// Visits each component at full precision.
    fn numbers(self, visit: &mut impl FnMut(f64));

    /// The value, if it is an integer that an `f32` texel would round.
    fn inexact_value(self) -> Option<i128> {
        None
    }
}

macro_rules! scalar_voxels {
    ($($type:ty: $texel:expr, $from_texel:expr $(, $inexact:ident)?;)*) => {$(
        impl Voxel for $type {
            #[inline]
            fn texel(self) -> u32 {
                ($texel)(self)
            }
            #[inline]
            fn from_texel(bits: u32) -> Self {
                ($from_texel)(bits)
            }
            #[inline]
            fn swapped(self) -> Self {
                Self::from_be_bytes(self.to_le_bytes())
            }
            #[inline]
            fn numbers(self, visit: &mut impl FnMut(f64)) {
                visit(self as f64);
            }
            $(#[inline]
            fn inexact_value(self) -> Option<i128> {
                $inexact(self.into())
            })?
        }
    )*};
}

// Each row is a type, its conversion to a texel, the conversion back, and for wide integers the
// test for values that would be rounded.
scalar_voxels! {
    u8: u32::from, |bits| bits as u8;
    i8: |voxel| u32::from(voxel as u8 ^ 0x80), |bits: u32| (bits ^ 0x80) as i8;
    u16: u32::from, |bits| bits as u16;
    i16: |voxel| u32::from(voxel as u16 ^ 0x8000), |bits: u32| (bits ^ 0x8000) as i16;
    u32: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as u32, rounded_by_f32;
    i32: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as i32, rounded_by_f32;
    u64: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as u64, rounded_by_f32;
    i64: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as i64, rounded_by_f32;
    f32: f32::to_bits, f32::from_bits;
    f64: |voxel| (voxel as f32).to_bits(), |bits| f64::from(f32::from_bits(bits));
}

#[inline]
fn rounded_by_f32(value: i128) -> Option<i128> {
    const EXACT_BELOW: u64 = 1 << f32::MANTISSA_DIGITS;
    let size = value.unsigned_abs() as u64;
    (size >= EXACT_BELOW && size >> size.trailing_zeros() >= EXACT_BELOW).then_some(value)
}

macro_rules! vector_voxels {
    ($($type:ty: $texel:expr, $from_texel:expr;)*) => {$(
        impl Voxel for $type {
            fn texel(self) -> u32 {
                ($texel)(self)
            }
            fn from_texel(bits: u32) -> Self {
                ($from_texel)(bits)
            }
            fn swapped(self) -> Self {
                self.map(Voxel::swapped)
            }
            fn numbers(self, visit: &mut impl FnMut(f64)) {
                self.into_iter().for_each(|part| part.numbers(visit));
            }
        }
    )*};
}

vector_voxels! {
    [u8; 3]: |[red, green, blue]: [u8; 3]| u32::from_ne_bytes([red, green, blue, 255]),
        |bits: u32| std::array::from_fn(|channel| bits.to_ne_bytes()[channel]);
    [u8; 4]: u32::from_ne_bytes, u32::to_ne_bytes;
    [f32; 2]: |[re, im]: [f32; 2]| re.hypot(im).texel(), |bits| [f32::from_texel(bits), 0.0];
    [f64; 2]: |[re, im]: [f64; 2]| re.hypot(im).texel(), |bits| [f64::from_texel(bits), 0.0];
}
