//! How many voxels a header describes, and how each is stored.

use voxcarve_volume::{ByteOrder, VoxelFormat, VoxelType};

use super::fields::Fields;
use crate::disk::transposed::Transposition;
use crate::error::Cause;
use crate::metadata::readable_text;

pub(super) const MAX_DIMENSIONS: i64 = 10;

pub(super) const CHANNELS: &str = "ElementNumberOfChannels";

/// Two synonyms. If a header has both, the first counts.
pub(super) const IS_BIG_ENDIAN: [&str; 2] = ["BinaryDataByteOrderMSB", "ElementByteOrderMSB"];

/// A type is written by its first name. A long has 32 bits on every system.
const TYPES: [(&str, VoxelType); 13] = [
    ("MET_UCHAR", VoxelType::U8),
    ("MET_CHAR", VoxelType::I8),
    ("MET_USHORT", VoxelType::U16),
    ("MET_SHORT", VoxelType::I16),
    ("MET_UINT", VoxelType::U32),
    ("MET_INT", VoxelType::I32),
    ("MET_ULONG_LONG", VoxelType::U64),
    ("MET_LONG_LONG", VoxelType::I64),
    ("MET_FLOAT", VoxelType::F32),
    ("MET_DOUBLE", VoxelType::F64),
    ("MET_ULONG", VoxelType::U32),
    ("MET_LONG", VoxelType::I32),
    ("MET_ASCII_CHAR", VoxelType::I8),
];

/// The array as the file stores it, with the channels of each element side by side.
#[derive(Clone, Debug)]
pub(super) struct Elements {
    pub lengths: Vec<usize>,
    pub channels: usize,
    pub channel_format: VoxelFormat,
}

impl Elements {
    pub fn parse(fields: &Fields) -> Result<Self, Cause> {
        let missing = |key| Cause::Header(format!("it has no {key}"));
        let rank = fields.integer("NDims")?.ok_or_else(|| missing("NDims"))?;
        if !(1..=MAX_DIMENSIONS).contains(&rank) {
            let problem = format!("NDims is {rank}, and 1 to {MAX_DIMENSIONS} is allowed");
            return Err(Cause::Header(problem));
        }
        let lengths =
            fields.integers("DimSize", rank as usize)?.ok_or_else(|| missing("DimSize"))?;
        let lengths = lengths.into_iter().map(|length| positive("DimSize", length));
        let name = fields.text("ElementType").ok_or_else(|| missing("ElementType"))?;
        let known = TYPES.iter().find(|(own, _)| *own == name.trim_end_matches("_ARRAY"));
        let &(_, voxel_type) =
            known.ok_or_else(|| Cause::VoxelType(readable_text(name.as_bytes())))?;
        let byte_order = match IS_BIG_ENDIAN.iter().find_map(|key| fields.flag(key)) {
            Some(true) => ByteOrder::Big,
            _ => ByteOrder::Little,
        };
        Ok(Self {
            lengths: lengths.collect::<Result<_, _>>()?,
            channels: positive(CHANNELS, fields.integer(CHANNELS)?.unwrap_or(1))?,
            channel_format: VoxelFormat { voxel_type, byte_order },
        })
    }

    /// Three or four channels of bytes are a colour.
    pub fn voxel_format(&self) -> VoxelFormat {
        let voxel_type = match (self.channel_format.voxel_type, self.channels) {
            (VoxelType::U8, 3) => VoxelType::Rgb,
            (VoxelType::U8, 4) => VoxelType::Rgba,
            (scalar, _) => scalar,
        };
        VoxelFormat { voxel_type, ..self.channel_format }
    }

    /// Whether it has channels that are no colour. They are the last dimension of frames.
    pub fn has_vectors(&self) -> bool {
        self.channels > 1 && self.voxel_format() == self.channel_format
    }

    pub fn shape(&self) -> Vec<usize> {
        let mut shape = self.lengths.clone();
        if self.has_vectors() {
            shape.resize(shape.len().max(3), 1);
            shape.push(self.channels);
        }
        shape
    }

    /// Takes the file's numbers to the order of a layout, in which a vector's are frames.
    pub fn transposition(&self) -> Transposition {
        let lengths = vec![self.channels, self.lengths.iter().product()];
        let order = if self.has_vectors() { vec![1, 0] } else { vec![0, 1] };
        Transposition::new(lengths, order, self.channel_format.voxel_type.bytes())
    }
}

/// The `ElementType` of a voxel, and its number of channels.
pub(super) fn element_type(voxel_type: VoxelType) -> Result<(&'static str, usize), Cause> {
    let (channel_type, channels) = match voxel_type {
        VoxelType::Rgb | VoxelType::Rgba => (VoxelType::U8, voxel_type.bytes()),
        scalar => (scalar, 1),
    };
    let named = TYPES.iter().find(|(_, own)| *own == channel_type);
    let (name, _) = named.ok_or_else(|| Cause::VoxelType(voxel_type.name().to_owned()))?;
    Ok((name, channels))
}

fn positive(key: &str, length: i64) -> Result<usize, Cause> {
    let valid = usize::try_from(length).ok().filter(|&length| length > 0);
    valid.ok_or_else(|| Cause::Header(format!("{key} has a length of {length}")))
}
