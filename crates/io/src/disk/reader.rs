//! Reads a header, and then the voxels as a stream.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{channel, sync_channel};
use std::thread;

use crc32fast::Hasher;
use voxcarve_volume::Progress;

use super::gzip::{self, Members};
use super::names::{Parts, is_gz};
use super::saved::Saved;
use super::{foreign, pair};
use crate::error::{At, Cause, Result};
use crate::header::{Header, MAX_HEADER_BYTES, NIFTI1_BYTES, announced_size};

/// The most bytes after the voxels.
const MAX_TAIL_BYTES: u64 = 16 << 20;

const CHUNK_VOXELS: usize = 1 << 18;

/// One file's uncompressed contents.
struct Stream {
    bytes: Box<dyn Read + Send>,
    is_gzip: bool,
    /// Unknown for a pipe.
    size_on_disk: Option<u64>,
}

impl Stream {
    fn open(path: &Path, may_be_gzip: bool) -> Result<Self, Cause> {
        if path.is_dir() {
            return Err(foreign::explain_folder(path));
        }
        let file = File::open(path)?;
        let size_on_disk = Some(file.metadata()?).filter(|it| it.is_file()).map(|it| it.len());
        let mut file = BufReader::with_capacity(1 << 18, file);
        let is_gzip = may_be_gzip && file.fill_buf()?.starts_with(&gzip::MAGIC);
        let bytes: Box<dyn Read + Send> =
            if is_gzip { Box::new(Members::new(file)) } else { Box::new(file) };
        Ok(Self { bytes, is_gzip, size_on_disk })
    }

    /// Appends until `bytes` has `length`, and says whether there was enough.
    fn fill(&mut self, bytes: &mut Vec<u8>, length: u64) -> io::Result<bool> {
        let missing = length.saturating_sub(bytes.len() as u64);
        Ok(self.bytes.by_ref().take(missing).read_to_end(bytes)? as u64 == missing)
    }

    /// Refuses a header that promises more than the file can hold, before memory is set aside.
    fn check_holds(&self, needed: u64) -> Result<(), Cause> {
        match self.size_on_disk {
            Some(compressed) if self.is_gzip && needed / gzip::MAX_RATIO > compressed => {
                Err(Cause::TruncatedGzip { needed, compressed })
            }
            Some(found) if !self.is_gzip && needed > found => {
                Err(Cause::Truncated { needed, found })
            }
            _ => Ok(()),
        }
    }
}

/// A file whose header has been read.
pub(crate) struct Reader {
    header: Header,
    voxels: Stream,
    voxels_path: PathBuf,
    voxels_start: u64,
    saved: Saved,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let parts = Parts::of(path);
        if let Some(image) = &parts.image {
            pair::finish_interrupted(&parts.header, image).at(&parts.header)?;
        }
        path.metadata().at(path)?;
        let saved = Saved::now(path, 0);
        if let Some(missing) = parts.paths().find(|part| !part.exists()) {
            return Err(Cause::MissingHalf(missing.to_owned())).at(path);
        }
        let (mut header, voxels_start, rest) = read_header(&parts).at(&parts.header)?;
        let voxels_path = parts.voxels().to_owned();
        let voxels = seek_voxels(&parts, &mut header, voxels_start, rest).at(&voxels_path)?;
        Ok(Self { header, voxels, voxels_path, voxels_start, saved })
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The voxels' bytes, unchecked.
    pub fn into_voxels(self) -> impl Read + Send {
        self.voxels.bytes
    }

    /// Hands every voxel to `consume`, in whole voxels and in order, and checks the file to its end.
    /// Inflating cannot be shared out, so all else happens on a second thread.
    pub fn read_voxels(
        mut self,
        progress: &Progress,
        mut consume: impl FnMut(&[u8]) + Send,
    ) -> Result<(Header, Saved)> {
        let mut crc = Hasher::new();
        crc.update(self.header.bytes());
        crc.update(&self.header.lead);
        thread::scope(|scope| {
            let ((full, to_consume), (used, to_refill)) = (sync_channel::<Vec<u8>>(4), channel());
            let crc = &mut crc;
            scope.spawn(move || {
                for chunk in to_consume {
                    crc.update(&chunk);
                    consume(&chunk);
                    let _ = used.send(chunk);
                }
            });
            let buffer = || to_refill.try_recv().unwrap_or_default();
            self.read_chunks(progress, buffer, |chunk| drop(full.send(chunk)))
        })
        .at(&self.voxels_path)?;
        crc.update(&self.header.tail);
        self.saved.checksum = crc.finalize();
        Ok((self.header, self.saved))
    }

    fn read_chunks(
        &mut self,
        progress: &Progress,
        buffer: impl Fn() -> Vec<u8>,
        send: impl Fn(Vec<u8>),
    ) -> Result<(), Cause> {
        let total = self.header.voxel_bytes();
        let chunk_bytes = CHUNK_VOXELS * self.header.format().voxel_type.bytes();
        for done in (0..total).step_by(chunk_bytes) {
            progress.report(done, total)?;
            let mut chunk = buffer();
            chunk.resize(chunk_bytes.min(total - done), 0);
            let count = read_up_to(&mut self.voxels.bytes, &mut chunk)?;
            if count < chunk.len() {
                let [needed, found] = [total, done + count].map(|at| self.voxels_start + at as u64);
                return Err(Cause::Truncated { needed, found });
            }
            send(chunk);
        }
        if self.voxels.fill(&mut self.header.tail, MAX_TAIL_BYTES + 1)? {
            return Err(Cause::TooLong { needed: total as u64, limit: MAX_TAIL_BYTES });
        }
        Ok(progress.report(total, total)?)
    }
}

/// The header's fixed part, where the voxels start, and the rest of the header's file.
fn read_header(parts: &Parts) -> Result<(Header, u64, Stream), Cause> {
    let (mut stream, mut fixed) = (Stream::open(&parts.header, true)?, Vec::new());
    stream.fill(&mut fixed, NIFTI1_BYTES as u64)?;
    let (size, _) = announced_size(&fixed).ok_or_else(|| foreign::explain_file(&fixed))?;
    stream.fill(&mut fixed, size as u64)?;
    let (mut header, voxels_start) = Header::parse(fixed, parts.image.is_some())?;
    if parts.image.is_some() && stream.fill(header.bytes_mut(), MAX_HEADER_BYTES + 1)? {
        return Err(Cause::Header(format!("it is longer than {MAX_HEADER_BYTES} bytes")));
    }
    Ok((header, voxels_start, stream))
}

fn seek_voxels(
    parts: &Parts,
    header: &mut Header,
    start: u64,
    rest_of_header: Stream,
) -> Result<Stream, Cause> {
    let needed = start + header.voxel_bytes() as u64;
    let (mut stream, before) = match &parts.image {
        // Voxels may begin with gzip's magic by chance, so an image's name decides.
        Some(image) => (Stream::open(image, is_gz(image))?, &mut header.lead),
        None => (rest_of_header, header.bytes_mut()),
    };
    stream.check_holds(needed)?;
    if !stream.fill(before, start)? {
        return Err(Cause::Truncated { needed, found: before.len() as u64 });
    }
    Ok(stream)
}

fn read_up_to(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut count = 0;
    while let more @ 1.. = input.read(&mut buffer[count..])? {
        count += more;
    }
    Ok(count)
}
