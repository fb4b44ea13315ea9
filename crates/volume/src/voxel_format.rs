//! Voxels as files and arrays spell them, to texels and back.
//!
//! A wide type loses bits on its way into a texel, so the way back is a patch: a voxel is written
//! only where its texel is no longer the one that it gave.

use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use rayon::prelude::*;

use crate::{Encoding, Texel, Texels, with_texels};

const VOXELS_PER_TASK: usize = 1 << 18;

/// The type of a voxel in a file or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum VoxelType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
    Rgb,
    Rgba,
    Complex64,
    Complex128,
}

const TYPES: [(VoxelType, &str, Encoding); 14] = [
    (VoxelType::U8, "uint8", Encoding::U8),
    (VoxelType::I8, "int8", Encoding::I8Flipped),
    (VoxelType::U16, "uint16", Encoding::U16),
    (VoxelType::I16, "int16", Encoding::I16Flipped),
    (VoxelType::U32, "uint32", Encoding::U32InF32),
    (VoxelType::I32, "int32", Encoding::I32InF32),
    (VoxelType::U64, "uint64", Encoding::U64InF32),
    (VoxelType::I64, "int64", Encoding::I64InF32),
    (VoxelType::F32, "float32", Encoding::F32),
    (VoxelType::F64, "float64", Encoding::F32),
    (VoxelType::Rgb, "rgb", Encoding::Rgba8),
    (VoxelType::Rgba, "rgba", Encoding::Rgba8),
    (VoxelType::Complex64, "complex64", Encoding::F32),
    (VoxelType::Complex128, "complex128", Encoding::F32),
];

/// Evaluates an expression with `$name` as the Rust type of a [`VoxelType`].
macro_rules! with_voxel {
    ($type:expr, $name:ident => $body:expr) => {
        with_voxel!($type, $name, $body, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64,
            I64 i64, F32 f32, F64 f64, Rgb [u8; 3], Rgba [u8; 4], Complex64 [f32; 2],
            Complex128 [f64; 2])
    };
    ($type:expr, $name:ident, $body:expr, $($variant:ident $voxel:ty),*) => {
        match $type {
            $(VoxelType::$variant => {
                type $name = $voxel;
                $body
            })*
        }
    };
}

impl VoxelType {
    /// NumPy's name for it, or `rgb` or `rgba`.
    pub fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    /// The type with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        TYPES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The size of one voxel.
    pub fn bytes(self) -> usize {
        with_voxel!(self, V => size_of::<V>())
    }

    /// The encoding of its texels.
    pub fn encoding(self) -> Encoding {
        TYPES[self as usize].2
    }

    /// The narrowest type that holds every texel of an encoding.
    pub fn holding(encoding: Encoding) -> Self {
        match encoding {
            Encoding::I8 => Self::I8,
            Encoding::I16 => Self::I16,
            Encoding::Rgba8 => Self::Rgba,
            _ => TYPES.iter().find(|row| row.2 == encoding).map_or(Self::F32, |row| row.0),
        }
    }
}

/// The order of the bytes in a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// Least significant first.
    Little,
    /// Most significant first.
    Big,
}

impl ByteOrder {
    /// This machine's.
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// How bytes spell voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoxelFormat {
    /// The type of each.
    pub voxel_type: VoxelType,
    /// The order of its bytes.
    pub byte_order: ByteOrder,
}

impl VoxelFormat {
    /// The texels of these voxels. A complex voxel gives its magnitude.
    pub fn to_texels(self, bytes: &[u8]) -> Texels {
        let count = bytes.len() / self.voxel_type.bytes();
        let mut texels = Texels::zeroed(self.voxel_type.encoding(), count);
        self.read_into(bytes, &mut texels, 0);
        texels
    }

    /// Overwrites texels, from number `first` on, with those of these voxels. Panics if they do not
    /// fit.
    pub fn read_into(self, bytes: &[u8], texels: &mut Texels, first: usize) {
        with_voxel!(self.voxel_type, V => with_texels!(texels, texels => {
            let texels = &mut texels[first..][..bytes.len() / size_of::<V>()];
            let parts = bytes.par_chunks(VOXELS_PER_TASK * size_of::<V>());
            texels.par_chunks_mut(VOXELS_PER_TASK).zip(parts).for_each(|(texels, bytes)| {
                for (texel, voxel) in texels.iter_mut().zip(self.voxels::<V>(bytes)) {
                    *texel = Texel::from_bits(voxel.texel());
                }
            });
        }));
    }

    /// Writes texels, from number `first` on, into the voxels that no longer give them. Panics if
    /// there are too few.
    pub fn patch(self, bytes: &mut [u8], texels: &Texels, first: usize) {
        with_voxel!(self.voxel_type, V => with_texels!(texels, texels => {
            self.patch_as::<V>(bytes, &texels[first..][..bytes.len() / size_of::<V>()]);
        }));
    }

    fn patch_as<V: Voxel>(self, bytes: &mut [u8], texels: &[impl Texel]) {
        for (bytes, &texel) in bytes.chunks_exact_mut(size_of::<V>()).zip(texels) {
            let old: V = self.reordered(pod_read_unaligned(bytes));
            let new = if old.texel() == texel.into() { old } else { V::from_texel(texel.into()) };
            bytes.copy_from_slice(bytes_of(&self.reordered(new)));
        }
    }

