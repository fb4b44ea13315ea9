//! Reads voxels that lie end to end in a raw or compressed file.

use std::path::{Path, PathBuf};

use super::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::layout::Layout;

pub(crate) const MAX_BYTES_AFTER_VOXELS: u64 = 16 << 20;

/// All of a file's voxels. Offsets count uncompressed bytes from the start of the stream.
pub(crate) struct VoxelBlock {
    stream: Stream,
    path: PathBuf,
    start: u64,
    position: u64,
    end: u64,
}

impl VoxelBlock {
    /// Advances to the voxels at offset `start`. `before` holds what has been read from the stream so
    /// far, and gains the bytes that are passed over.
    pub fn new(
        stream: Stream,
        path: &Path,
        start: u64,
        layout: &Layout,
        before: &mut Vec<u8>,
    ) -> Result<Self> {
        Self::with_length(stream, path, start, layout.total_bytes(), before)
    }

    /// As [`Self::new`], for a file that has `length` bytes of voxels.
    pub fn with_length(
        mut stream: Stream,
        path: &Path,
        start: u64,
        length: usize,
        before: &mut Vec<u8>,
    ) -> Result<Self> {
        let end = start + length as u64;
        stream.check_holds(end).at(path)?;
        if !stream.fill(before, start).at(path)? {
            return Err(Cause::Truncated { needed: end, found: before.len() as u64 }).at(path);
        }
        Ok(Self { stream, path: path.to_owned(), start, position: start, end })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fills `buffer` with the next voxels.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<()> {
        let count = self.stream.read_up_to(buffer).at(&self.path)?;
        self.position += count as u64;
        if count < buffer.len() {
            return Err(Cause::Truncated { needed: self.end, found: self.position }).at(&self.path);
        }
        Ok(())
    }

    /// Returns the bytes after the last voxel. Reading them also checks a gzip file's CRC.
    pub fn read_rest(&mut self) -> Result<Vec<u8>> {
        self.read_rest_up_to(MAX_BYTES_AFTER_VOXELS)
    }

    /// As [`Self::read_rest`], for a format with its own limit on how many there may be.
    pub fn read_rest_up_to(&mut self, limit: u64) -> Result<Vec<u8>> {
        let mut rest = Vec::new();
        if self.stream.fill(&mut rest, limit + 1).at(&self.path)? {
            let needed = self.end - self.start;
            return Err(Cause::TooLong { needed, limit }).at(&self.path);
        }
        Ok(rest)
    }

    /// See [`Stream::has_trailing_bytes`]. It is known once the rest has been read.
    pub fn has_trailing_bytes(&self) -> bool {
        self.stream.has_trailing_bytes()
    }
}
