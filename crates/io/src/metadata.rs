//! What a header says beyond the layout of its voxels, in terms that any format can use.

use std::borrow::Cow;

use nalgebra::Matrix4;

use crate::layout::Layout;

const PREVIEW_CHARACTERS: usize = 400;

/// A header as its file states it, for showing to a user. Editing uses the grid and the scaling,
/// which are corrected and in millimetres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Metadata {
    /// The format and its version.
    pub format_name: &'static str,
    /// The numbers that are particular to the format.
    pub fields: Vec<HeaderField>,
    /// How the format arrives at the affine, if it has more than one way.
    pub placement: Vec<HeaderText>,
    /// The affine in `units`.
    pub affine: Matrix4<f64>,
    /// The spacing along up to three axes, in `units`.
    pub voxel_sizes: Vec<f64>,
    /// The unit of length: `m`, `mm` or `um`.
    pub units: &'static str,
}

impl Metadata {
    /// The metadata of a header that says no more than its layout does.
    pub(crate) fn of_layout(format_name: &'static str, layout: &Layout) -> Self {
        Self {
            format_name,
            fields: Vec::new(),
            placement: Vec::new(),
            affine: *layout.grid.world_from_voxel(),
            voxel_sizes: layout.grid.spacing_mm().into_iter().take(layout.shape.len()).collect(),
            units: "mm",
        }
    }
}

/// A named number in a header.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeaderField {
    /// The key that `voxcarve info --json` prints it under.
    pub name: &'static str,
    /// Its value as written.
    pub value: FieldValue,
}

/// The value of a [`HeaderField`]. It is serialised as a bare number, or as null.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum FieldValue {
    /// A count or a code.
    Integer(i64),
    /// Any other number, which may not be finite.
    Real(f64),
    /// This version of the format lacks the field.
    Absent,
}

/// Text that a header holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeaderText {
    /// The format's name for the field, or where the text lies.
    pub field: Cow<'static, str>,
    /// Its readable characters, including those after a terminating zero.
    pub text: String,
}

/// A block of another program's data that a header carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension<'a> {
    pub(crate) kind: &'static str,
    /// Its contents.
    pub bytes: &'a [u8],
}

impl Extension<'_> {
    /// What kind of data it holds, such as `DICOM` or `comment`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// The first of its readable characters.
    pub fn preview(&self) -> String {
        readable_text(self.bytes)
    }
}

/// The first words among bytes that may be binary, on one line.
pub(crate) fn readable_text(bytes: &[u8]) -> String {
    let is_separator = |character: char| character.is_control() || character.is_whitespace();
    let words = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().split(is_separator))
        .filter(|word| !word.is_empty());
    let spaced = words.flat_map(|word| [' '].into_iter().chain(word.chars()));
    spaced.skip(1).take(PREVIEW_CHARACTERS).collect()
}
