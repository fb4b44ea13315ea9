//! One file's contents, decompressed as they are read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use super::gzip::{self, Codec, GzipReader};
use super::zlib::ZlibReader;
use crate::error::Cause;

const BUFFER_BYTES: usize = 1 << 18;

pub(crate) struct Stream {
    decoder: Decoder,
    /// The bytes on disk from the stream's offset 0 to the file's end. Unknown for a pipe.
    size_on_disk: Option<u64>,
}

enum Decoder {
    Plain(BufReader<File>),
    Gzip(Box<GzipReader<BufReader<File>>>),
    Zlib(Box<ZlibReader<BufReader<File>>>),
}

impl Stream {
    /// Decompresses the file if it starts as gzip does, whatever its name.
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let mut stream = Self::open_uncompressed(path)?;
        let is_gzip = stream.peek()?.starts_with(&gzip::MAGIC);
        let codec = if is_gzip { Codec::Gzip } else { Codec::Raw };
        Ok(stream.continue_as(codec)?)
    }

    pub fn open_uncompressed(path: &Path) -> Result<Self, Cause> {
        let file = open_file(path)?;
        let metadata = file.get_ref().metadata()?;
        let size_on_disk = metadata.is_file().then_some(metadata.len());
        Ok(Self { decoder: Decoder::Plain(file), size_on_disk })
    }

    /// The bytes that an uncompressed stream has ready, which stay unread. At the start of a file
    /// they are enough to tell its format by.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        self.plain()?.fill_buf()
    }

    /// Whether the next bytes of an uncompressed stream are gzip's magic.
    pub fn is_at_gzip(&mut self) -> io::Result<bool> {
        let ahead = self.peek()?;
        // The buffer may end between the two bytes of the magic.
        Ok(ahead.starts_with(&gzip::MAGIC) || ahead == &gzip::MAGIC[..1])
    }

    /// Appends the next line of an uncompressed stream to `bytes`, with its line feed, and returns
    /// its length, which is 0 at the end. `bytes` may grow to `limit`.
    pub fn read_line(&mut self, bytes: &mut Vec<u8>, limit: u64) -> Result<usize, Cause> {
        let room = (limit + 1).saturating_sub(bytes.len() as u64);
        let length = self.plain()?.take(room).read_until(b'\n', bytes)?;
        if bytes.len() as u64 > limit {
            return Err(Cause::Header(format!("it is longer than {limit} bytes")));
        }
        Ok(length)
    }

    /// The rest of an uncompressed stream, as a stream of its own whose offsets count from here.
    pub fn continue_as(mut self, codec: Codec) -> io::Result<Self> {
        let size_on_disk = match self.size_on_disk {
            Some(_) => {
                let file = self.plain()?;
                Some(file.get_ref().metadata()?.len().saturating_sub(file.stream_position()?))
            }
            None => None,
        };
        let decoder = match (self.decoder, codec) {
            (Decoder::Plain(file), Codec::Gzip) => Decoder::Gzip(Box::new(GzipReader::new(file))),
            (Decoder::Plain(file), Codec::Zlib) => Decoder::Zlib(Box::new(ZlibReader::new(file))),
            (decoder, _) => decoder,
        };
        Ok(Self { decoder, size_on_disk })
    }

    /// The bytes on disk from the stream's offset 0 to the file's end. `None` for a pipe.
    pub fn size_on_disk(&self) -> Option<u64> {
        self.size_on_disk
    }

    fn plain(&mut self) -> io::Result<&mut BufReader<File>> {
        match &mut self.decoder {
            Decoder::Plain(file) => Ok(file),
            _ => Err(io::Error::other("compressed data cannot be read as a header")),
        }
    }

    fn bytes(&mut self) -> &mut dyn Read {
        match &mut self.decoder {
            Decoder::Plain(file) => file,
            Decoder::Gzip(reader) => reader,
            Decoder::Zlib(reader) => reader,
        }
    }

    /// Whether it has ended at bytes that follow the compressed data and are no part of it.
    pub fn has_trailing_bytes(&self) -> bool {
        match &self.decoder {
            Decoder::Plain(_) => false,
            Decoder::Gzip(reader) => reader.has_trailing_bytes,
            Decoder::Zlib(reader) => reader.has_trailing_bytes,
        }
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
        match (&self.decoder, self.size_on_disk) {
            (Decoder::Gzip(_) | Decoder::Zlib(_), Some(compressed))
                if needed / gzip::MAX_RATIO > compressed =>
            {
                Err(Cause::TruncatedGzip { needed, compressed })
            }
            (Decoder::Plain(_), Some(found)) if needed > found => {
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
