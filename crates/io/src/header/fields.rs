//! Where a header keeps its numbers, in each version and byte order.

use std::array::from_fn;

use nifti::NiftiHeader;
use voxcarve_volume::ByteOrder;

use crate::error::Cause;

pub(crate) const NIFTI1_BYTES: usize = 348;
const NIFTI2_BYTES: usize = 540;

/// The four bytes after the fixed header, of which the first says whether extensions follow.
pub(super) const FLAG_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    Analyze,
    Nifti1,
    Nifti2,
}

#[derive(Clone, Copy)]
enum Number {
    U8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

/// The offset and type of a number, or of the first in a run, in NIfTI-1 and in NIfTI-2.
#[derive(Clone, Copy)]
pub(super) struct Field((usize, Number), (usize, Number));

use Number::{F32, F64, I16, I32, I64, U8};
pub(super) const DIM: Field = Field((40, I16), (16, I64));
pub(super) const INTENT_PARAMETERS: Field = Field((56, F32), (80, F64));
pub(super) const INTENT_CODE: Field = Field((68, I16), (504, I32));
pub(super) const DATATYPE_AND_BITPIX: Field = Field((70, I16), (12, I16));
pub(super) const SLICE_START: Field = Field((74, I16), (224, I64));
pub(super) const PIXDIM: Field = Field((76, F32), (104, F64));
pub(super) const VOX_OFFSET: Field = Field((108, F32), (168, I64));
pub(super) const SLOPE_AND_INTERCEPT: Field = Field((112, F32), (176, F64));
pub(super) const SLICE_END: Field = Field((120, I16), (232, I64));
pub(super) const SLICE_CODE: Field = Field((122, U8), (496, I32));
pub(super) const UNITS: Field = Field((123, U8), (500, I32));
pub(super) const CAL_MAX_AND_MIN: Field = Field((124, F32), (192, F64));
pub(super) const QFORM_CODE: Field = Field((252, I16), (344, I32));
pub(super) const SFORM_CODE: Field = Field((254, I16), (348, I32));
pub(super) const QUATERNION: Field = Field((256, F32), (352, F64));
pub(super) const QOFFSET: Field = Field((268, F32), (376, F64));
pub(super) const SROWS: Field = Field((280, F32), (400, F64));
pub(super) const ANALYZE_GL_MAX_AND_MIN: Field = Field((140, I32), (140, I32));
pub(super) const ANALYZE_ORIGIN: Field = Field((253, I16), (253, I16));

impl Number {
    fn bytes(self) -> usize {
        match self {
            U8 => 1,
            I16 => 2,
            I32 | F32 => 4,
            I64 | F64 => 8,
        }
    }
}

/// A header's bytes: the fixed part, then the extension flag, extensions and padding if it has them.
#[derive(Clone, Debug)]
pub(super) struct RawHeader {
    pub bytes: Vec<u8>,
    pub version: Version,
    pub byte_order: ByteOrder,
}

/// The size of the fixed header and its byte order, from a file's first four bytes.
pub(crate) fn announced_size(start: &[u8]) -> Option<(usize, ByteOrder)> {
    let first = *start.first_chunk()?;
    [(u32::from_le_bytes(first), ByteOrder::Little), (u32::from_be_bytes(first), ByteOrder::Big)]
        .map(|(size, order)| (size as usize, order))
        .into_iter()
        .find(|(size, _)| [NIFTI1_BYTES, NIFTI2_BYTES].contains(size))
}

impl RawHeader {
    pub fn new(bytes: Vec<u8>) -> Result<Self, Cause> {
        let (size, byte_order) = announced_size(&bytes).ok_or(Cause::NotNifti)?;
        let version = match bytes.get(..size).ok_or(Cause::TruncatedHeader)? {
            [.., b'n', b'+' | b'i', b'1', 0] if size == NIFTI1_BYTES => Version::Nifti1,
            _ if size == NIFTI1_BYTES => Version::Analyze,
            [_, _, _, _, b'n', b'+' | b'i', b'2', 0, ..] => Version::Nifti2,
            _ => return Err(Cause::NotNifti),
        };
        Ok(Self { bytes, version, byte_order })
    }

