//! Walks a data set as far as its pixel data.
//!
//! `dicom-encoding` decodes each element's header. The walk is ours because `dicom-object` allocates
//! whatever a length claims, recurses as deep as a file nests, and reads what we can seek past.

use std::io::Read;

use dicom_core::dictionary::{DataDictionary, DataDictionaryEntry};
use dicom_core::header::DataElementHeader;
use dicom_core::{Tag, VR};
use dicom_dictionary_std::{StandardDataDictionary, tags};
use dicom_encoding::decode::Decode;
use dicom_encoding::decode::explicit_be::ExplicitVRBigEndianDecoder;
use dicom_encoding::decode::explicit_le::ExplicitVRLittleEndianDecoder;
use dicom_encoding::decode::implicit_le::StandardImplicitVRLittleEndianDecoder;
use dicom_encoding::text::SpecificCharacterSet;
use voxcarve_volume::{check_room, try_reserve};

use super::data_set::{DataSet, Element, Value};
use super::input::Input;
use super::{Fragment, PixelElement, PixelExtent, private_tags};
use crate::error::Cause;

const ITEM: Tag = Tag(0xFFFE, 0xE000);
const ITEM_END: Tag = Tag(0xFFFE, 0xE00D);
const SEQUENCE_END: Tag = Tag(0xFFFE, 0xE0DD);
const PIXEL_TAGS: [Tag; 3] =
    [tags::PIXEL_DATA, tags::FLOAT_PIXEL_DATA, tags::DOUBLE_FLOAT_PIXEL_DATA];

const MAX_DEPTH: usize = 32;

/// Longer values are overlays, profiles and documents, which we do not use.
const MAX_VALUE_BYTES: u32 = 1 << 20;

/// The memory that one file's elements may take.
const MAX_KEPT_BYTES: u64 = 512 << 20;

/// The memory of an element, item or fragment besides its value, with room for its list to grow.
const ENTRY_BYTES: u64 = 64;

const BYTES_BETWEEN_MEMORY_CHECKS: u64 = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    /// Little-endian. The first element shows whether VRs are explicit, as files misstate that.
    Little,
    ImplicitLittle,
    ExplicitLittle,
    ExplicitBig,
}

pub(super) struct Parser {
    pub input: Input,
    kept_bytes: u64,
}

impl Parser {
    pub fn new(input: Input) -> Self {
        Self { input, kept_bytes: 0 }
    }

    /// Reads group 2, which is little-endian in every file. Its stated length is often wrong.
    pub fn read_meta_group(&mut self, into: &mut DataSet) -> Result<(), Cause> {
        let mut encoding = Encoding::Little;
        while self.input.peek(2)? == [2, 0] {
            let header = self.next_header(&mut encoding)?.ok_or(Cause::TruncatedHeader)?;
            self.read_element(header, encoding, 0, into)?;
        }
        Ok(())
    }

    /// After a failure, `into` has the elements that came before it.
    pub fn read_to_pixels(
        &mut self,
        mut encoding: Encoding,
        into: &mut DataSet,
    ) -> Result<Option<PixelElement>, Cause> {
        while let Some(header) = self.next_header(&mut encoding)? {
            if PIXEL_TAGS.contains(&header.tag) {
                let extent = self.pass_pixels(header, encoding)?;
                return Ok(Some(PixelElement { tag: header.tag, vr: header.vr, extent }));
            }
            self.read_element(header, encoding, 0, into)?;
        }
        Ok(None)
    }

    /// `None` at the end of the file.
    fn next_header(&mut self, encoding: &mut Encoding) -> Result<Option<DataElementHeader>, Cause> {
        let mut start = [0; 8];
        let position = self.input.position();
        match self.input.fill(&mut start) {
            Err(Cause::TruncatedHeader) if self.input.position() == position => return Ok(None),
            outcome => outcome?,
        }
        let has_vr = VR::from_binary([start[4], start[5]]).is_some();
        if *encoding == Encoding::Little {
            *encoding = if has_vr { Encoding::ExplicitLittle } else { Encoding::ImplicitLittle };
        }
        let bytes = &mut start.chain(&mut self.input);
        let header = match encoding {
            Encoding::ExplicitBig => ExplicitVRBigEndianDecoder::default().decode_header(bytes),
            // Some writers put implicit elements into an explicit file's sequences.
            Encoding::ExplicitLittle if has_vr => {
                ExplicitVRLittleEndianDecoder::default().decode_header(bytes)
            }
            _ => StandardImplicitVRLittleEndianDecoder::default().decode_header(bytes),
        };
        header.map(|(header, _)| Some(header)).map_err(|_| Cause::TruncatedHeader)
    }

