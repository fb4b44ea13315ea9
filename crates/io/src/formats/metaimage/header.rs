//! All of a file but its voxels, and what it says to a user.

use std::sync::Arc;

use crc32fast::Hasher;

use super::data::{COMPRESSED_SIZE, Encoding, SKIP, Surroundings};
use super::elements::{CHANNELS, Elements, IS_BIG_ENDIAN};
use super::fields::{DATA_FILE, Fields};
use super::geometry::{DIRECTIONS, ORIGIN, SIDES, SPACING};
use crate::disk::detached::OpenedFiles;
use crate::disk::gzip::TRAILING_BYTES_NOTE;
use crate::formats::{FormatHeader, Patch};
use crate::layout::Layout;
use crate::metadata::readable_text;
use crate::placement::Placement;
use crate::{Header, HeaderText, Metadata};

pub(super) const SLOPE: &str = "ElementToIntensityFunctionSlope";
pub(super) const INTERCEPT: &str = "ElementToIntensityFunctionOffset";

/// The fields that describe the voxels. Any other may name a person.
const STRUCTURE: &[&[&str]] = &[
    &["ObjectType", "NDims", "DimSize", "ElementType", CHANNELS, "ElementNBits", "Modality"],
    &["BinaryData", "CompressedData", COMPRESSED_SIZE, SKIP, DATA_FILE],
    &["ElementMin", "ElementMax", SLOPE, INTERCEPT],
    &["CenterOfRotation", "DistanceUnits", SIDES],
    &IS_BIG_ENDIAN,
    &SPACING,
    &ORIGIN,
    &DIRECTIONS,
];

#[derive(Clone, Debug)]
pub(super) struct MetaHeader {
    pub layout: Layout,
    pub fields: Fields,
    pub encoding: Encoding,
    pub surroundings: Arc<Surroundings>,
    /// `None` for a new header.
    pub opened: Option<Opened>,
}

/// Where a header came from.
#[derive(Clone, Debug)]
pub(super) struct Opened {
    pub files: OpenedFiles,
    pub is_mhd: bool,
    /// Whether the voxels followed it. Either ending may have either kind of header.
    pub is_local: bool,
}

impl MetaHeader {
    pub fn into_header(self) -> Header {
        Header::with_original(self.layout.clone(), self)
    }

    pub fn elements(&self) -> Elements {
        Elements::parse(&self.fields).expect("a header stays valid once it is read")
    }

    /// Notes on fields that ITK does not use, so that we do not either.
    fn unused_fields(&self) -> Vec<String> {
        let text = |key| Some(readable_text(self.fields.text(key)?.as_bytes()));
        let differs = |key, usual: f64| text(key).is_some_and(|text| text.parse() != Ok(usual));
        let mut notes = Vec::new();
        if differs(SLOPE, 1.0) || differs(INTERCEPT, 0.0) {
            notes.push("as in ITK, its ElementToIntensityFunction is not applied".to_owned());
        }
        if let Some(unit) = text("DistanceUnits").filter(|unit| unit != "mm" && unit != "?") {
            notes.push(format!("as in ITK, its lengths are read as mm, though it says {unit}"));
        }
        let is_identity = |sides: &str| {
            sides.chars().zip("RAI".chars()).all(|(own, usual)| own == usual || own == '?')
        };
        if let Some(sides) = text(SIDES).filter(|sides| !is_identity(sides))
            && self.fields.first_of(&DIRECTIONS).is_none()
        {
            notes.push(format!(
                "it has no TransformMatrix, so as in ITK its axes run left, posterior and superior; \
                 its {SIDES} of {sides} is not used"
            ));
        }
        notes
    }
}

impl FormatHeader for MetaHeader {
    fn metadata(&self) -> Metadata {
        Metadata::of_layout("MetaImage", &self.layout)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.unused_fields();
        if self.lacks_spacing() {
            notes.push("it states no spacing, so its voxels are taken to be 1 mm".to_owned());
        }
        let after = self.surroundings.after.trim_ascii().len();
        if after > 0 {
            notes.push(format!(
                "{after} bytes follow its voxels; check its DimSize, ElementType and {SKIP}"
            ));
        }
        if self.surroundings.had_trailing_bytes {
            notes.push(TRAILING_BYTES_NOTE.to_owned());
        }
        notes
    }

    fn placement(&self) -> Placement {
        Placement { is_like_itks: true, ..Placement::default() }
    }

    fn texts(&self) -> Vec<HeaderText> {
        let name = |key: &[u8]| if key.is_empty() { "comment".into() } else { readable_text(key) };
        let fields = self.fields.iter().filter(|(key, _)| !is_structure(key));
        let padding = [
            ("before the voxels".to_owned(), self.surroundings.before.as_slice()),
            ("after the voxels".to_owned(), self.surroundings.after.as_slice()),
        ];
        fields
            .map(|(key, value)| (name(key), value))
            .chain(padding)
            .map(|(field, bytes)| HeaderText { field: field.into(), text: readable_text(bytes) })
            .filter(|found| !found.text.is_empty())
            .collect()
    }

    fn lacks_spacing(&self) -> bool {
        self.fields.first_of(&SPACING).is_none()
    }

    fn as_patchable(&self) -> Option<&dyn Patch> {
        Some(self)
    }
}

pub(super) fn is_structure(key: &[u8]) -> bool {
    STRUCTURE.iter().copied().flatten().any(|known| known.as_bytes() == key)
}

/// `contents_crc` covers the voxels, as the layout orders them, and the bytes after them.
pub(super) fn checksum(fields: &Fields, before_voxels: &[u8], contents_crc: &Hasher) -> u32 {
    let mut crc = Hasher::new();
    crc.update(fields.bytes());
    crc.update(before_voxels);
    crc.combine(contents_crc);
    crc.finalize()
}
