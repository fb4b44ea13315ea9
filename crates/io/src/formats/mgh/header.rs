//! All of a file but its voxels.

use std::collections::BTreeMap;

use super::fixed::FixedHeader;
use super::footer::Footer;
use crate::disk::gzip::TRAILING_BYTES_NOTE;
use crate::formats::{FormatHeader, Patch};
use crate::layout::Layout;
use crate::metadata::readable_text;
use crate::placement::Placement;
use crate::{Extension, FieldValue, Header, HeaderField, HeaderLabel, HeaderText, Metadata};

#[derive(Clone, Debug)]
pub(super) struct MghHeader {
    pub layout: Layout,
    pub fixed: FixedHeader,
    pub footer: Footer,
    /// Whether other bytes followed the compressed data.
    pub had_trailing_bytes: bool,
}

impl MghHeader {
    pub fn new(layout: Layout, fixed: FixedHeader, footer: Footer) -> Self {
        Self { layout, fixed, footer, had_trailing_bytes: false }
    }

    pub fn into_header(self) -> Header {
        Header::with_original(self.layout.clone(), self)
    }
}

impl FormatHeader for MghHeader {
    fn metadata(&self) -> Metadata {
        let integers = [
            ("good_ras_flag", self.fixed.good_ras_flag().into()),
            ("degrees_of_freedom", self.fixed.degrees_of_freedom().into()),
        ];
        let field = |(name, value)| HeaderField { name, value: FieldValue::Integer(value) };
        let fields = integers.into_iter().map(field).chain(self.footer.fields()).collect();
        Metadata { fields, ..Metadata::of_layout("MGH", &self.layout) }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.fixed.has_geometry() {
            notes.push(
                "its goodRASFlag is not set, so it has no position; as in nibabel, its voxels are \
                 1 mm and its axes run left, superior and posterior, where FreeSurfer takes left, \
                 inferior and anterior"
                    .to_owned(),
            );
        }
        if self.had_trailing_bytes {
            notes.push(TRAILING_BYTES_NOTE.to_owned());
        }
        notes
    }

    fn placement(&self) -> Placement {
        Placement { is_stated: self.fixed.has_geometry(), ..Placement::default() }
    }

    fn texts(&self) -> Vec<HeaderText> {
        let text = readable_text(self.fixed.padding());
        let padding = HeaderText { field: "after the header".into(), text };
        let texts = [padding].into_iter().chain(self.footer.texts());
        texts.filter(|found| !found.text.is_empty()).collect()
    }

    fn extensions(&self) -> Vec<Extension<'_>> {
        self.footer.extensions()
    }

    fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        self.footer.described_labels()
    }

    fn as_patchable(&self) -> Option<&dyn Patch> {
        Some(self)
    }
}
