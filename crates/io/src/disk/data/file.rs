//! Reads the numbers in one file, in its own order.

use std::path::{Path, PathBuf};

use voxcarve_volume::Progress;

use super::{Encoding, MAX_HEADER_BYTES, Padding};
use crate::disk::block::{MAX_BYTES_AFTER_VOXELS, VoxelBlock};
use crate::disk::gzip::Codec;
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};

/// How much is decompressed between one check for a cancellation and the next.
const STEP_BYTES: u64 = 16 << 20;

/// The most text that a byte of a voxel may take.
const MAX_CHARACTERS_PER_BYTE: u64 = 64;

/// The bytes that precede the voxels, after decompression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteSkip {
    Count(u64),
    /// As many as leave the voxels at the file's end.
    AllButVoxels,
}

/// What a header says of a data file.
#[derive(Clone)]
pub(crate) struct DataFormat {
    pub encoding: Encoding,
    pub skip: ByteSkip,
    /// The bytes of voxels in it.
    pub length: usize,
    pub progress: Progress,
}

pub(crate) struct DataFile {
    path: PathBuf,
    format: DataFormat,
    state: State,
    padding: Padding,
    unread_bytes: usize,
}

enum State {
    Block(VoxelBlock),
    /// Text, and compressed voxels whose start is known only from their end, are read whole.
    Unread(Option<Stream>),
    /// `bytes` ends with the voxels.
    Read {
        bytes: Vec<u8>,
        text: Option<Vec<u8>>,
    },
}

impl DataFile {
    /// Takes a stream that is just past `prefix`. Passes over what is to be skipped, and checks that
    /// the file can hold the voxels.
    pub fn open(stream: Stream, path: &Path, prefix: Vec<u8>, format: DataFormat) -> Result<Self> {
        let DataFormat { encoding, skip, length, .. } = format;
        let mut padding = Padding { prefix, ..Padding::default() };
        let mut stream = stream.continue_as(encoding.codec()).at(path)?;
        let size = stream.size_on_disk().filter(|_| encoding == Encoding::Binary(Codec::Raw));
        let start = match skip {
            ByteSkip::Count(count) => Some(count),
            ByteSkip::AllButVoxels => size.map(|size| size.saturating_sub(length as u64)),
        };
        let skipped = &mut padding.before_voxels;
        let state = match (start, encoding) {
            (Some(start), _) if start > MAX_HEADER_BYTES => return Err(skips_too_much()).at(path),
            (Some(start), Encoding::Binary(_)) => {
                State::Block(VoxelBlock::with_length(stream, path, start, length, skipped)?)
            }
            _ => {
                let start = start.unwrap_or_default();
                let least = match encoding {
                    Encoding::Binary(_) => length as u64,
                    Encoding::Text(text_encoding) => text_encoding.least_characters(length),
                };
                stream.check_holds(start + least).at(path)?;
                stream.fill(skipped, start).at(path)?;
                State::Unread(Some(stream))
            }
        };
        Ok(Self { path: path.to_owned(), format, state, padding, unread_bytes: length })
    }

    pub fn format(&self) -> &DataFormat {
        &self.format
    }

    pub(super) fn unread_bytes(&self) -> usize {
        self.unread_bytes
    }

    /// Fills `buffer` with the next bytes of voxels.
    pub(super) fn read(&mut self, buffer: &mut [u8]) -> Result<()> {
        if let State::Unread(stream) = &mut self.state
            && let Some(stream) = stream.take()
        {
            self.state = self.read_whole(stream).at(&self.path)?;
        }
        match &mut self.state {
            State::Block(block) => block.read(buffer)?,
            State::Unread(_) => {
                return Err(Cause::Pixels("reading it has failed before".into())).at(&self.path);
            }
            State::Read { bytes, .. } => {
                buffer.copy_from_slice(&bytes[bytes.len() - self.unread_bytes..][..buffer.len()]);
            }
        }
        self.unread_bytes -= buffer.len();
        Ok(())
    }

    fn read_whole(&mut self, mut stream: Stream) -> Result<State, Cause> {
        let DataFormat { encoding, length, .. } = self.format;
        let needed = length as u64;
        let most = match encoding {
            Encoding::Text(_) => {
                needed.saturating_mul(MAX_CHARACTERS_PER_BYTE) + MAX_BYTES_AFTER_VOXELS
            }
            Encoding::Binary(_) => needed + MAX_HEADER_BYTES,
        };
        let mut whole = Vec::new();
        let mut wanted = STEP_BYTES;
        while stream.fill(&mut whole, wanted)? {
            self.format.progress.check()?;
            if wanted > most {
                return Err(Cause::TooLong { needed, limit: most - needed });
            }
            wanted += STEP_BYTES;
        }
        self.padding.had_trailing_bytes = stream.has_trailing_bytes();
        let Encoding::Text(text_encoding) = encoding else {
            let found = whole.len() as u64;
            let start = found.checked_sub(needed).ok_or(Cause::Truncated { needed, found })?;
            if start > MAX_HEADER_BYTES {
                return Err(skips_too_much());
            }
            self.padding.before_voxels = whole[..start as usize].to_vec();
            return Ok(State::Read { bytes: whole, text: None });
        };
        let (bytes, end) = text_encoding.read(&whole, length)?;
        if (whole.len() - end) as u64 > MAX_BYTES_AFTER_VOXELS {
            return Err(Cause::TooLong { needed, limit: MAX_BYTES_AFTER_VOXELS });
        }
        self.padding.after_voxels = whole.split_off(end);
        Ok(State::Read { bytes, text: Some(whole) })
    }

    /// Checks the file to its end. Returns its padding, and its voxels' text if they are stored as
    /// text.
    pub(super) fn finish(self) -> Result<(Padding, Option<Vec<u8>>)> {
        let Self { state, mut padding, .. } = self;
        let text = match state {
            State::Block(mut block) => {
                padding.after_voxels = block.read_rest()?;
                padding.had_trailing_bytes = block.has_trailing_bytes();
                None
            }
            State::Unread(_) => None,
            State::Read { text, .. } => text,
        };
        Ok((padding, text))
    }
}

fn skips_too_much() -> Cause {
    Cause::Header(format!("its byte skip of -1 passes over more than {MAX_HEADER_BYTES} bytes"))
}
