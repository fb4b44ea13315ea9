//! One file's contents, decompressed as they are read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::gzip::{self, Compression, GzipReader};
use crate::error::Cause;

const BUFFER_BYTES: usize = 1 << 18;

pub(crate) struct Stream {
    source: Source,
    /// Unknown for a pipe.
    size_on_disk: Option<u64>,
}

enum Source {
    Plain(BufReader<File>),
    Gzip(Box<GzipReader<BufReader<File>>>),
}

impl Stream {
    /// Decompresses the file if it starts as gzip does, whatever its name.
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let mut file = open_file(path)?;
        let is_gzip = file.fill_buf()?.starts_with(&gzip::MAGIC);
        Self::new(file, if is_gzip { Compression::Gzip } else { Compression::None })
    }

    pub fn open_uncompressed(path: &Path) -> Result<Self, Cause> {
        Self::new(open_file(path)?, Compression::None)
    }

    fn new(file: BufReader<File>, compression: Compression) -> Result<Self, Cause> {
        let metadata = file.get_ref().metadata()?;
        let size_on_disk = metadata.is_file().then_some(metadata.len());
        let source = match compression {
            Compression::Gzip => Source::Gzip(Box::new(GzipReader::new(file))),
            Compression::None => Source::Plain(file),
        };
        Ok(Self { source, size_on_disk })
    }

    fn bytes(&mut self) -> &mut dyn Read {
        match &mut self.source {
            Source::Plain(file) => file,
            Source::Gzip(reader) => reader,
        }
    }

    /// Whether it has ended at bytes that follow the compressed data and are no part of it.
    pub fn has_trailing_bytes(&self) -> bool {
        matches!(&self.source, Source::Gzip(reader) if reader.has_trailing_bytes)
    }

    /// Appends to `bytes` until it has `length`, and returns whether the file had that much.
    pub fn fill(&mut self, bytes: &mut Vec<u8>, length: u64) -> io::Result<bool> {
        let missing = length.saturating_sub(bytes.len() as u64);
        let appended = self.bytes().take(missing).read_to_end(bytes)?;
        Ok(appended as u64 == missing)
    }

    /// Reads until `buffer` is full or the file ends, and returns how many bytes that was.
    pub fn read_up_to(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        while let more @ 1.. = self.bytes().read(&mut buffer[count..])? {
            count += more;
        }
        Ok(count)
    }

    /// Refuses a header that promises more than the file can hold, before memory is set aside.
    pub fn check_holds(&self, needed: u64) -> Result<(), Cause> {
        match (&self.source, self.size_on_disk) {
            (Source::Gzip(_), Some(compressed)) if needed / gzip::MAX_RATIO > compressed => {
                Err(Cause::TruncatedGzip { needed, compressed })
            }
            (Source::Plain(_), Some(found)) if needed > found => {
                Err(Cause::Truncated { needed, found })
            }
            _ => Ok(()),
        }
    }
}

fn open_file(path: &Path) -> Result<BufReader<File>, Cause> {
    if path.is_dir() {
        return Err(Cause::Folder);
    }
    Ok(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?))
}
