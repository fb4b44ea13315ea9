//! Writes small DICOM files, element by element.

use std::collections::BTreeMap;

pub const COLUMNS: usize = 8;
pub const ROWS: usize = 6;
pub const PIXELS: usize = COLUMNS * ROWS;

pub const TRANSFER_SYNTAX: u32 = 0x0002_0010;
pub const SERIES_UID: u32 = 0x0020_000E;
pub const SERIES_NUMBER: u32 = 0x0020_0011;
pub const POSITION: u32 = 0x0020_0032;
pub const ORIENTATION: u32 = 0x0020_0037;
pub const FRAME_COUNT: u32 = 0x0028_0008;
pub const ROW_COUNT: u32 = 0x0028_0010;
pub const COLUMN_COUNT: u32 = 0x0028_0011;
pub const BITS_ALLOCATED: u32 = 0x0028_0100;
pub const PIXEL_DATA: u32 = 0x7FE0_0010;

const UNDEFINED: [u8; 4] = [0xFF; 4];
const ITEM: [u8; 4] = [0xFE, 0xFF, 0x00, 0xE0];
const ITEM_END: [u8; 8] = [0xFE, 0xFF, 0x0D, 0xE0, 0, 0, 0, 0];
const SEQUENCE_END: [u8; 8] = [0xFE, 0xFF, 0xDD, 0xE0, 0, 0, 0, 0];

/// Each element's bytes after its tag, in explicit VR and little-endian.
#[derive(Clone, Default)]
pub struct Elements(BTreeMap<u32, Vec<u8>>);

impl Elements {
    /// An axial slice of signed CT, 2 mm above the one before.
    /// Its pixels count up from `100 * index`.
    pub fn slice(series: usize, index: usize) -> Self {
        let pixels = (0..PIXELS).flat_map(|pixel| ((100 * index + pixel) as i16).to_le_bytes());
        Self::default()
            .with(TRANSFER_SYNTAX, "UI", "1.2.840.10008.1.2.1")
            .with(0x0008_0016, "UI", "1.2.840.10008.5.1.4.1.1.2")
            .with(0x0008_0018, "UI", format!("2.25.{series}.{index}"))
            .with(0x0008_0060, "CS", "CT")
            .with_items(0x0008_1140, &[Self::default().with(0x0008_1155, "UI", "2.25.9")])
            .with(0x0010_0010, "PN", "TEST^PATIENT")
            .with(SERIES_UID, "UI", format!("2.25.{series}"))
            .with(SERIES_NUMBER, "IS", series.to_string())
            .with(0x0020_0013, "IS", index.to_string())
            .with(POSITION, "DS", format!("0\\0\\{}", 2 * index))
            .with(ORIENTATION, "DS", "1\\0\\0\\0\\1\\0")
            .with_number(ROW_COUNT, ROWS as u16)
            .with_number(COLUMN_COUNT, COLUMNS as u16)
            .with(0x0028_0030, "DS", "1\\1")
            .with_number(BITS_ALLOCATED, 16)
            .with_number(0x0028_0103, 1)
            .with(PIXEL_DATA, "OW", Vec::from_iter(pixels))
    }

    pub fn with(mut self, tag: u32, vr: &str, value: impl AsRef<[u8]>) -> Self {
        let value = padded(value.as_ref());
        let length = match vr {
            "OB" | "OW" => [&[0, 0][..], &(value.len() as u32).to_le_bytes()].concat(),
            _ => (value.len() as u16).to_le_bytes().to_vec(),
        };
        self.0.insert(tag, [vr.as_bytes(), &length, &value].concat());
        self
    }

    pub fn with_number(self, tag: u32, number: u16) -> Self {
        self.with(tag, "US", number.to_le_bytes())
    }

    pub fn with_items(mut self, tag: u32, items: &[Self]) -> Self {
        let item = |item: &Self| [&ITEM[..], &UNDEFINED, &item.bytes(), &ITEM_END].concat();
        let items = Vec::from_iter(items.iter().flat_map(item));
        self.0.insert(tag, [b"SQ\0\0", &UNDEFINED[..], &items, &SEQUENCE_END].concat());
        self
    }

    /// `syntax` is the end of a transfer syntax's UID.
    pub fn with_fragments(mut self, syntax: &str, fragments: &[&[u8]]) -> Self {
        let mut bytes = [*b"OB\0\0", UNDEFINED, ITEM, [0; 4]].concat();
        for fragment in fragments.iter().copied().map(padded) {
            bytes.extend([ITEM, (fragment.len() as u32).to_le_bytes()].concat());
            bytes.extend(fragment);
        }
        bytes.extend(SEQUENCE_END);
        self.0.insert(PIXEL_DATA, bytes);
        self.with(TRANSFER_SYNTAX, "UI", format!("1.2.840.10008.1.2.{syntax}"))
    }

    fn bytes(&self) -> Vec<u8> {
        let element =
            |(tag, rest): (&u32, &Vec<u8>)| [&tag.rotate_left(16).to_le_bytes()[..], rest].concat();
        self.0.iter().flat_map(element).collect()
    }

    pub fn file(&self) -> Vec<u8> {
        [&[0; 128][..], b"DICM", &self.bytes()].concat()
    }
}

fn padded(value: &[u8]) -> Vec<u8> {
    let mut value = value.to_vec();
    value.resize(value.len().next_multiple_of(2), 0);
    value
}
