//! Where a page's pixels lie in its file: in strips or in tiles, which are both called chunks here.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use voxcarve_volume::ByteOrder;

use super::container::Container;
use super::entry::Directory;
use super::pixels::{Pixels, length};
use super::tag;
use crate::error::Cause;

/// Values of the Compression tag.
pub(super) const UNCOMPRESSED: u16 = 1;
pub(super) const DEFLATE: u16 = 8;

/// No LZW, deflate or PackBits stream expands by more.
const MAX_RATIO: u64 = 4096;

#[derive(Clone, Debug)]
pub(super) struct Page {
    pub path: Arc<Path>,
    pub byte_order: ByteOrder,
    pub pixels: Pixels,
    pub compression: u16,
    pub predictor: u16,
    /// Whether each sample has chunks of its own.
    pub is_planar: bool,
    pub has_reversed_bits: bool,
    pub chunk_width: usize,
    pub chunk_height: usize,
    is_tiled: bool,
    pub chunks: Vec<Range<u64>>,
}

/// The part of a page that a chunk covers.
pub(super) struct ChunkPlace {
    pub first_sample: usize,
    pub left: usize,
    pub top: usize,
    /// Without any padding below the page.
    pub rows: usize,
}

impl Page {
    /// Checks that the file can hold what the directory promises.
    pub fn of(file: &Container, directory: &Directory) -> Result<Self, Cause> {
        let compression = compression(directory)?;
        let pixels = Pixels::of(directory)?;
        let is_tiled = directory.get(tag::TILE_OFFSETS).is_some();
        let (chunk_width, chunk_height) = if is_tiled {
            let width = length(directory, tag::TILE_WIDTH, "tile width", None)?;
            (width, length(directory, tag::TILE_HEIGHT, "tile height", None)?)
        } else {
            let rows = directory.integer(tag::ROWS_PER_STRIP).filter(|&rows| rows > 0);
            (pixels.width, rows.unwrap_or(u64::MAX).min(pixels.height as u64) as usize)
        };
        let predictor = directory.integer(tag::PREDICTOR).filter(|_| compression != UNCOMPRESSED);
        let mut page = Self {
            path: file.path.as_path().into(),
            byte_order: file.flavour.byte_order,
            pixels,
            compression,
            predictor: predictor.unwrap_or(1).try_into().unwrap_or(0),
            is_planar: pixels.samples > 1 && directory.integer(tag::PLANAR) == Some(2),
            has_reversed_bits: directory.integer(tag::FILL_ORDER) == Some(2),
            chunk_width,
            chunk_height,
            is_tiled,
            chunks: Vec::new(),
        };
        page.chunks = page.locate_chunks(directory, file.size)?;
        Ok(page)
    }

    fn locate_chunks(&self, directory: &Directory, size: u64) -> Result<Vec<Range<u64>>, Cause> {
        let (tags, name) = match self.is_tiled {
            true => ([tag::TILE_OFFSETS, tag::TILE_BYTES], "tile"),
            false => ([tag::STRIP_OFFSETS, tag::STRIP_BYTES], "strip"),
        };
        let [offsets, lengths] = tags.map(|tag| directory.integers(tag));
        let planes = self.pixels.samples / self.samples_in_chunk();
        let count = self.chunks_in_plane().saturating_mul(planes);
        if offsets.len() != count {
            let found = offsets.len();
            return Err(Cause::Header(format!("a page needs {count} {name}s, and has {found}")));
        }
        let locate = |(index, &offset): (usize, &u64)| {
            let decoded = (self.row_bytes() as u64).saturating_mul(self.place(index).rows as u64);
            let is_raw = self.compression == UNCOMPRESSED;
            // Old writers leave out the length of what is not compressed.
            let stored = lengths.get(index).copied().unwrap_or(if is_raw { decoded } else { 0 });
            if decoded > stored.saturating_mul(self.max_ratio()) {
                return Err(Cause::Header(format!(
                    "a {name} of {stored} bytes cannot hold its {decoded} bytes of pixels"
                )));
            }
            let needed = offset.saturating_add(if is_raw { decoded } else { stored });
            if needed > size {
                return Err(Cause::Truncated { needed, found: size });
            }
            Ok(offset..needed)
        };
        offsets.iter().enumerate().map(locate).collect()
    }

    fn max_ratio(&self) -> u64 {
        if self.compression == UNCOMPRESSED { 1 } else { MAX_RATIO }
    }

    fn chunks_across(&self) -> usize {
        self.pixels.width.div_ceil(self.chunk_width)
    }

    fn chunks_in_plane(&self) -> usize {
        self.chunks_across() * self.pixels.height.div_ceil(self.chunk_height)
    }

    pub fn samples_in_chunk(&self) -> usize {
        if self.is_planar { 1 } else { self.pixels.samples }
    }

    /// The length of a chunk's row, once it is decompressed.
    pub fn row_bytes(&self) -> usize {
        (self.chunk_width * self.samples_in_chunk() * self.pixels.bits).div_ceil(8)
    }

    pub fn place(&self, chunk: usize) -> ChunkPlace {
        let in_plane = chunk % self.chunks_in_plane();
        let top = in_plane / self.chunks_across() * self.chunk_height;
        ChunkPlace {
            first_sample: chunk / self.chunks_in_plane(),
            left: in_plane % self.chunks_across() * self.chunk_width,
            top,
            rows: self.chunk_height.min(self.pixels.height - top),
        }
    }

    pub fn stored_bytes(&self) -> u64 {
        self.chunks.iter().fold(0, |sum, chunk| sum.saturating_add(chunk.end - chunk.start))
    }

    /// Whether its pixels are one uncompressed block.
    pub fn is_contiguous(&self) -> bool {
        let is_joined = self.chunks.windows(2).all(|pair| pair[0].end == pair[1].start);
        self.compression == UNCOMPRESSED && is_joined
    }

    /// Whether its chunks, end to end, are the bytes of one slice.
    pub fn is_stored_as_voxels(&self) -> bool {
        let is_transformed =
            self.is_tiled || self.is_planar || self.has_reversed_bits || self.pixels.is_packed();
        self.compression == UNCOMPRESSED && !is_transformed && self.pixels.planes() == 1
    }
}

fn compression(directory: &Directory) -> Result<u16, Cause> {
    let name = match directory.integer(tag::COMPRESSION).unwrap_or(UNCOMPRESSED.into()) {
        // None, LZW, deflate, PackBits and deflate's older code.
        code @ (1 | 5 | 8 | 32773 | 32946) => return Ok(code as u16),
        2..=4 => "CCITT fax".to_owned(),
        6 | 7 => "JPEG".to_owned(),
        33003..=33005 | 34712 => "JPEG 2000".to_owned(),
        34925 => "LZMA".to_owned(),
        34926 | 50000 => "Zstandard".to_owned(),
        code => format!("method {code}"),
    };
    Err(Cause::Unsupported(format!(
        "a TIFF that is compressed with {name} cannot be read; save it uncompressed, or with LZW, \
         deflate or PackBits, as Fiji and tifffile can"
    )))
}
