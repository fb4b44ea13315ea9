//! The voxels that go with a header of text, as NRRD and MetaImage store them: binary or as text,
//! in one file or several, and with their axes in any order.

mod file;
mod read;
mod write;

pub(crate) use self::file::{ByteSkip, DataFile, DataFormat};
pub(crate) use self::read::DataReader;
pub(crate) use self::write::{DataWriter, Voxels};
use super::gzip::{Codec, TRAILING_BYTES_NOTE};
use super::stream::Stream;
use super::text_encoding::TextEncoding;
use crate::HeaderText;
use crate::error::Cause;
use crate::metadata::readable_text;

/// The most bytes that a header may have, and the most that it may skip.
pub(crate) const MAX_HEADER_BYTES: u64 = 128 << 20;

/// How numbers become a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Binary(Codec),
    Text(TextEncoding),
}

impl Encoding {
    pub fn codec(self) -> Codec {
        match self {
            Self::Binary(codec) => codec,
            Self::Text(_) => Codec::Raw,
        }
    }
}

/// The bytes around the voxels, which readers pass over.
#[derive(Clone, Debug, Default)]
pub(crate) struct Padding {
    /// What follows the end of a detached header in its own file.
    pub after_header: Vec<u8>,
    /// These come first, and are never compressed.
    pub prefix: Vec<u8>,
    /// These are compressed with the voxels.
    pub before_voxels: Vec<u8>,
    pub after_voxels: Vec<u8>,
    /// Whether other bytes followed the compressed data.
    pub had_trailing_bytes: bool,
}

impl Padding {
    /// Reads the rest of a detached header's file.
    pub fn read_after_header(&mut self, mut stream: Stream) -> Result<(), Cause> {
        if stream.fill(&mut self.after_header, MAX_HEADER_BYTES)? {
            return Err(Cause::Header(format!("it is longer than {MAX_HEADER_BYTES} bytes")));
        }
        Ok(())
    }

    /// Whether the data file holds more than voxels and a last line break.
    pub fn has_contents(&self) -> bool {
        !self.prefix.is_empty() || !self.before_voxels.is_empty() || self.has_contents_after()
    }

    fn has_contents_after(&self) -> bool {
        !self.after_voxels.trim_ascii().is_empty()
    }

    pub fn texts(&self) -> impl Iterator<Item = HeaderText> {
        let parts = [
            ("after the header", &self.after_header),
            ("before the voxels", &self.prefix),
            ("before the voxels", &self.before_voxels),
            ("after the voxels", &self.after_voxels),
        ];
        let text = |(field, bytes): (&'static str, &Vec<u8>)| HeaderText {
            field: field.into(),
            text: readable_text(bytes),
        };
        parts.map(text).into_iter()
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.after_header.trim_ascii().is_empty() {
            notes.push("lines follow the end of its header; as in ITK, they are not read".into());
        }
        if self.has_contents_after() {
            notes.push(format!(
                "{} bytes follow its voxels; they are not shown or edited, and may mean that its \
                 header has the wrong size or type",
                self.after_voxels.len()
            ));
        }
        if self.had_trailing_bytes {
            notes.push(TRAILING_BYTES_NOTE.to_owned());
        }
        notes
    }
}
