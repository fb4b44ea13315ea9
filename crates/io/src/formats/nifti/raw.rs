//! A header's bytes, and where each version keeps its numbers in them.

use std::ops::Range;

use voxcarve_volume::ByteOrder;

use super::Storage;
use crate::error::Cause;

pub(super) const NIFTI1_BYTES: usize = 348;
const NIFTI2_BYTES: usize = 540;

pub(super) const NIFTI1_MAGIC: Range<usize> = 344..348;
const NIFTI2_MAGIC: Range<usize> = 4..8;

/// The four bytes after the fixed header, of which the first says whether extensions follow.
pub(super) const EXTENSION_FLAG_BYTES: usize = 4;

/// The numbers are those that `voxcarve info` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    Analyze = 0,
    Nifti1 = 1,
    Nifti2 = 2,
}

#[derive(Clone, Copy)]
enum NumberType {
    U8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl NumberType {
    fn bytes(self) -> usize {
        match self {
            U8 => 1,
            I16 => 2,
            I32 | F32 => 4,
            I64 | F64 => 8,
        }
    }
}

/// Where a number is, or the first of a run of numbers.
#[derive(Clone, Copy)]
pub(super) struct Place {
    offset: usize,
    number_type: NumberType,
}

impl Place {
    fn range(self, index: usize) -> Range<usize> {
        let start = self.offset + index * self.number_type.bytes();
        start..start + self.number_type.bytes()
    }
}

/// A field's place in each version. The NIfTI-1 place is used only for writing, as the `nifti`
/// crate reads that version.
#[derive(Clone, Copy)]
pub(super) struct Field {
    nifti1: Place,
    pub nifti2: Place,
}

const fn at(offset: usize, number_type: NumberType) -> Place {
    Place { offset, number_type }
}

use NumberType::{F32, F64, I16, I32, I64, U8};
pub(super) const DIM_INFO: Field = Field { nifti1: at(39, U8), nifti2: at(524, U8) };
pub(super) const DIM: Field = Field { nifti1: at(40, I16), nifti2: at(16, I64) };
pub(super) const INTENT_PARAMETERS: Field = Field { nifti1: at(56, F32), nifti2: at(80, F64) };
pub(super) const INTENT_CODE: Field = Field { nifti1: at(68, I16), nifti2: at(504, I32) };
pub(super) const DATATYPE: Field = Field { nifti1: at(70, I16), nifti2: at(12, I16) };
pub(super) const BITPIX: Field = Field { nifti1: at(72, I16), nifti2: at(14, I16) };
pub(super) const SLICE_START: Field = Field { nifti1: at(74, I16), nifti2: at(224, I64) };
pub(super) const PIXDIM: Field = Field { nifti1: at(76, F32), nifti2: at(104, F64) };
pub(super) const VOX_OFFSET: Field = Field { nifti1: at(108, F32), nifti2: at(168, I64) };
pub(super) const SCL_SLOPE: Field = Field { nifti1: at(112, F32), nifti2: at(176, F64) };
pub(super) const SCL_INTER: Field = Field { nifti1: at(116, F32), nifti2: at(184, F64) };
pub(super) const SLICE_END: Field = Field { nifti1: at(120, I16), nifti2: at(232, I64) };
pub(super) const SLICE_CODE: Field = Field { nifti1: at(122, U8), nifti2: at(496, I32) };
pub(super) const XYZT_UNITS: Field = Field { nifti1: at(123, U8), nifti2: at(500, I32) };
pub(super) const CAL_MAX_AND_MIN: Field = Field { nifti1: at(124, F32), nifti2: at(192, F64) };
pub(super) const QFORM_CODE: Field = Field { nifti1: at(252, I16), nifti2: at(344, I32) };
pub(super) const SFORM_CODE: Field = Field { nifti1: at(254, I16), nifti2: at(348, I32) };
pub(super) const QUATERNION: Field = Field { nifti1: at(256, F32), nifti2: at(352, F64) };
pub(super) const QOFFSET: Field = Field { nifti1: at(268, F32), nifti2: at(376, F64) };
pub(super) const SROWS: Field = Field { nifti1: at(280, F32), nifti2: at(400, F64) };

/// SPM keeps the origin in Analyze's `originator` field.
pub(super) const ANALYZE_ORIGIN: Place = at(253, I16);

/// What a header's first four bytes say.
pub(super) struct SizeField {
    pub fixed_bytes: usize,
    byte_order: ByteOrder,
}

impl SizeField {
    /// `None` unless the file starts with the size of a header, in either byte order, or has
    /// NIfTI-1's magic.
    pub fn read(start: &[u8]) -> Option<Self> {
        let first = *start.first_chunk()?;
        let readings = [
            Self { fixed_bytes: u32::from_le_bytes(first) as usize, byte_order: ByteOrder::Little },
            Self { fixed_bytes: u32::from_be_bytes(first) as usize, byte_order: ByteOrder::Big },
        ];
        let is_known = |size: &Self| [NIFTI1_BYTES, NIFTI2_BYTES].contains(&size.fixed_bytes);
        readings.into_iter().find(is_known).or_else(|| Self::from_magic(start))
    }

