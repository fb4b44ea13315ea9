//! Takes voxels in the scan's order, and puts them where a TIFF has them.

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use crc32fast::Hasher;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;
use voxcarve_volume::Progress;

use crate::disk::gzip::{Codec, PieceWriter};
use crate::error::Cause;
use crate::saving::VoxelsToSave;

/// How much is gathered to be compressed in parallel.
const BATCH_BYTES: usize = 16 << 20;

/// Returns the CRC of the voxels.
pub(super) fn write_voxels(
    voxels: VoxelsToSave,
    sink: impl Write + Send,
    progress: &Progress,
) -> Result<Hasher, Cause> {
    let mut out = PieceWriter::new(sink, Codec::Raw)?;
    voxels.write_to(&mut out, progress)?;
    let (mut sink, crc) = out.finish()?;
    sink.flush()?;
    Ok(crc)
}

pub(super) fn write_at(
    file: &mut (impl Write + Seek),
    offset: u64,
    bytes: &[u8],
) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

/// Fills ranges of a file, one after the other.
pub(super) struct Scatter<W, R> {
    file: W,
    runs: R,
    rest_of_run: Range<u64>,
}

impl<W, R> Scatter<W, R> {
    pub fn new(file: W, runs: R) -> Self {
        Self { file, runs, rest_of_run: 0..0 }
    }
}

impl<W: Write + Seek, R: Iterator<Item = Range<u64>>> Write for Scatter<W, R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.rest_of_run.is_empty() {
            self.rest_of_run = self.runs.next().unwrap_or_default();
        }
        let Range { start, end } = self.rest_of_run;
        let count = (end - start).min(bytes.len() as u64);
        write_at(&mut self.file, start, &bytes[..count as usize])?;
        self.rest_of_run.start += count;
        Ok(count as usize)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Compresses slices as strips, and writes them end to end.
pub(super) struct Deflater<W> {
    pub file: W,
    pub slice_bytes: usize,
    pub strip_bytes: usize,
    /// Where the next strip goes.
    pub offset: u64,
    /// Where those so far went.
    pub strips: Vec<Range<u64>>,
    pub pending: Vec<u8>,
}

impl<W: Write + Seek> Write for Deflater<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() >= BATCH_BYTES.max(self.slice_bytes) {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    /// Writes the slices that are whole.
    fn flush(&mut self) -> io::Result<()> {
        let slices = self.pending.chunks_exact(self.slice_bytes);
        let done = slices.len() * self.slice_bytes;
        let strips: Vec<_> = slices.flat_map(|slice| slice.chunks(self.strip_bytes)).collect();
        let deflate = |strip: &[u8]| {
            let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(2));
            encoder.write_all(strip)?;
            encoder.finish()
        };
        for strip in strips.into_par_iter().map(deflate).collect::<io::Result<Vec<_>>>()? {
            write_at(&mut self.file, self.offset, &strip)?;
            self.strips.push(self.offset..self.offset + strip.len() as u64);
            self.offset += strip.len() as u64;
        }
        self.pending.drain(..done);
        Ok(())
    }
}