    /// A little-endian NIfTI-1 header of zeros.
    pub fn blank() -> Self {
        let mut bytes = vec![0; NIFTI1_BYTES];
        bytes[..4].copy_from_slice(&(NIFTI1_BYTES as u32).to_le_bytes());
        Self { bytes, version: Version::Nifti1, byte_order: ByteOrder::Little }
    }

    pub fn fixed_bytes(&self) -> usize {
        if self.version == Version::Nifti2 { NIFTI2_BYTES } else { NIFTI1_BYTES }
    }

    fn place(&self, field: Field, index: usize) -> (std::ops::Range<usize>, Number) {
        let (first, number) = if self.version == Version::Nifti2 { field.1 } else { field.0 };
        let start = first + index * number.bytes();
        (start..start + number.bytes(), number)
    }

    pub fn get<const N: usize>(&self, field: Field) -> [f64; N] {
        from_fn(|index| {
            let ((range, number), mut little) = (self.place(field, index), [0; 8]);
            little[..number.bytes()].copy_from_slice(&self.bytes[range]);
            if self.byte_order == ByteOrder::Big {
                little[..number.bytes()].reverse();
            }
            let bits = u64::from_le_bytes(little);
            match number {
                U8 => f64::from(bits as u8),
                I16 => f64::from(bits as i16),
                I32 => f64::from(bits as i32),
                I64 => bits as i64 as f64,
                F32 => f64::from(f32::from_bits(bits as u32)),
                F64 => f64::from_bits(bits),
            }
        })
    }

    pub fn set(&mut self, field: Field, values: &[f64]) {
        for (index, &value) in values.iter().enumerate() {
            let (range, number) = self.place(field, index);
            let bits = match number {
                F32 => (value as f32).to_bits().into(),
                F64 => value.to_bits(),
                _ => value as i64 as u64,
            };
            let target = &mut self.bytes[range];
            target.copy_from_slice(&bits.to_le_bytes()[..number.bytes()]);
            if self.byte_order == ByteOrder::Big {
                target.reverse();
            }
        }
    }

    /// Says whether the voxels are in a file of their own, and where they start.
    pub fn set_layout(&mut self, is_pair: bool, voxel_offset: usize) {
        let mark = if is_pair { b'i' } else { b'+' };
        match self.version {
            Version::Analyze => {}
            Version::Nifti1 => self.bytes[344..348].copy_from_slice(&[b'n', mark, b'1', 0]),
            Version::Nifti2 => self.bytes[5] = mark,
        }
        self.set(VOX_OFFSET, &[voxel_offset as f64]);
    }
}

/// The numbers that say how many voxels there are, of what type, and where.
pub(super) struct Description {
    pub dim: [f64; 8],
    pub datatype: i16,
    pub voxel_offset: f64,
}

impl Description {
    pub fn read(raw: &RawHeader) -> Result<Self, Cause> {
        let ([rank], [datatype]) = (raw.get(DIM), raw.get(DATATYPE_AND_BITPIX));
        if !(1.0..=7.0).contains(&rank) {
            return Err(Cause::Header(format!("it has {rank} dimensions, and 1 to 7 are allowed")));
        }
        if raw.version != Version::Nifti1 {
            let [voxel_offset] = raw.get(VOX_OFFSET);
            return Ok(Self { dim: raw.get(DIM), datatype: datatype as i16, voxel_offset });
        }
        let header = NiftiHeader::from_reader(raw.bytes.as_slice());
        let NiftiHeader { dim, datatype, vox_offset, .. } = header.map_err(|_| Cause::NotNifti)?;
        let dim = dim.map(|length| f64::from(length as i16));
        Ok(Self { dim, datatype, voxel_offset: vox_offset.into() })
    }
}