    fn from_magic(start: &[u8]) -> Option<Self> {
        start.get(NIFTI1_MAGIC).filter(|magic| is_nifti1_magic(magic))?;
        // The number of dimensions fits in its low byte.
        let is_big_endian = start[DIM.nifti1.offset] == 0;
        let byte_order = if is_big_endian { ByteOrder::Big } else { ByteOrder::Little };
        Some(Self { fixed_bytes: NIFTI1_BYTES, byte_order })
    }
}

fn is_nifti1_magic(magic: &[u8]) -> bool {
    matches!(magic, b"n+1\0" | b"ni1\0")
}

/// A header's bytes: the fixed part, then the extension flag, extensions and padding if it has them.
#[derive(Clone, Debug)]
pub(super) struct RawHeader {
    pub bytes: Vec<u8>,
    pub version: Version,
    pub byte_order: ByteOrder,
}

impl RawHeader {
    /// Tells the version from the size and the magic.
    pub fn new(bytes: Vec<u8>, size: SizeField) -> Result<Self, Cause> {
        if bytes.len() < size.fixed_bytes {
            return Err(Cause::TruncatedHeader);
        }
        let version = if size.fixed_bytes == NIFTI1_BYTES {
            if is_nifti1_magic(&bytes[NIFTI1_MAGIC]) { Version::Nifti1 } else { Version::Analyze }
        } else {
            match &bytes[NIFTI2_MAGIC] {
                b"n+2\0" | b"ni2\0" => Version::Nifti2,
                _ => return Err(Cause::UnknownFormat),
            }
        };
        Ok(Self { bytes, version, byte_order: size.byte_order })
    }

    /// A NIfTI-1 header in which only the size is set.
    pub fn blank(byte_order: ByteOrder) -> Self {
        let mut raw = Self { bytes: vec![0; NIFTI1_BYTES], version: Version::Nifti1, byte_order };
        raw.write(at(0, I32), &[NIFTI1_BYTES as f64]);
        raw
    }

    pub fn fixed_bytes(&self) -> usize {
        if self.version == Version::Nifti2 { NIFTI2_BYTES } else { NIFTI1_BYTES }
    }

    /// What the first four bytes should be.
    pub fn size_field(&self) -> [u8; 4] {
        let size = self.fixed_bytes() as u32;
        if self.byte_order == ByteOrder::Big { size.to_be_bytes() } else { size.to_le_bytes() }
    }

    /// Reads a run of numbers that the `nifti` crate does not know.
    pub fn read<const N: usize>(&self, place: Place) -> [f64; N] {
        let size = place.number_type.bytes();
        std::array::from_fn(|index| {
            let mut little_endian = [0; 8];
            little_endian[..size].copy_from_slice(&self.bytes[place.range(index)]);
            if self.byte_order == ByteOrder::Big {
                little_endian[..size].reverse();
            }
            let bits = u64::from_le_bytes(little_endian);
            match place.number_type {
                U8 => f64::from(bits as u8),
                I16 => f64::from(bits as i16),
                I32 => f64::from(bits as i32),
                I64 => bits as i64 as f64,
                F32 => f64::from(f32::from_bits(bits as u32)),
                F64 => f64::from_bits(bits),
            }
        })
    }

    /// Overwrites the first numbers of a field.
    pub fn set(&mut self, field: Field, values: &[f64]) {
        let place = if self.version == Version::Nifti2 { field.nifti2 } else { field.nifti1 };
        self.write(place, values);
    }

    fn write(&mut self, place: Place, values: &[f64]) {
        for (index, &value) in values.iter().enumerate() {
            let bits = match place.number_type {
                F32 => (value as f32).to_bits().into(),
                F64 => value.to_bits(),
                U8 | I16 | I32 | I64 => value as i64 as u64,
            };
            let target = &mut self.bytes[place.range(index)];
            target.copy_from_slice(&bits.to_le_bytes()[..place.number_type.bytes()]);
            if self.byte_order == ByteOrder::Big {
                target.reverse();
            }
        }
    }

    /// Sets the magic, the padding and `vox_offset`, so that the voxels start their own file or come
    /// right after these bytes.
    pub fn set_storage(&mut self, storage: Storage) {
        let mark = match storage {
            Storage::SingleFile => b'+',
            Storage::Pair => b'i',
        };
        match self.version {
            Version::Analyze => {}
            Version::Nifti1 => self.bytes[NIFTI1_MAGIC].copy_from_slice(&[b'n', mark, b'1', 0]),
            Version::Nifti2 => self.bytes[NIFTI2_MAGIC].copy_from_slice(&[b'n', mark, b'2', 0]),
        }
        let mut voxel_offset = 0;
        if storage == Storage::SingleFile {
            let least = self.fixed_bytes() + EXTENSION_FLAG_BYTES;
            voxel_offset = self.bytes.len().max(least).next_multiple_of(16);
            self.bytes.resize(voxel_offset, 0);
        }
        self.set(VOX_OFFSET, &[voxel_offset as f64]);
    }
}
