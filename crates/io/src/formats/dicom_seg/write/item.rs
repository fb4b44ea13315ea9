//! Builds a data set, in explicit VR little-endian.

use std::collections::BTreeMap;
use std::fmt::Display;

use dicom_core::dictionary::{DataDictionary, DataDictionaryEntry};
use dicom_core::header::DataElementHeader;
use dicom_core::{Length, Tag, VR};
use dicom_dictionary_std::{StandardDataDictionary, tags};
use dicom_encoding::encode::Encode;
use dicom_encoding::encode::explicit_le::ExplicitVRLittleEndianEncoder;

use crate::formats::dicom::DataSet;

const MAX_DECIMAL_CHARACTERS: usize = 16;

/// Most elements have a length of 16 bits.
const MAX_COPIED_BYTES: usize = 0xfffe;

/// The elements whose bytes depend on the character set.
const TEXTS: [VR; 7] = [VR::SH, VR::LO, VR::ST, VR::LT, VR::UT, VR::UC, VR::PN];

const ESCAPE: u8 = 0x1b;

/// How copied text is stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Characters {
    AsTheyAre,
    Utf8,
}

/// A data set, or one item of a sequence.
#[derive(Clone, Default)]
pub(super) struct Item {
    elements: BTreeMap<Tag, (VR, Vec<u8>)>,
    /// Whether it has text that needs a character set.
    pub is_beyond_ascii: bool,
}

impl Item {
    /// A coded concept.
    pub fn code(value: &str, scheme: &str, meaning: &str) -> Self {
        Self::default()
            .text(tags::CODE_VALUE, value)
            .text(tags::CODING_SCHEME_DESIGNATOR, scheme)
            .text(tags::CODE_MEANING, meaning)
    }

    /// The public elements of another data set, but for its character set.
    pub fn copy_of(source: &DataSet, characters: Characters) -> Self {
        // Element 0 is a group's length, and elements from the pixel data on describe nothing.
        let is_kept = |tag: &Tag| is_public(*tag) && tag.element() != 0 && *tag < tags::PIXEL_DATA;
        let tags = source.elements().map(|(tag, _)| tag).filter(is_kept);
        let is_encoding = |tag: &Tag| *tag == tags::SPECIFIC_CHARACTER_SET;
        let tags = tags.filter(|tag| characters == Characters::AsTheyAre || !is_encoding(tag));
        Self::default().copied(source, &Vec::from_iter(tags), characters)
    }

    /// Adds those of these elements that `source` has.
    pub fn copied(mut self, source: &DataSet, wanted: &[Tag], characters: Characters) -> Self {
        for (tag, vr) in source.elements().filter(|(tag, _)| wanted.contains(tag)) {
            if vr == VR::SQ {
                let items = source.items(tag).iter().map(|item| Self::copy_of(item, characters));
                self = self.sequence(tag, items);
                continue;
            }
            let bytes = match characters {
                Characters::Utf8 if TEXTS.contains(&vr) => source.text(tag).map(String::into_bytes),
                _ => source.bytes(tag).map(<[u8]>::to_vec),
            };
            let bytes = bytes.filter(|bytes| bytes.len() <= MAX_COPIED_BYTES);
            self = self.bytes(tag, vr, bytes.unwrap_or_default());
        }
        self
    }

    pub fn bytes(mut self, tag: Tag, vr: VR, mut bytes: Vec<u8>) -> Self {
        let is_plain = |byte: &u8| byte.is_ascii() && *byte != ESCAPE;
        self.is_beyond_ascii |= TEXTS.contains(&vr) && !bytes.iter().all(is_plain);
        if bytes.len() % 2 == 1 {
            bytes.push(if matches!(vr, VR::UI | VR::OB | VR::UN) { 0 } else { b' ' });
        }
        self.elements.insert(tag, (vr, bytes));
        self
    }

    /// Text, or a whole number as text. A private element is a long string.
    pub fn text(self, tag: Tag, value: impl Display) -> Self {
        let entry = StandardDataDictionary.by_tag(tag).filter(|_| is_public(tag));
        let vr = entry.map_or(VR::LO, |entry| entry.vr().relaxed());
        self.bytes(tag, vr, value.to_string().into_bytes())
    }

    pub fn decimals(self, tag: Tag, numbers: &[f64]) -> Self {
        self.text(tag, Vec::from_iter(numbers.iter().copied().map(decimal)).join("\\"))
    }

    pub fn shorts(self, tag: Tag, numbers: &[u16]) -> Self {
        self.bytes(tag, VR::US, numbers.iter().flat_map(|number| number.to_le_bytes()).collect())
    }

    pub fn longs(self, tag: Tag, numbers: &[u32]) -> Self {
        self.bytes(tag, VR::UL, numbers.iter().flat_map(|number| number.to_le_bytes()).collect())
    }

    pub fn pointer(self, tag: Tag, Tag(group, element): Tag) -> Self {
        self.bytes(tag, VR::AT, [group, element].map(u16::to_le_bytes).concat())
    }

    pub fn item(self, tag: Tag, item: Self) -> Self {
        self.sequence(tag, [item])
    }

    pub fn sequence(mut self, tag: Tag, items: impl IntoIterator<Item = Self>) -> Self {
        let mut bytes = Vec::new();
        for item in items {
            self.is_beyond_ascii |= item.is_beyond_ascii;
            let encoded = item.encoded();
            ExplicitVRLittleEndianEncoder::default()
                .encode_item_header(&mut bytes, encoded.len() as u32)
                .expect("memory can be written");
            bytes.extend(encoded);
        }
        self.bytes(tag, VR::SQ, bytes)
    }

    /// Whether it has this element, with a value.
    pub fn has(&self, tag: Tag) -> bool {
        self.elements.get(&tag).is_some_and(|(_, bytes)| !bytes.is_empty())
    }

    pub fn encoded(&self) -> Vec<u8> {
        let mut encoded = Vec::new();
        for (&tag, (vr, bytes)) in &self.elements {
            encoded.extend(element_header(tag, *vr, bytes.len() as u32));
            encoded.extend(bytes);
        }
        encoded
    }
}

fn is_public(tag: Tag) -> bool {
    tag.group().is_multiple_of(2)
}

pub(super) fn element_header(tag: Tag, vr: VR, length: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    ExplicitVRLittleEndianEncoder::default()
        .encode_element_header(&mut bytes, DataElementHeader::new(tag, vr, Length(length)))
        .expect("no value is too long for its VR");
    bytes
}

/// A number in the 16 characters of a decimal string.
fn decimal(number: f64) -> String {
    let rounded = |digits: usize| format!("{number:.digits$e}").parse().unwrap_or(number) + 0.0;
    let spellings = (0..=11).rev().map(rounded).flat_map(|it| [format!("{it}"), format!("{it:e}")]);
    spellings.into_iter().find(|text| text.len() <= MAX_DECIMAL_CHARACTERS).unwrap_or_default()
}
