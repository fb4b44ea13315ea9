//! Converts the voxels of files and arrays to texels, and back.
//!
//! A wide type such as `f64` loses bits when it becomes a texel. So texels are written back as a
//! patch: a voxel is overwritten only if its texel has changed, and the others keep every bit.
//! Where a volume has exact values beside its texels, those are written.

mod voxel;
mod voxel_type;

use bytemuck::{bytes_of, pod_read_unaligned};
use rayon::prelude::*;

use self::voxel::Voxel;
pub use self::voxel_type::VoxelType;
use self::voxel_type::with_voxel;
use crate::{OutOfMemory, Texel, Texels, Volume, with_texels};

const VOXELS_PER_TASK: usize = 1 << 18;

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

/// How voxels are laid out in bytes.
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

    /// As [`Self::to_texels`], for an array that may not fit in memory.
    pub fn try_to_texels(self, bytes: &[u8]) -> Result<Texels, OutOfMemory> {
        let count = bytes.len() / self.voxel_type.bytes();
        let mut texels = Texels::try_zeroed(self.voxel_type.encoding(), count)?;
        self.read_into(bytes, &mut texels, 0);
        Ok(texels)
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

    /// Writes texels, from number `first` on, into the voxels whose texel differs. Panics if
    /// there are too few texels.
    pub fn patch(self, bytes: &mut [u8], texels: &Texels, first: usize) {
        with_voxel!(self.voxel_type, V => with_texels!(texels, texels => {
            self.patch_as::<V>(bytes, &texels[first..][..bytes.len() / size_of::<V>()]);
        }));
    }

    /// As [`Self::patch`], but float64 voxels get the volume's exact values if it has them.
    pub fn patch_from(self, bytes: &mut [u8], volume: &Volume, first: usize) {
        let Some(exact) = volume.exact_values().filter(|_| self.voxel_type == VoxelType::F64)
        else {
            return self.patch(bytes, volume.texels(), first);
        };
        for (bytes, offset) in bytes.chunks_exact_mut(size_of::<f64>()).zip(first..) {
            let stored = exact.stored(offset, f32::from_bits(volume.texels().bits(offset)));
            bytes.copy_from_slice(bytes_of(&self.reordered(stored)));
        }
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
                let value = with_voxel!(voxel_type, V => self.voxels::<V>(bytes).find_map(V::inexact_value))?;
                Some(format!(
                    "the {name} value {value} is not exact in the 32-bit floats that edits use, so \
                     these voxels can be shown but not edited; convert them to float64 to edit them"
                ))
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

    /// One scalar voxel at full precision. Panics past the end.
    #[inline]
    pub fn number_at(self, bytes: &[u8], index: usize) -> f64 {
        let mut number = 0.0;
        with_voxel!(self.voxel_type, V => {
            let voxel: V = pod_read_unaligned(&bytes[index * size_of::<V>()..][..size_of::<V>()]);
            self.reordered(voxel).numbers(&mut |visited| number = visited);
        });
        number
    }

    /// The least and the greatest of these voxels, if they are integers that an `f64` may round.
    pub fn range_of_64_bit_integers(self, bytes: &[u8]) -> Option<[i128; 2]> {
        let widen =
            |range: Option<[i128; 2]>, value: i128| {
                Some(range.map_or([value; 2], |[least, greatest]| {
                    [least.min(value), greatest.max(value)]
                }))
            };
        match self.voxel_type {
            VoxelType::I64 => self.voxels::<i64>(bytes).map(i128::from).fold(None, widen),
            VoxelType::U64 => self.voxels::<u64>(bytes).map(i128::from).fold(None, widen),
            _ => None,
        }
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

#[cfg(test)]
mod tests {
    use super::voxel_type::{TYPES, TypeInfo};
    use super::*;
    use crate::Encoding;

    fn format(voxel_type: VoxelType, byte_order: ByteOrder) -> VoxelFormat {
        VoxelFormat { voxel_type, byte_order }
    }

    #[test]
    fn any_bytes_survive_a_patch_with_their_own_texels() {
        let bytes: Vec<u8> = (0..4800_u32).map(|at| (at.pow(2) / 7) as u8).collect();
        for TypeInfo { voxel_type, name, .. } in TYPES {
            assert_eq!(VoxelType::from_name(voxel_type.name()), Some(voxel_type));
            for order in [ByteOrder::Little, ByteOrder::Big] {
                let format = format(voxel_type, order);
                let mut patched = bytes.clone();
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
