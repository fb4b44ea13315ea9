//! One DICOM file: its elements in memory, and its pixels left on disk.

mod data_set;
mod input;
mod parser;

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use dicom_core::{Tag, VR};
use dicom_dictionary_std::{tags, uids};

pub(crate) use self::data_set::DataSet;
pub(super) use self::data_set::decimal_number;
use self::input::Input;
use self::parser::{Encoding, Parser};
use super::pixels::Pixels;
use crate::error::{At, Cause, Result};

const PREAMBLE_BYTES: usize = 128;
const MAGIC: &[u8] = b"DICM";
const BIG_ENDIAN_SYNTAX: &str = "1.2.840.10008.1.2.2";

/// What the UIDs of the standard's classes of stored objects start with.
const STORAGE_CLASSES: &str = "1.2.840.10008.5.1.4.1.1.";

/// The private elements that are read. All others are passed over.
pub(super) mod private_tags {
    use dicom_core::Tag;

    pub const SIEMENS_IMAGE_HEADER: Tag = Tag(0x0029, 0x1010);
    /// Where that header is if another block of private elements came first.
    pub const SIEMENS_MOVED_IMAGE_HEADER: Tag = Tag(0x0029, 0x1110);
    /// 0 to 3 for magnitude, phase, real and imaginary.
    pub const GE_IMAGE_TYPE: Tag = Tag(0x0043, 0x102F);
    pub const PHILIPS_PHASE: Tag = Tag(0x2001, 0x1008);
    pub const PHILIPS_GRADIENT: Tag = Tag(0x2005, 0x1413);
    pub const PHILIPS_ACQUISITION_ORDER: Tag = Tag(0x2005, 0x1596);

    /// What we add to a segmentation: label numbers, layers and long names.
    const OUR_GROUP: u16 = 0x0063;

    pub fn is_read(tag: Tag) -> bool {
        matches!(tag, SIEMENS_IMAGE_HEADER | SIEMENS_MOVED_IMAGE_HEADER | GE_IMAGE_TYPE)
            || matches!(tag, PHILIPS_PHASE | PHILIPS_GRADIENT | PHILIPS_ACQUISITION_ORDER)
            || tag.group() == OUR_GROUP
    }
}

pub(crate) struct DicomFile {
    pub path: PathBuf,
    /// Its elements, including those of the meta group.
    pub data_set: DataSet,
    pub(super) pixel_element: Option<PixelElement>,
    pub(super) is_big_endian: bool,
    /// Where the deflated bytes start, if it has them. The pixels' offsets then count inflated
    /// bytes.
    pub(super) deflated_from: Option<u64>,
}

pub(super) struct PixelElement {
    pub tag: Tag,
    pub vr: VR,
    pub extent: PixelExtent,
}

pub(super) enum PixelExtent {
    Native(Range<u64>),
    Encapsulated(Vec<Fragment>),
}

/// All or part of a compressed frame.
pub(super) struct Fragment {
    pub range: Range<u64>,
    pub first_bytes: [u8; 4],
}

impl DicomFile {
    pub fn open(path: &Path) -> Result<Self> {
        match Self::open_partly(path)? {
            (file, None) => Ok(file),
            (_, Some(damage)) => Err(damage).at(path),
        }
    }

    /// If the file is damaged, this gives the elements before the damage, and its cause.
    pub fn open_partly(path: &Path) -> Result<(Self, Option<Cause>)> {
        // Opening a pipe would block.
        if !path.metadata().at(path)?.is_file() {
            return Err(Cause::UnknownFormat).at(path);
        }
        let mut input = File::open(path).and_then(Input::new).at(path)?;
        let start = input.peek((PREAMBLE_BYTES + MAGIC.len()) as u64).at(path)?;
        let has_magic_at = |at: &usize| start.get(*at..at + MAGIC.len()) == Some(MAGIC);
        let magic_at = [PREAMBLE_BYTES, 0].into_iter().find(has_magic_at);
        match magic_at {
            Some(at) => input.skip((at + MAGIC.len()) as u64).at(path)?,
            None if starts_like_a_data_set(&start) => {}
            None => return Err(Cause::UnknownFormat).at(path),
        }
        let mut file = Self {
            path: path.to_owned(),
            data_set: DataSet::default(),
            pixel_element: None,
            is_big_endian: false,
            deflated_from: None,
        };
        let damage = file.read_elements(input).err();
        if magic_at.is_none() && file.sop_class().is_none() && !file.has_pixels() {
            return Err(Cause::UnknownFormat).at(path);
        }
        Ok((file, damage))
    }

