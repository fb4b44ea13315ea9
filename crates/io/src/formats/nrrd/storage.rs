//! The fields that say how numbers are stored.

use voxcarve_volume::{ByteOrder, VoxelFormat, VoxelType};

use super::invalid;
use super::lines::Lines;
use crate::disk::data::{ByteSkip, Encoding, MAX_HEADER_BYTES};
use crate::disk::gzip::Codec;
use crate::disk::text_encoding::TextEncoding;
use crate::error::Cause;

/// Each type's names, first the one that is written.
const TYPES: [(VoxelType, &[&str]); 10] = [
    (VoxelType::I8, &["signed char", "int8", "int8_t"]),
    (VoxelType::U8, &["unsigned char", "uchar", "uint8", "uint8_t"]),
    (
        VoxelType::I16,
        &["short", "short int", "signed short", "signed short int", "int16", "int16_t"],
    ),
    (VoxelType::U16, &["unsigned short", "ushort", "unsigned short int", "uint16", "uint16_t"]),
    (VoxelType::I32, &["int", "signed int", "int32", "int32_t"]),
    (VoxelType::U32, &["unsigned int", "uint", "uint32", "uint32_t"]),
    (
        VoxelType::I64,
        &[
            "long long int",
            "longlong",
            "long long",
            "signed long long",
            "signed long long int",
            "int64",
            "int64_t",
        ],
    ),
    (
        VoxelType::U64,
        &["unsigned long long int", "ulonglong", "unsigned long long", "uint64", "uint64_t"],
    ),
    (VoxelType::F32, &["float"]),
    (VoxelType::F64, &["double"]),
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Storage {
    /// The format of one number. A colour or complex voxel has several.
    pub number: VoxelFormat,
    pub encoding: Encoding,
    pub line_skip: u64,
    pub byte_skip: ByteSkip,
}

impl Storage {
    pub fn parse(lines: &Lines) -> Result<Self, Cause> {
        let voxel_type = parse_type(&lines.required("type")?)?;
        let stated_order = match lines.field("endian").map(|name| name.to_lowercase()).as_deref() {
            Some("little") => Some(ByteOrder::Little),
            Some("big") => Some(ByteOrder::Big),
            _ => None,
        };
        let number =
            VoxelFormat { voxel_type, byte_order: stated_order.unwrap_or(ByteOrder::Little) };
        let encoding = parse_encoding(&lines.required("encoding")?, number)?;
        let is_decimal = matches!(encoding, Encoding::Text(TextEncoding::Decimal(_)));
        if stated_order.is_none() && voxel_type.bytes() > 1 && !is_decimal {
            return Err(invalid("it needs the field \"endian\", with little or big"));
        }
        let is_binary = matches!(encoding, Encoding::Binary(_));
        let byte_skip = match lines.field("byte skip").as_deref() {
            Some("-1") if is_binary => ByteSkip::AllButVoxels,
            _ => ByteSkip::Count(parse_skip(lines, "byte skip")?),
        };
        let line_skip = parse_skip(lines, "line skip")?;
        Ok(Self { number, encoding, line_skip, byte_skip })
    }

    /// The ending that Teem gives a data file.
    pub fn data_ending(&self) -> &'static str {
        match self.encoding {
            Encoding::Binary(Codec::Raw) => "raw",
            Encoding::Binary(_) => "raw.gz",
            Encoding::Text(TextEncoding::Decimal(_)) => "txt",
            Encoding::Text(TextEncoding::Hex) => "hex",
        }
    }
}

/// Sets `type`, and `endian` if the type needs it.
pub(super) fn set_number_format(lines: &mut Lines, number: VoxelFormat) {
    let named = TYPES.iter().find(|(voxel_type, _)| *voxel_type == number.voxel_type);
    let (_, names) = named.expect("NRRD has a name for every type of number");
    if !lines.field("type").is_some_and(|name| names.contains(&name.as_str())) {
        lines.set_field("type", names[0]);
    }
    if number.voxel_type.bytes() > 1 {
        let is_big = number.byte_order == ByteOrder::Big;
        lines.set_field("endian", if is_big { "big" } else { "little" });
    }
}

fn parse_type(name: &str) -> Result<VoxelType, Cause> {
    let plain = Vec::from_iter(name.split_whitespace()).join(" ").to_lowercase();
    let named = TYPES.iter().find(|(_, names)| names.contains(&plain.as_str()));
    named.map(|(voxel_type, _)| *voxel_type).ok_or_else(|| Cause::VoxelType(format!("\"{name}\"")))
}

fn parse_encoding(name: &str, number: VoxelFormat) -> Result<Encoding, Cause> {
    match name.to_lowercase().as_str() {
        "raw" => Ok(Encoding::Binary(Codec::Raw)),
        "gzip" | "gz" => Ok(Encoding::Binary(Codec::Gzip)),
        "ascii" | "text" | "txt" => Ok(Encoding::Text(TextEncoding::Decimal(number))),
        "hex" => Ok(Encoding::Text(TextEncoding::Hex)),
        "bzip2" | "bz2" => Err(Cause::Unsupported(
            "its voxels are compressed with bzip2, which Voxcarve cannot read; save it with gzip, \
             as `unu save -f nrrd -e gzip` and pynrrd do"
                .into(),
        )),
        _ => Err(invalid(format!("its encoding is \"{name}\", not raw, gzip, ascii or hex"))),
    }
}

fn parse_skip(lines: &Lines, field: &'static str) -> Result<u64, Cause> {
    let Some(value) = lines.field(field) else { return Ok(0) };
    value.parse().ok().filter(|&count| count <= MAX_HEADER_BYTES).ok_or_else(|| {
        invalid(format!("its {field} is \"{value}\", and 0 to {MAX_HEADER_BYTES} is allowed"))
    })
}