    /// Why these voxels can be shown but not edited, if that is so.
    pub fn view_only_reason(self, bytes: &[u8]) -> Option<String> {
        let name = self.voxel_type.name();
        match self.voxel_type {
            VoxelType::Rgb | VoxelType::Rgba => {
                Some(format!("{name} voxels are colours, which can be shown but not edited"))
            }
            VoxelType::Complex64 | VoxelType::Complex128 => {
                Some(format!("{name} voxels are shown as their magnitude, and cannot be edited"))
            }
            voxel_type => {
                with_voxel!(voxel_type, V => self.voxels::<V>(bytes).find_map(V::inexact)).map(
                    |value| {
                        format!(
                            "the {name} value {value} is not exact in the 32-bit floats that edits \
                         use, so these voxels can be shown but not edited"
                        )
                    },
                )
            }
        }
    }

    /// Visits the numbers in these voxels at full precision: one for a scalar, real and imaginary
    /// for a complex voxel, and each channel of a colour.
    pub fn for_each_number(self, bytes: &[u8], mut visit: impl FnMut(f64)) {
        with_voxel!(self.voxel_type, V => {
            self.voxels::<V>(bytes).for_each(|voxel| voxel.numbers(&mut visit));
        });
    }

    /// Rewrites these voxels in a byte order.
    pub fn reorder(self, bytes: &mut [u8], byte_order: ByteOrder) {
        if byte_order != self.byte_order {
            with_voxel!(self.voxel_type, V => for bytes in bytes.chunks_exact_mut(size_of::<V>()) {
                let swapped = pod_read_unaligned::<V>(bytes).swapped();
                bytes.copy_from_slice(bytes_of(&swapped));
            });
        }
    }

    fn voxels<V: Voxel>(self, bytes: &[u8]) -> impl Iterator<Item = V> {
        bytes.chunks_exact(size_of::<V>()).map(move |one| self.reordered(pod_read_unaligned(one)))
    }

    #[inline]
    fn reordered<V: Voxel>(self, voxel: V) -> V {
        if self.byte_order == ByteOrder::NATIVE { voxel } else { voxel.swapped() }
    }
}

trait Voxel: Pod {
    fn texel(self) -> u32;
    fn from_texel(bits: u32) -> Self;
    fn swapped(self) -> Self;
    fn numbers(self, visit: &mut impl FnMut(f64));

    /// The value of an integer that its texel does not hold.
    fn inexact(self) -> Option<i128> {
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
            fn inexact(self) -> Option<i128> {
                $inexact(self.into())
            })?
        }
    )*};
}

scalar_voxels! {
    u8: u32::from, |bits| bits as u8;
    i8: |voxel| u32::from(voxel as u8 ^ 0x80), |bits: u32| (bits ^ 0x80) as i8;
    u16: u32::from, |bits| bits as u16;
    i16: |voxel| u32::from(voxel as u16 ^ 0x8000), |bits: u32| (bits ^ 0x8000) as i16;
    u32: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as u32, beyond_f32;
    i32: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as i32, beyond_f32;
    u64: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as u64, beyond_f32;
    i64: |voxel| (voxel as f32).to_bits(), |bits| f32::from_bits(bits) as i64, beyond_f32;
    f32: f32::to_bits, f32::from_bits;
    f64: |voxel| (voxel as f32).to_bits(), |bits| f64::from(f32::from_bits(bits));
}

#[inline]
fn beyond_f32(value: i128) -> Option<i128> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn format(voxel_type: VoxelType, byte_order: ByteOrder) -> VoxelFormat {
        VoxelFormat { voxel_type, byte_order }
    }

    #[test]
    fn any_bytes_survive_a_patch_with_their_own_texels() {
        let bytes: Vec<u8> = (0..4800_u32).map(|at| (at.pow(2) / 7) as u8).collect();
        for (voxel_type, name, _) in TYPES {
            assert_eq!(VoxelType::from_name(voxel_type.name()), Some(voxel_type));
            for order in [ByteOrder::Little, ByteOrder::Big] {
                let (format, mut patched) = (format(voxel_type, order), bytes.clone());
                format.patch(&mut patched, &format.to_texels(&bytes), 0);
                assert!(patched == bytes, "{name} {order:?}");
            }
        }
    }

    #[test]
    fn a_patch_keeps_the_precision_of_untouched_doubles() {
        let format = format(VoxelType::F64, ByteOrder::Big);
        let mut bytes = [0.1_f64, 0.2].map(f64::to_be_bytes);
        let edited = Texels::Bits32([9.0_f32, 0.1, -3.0].map(f32::to_bits).into());
        format.patch(bytes.as_flattened_mut(), &edited, 1);
        assert_eq!(bytes.map(f64::from_be_bytes), [0.1, -3.0]);
    }

    #[test]
    fn signed_voxels_decode_to_themselves() {
        let bytes = [-32_768_i16, -1, 32_767].map(i16::to_be_bytes);
        let texels = format(VoxelType::I16, ByteOrder::Big).to_texels(bytes.as_flattened());
        let values = [0, 1, 2].map(|at| Encoding::I16Flipped.decode(texels.bits(at)));
        assert_eq!(values, [-32_768.0, -1.0, 32_767.0]);
    }

    #[test]
    fn only_integers_that_a_float_would_round_are_view_only() {
        let format = format(VoxelType::I64, ByteOrder::Little);
        let reason = |value: i64| format.view_only_reason(&value.to_le_bytes());
        assert_eq!([0, 1 << 24, 3 << 40, i64::MIN].map(reason), [None, None, None, None]);
        assert!(reason(-16_777_217).unwrap().contains("-16777217"));
        assert!(reason(i64::MAX).is_some());
    }
}
