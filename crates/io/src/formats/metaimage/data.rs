//! Finds where the elements start in a file, and how they are encoded.

use std::path::{Path, PathBuf};

use voxcarve_volume::Progress;

use super::elements::Elements;
use super::fields::Fields;
use crate::disk::data::{ByteSkip, DataFile, DataFormat, Encoding, MAX_HEADER_BYTES};
use crate::disk::detached;
use crate::disk::gzip::Codec;
use crate::disk::stream::Stream;
use crate::disk::text_encoding::TextEncoding;
use crate::error::{At, Cause, Result};

/// Where the voxels start in their file, or -1 if they end it.
pub(super) const SKIP: &str = "HeaderSize";
pub(super) const COMPRESSED_SIZE: &str = "CompressedDataSize";

/// What a header says of each of its data files.
#[derive(Clone)]
pub(super) struct PartFormat {
    pub encoding: Encoding,
    skip: i64,
    compressed_size: Option<u64>,
    length: usize,
    progress: Progress,
}

impl PartFormat {
    pub fn parse(
        fields: &Fields,
        elements: &Elements,
        length: usize,
        progress: &Progress,
    ) -> Result<Self, Cause> {
        let encoding = match (fields.flag("BinaryData"), fields.flag("CompressedData")) {
            (Some(false), _) => Encoding::Text(TextEncoding::Decimal(elements.channel_format)),
            (_, Some(true)) => Encoding::Binary(Codec::Zlib),
            _ => Encoding::Binary(Codec::Raw),
        };
        let compressed_size = fields.integer(COMPRESSED_SIZE).ok().flatten();
        let compressed_size = compressed_size.and_then(|size| size.try_into().ok());
        let skip = fields.integer(SKIP)?.unwrap_or(0);
        Ok(Self { encoding, skip, compressed_size, length, progress: progress.clone() })
    }

    /// How many bytes lie before the voxels, in a stream that is `position` bytes into its file.
    fn bytes_before(&self, stream: &Stream, position: usize) -> Result<u64, Cause> {
        let stored = match self.encoding {
            Encoding::Binary(Codec::Raw) => Some(self.length as u64),
            Encoding::Binary(_) => self.compressed_size,
            Encoding::Text(_) => None,
        };
        let count = match self.skip {
            0 => Some(0),
            -1 => stream.size_on_disk().zip(stored).map(|(all, stored)| all.saturating_sub(stored)),
            skip => u64::try_from(skip).ok().and_then(|skip| skip.checked_sub(position as u64)),
        };
        count.filter(|&count| count <= MAX_HEADER_BYTES).ok_or_else(|| {
            Cause::Header(format!("its {SKIP} of {} does not lead to the voxels", self.skip))
        })
    }

    pub fn open_detached(&self, header: &Path, path: &Path) -> Result<DataFile> {
        let Some(gzipped) = gzipped_instead(path) else {
            return self.open(detached::open(header, path)?, path, 0);
        };
        let unzipping = Self { encoding: Encoding::Binary(Codec::Gzip), ..self.clone() };
        unzipping.open(detached::open(header, &gzipped)?, &gzipped, 0)
    }

    /// Takes a stream that is `position` bytes into its file.
    pub fn open(&self, stream: Stream, path: &Path, position: usize) -> Result<DataFile> {
        let mut stream = stream.continue_as(Codec::Raw).at(path)?;
        let count = self.bytes_before(&stream, position).at(path)?;
        stream.check_holds(count).at(path)?;
        let mut skipped = Vec::new();
        stream.fill(&mut skipped, count).at(path)?;
        let mut encoding = self.encoding;
        // MetaIO takes gzip for zlib.
        if encoding == Encoding::Binary(Codec::Zlib) && stream.is_at_gzip().at(path)? {
            encoding = Encoding::Binary(Codec::Gzip);
        }
        let progress = self.progress.clone();
        let format =
            DataFormat { encoding, skip: ByteSkip::Count(0), length: self.length, progress };
        DataFile::open(stream, path, skipped, format)
    }
}

/// As in MetaIO, a data file that is missing may have been gzipped.
pub(super) fn gzipped_instead(path: &Path) -> Option<PathBuf> {
    Some(path.with_added_extension("gz")).filter(|gzipped| !path.exists() && gzipped.exists())
}