    fn read_element(
        &mut self,
        header: DataElementHeader,
        mut encoding: Encoding,
        depth: usize,
        into: &mut DataSet,
    ) -> Result<(), Cause> {
        let DataElementHeader { tag, mut vr, len } = header;
        // A run of zeros reads as such elements, without end.
        if tag == Tag(0, 0) && len.0 == 0 {
            return Err(Cause::Header("it has zeros where an element should be".to_owned()));
        }
        if vr == VR::UN && encoding != Encoding::ImplicitLittle {
            // The writer did not know this element, and copied it as it came.
            vr = StandardDataDictionary.by_tag(tag).map_or(vr, |entry| entry.vr().relaxed());
            encoding = Encoding::Little;
        }
        let is_wanted = tag.group() % 2 == 0 || private_tags::is_read(tag);
        let value = match len.get() {
            Some(length) if !is_wanted || (vr != VR::SQ && length > MAX_VALUE_BYTES) => {
                return self.input.skip(length.into());
            }
            Some(length) if vr != VR::SQ => {
                Value::Bytes(vr, self.read_value(vr, length, encoding)?)
            }
            // An icon's compressed pixels.
            None if tag == tags::PIXEL_DATA => return self.pass_pixels(header, encoding).map(drop),
            length => Value::Items(self.read_items(length, encoding, depth + 1, into)?),
        };
        if is_wanted {
            self.count_kept(ENTRY_BYTES)?;
            try_reserve(&mut into.elements, 1)?;
            into.elements.push(Element { tag, value });
        }
        if tag == tags::SPECIFIC_CHARACTER_SET {
            let names = into.text(tag).unwrap_or_default();
            let known = names.rsplit('\\').find_map(SpecificCharacterSet::from_code);
            into.character_set = known.unwrap_or_default();
        }
        Ok(())
    }

    fn read_value(&mut self, vr: VR, length: u32, encoding: Encoding) -> Result<Vec<u8>, Cause> {
        self.count_kept(length.into())?;
        let mut bytes = vec![0; length as usize];
        self.input.fill(&mut bytes)?;
        if encoding == Encoding::ExplicitBig {
            let number_bytes = match vr {
                VR::US | VR::SS => 2,
                VR::UL | VR::SL | VR::FL => 4,
                VR::FD => 8,
                _ => 1,
            };
            bytes.chunks_exact_mut(number_bytes).for_each(<[u8]>::reverse);
        }
        Ok(bytes)
    }

    fn read_items(
        &mut self,
        length: Option<u32>,
        encoding: Encoding,
        depth: usize,
        parent: &DataSet,
    ) -> Result<Vec<DataSet>, Cause> {
        if depth > MAX_DEPTH {
            return Err(Cause::Header(format!("its sequences are nested over {MAX_DEPTH} deep")));
        }
        let end = self.end_of(length);
        let mut items = Vec::new();
        while self.input.position() < end {
            let Some(item) = self.next_item(encoding)? else { break };
            let item_end = self.end_of(item.len.get());
            let character_set = parent.character_set.clone();
            let mut data_set = DataSet { elements: Vec::new(), character_set };
            let mut encoding = encoding;
            while self.input.position() < item_end {
                let header = self.next_header(&mut encoding)?.ok_or(Cause::TruncatedHeader)?;
                if header.tag == ITEM_END {
                    break;
                }
                self.read_element(header, encoding, depth, &mut data_set)?;
            }
            self.count_kept(ENTRY_BYTES)?;
            try_reserve(&mut items, 1)?;
            items.push(data_set);
        }
        Ok(items)
    }

    fn end_of(&self, length: Option<u32>) -> u64 {
        length.map_or(u64::MAX, |length| self.input.position() + u64::from(length))
    }

    /// `None` at the end of the sequence.
    fn next_item(&mut self, encoding: Encoding) -> Result<Option<DataElementHeader>, Cause> {
        let is_big = encoding == Encoding::ExplicitBig;
        let mut encoding = if is_big { encoding } else { Encoding::ImplicitLittle };
        let header = self.next_header(&mut encoding)?.ok_or(Cause::TruncatedHeader)?;
        match header.tag {
            ITEM => Ok(Some(header)),
            SEQUENCE_END => Ok(None),
            other => Err(Cause::Header(format!("a sequence has {other} in place of an item"))),
        }
    }

    /// Finds where the pixels lie, and that the file holds them all.
    fn pass_pixels(
        &mut self,
        header: DataElementHeader,
        encoding: Encoding,
    ) -> Result<PixelExtent, Cause> {
        if let Some(length) = header.len.get() {
            let start = self.input.position();
            self.input.skip(length.into())?;
            return Ok(PixelExtent::Native(start..self.input.position()));
        }
        // The first item is a table of offsets, which is often empty and sometimes wrong.
        if let Some(table) = self.next_item(encoding)? {
            self.input.skip(table.len.0.into())?;
        }
        let mut fragments = Vec::new();
        while let Some(item) = self.next_item(encoding)? {
            let start = self.input.position();
            let first_bytes = self.input.peek(4)?.try_into().unwrap_or_default();
            self.input.skip(item.len.0.into())?;
            self.count_kept(ENTRY_BYTES)?;
            try_reserve(&mut fragments, 1)?;
            fragments.push(Fragment { range: start..self.input.position(), first_bytes });
        }
        Ok(PixelExtent::Encapsulated(fragments))
    }

    fn count_kept(&mut self, bytes: u64) -> Result<(), Cause> {
        let checks_before = self.kept_bytes / BYTES_BETWEEN_MEMORY_CHECKS;
        self.kept_bytes += bytes;
        if self.kept_bytes > MAX_KEPT_BYTES {
            let found = self.kept_bytes.into();
            return Err(Cause::Limit { what: "bytes of header", found, limit: MAX_KEPT_BYTES });
        }
        if self.kept_bytes / BYTES_BETWEEN_MEMORY_CHECKS > checks_before {
            check_room(BYTES_BETWEEN_MEMORY_CHECKS as usize)?;
        }
        Ok(())
    }
}
