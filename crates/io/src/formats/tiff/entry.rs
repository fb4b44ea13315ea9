//! A tag with its value, and the directory of them that describes one page.

use voxcarve_volume::ByteOrder;

const ASCII: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const RATIONAL: u16 = 5;
const LONG8: u16 = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub tag: u16,
    /// TIFF's code for the type of its items.
    pub kind: u16,
    /// Little-endian, whatever the file is.
    pub bytes: Vec<u8>,
}

impl Entry {
    pub fn shorts(tag: u16, values: &[u16]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { tag, kind: SHORT, bytes }
    }

    /// Numbers of 32 bits, or of 64 if one of them needs that, which happens only in a BigTIFF.
    pub fn longs(tag: u16, values: &[u64]) -> Self {
        let is_wide = values.iter().any(|&value| value > u32::MAX.into());
        let (kind, width) = if is_wide { (LONG8, 8) } else { (LONG, 4) };
        let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width));
        Self { tag, kind, bytes: bytes.collect() }
    }

    pub fn rational(tag: u16, fraction: [u32; 2]) -> Self {
        Self { tag, kind: RATIONAL, bytes: fraction.map(u32::to_le_bytes).concat() }
    }

    pub fn ascii(tag: u16, text: &[u8]) -> Self {
        Self { tag, kind: ASCII, bytes: [text, &[0]].concat() }
    }

    /// `None` for a type that TIFF does not have.
    pub fn item_bytes(kind: u16) -> Option<usize> {
        match kind {
            1 | ASCII | 6 | 7 => Some(1),
            SHORT | 8 => Some(2),
            LONG | 9 | 11 | 13 => Some(4),
            RATIONAL | 10 | 12 | LONG8 | 17 | 18 => Some(8),
            _ => None,
        }
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / Self::item_bytes(self.kind).unwrap_or(1)
    }

    /// Whether its items are single bytes, as in text.
    pub fn is_bytes(&self) -> bool {
        Self::item_bytes(self.kind) == Some(1)
    }

    /// Whether a classic TIFF can hold it, and it points to no directory.
    pub fn has_plain_type(&self) -> bool {
        self.kind <= 12
    }

    /// Goes from little-endian to `order`, or back.
    pub fn swap_for(&mut self, order: ByteOrder) {
        let is_fraction = matches!(self.kind, RATIONAL | 10);
        let width = if is_fraction { 4 } else { Self::item_bytes(self.kind).unwrap_or(1) };
        if order == ByteOrder::Big && width > 1 {
            self.bytes.chunks_mut(width).for_each(<[u8]>::reverse);
        }
    }

    pub fn integers(&self) -> impl Iterator<Item = u64> {
        let items = self.bytes.chunks(Self::item_bytes(self.kind).unwrap_or(1));
        items.map(|item| number_in(item, ByteOrder::Little))
    }

    pub fn real(&self) -> Option<f64> {
        let first = self.integers().next()?;
        Some(match self.kind {
            RATIONAL | 10 => f64::from(first as u32) / (first >> 32) as f64,
            11 => f32::from_bits(first as u32).into(),
            12 => f64::from_bits(first),
            _ => first as f64,
        })
    }
}

/// An unsigned number of up to eight bytes.
pub(super) fn number_in(bytes: &[u8], order: ByteOrder) -> u64 {
    let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
    match order {
        ByteOrder::Big => bytes.iter().fold(0, append),
        ByteOrder::Little => bytes.iter().rev().fold(0, append),
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Directory {
    pub entries: Vec<Entry>,
}

impl Directory {
    pub fn get(&self, tag: u16) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.tag == tag)
    }

    pub fn integer(&self, tag: u16) -> Option<u64> {
        self.get(tag)?.integers().next()
    }

    pub fn integers(&self, tag: u16) -> Vec<u64> {
        self.get(tag).map(|entry| entry.integers().collect()).unwrap_or_default()
    }
}
