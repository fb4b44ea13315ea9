//! Reads the stored elements, from one file or from one after another.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::elements::Elements;
use super::fields::{Fields, MAX_HEADER_BYTES};
use crate::disk::block::VoxelBlock;
use crate::disk::detached;
use crate::disk::gzip::Codec;
use crate::disk::spelled::Spelling;
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};

/// Where the voxels start in their file, or -1 if they end it.
pub(super) const SKIP: &str = "HeaderSize";
pub(super) const COMPRESSED_SIZE: &str = "CompressedDataSize";

/// How the elements become a file's bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    Binary(Codec),
    Text(Spelling),
}

/// What a data file holds besides its elements' values.
#[derive(Clone, Debug, Default)]
pub(super) struct Surroundings {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// How the values were spelled, if they are text.
    pub text: Option<Vec<u8>>,
    /// Whether other bytes followed the compressed data.
    pub had_trailing_bytes: bool,
}

/// What a header says of each of its data files.
#[derive(Clone, Copy)]
pub(super) struct PartFormat {
    pub encoding: Encoding,
    skip: i64,
    compressed_size: Option<u64>,
    length: usize,
}

impl PartFormat {
    pub fn parse(fields: &Fields, elements: &Elements, length: usize) -> Result<Self, Cause> {
        let encoding = match (fields.flag("BinaryData"), fields.flag("CompressedData")) {
            (Some(false), _) => Encoding::Text(Spelling::Decimal(elements.channel_format)),
            (_, Some(true)) => Encoding::Binary(Codec::Zlib),
            _ => Encoding::Binary(Codec::Raw),
        };
        let compressed_size = fields.integer(COMPRESSED_SIZE).ok().flatten();
        let compressed_size = compressed_size.and_then(|size| size.try_into().ok());
        Ok(Self { encoding, skip: fields.integer(SKIP)?.unwrap_or(0), compressed_size, length })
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
}

/// The elements of one file.
pub(super) struct Part {
    values: Values,
    bytes_left: usize,
    /// As it is on disk: MetaIO takes gzip for zlib.
    pub encoding: Encoding,
    surroundings: Surroundings,
}

enum Values {
    Binary(VoxelBlock),
    Parsed(Cursor<Vec<u8>>),
}

impl Part {
    /// Opens a data file. As in MetaIO, one that is missing may have been gzipped.
    pub fn open(header: &Path, path: &Path, format: PartFormat) -> Result<Self> {
        let gzipped = path.with_added_extension("gz");
        if path.exists() || !gzipped.exists() {
            return Self::new(detached::open(header, path)?, path, 0, format);
        }
        let unzipping = PartFormat { encoding: Encoding::Binary(Codec::Gzip), ..format };
        let part = Self::new(detached::open(header, &gzipped)?, &gzipped, 0, unzipping)?;
        Ok(Self { encoding: format.encoding, ..part })
    }

    /// Takes a stream that is `position` bytes into its file.
    pub fn new(
        mut stream: Stream,
        path: &Path,
        position: usize,
        format: PartFormat,
    ) -> Result<Self> {
        let PartFormat { mut encoding, length, .. } = format;
        let mut surroundings = Surroundings::default();
        stream = stream.continue_as(Codec::Raw).at(path)?;
        let skip = format.bytes_before(&stream, position).at(path)?;
        stream.check_holds(skip).at(path)?;
        stream.fill(&mut surroundings.before, skip).at(path)?;
        if encoding == Encoding::Binary(Codec::Zlib) && stream.is_at_gzip().at(path)? {
            encoding = Encoding::Binary(Codec::Gzip);
        }
        let values = match encoding {
            Encoding::Binary(codec) => {
                let stream = stream.continue_as(codec).at(path)?;
                Values::Binary(VoxelBlock::with_length(stream, path, 0, length, &mut Vec::new())?)
            }
            Encoding::Text(spelling) => {
                let values = parse_text(stream, spelling, length, &mut surroundings).at(path)?;
                Values::Parsed(Cursor::new(values))
            }
        };
        Ok(Self { values, bytes_left: length, encoding, surroundings })
    }

    /// Checks the file to its end.
    pub fn finish(mut self) -> Result<Surroundings> {
        if let Values::Binary(block) = &mut self.values {
            self.surroundings.after = block.read_rest()?;
            self.surroundings.had_trailing_bytes = block.has_trailing_bytes();
        }
        Ok(self.surroundings)
    }
}

fn parse_text(
    mut stream: Stream,
    spelling: Spelling,
    length: usize,
    surroundings: &mut Surroundings,
) -> Result<Vec<u8>, Cause> {
    stream.check_holds(spelling.least_characters(length))?;
    let mut text = Vec::new();
    stream.fill(&mut text, u64::MAX)?;
    let (values, end) = spelling.read(&text, length)?;
    surroundings.after = text.split_off(end);
    surroundings.text = Some(text);
    Ok(values)
}

/// All of a header's elements.
pub(super) struct Data {
    header: PathBuf,
    format: PartFormat,
    pub part: Part,
    later_files: std::vec::IntoIter<PathBuf>,
}

impl Data {
    /// `paths` is empty if the voxels are in `stream`, which is `position` bytes into `header`.
    pub fn open(
        header: &Path,
        (stream, position): (Stream, usize),
        paths: Vec<PathBuf>,
        format: PartFormat,
    ) -> Result<Self> {
        let mut later_files = paths.into_iter();
        let part = match later_files.next() {
            Some(first) => Part::open(header, &first, format)?,
            None => Part::new(stream, header, position, format)?,
        };
        // Each must be there and long enough before memory is set aside for them all.
        for path in later_files.as_slice() {
            Part::open(header, path, format)?;
        }
        Ok(Self { header: header.to_owned(), format, part, later_files })
    }

    /// Fills `buffer` with the next elements.
    pub fn read(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            if self.part.bytes_left == 0 {
                let path = self.later_files.next().expect("no more is read than the layout has");
                let next = Part::open(&self.header, &path, self.format)?;
                std::mem::replace(&mut self.part, next).finish()?;
            }
            let (now, rest) = buffer.split_at_mut(buffer.len().min(self.part.bytes_left));
            match &mut self.part.values {
                Values::Binary(block) => block.read(now)?,
                Values::Parsed(values) => values.read_exact(now).at(&self.header)?,
            }
            self.part.bytes_left -= now.len();
            buffer = rest;
        }
        Ok(())
    }
}
