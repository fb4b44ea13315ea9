//! The parts of a header that can name a person: text fields, extensions and padding.

use std::ops::Range;

use voxcarve_volume::ByteOrder;

use super::header::StoredHeader;
use super::raw::{EXTENSION_FLAG_BYTES, RawHeader, Version};
use crate::metadata::readable_text;
use crate::{Extension, HeaderText};

/// An extension starts with its size and its code, of four bytes each.
const EXTENSION_PREFIX_BYTES: usize = 8;

pub(super) struct Extensions<'a> {
    pub found: Vec<Extension<'a>>,
    /// The offset at which they end and padding begins.
    end: usize,
}

impl StoredHeader {
    /// The text fields that are not empty, and text hidden in padding.
    pub fn find_texts(&self) -> Vec<HeaderText> {
        let bytes = &self.raw.bytes;
        let fields = text_fields(self.raw.version).iter();
        let padding = [
            ("after the header", bytes.get(self.raw.extensions().end..).unwrap_or_default()),
            ("before the voxels", self.before_voxels.as_slice()),
            ("after the voxels", self.after_voxels.as_slice()),
        ];
        fields
            .map(|(field, range)| (*field, &bytes[range.clone()]))
            .chain(padding)
            .map(|(field, bytes)| HeaderText { field: field.into(), text: readable_text(bytes) })
            .filter(|found| !found.text.is_empty())
            .collect()
    }
}

impl RawHeader {
    /// Blanks the text fields, and drops the extensions and padding.
    pub fn clear_text(&mut self) {
        for (_, range) in text_fields(self.version) {
            self.bytes[range.clone()].fill(0);
        }
        self.bytes.truncate(self.fixed_bytes());
    }

    /// The extensions before the first malformed one. The `nifti` crate's reader would refuse them
    /// all, and copies each.
    pub fn extensions(&self) -> Extensions<'_> {
        let flag_offset = self.fixed_bytes();
        let is_flagged = self.bytes.get(flag_offset).is_some_and(|&flag| flag != 0);
        if self.version == Version::Analyze || !is_flagged {
            return Extensions { found: Vec::new(), end: flag_offset };
        }
        let mut found = Vec::new();
        let mut end = flag_offset + EXTENSION_FLAG_BYTES;
        while let Some(extension) = self.extension_at(end) {
            end += EXTENSION_PREFIX_BYTES + extension.bytes.len();
            found.push(extension);
        }
        Extensions { found, end }
    }

    fn extension_at(&self, offset: usize) -> Option<Extension<'_>> {
        let size = usize::try_from(self.integer_at(offset)?).ok()?;
        let code = self.integer_at(offset + 4)?;
        let bytes = self.bytes.get(offset + EXTENSION_PREFIX_BYTES..offset + size)?;
        Some(Extension { kind: extension_kind(code), bytes })
    }

    fn integer_at(&self, offset: usize) -> Option<i32> {
        let bytes = *self.bytes.get(offset..)?.first_chunk()?;
        Some(match self.byte_order {
            ByteOrder::Little => i32::from_le_bytes(bytes),
            ByteOrder::Big => i32::from_be_bytes(bytes),
        })
    }
}

fn extension_kind(code: i32) -> &'static str {
    match code {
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

/// The name and the bytes of each text field. One table serves both listing and clearing, so that
/// the two cannot disagree.
fn text_fields(version: Version) -> &'static [(&'static str, Range<usize>)] {
    match version {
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
