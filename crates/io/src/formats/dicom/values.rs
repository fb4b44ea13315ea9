//! Chooses one voxel type for a stack, and turns each slice's stored values into it.

use voxcarve_volume::{ByteOrder, Scaling, VoxelFormat, VoxelType};

use super::series::Slice;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Values {
    /// As the files have them, under the one rescale that they share.
    Stored(VoxelType, Scaling),
    /// As int16 with this intercept added, which is exact. A CT is then in Hounsfield units.
    Shifted(i16),
    /// As floats with each slice's own rescale applied.
    Rescaled(VoxelType),
}

impl Values {
    /// `slices` is not empty.
    pub fn of(slices: &[Slice]) -> Self {
        let stored_type = |slice: &Slice| slice.instance.pixels.format.voxel_type;
        let voxel_type = stored_type(&slices[0]);
        let rescale = slices[0].rescale;
        if voxel_type == VoxelType::Rgb {
            return Self::Stored(voxel_type, Scaling::IDENTITY);
        }
        if slices.iter().any(|slice| stored_type(slice) != voxel_type || slice.rescale != rescale) {
            let has_doubles = slices.iter().any(|slice| stored_type(slice) == VoxelType::F64);
            return Self::Rescaled(if has_doubles { VoxelType::F64 } else { VoxelType::F32 });
        }
        // Some writers state a slope of 0 where they mean none.
        let rescale =
            if rescale.slope == 0.0 { Scaling { slope: 1.0, ..rescale } } else { rescale };
        let shift = rescale.intercept as i16;
        let is_shift = rescale.slope == 1.0 && shift != 0 && f64::from(shift) == rescale.intercept;
        if is_shift && slices.iter().all(|slice| fits_when_shifted(slice, shift)) {
            Self::Shifted(shift)
        } else {
            Self::Stored(voxel_type, rescale)
        }
    }

    pub fn format(self) -> VoxelFormat {
        little_endian(match self {
            Self::Stored(voxel_type, _) | Self::Rescaled(voxel_type) => voxel_type,
            Self::Shifted(_) => VoxelType::I16,
        })
    }

    pub fn scaling(self) -> Scaling {
        match self {
            Self::Stored(_, scaling) => scaling,
            Self::Shifted(_) | Self::Rescaled(_) => Scaling::IDENTITY,
        }
    }
}

fn fits_when_shifted(slice: &Slice, shift: i16) -> bool {
    let format = &slice.instance.pixels.format;
    if format.bits_allocated != 16 {
        return false;
    }
    let count = 1 << format.bits_stored;
    let least = i32::from(shift) - if format.is_signed() { count / 2 } else { 0 };
    i16::try_from(least).is_ok() && i16::try_from(least + count - 1).is_ok()
}

pub(super) fn little_endian(voxel_type: VoxelType) -> VoxelFormat {
    VoxelFormat { voxel_type, byte_order: ByteOrder::Little }
}

pub(super) fn shift(voxels: &mut [u8], by: i16) {
    for voxel in voxels.as_chunks_mut().0 {
        *voxel = i16::from_le_bytes(*voxel).wrapping_add(by).to_le_bytes();
    }
}

/// Writes a slice's values as float32 or float64.
pub(super) fn rescale(slice: &Slice, stored: &[u8], voxel_type: VoxelType, voxels: &mut [u8]) {
    let stored_format = little_endian(slice.instance.pixels.format.voxel_type);
    let mut voxels = voxels.chunks_exact_mut(voxel_type.bytes());
    stored_format.for_each_number(stored, |stored| {
        let value = slice.rescale.value(stored);
        let voxel = voxels.next().expect("there is a voxel for each pixel");
        match voxel_type {
            VoxelType::F64 => voxel.copy_from_slice(&value.to_le_bytes()),
            _ => voxel.copy_from_slice(&(value as f32).to_le_bytes()),
        }
    });
}

/// Moves each voxel towards the same voxel of `other`, by `weight` of the way.
pub(super) fn blend(voxel_type: VoxelType, voxels: &mut [u8], other: &[u8], weight: f64) {
    macro_rules! blend_as {
        ($number:ty, $round:expr) => {
            for (voxel, other) in voxels.as_chunks_mut().0.iter_mut().zip(other.as_chunks().0) {
                let [own, other] = [*voxel, *other].map(<$number>::from_le_bytes).map(f64::from);
                *voxel = ($round(own + (other - own) * weight) as $number).to_le_bytes();
            }
        };
    }
    match voxel_type {
        VoxelType::I8 => blend_as!(i8, f64::round),
        VoxelType::U16 => blend_as!(u16, f64::round),
        VoxelType::I16 => blend_as!(i16, f64::round),
        VoxelType::U32 => blend_as!(u32, f64::round),
        VoxelType::I32 => blend_as!(i32, f64::round),
        VoxelType::F32 => blend_as!(f32, f64::from),
        VoxelType::F64 => blend_as!(f64, f64::from),
        // Bytes and colours are all that is left of DICOM's types.
        _ => blend_as!(u8, f64::round),
    }
}
