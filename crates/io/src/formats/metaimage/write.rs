//! Writes a header and its voxels, as one file or as a pair.

use std::io::{self, Write};
use std::path::Path;

use crc32fast::Hasher;
use voxcarve_volume::{Progress, try_reserve};

use super::data::{COMPRESSED_SIZE, SKIP};
use super::fields::DATA_FILE;
use super::header::MetaHeader;
use super::is_mhd;
use super::location::data_file_named_by;
use crate::disk::atomic::stage;
use crate::disk::data::{DataWriter, Encoding, Voxels};
use crate::disk::detached::Destination;
use crate::disk::gzip::Codec;
use crate::disk::pair::LockedPair;
use crate::error::Cause;
use crate::saving::VoxelsToSave;

/// Returns the checksum of what was written.
pub(super) fn write(
    path: &Path,
    mut header: MetaHeader,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<u32, Cause> {
    let is_local = match &header.opened {
        Some(opened) if opened.is_mhd == is_mhd(path) => opened.is_local,
        _ => !is_mhd(path),
    };
    match &header.opened {
        Some(opened) if opened.is_local != is_local => header.drop_bytes_before_voxels(),
        None if is_local => {
            header.encoding = Encoding::Binary(Codec::Zlib);
            header.fields.set(&["CompressedData"], "True");
        }
        _ => {}
    }
    let contents_crc = match is_local {
        true => write_one_file(path, &mut header, voxels, progress)?,
        false => write_pair(path, &mut header, voxels, progress)?,
    };
    let mut crc = Hasher::new();
    crc.update(header.fields.bytes());
    crc.update(&header.padding.after_header);
    crc.update(&header.padding.prefix);
    crc.combine(&contents_crc);
    Ok(crc.finalize())
}

fn write_one_file(
    path: &Path,
    header: &mut MetaHeader,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<Hasher, Cause> {
    if !header.opened.as_ref().is_some_and(|opened| opened.is_local) {
        header.fields.set(&[DATA_FILE], "LOCAL");
        header.fields.end_line();
        header.padding.after_header.clear();
    }
    let mut staged = stage(path)?;
    let crc = if header.is_compressed() {
        // The header states their size, so the compressed voxels wait in memory.
        let mut compressed = InMemory(Vec::new());
        let crc = header.write_contents(&mut compressed, voxels, progress)?;
        header.fields.set(&[COMPRESSED_SIZE], compressed.0.len());
        header.write_start(&mut staged)?;
        staged.write_all(&compressed.0)?;
        crc
    } else {
        header.write_start(&mut staged)?;
        header.write_contents(&mut staged, voxels, progress)?
    };
    staged.commit()?;
    Ok(crc)
}

fn write_pair(
    path: &Path,
    header: &mut MetaHeader,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<Hasher, Cause> {
    let ending = if header.is_compressed() { "zraw" } else { "raw" };
    let named = data_file_named_by(path);
    let Destination { files, name } =
        Destination::choose(path, named.as_deref(), &header.files, ending)?;
    header.fields.set(&[DATA_FILE], name);

    let mut staged = stage(files.voxels())?;
    staged.write_all(&header.padding.prefix)?;
    let crc = header.write_contents(&mut staged, voxels, progress)?;
    if header.is_compressed() {
        let size = staged.metadata()?.len() - header.padding.prefix.len() as u64;
        let was_local = header.opened.as_ref().is_some_and(|opened| opened.is_local);
        // A data file needs no size, so a header that did without one does not gain it.
        if was_local || header.fields.text(COMPRESSED_SIZE).is_some() {
            header.fields.set(&[COMPRESSED_SIZE], size);
        }
    }
    let header_bytes = [header.fields.bytes(), &header.padding.after_header].concat();
    LockedPair::acquire(&files)?.commit(staged, &header_bytes)?;
    Ok(crc)
}

impl MetaHeader {
    fn is_compressed(&self) -> bool {
        matches!(self.encoding, Encoding::Binary(Codec::Zlib | Codec::Gzip))
    }

    fn drop_bytes_before_voxels(&mut self) {
        self.fields.remove(&[SKIP]);
        self.padding.prefix.clear();
    }

    /// Writes what comes before the voxels in a single file.
    fn write_start(&mut self, out: &mut impl Write) -> Result<(), Cause> {
        // The offset counts the header too, whose length may have changed.
        let start = self.fields.bytes().len() + self.padding.prefix.len();
        if self.fields.integer(SKIP)?.is_some_and(|skip| skip > 0 && skip != start as i64) {
            self.drop_bytes_before_voxels();
        }
        out.write_all(self.fields.bytes())?;
        Ok(out.write_all(&self.padding.prefix)?)
    }

    /// Writes the voxels and the bytes after them, and returns their CRC.
    fn write_contents(
        &self,
        out: &mut (impl Write + Send),
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<Hasher, Cause> {
        let elements = self.elements();
        let writer = DataWriter {
            encoding: self.encoding,
            padding: &self.padding,
            to_file: elements.transposition().inverse(),
            voxel_text: self.voxel_text.as_deref().map(Vec::as_slice),
            numbers_per_line: elements.channels * elements.lengths[0],
        };
        writer.write(out, Voxels::Streamed(voxels), progress)
    }
}

/// A buffer for which running out of memory is an error, where a `Vec` would abort.
struct InMemory(Vec<u8>);

impl Write for InMemory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        try_reserve(&mut self.0, bytes.len()).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
