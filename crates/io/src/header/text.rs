//! The parts of a header that can name a person: text fields, extensions and padding.

use std::ops::Range;

use voxcarve_volume::ByteOrder;

use super::Header;
use super::fields::{FLAG_BYTES, Version};

const PREVIEW_CHARACTERS: usize = 400;

/// Text that a header holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeaderText {
    /// The standard's name for the field, or where the text lies.
    pub field: &'static str,
    /// Its readable characters, those after a terminating zero included.
    pub text: String,
}

/// A block of data between a header and its voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extension<'a> {
    /// Its registered code.
    pub code: i32,
    /// Its contents.
    pub bytes: &'a [u8],
}

impl Extension<'_> {
    /// What its code stands for.
    pub fn kind(&self) -> &'static str {
        match self.code {
            2 => "DICOM",
            4 => "AFNI",
            6 => "comment",
            8 => "XCEDE",
            14 => "FreeSurfer",
            30 => "Caret",
            32 => "CIFTI",
            44 => "MRS",
            _ => "other",
        }
    }

    /// The first of its readable characters.
    pub fn preview(&self) -> String {
        readable(self.bytes)
    }
}

impl Header {
    /// The text fields that are not empty, and text hidden in padding.
    pub fn texts(&self) -> Vec<HeaderText> {
        let bytes = &self.raw.bytes;
        let padding = bytes.get(self.walk_extensions().1..).unwrap_or_default();
        (self.text_fields().iter().map(|(field, range)| (*field, &bytes[range.clone()])))
            .chain([("after the header", padding), ("before the voxels", &self.lead)])
            .chain([("after the voxels", self.tail.as_slice())])
            .map(|(field, bytes)| HeaderText { field, text: readable(bytes) })
            .filter(|found| !found.text.is_empty())
            .collect()
    }

    /// Whether it holds text or an extension.
    pub fn has_text(&self) -> bool {
        !self.texts().is_empty() || !self.extensions().is_empty()
    }

    /// Its extensions, up to the first that is malformed.
    pub fn extensions(&self) -> Vec<Extension<'_>> {
        self.walk_extensions().0
    }

    /// This header with no text, extension or padding.
    pub(crate) fn without_text(&self) -> Self {
        let mut header = self.clone();
        for (_, range) in self.text_fields() {
            header.raw.bytes[range.clone()].fill(0);
        }
        header.raw.bytes.truncate(self.raw.fixed_bytes());
        header.tail.clear();
        header.lay_out(self.is_pair);
        header
    }

    fn text_fields(&self) -> &'static [(&'static str, Range<usize>)] {
        match self.raw.version {
            Version::Analyze => &[
                ("data_type", 4..14),
                ("db_name", 14..32),
                ("descrip", 148..228),
                ("aux_file", 228..252),
                ("generated", 263..273),
                ("scannum", 273..283),
                ("patient_id", 283..293),
                ("exp_date", 293..303),
                ("exp_time", 303..313),
                ("hist_un0", 313..316),
            ],
            Version::Nifti1 => &[
                ("data_type", 4..14),
                ("db_name", 14..32),
                ("descrip", 148..228),
                ("aux_file", 228..252),
                ("intent_name", 328..344),
            ],
            Version::Nifti2 => &[
                ("descrip", 240..320),
                ("aux_file", 320..344),
                ("intent_name", 508..524),
                ("unused_str", 525..540),
            ],
        }
    }

    /// The extensions, and the offset at which they end.
    fn walk_extensions(&self) -> (Vec<Extension<'_>>, usize) {
        let (bytes, flag) = (&self.raw.bytes, self.raw.fixed_bytes());
        if self.raw.version == Version::Analyze || bytes.get(flag).is_none_or(|&flag| flag == 0) {
            return (Vec::new(), flag);
        }
        let integer = |at: usize| {
            let bytes = *bytes.get(at..)?.first_chunk()?;
            Some(match self.raw.byte_order {
                ByteOrder::Little => i32::from_le_bytes(bytes),
                ByteOrder::Big => i32::from_be_bytes(bytes),
            })
        };
        let (mut extensions, mut at) = (Vec::new(), flag + FLAG_BYTES);
        while let (Some(size @ 8..), Some(code)) = (integer(at), integer(at + 4))
            && let Some(bytes) = bytes.get(at + 8..at + size as usize)
        {
            extensions.push(Extension { code, bytes });
            at += size as usize;
        }
        (extensions, at)
    }
}

/// The words among bytes that may be binary, on one line.
fn readable(bytes: &[u8]) -> String {
    let words = (bytes.utf8_chunks())
        .flat_map(|chunk| chunk.valid().split(|at: char| at.is_control() || at.is_whitespace()))
        .filter(|word| !word.is_empty());
    let spaced = words.flat_map(|word| [' '].into_iter().chain(word.chars()));
    spaced.skip(1).take(PREVIEW_CHARACTERS).collect()
}
