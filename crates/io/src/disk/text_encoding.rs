//! Voxels that are stored as text, in decimal or in hexadecimal.

use std::io::Write;
use std::ops::Range;

use voxcarve_volume::{ByteOrder, VoxelFormat, VoxelType, try_with_capacity};

use crate::error::Cause;
use crate::metadata::readable_text;

const HEX_BYTES_PER_LINE: usize = 35;

/// How the bytes of voxels are written as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextEncoding {
    /// Numbers of this format, which is not a colour or complex, between spaces or commas.
    Decimal(VoxelFormat),
    /// Two digits for each byte, with spaces anywhere.
    Hex,
}

impl TextEncoding {
    /// The fewest characters that can encode this many bytes.
    pub fn least_characters(self, bytes: usize) -> u64 {
        match self {
            Self::Decimal(format) => (bytes / format.voxel_type.bytes()) as u64,
            Self::Hex => 2 * bytes as u64,
        }
    }

    /// The first `length` bytes that `text` encodes, and the offset at which its next word starts.
    pub fn read(self, text: &[u8], length: usize) -> Result<(Vec<u8>, usize), Cause> {
        let mut bytes = try_with_capacity(length)?;
        let end = match self {
            Self::Decimal(format) => read_decimal(text, format, length, &mut bytes)?,
            Self::Hex => read_hex(text, length, &mut bytes)?,
        };
        if bytes.len() < length {
            let percent = 100 * bytes.len() / length;
            let problem = format!("the file is truncated: it holds {percent}% of its values");
            return Err(Cause::Unsupported(problem));
        }
        let spaces = text[end..].iter().take_while(|&&byte| is_separator(byte)).count();
        Ok((bytes, end + spaces))
    }

    /// Encodes `bytes`, with `per_line` numbers to a line.
    pub fn write(self, bytes: &[u8], per_line: usize) -> Result<Vec<u8>, Cause> {
        let mut text = try_with_capacity(2 * bytes.len())?;
        match self {
            Self::Decimal(format) => {
                for (index, number) in bytes.chunks_exact(format.voxel_type.bytes()).enumerate() {
                    push_decimal(&mut text, number, format)?;
                    text.push(if (index + 1) % per_line == 0 { b'\n' } else { b' ' });
                }
            }
            Self::Hex => {
                for line in bytes.chunks(HEX_BYTES_PER_LINE) {
                    text.extend(line.iter().flat_map(|&byte| halves(byte)).map(hex_digit));
                    text.push(b'\n');
                }
            }
        }
        Ok(text)
    }

    /// `original`, which encodes as many bytes, with only the values that differ written anew.
    pub fn rewrite(self, original: &[u8], bytes: &[u8]) -> Result<Vec<u8>, Cause> {
        let mut text = try_with_capacity(original.len())?;
        match self {
            Self::Decimal(format) => {
                let mut copied = 0;
                let mut old = Vec::new();
                let numbers = bytes.chunks_exact(format.voxel_type.bytes());
                for (word, number) in words(original).zip(numbers) {
                    old.clear();
                    push_number(&mut old, &original[word.clone()], format);
                    if old != number {
                        text.extend(&original[copied..word.start]);
                        push_decimal(&mut text, number, format)?;
                        copied = word.end;
                    }
                }
                text.extend(&original[copied..]);
            }
            Self::Hex => {
                text.extend(original);
                let digits = text.iter_mut().filter(|byte| byte.is_ascii_hexdigit());
                for (digit, half) in digits.zip(bytes.iter().flat_map(|&byte| halves(byte))) {
                    if digit.to_ascii_lowercase() != hex_digit(half) {
                        *digit = hex_digit(half);
                    }
                }
            }
        }
        Ok(text)
    }
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b',' || byte == 0x0b
}

fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].iter().position(|&byte| !is_separator(byte))?;
        end = start + text[start..].iter().take_while(|&&byte| !is_separator(byte)).count();
        Some(start..end)
    })
}

/// Returns where the last number that it read ends.
fn read_decimal(
    text: &[u8],
    format: VoxelFormat,
    length: usize,
    bytes: &mut Vec<u8>,
) -> Result<usize, Cause> {
    let mut end = 0;
    for word in words(text).take(length / format.voxel_type.bytes()) {
        end = word.end;
        push_number(bytes, &text[word.clone()], format).ok_or_else(|| {
            let shown = readable_text(&text[word.start..word.end.min(word.start + 40)]);
            Cause::Pixels(format!("\"{shown}\" is not a {} value", format.voxel_type.name()))
        })?;
    }
    Ok(end)
}

/// Returns where the last digit that it read ends.
fn read_hex(text: &[u8], length: usize, bytes: &mut Vec<u8>) -> Result<usize, Cause> {
    let digits = text.iter().enumerate().filter(|(_, byte)| !is_separator(**byte));
    let mut high = None;
    let mut end = 0;
    for (offset, &digit) in digits.take(2 * length) {
        let half = char::from(digit).to_digit(16).ok_or_else(|| {
            Cause::Pixels(format!("\"{}\" is not a hexadecimal digit", digit.escape_ascii()))
        })?;
        match high.take() {
            Some(high) => bytes.push((high << 4 | half) as u8),
            None => high = Some(half),
        }
        end = offset + 1;
    }
    Ok(end)
}

fn halves(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15]
}

fn hex_digit(half: u8) -> u8 {
    b"0123456789abcdef"[usize::from(half)]
}

fn is_signed(voxel_type: VoxelType) -> bool {
    matches!(voxel_type, VoxelType::I8 | VoxelType::I16 | VoxelType::I32 | VoxelType::I64)
}

/// Appends the bytes of a number, unless the word is none or the type cannot hold it.
fn push_number(bytes: &mut Vec<u8>, word: &[u8], format: VoxelFormat) -> Option<()> {
    let word = str::from_utf8(word).ok()?;
    let start = bytes.len();
    match format.voxel_type {
        VoxelType::F32 => bytes.extend(word.parse::<f32>().ok()?.to_le_bytes()),
        VoxelType::F64 => bytes.extend(word.parse::<f64>().ok()?.to_le_bytes()),
        integer => {
            let as_float = || word.parse::<f64>().ok().filter(|number| number.fract() == 0.0);
            let number = word.parse::<i128>().ok().or_else(|| Some(as_float()? as i128))?;
            let count = 1_i128 << (8 * integer.bytes());
            let least = if is_signed(integer) { -count / 2 } else { 0 };
            if !(least..least + count).contains(&number) {
                return None;
            }
            bytes.extend(&number.to_le_bytes()[..integer.bytes()]);
        }
    }
    if format.byte_order == ByteOrder::Big {
        bytes[start..].reverse();
    }
    Some(())
}

/// Appends the shortest text that reads back as this number.
fn push_decimal(text: &mut Vec<u8>, number: &[u8], format: VoxelFormat) -> std::io::Result<()> {
    let mut wide = [0; 8];
    wide[..number.len()].copy_from_slice(number);
    if format.byte_order == ByteOrder::Big {
        wide[..number.len()].reverse();
    }
    let bits = u64::from_le_bytes(wide);
    let unused_bits = 64 - 8 * number.len();
    match format.voxel_type {
        VoxelType::F32 => write!(text, "{:?}", f32::from_bits(bits as u32)),
        VoxelType::F64 => write!(text, "{:?}", f64::from_bits(bits)),
        signed if is_signed(signed) => {
            write!(text, "{}", (bits << unused_bits) as i64 >> unused_bits)
        }
        _ => write!(text, "{bits}"),
    }
}