    fn read_elements(&mut self, input: Input) -> Result<(), Cause> {
        let mut parser = Parser::new(input);
        parser.read_meta_group(&mut self.data_set)?;
        match self.transfer_syntax().as_deref() {
            Some(uids::DEFLATED_EXPLICIT_VR_LITTLE_ENDIAN) => {
                self.deflated_from = Some(parser.input.position());
                parser.input = parser.input.inflated();
            }
            Some(syntax) => self.is_big_endian = syntax == BIG_ENDIAN_SYNTAX,
            None => self.is_big_endian = parser.input.peek(2)? == [0, 8],
        }
        let encoding = if self.is_big_endian { Encoding::ExplicitBig } else { Encoding::Little };
        self.pixel_element = parser.read_to_pixels(encoding, &mut self.data_set)?;
        Ok(())
    }

    pub(super) fn transfer_syntax(&self) -> Option<String> {
        self.data_set.text(tags::TRANSFER_SYNTAX_UID)
    }

    pub fn sop_class(&self) -> Option<String> {
        let in_meta_group = || self.data_set.text(tags::MEDIA_STORAGE_SOP_CLASS_UID);
        self.data_set.text(tags::SOP_CLASS_UID).or_else(in_meta_group)
    }

    /// The end of its class's UID, such as `2.1` for enhanced CT.
    fn storage_class(&self) -> Option<String> {
        Some(self.sop_class()?.strip_prefix(STORAGE_CLASSES)?.to_owned())
    }

    /// Whether it holds segments, or a map of labels.
    pub fn is_segmentation(&self) -> bool {
        matches!(self.storage_class().as_deref(), Some("66.4" | "66.7"))
    }

    /// Whether it is a DICOMDIR, which lists the files of a disc.
    pub(super) fn is_directory(&self) -> bool {
        self.sop_class().as_deref() == Some(uids::MEDIA_STORAGE_DIRECTORY_STORAGE)
    }

    fn has_pixels(&self) -> bool {
        self.pixel_element.is_some()
    }

    /// Whether it has the pixels of an image, or would have if it were whole.
    pub(super) fn is_image(&self) -> bool {
        if self.has_pixels() {
            return !self.is_segmentation();
        }
        let has_size = self.data_set.bytes(tags::BITS_ALLOCATED).is_some();
        let Some(class) = self.storage_class() else {
            return has_size || self.sop_class().is_none();
        };
        // CT, MR but for its spectra, secondary captures, nuclear medicine and PET.
        let is_scan =
            matches!(class.split('.').next(), Some("2" | "4" | "7" | "20" | "128" | "130"));
        (is_scan || has_size) && class != "4.2" && !self.is_segmentation()
    }

    /// Checks what the header says of the pixels against what the file holds.
    pub fn pixels(&self) -> Result<Pixels, Cause> {
        Pixels::of(self)
    }
}

/// Whether a file with no magic begins with one of the first elements of group 2 or 8.
fn starts_like_a_data_set(start: &[u8]) -> bool {
    match *start {
        [2 | 8, 0, _, 0, _, 0, 0, 0, ..] => true,
        [2 | 8, 0, _, 0, first, second, ..] | [0, 8, 0, _, first, second, ..] => {
            VR::from_binary([first, second]).is_some()
        }
        _ => false,
    }
}
