//! All of a file but its voxels, and what it says to a user.

use std::sync::Arc;

use super::data::{COMPRESSED_SIZE, SKIP};
use super::elements::{CHANNELS, Elements, IS_BIG_ENDIAN};
use super::fields::{DATA_FILE, Fields};
use super::geometry::{DIRECTIONS, ORIGIN, SIDES, SPACING};
use crate::disk::data::{Encoding, Padding};
use crate::disk::detached::OpenedFiles;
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
    pub padding: Padding,
    /// The voxels' text, if the file stores them as text.
    pub voxel_text: Option<Arc<Vec<u8>>>,
    pub files: OpenedFiles,
    /// `None` for a new header.
    pub opened: Option<Opened>,
}

/// The kind of file that a header came from.
#[derive(Clone, Debug)]
pub(super) struct Opened {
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
        notes.extend(self.padding.notes());
        notes
    }

    fn placement(&self) -> Placement {
        Placement { is_like_itks: true, ..Placement::default() }
    }

    fn texts(&self) -> Vec<HeaderText> {
        let name = |key: &[u8]| if key.is_empty() { "comment".into() } else { readable_text(key) };
        let fields = self.fields.iter().filter(|(key, _)| !is_structure(key));
        let fields = fields
            .map(|(key, value)| HeaderText { field: name(key).into(), text: readable_text(value) });
        fields.chain(self.padding.texts()).filter(|found| !found.text.is_empty()).collect()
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
