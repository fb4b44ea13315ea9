//! Reads a header, and then the voxels as a stream.

use std::path::Path;

use crc32fast::Hasher;

use super::Storage;
use super::header::StoredHeader;
use super::raw::{EXTENSION_FLAG_BYTES, NIFTI1_BYTES, RawHeader, SizeField};
use crate::disk::block::VoxelBlock;
use crate::disk::gzip::Compression;
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::formats::{FinishedFile, VoxelReader};
use crate::layout::Layout;
use crate::names::ScanFiles;

/// The most bytes before the voxels: header, extensions and padding.
const MAX_HEADER_BYTES: u64 = 128 << 20;

pub(super) struct NiftiReader {
    header: StoredHeader,
    block: VoxelBlock,
}

impl NiftiReader {
    pub fn open(files: &ScanFiles) -> Result<Self> {
        let path = &files.header;
        let mut stream = Stream::open(path).at(path)?;
        let mut header = read_header(&mut stream, files).at(path)?;
        let start = voxels_start(&header).at(path)?;
        let StoredHeader { layout, raw, before_voxels, .. } = &mut header;
        let block = match &files.detached_voxels {
            None => VoxelBlock::new(stream, path, start, layout, &mut raw.bytes)?,
            Some(image) => {
                let stream = open_image(image).at(image)?;
                VoxelBlock::new(stream, image, start, layout, before_voxels)?
            }
        };
        Ok(Self { header, block })
    }
}

impl VoxelReader for NiftiReader {
    fn layout(&self) -> &Layout {
        &self.header.layout
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.block.read(buffer)
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let Self { mut header, mut block } = *self;
        header.after_voxels = block.read_rest()?;
        header.had_trailing_bytes |= block.has_trailing_bytes();
        check_no_voxels_are_hidden(&header).at(block.path())?;
        let mut crc = Hasher::new();
        crc.update(&header.raw.bytes);
        crc.update(&header.before_voxels);
        crc.combine(&voxels_crc);
        crc.update(&header.after_voxels);
        Ok(FinishedFile { header: header.into_header(), checksum: crc.finalize() })
    }
}

/// Reads the fixed part of a single file's header, or the whole of a pair's `.hdr`.
fn read_header(stream: &mut Stream, files: &ScanFiles) -> Result<StoredHeader, Cause> {
    let mut bytes = Vec::new();
    stream.fill(&mut bytes, NIFTI1_BYTES as u64)?;
    if bytes.is_empty() {
        return Err(Cause::Empty);
    }
    let size = SizeField::read(&bytes).ok_or(Cause::UnknownFormat)?;
    stream.fill(&mut bytes, size.fixed_bytes as u64)?;
    let mut header = StoredHeader::parse(RawHeader::new(bytes, size)?, files)?;
    if header.storage == Storage::Pair
        && stream.fill(&mut header.raw.bytes, MAX_HEADER_BYTES + 1)?
    {
        return Err(Cause::Header(format!("it is longer than {MAX_HEADER_BYTES} bytes")));
    }
    header.had_trailing_bytes = stream.has_trailing_bytes();
    Ok(header)
}

/// Reading an unset length as 1 is safe only if the file holds no more. Otherwise further slices or
/// frames would be saved again without having been shown or edited.
fn check_no_voxels_are_hidden(header: &StoredHeader) -> Result<(), Cause> {
    match header.fields.unset_dimensions().next() {
        Some(dimension) if header.after_voxels.len() >= header.layout.total_bytes() => {
            let length = header.fields.dim[dimension];
            Err(Cause::Header(format!(
                "dimension {dimension} has length {length}, and the file holds more voxels than a \
                 length of 1 would give"
            )))
        }
        _ => Ok(()),
    }
}

/// Where the voxels start in their file.
fn voxels_start(header: &StoredHeader) -> Result<u64, Cause> {
    let offset = header.fields.vox_offset;
    if !(0.0..=MAX_HEADER_BYTES as f64).contains(&offset) {
        let problem = format!("vox_offset is {offset}, and 0 to {MAX_HEADER_BYTES} is allowed");
        return Err(Cause::Header(problem));
    }
    let fixed_bytes = header.raw.fixed_bytes();
    // Some writers leave the offset 0 in a single file.
    if header.storage == Storage::SingleFile && (offset as usize) < fixed_bytes {
        return Ok((fixed_bytes + EXTENSION_FLAG_BYTES) as u64);
    }
    Ok(offset as u64)
}

/// Voxels may begin with gzip's magic by chance, so only an image named `.gz` is decompressed.
fn open_image(path: &Path) -> Result<Stream, Cause> {
    match Compression::named_by(path) {
        Compression::Gzip => Stream::open(path),
        Compression::None => Stream::open_uncompressed(path),
    }
}
