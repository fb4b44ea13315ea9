//! Gzip, read as the `gzip` program reads it and written from pieces compressed in parallel.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use crc32fast::Hasher;
use flate2::bufread::GzDecoder;
use flate2::write::DeflateEncoder;

use super::zlib::{self, Adler};

pub(super) const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// No deflate stream expands by more.
pub(super) const MAX_RATIO: u64 = 1032;

/// What to tell the user of a stream that [has them](super::stream::Stream::has_trailing_bytes).
pub(crate) const TRAILING_BYTES_NOTE: &str =
    "other bytes follow its compressed data; they are not read, and not saved";

/// The fastest level whose files are no larger than nibabel's.
pub(super) const LEVEL: u32 = 2;

/// The compression that a file's name can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    None,
    Gzip,
}

impl Compression {
    /// Gzip if the name ends in `.gz`, in any case.
    pub fn named_by(path: &Path) -> Self {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("gz") => Self::Gzip,
            _ => Self::None,
        }
    }
}

/// The compression that a header can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Raw,
    Gzip,
    Zlib,
}

impl From<Compression> for Codec {
    fn from(compression: Compression) -> Self {
        match compression {
            Compression::None => Self::Raw,
            Compression::Gzip => Self::Gzip,
        }
    }
}

pub(crate) fn without_gz(path: &Path) -> PathBuf {
    match Compression::named_by(path) {
        Compression::Gzip => path.with_extension(""),
        Compression::None => path.to_owned(),
    }
}

/// Reads every member of a gzip file, and checks each against its CRC. Unlike `MultiGzDecoder`, it
/// accepts the zeros with which archives and some writers pad a file, and stops at other bytes.
pub(super) struct GzipReader<R> {
    /// `None` after the last member.
    member: Option<GzDecoder<R>>,
    /// Whether the last member was followed by bytes that are neither zeros nor gzip.
    pub has_trailing_bytes: bool,
}

impl<R: BufRead> GzipReader<R> {
    pub fn new(input: R) -> Self {
        Self { member: Some(GzDecoder::new(input)), has_trailing_bytes: false }
    }
}

impl<R: BufRead> Read for GzipReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer).map_err(explain)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            skip_zeros(member.get_mut())?;
            let ahead = member.get_mut().fill_buf()?;
            // The buffer may end between the two bytes of the magic.
            let has_another = ahead.starts_with(&MAGIC) || ahead == &MAGIC[..1];
            self.has_trailing_bytes = !has_another && !ahead.is_empty();
            let finished = self.member.take();
            if has_another {
                self.member = finished.map(|member| GzDecoder::new(member.into_inner()));
            }
        }
        Ok(0)
    }
}

fn skip_zeros(input: &mut impl BufRead) -> io::Result<()> {
    while let zeros @ 1.. = input.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
        input.consume(zeros);
    }
    Ok(())
}

pub(super) fn explain(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => {
            io::Error::other("the file is truncated: its compressed data ends early")
        }
        ErrorKind::InvalidInput | ErrorKind::InvalidData => {
            io::Error::other(format!("the compressed data is corrupt ({error})"))
        }
        _ => error,
    }
}

/// A part of a file, compressed if need be and ready to write.
pub(crate) struct Piece {
    bytes: Vec<u8>,
    uncompressed_crc: Hasher,
    uncompressed_size: u64,
    /// Known only for zlib.
    adler: Adler,
}

impl Piece {
    pub fn new(uncompressed: Vec<u8>, codec: impl Into<Codec>) -> io::Result<Self> {
        let uncompressed_size = uncompressed.len() as u64;
        let mut uncompressed_crc = Hasher::new();
        uncompressed_crc.update(&uncompressed);
        let (bytes, adler) = match codec.into() {
            Codec::Gzip if !uncompressed.is_empty() => (deflate(&uncompressed)?, Adler::EMPTY),
            Codec::Zlib if !uncompressed.is_empty() => zlib::deflate(&uncompressed)?,
            _ => (uncompressed, Adler::EMPTY),
        };
        Ok(Self { bytes, uncompressed_crc, uncompressed_size, adler })
    }
}

fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), flate2::Compression::new(LEVEL));
    encoder.write_all(bytes)?;
    // A flush ends on a whole byte without ending the stream, so pieces can follow each other.
    encoder.flush()?;
    Ok(std::mem::take(encoder.get_mut()))
}

/// Joins pieces into a file. A gzip file gets a single member, as many readers stop after the first.
pub(crate) struct PieceWriter<W> {
    out: W,
    codec: Codec,
    uncompressed_crc: Hasher,
    uncompressed_size: u64,
    adler: Adler,
}

impl<W: Write> PieceWriter<W> {
    /// Starts after whatever `out` already holds, such as a header of plain text.
    pub fn new(mut out: W, codec: impl Into<Codec>) -> io::Result<Self> {
        let codec = codec.into();
        match codec {
            Codec::Raw => {}
            // This header says deflate, and gives no name, time or system.
            Codec::Gzip => out.write_all(&[MAGIC[0], MAGIC[1], 8, 0, 0, 0, 0, 0, 0, 255])?,
            Codec::Zlib => out.write_all(&zlib::HEADER)?,
        }
        let uncompressed_crc = Hasher::new();
        Ok(Self { out, codec, uncompressed_crc, uncompressed_size: 0, adler: Adler::EMPTY })
    }

    pub fn compression(&self) -> Codec {
        self.codec
    }

    pub fn write_piece(&mut self, piece: &Piece) -> io::Result<()> {
        self.uncompressed_crc.combine(&piece.uncompressed_crc);
        self.uncompressed_size += piece.uncompressed_size;
        self.adler = self.adler.followed_by(piece.adler, piece.uncompressed_size);
        self.out.write_all(&piece.bytes)
    }

    pub fn write_bytes(&mut self, uncompressed: &[u8]) -> io::Result<()> {
        self.write_piece(&Piece::new(uncompressed.to_vec(), self.codec)?)
    }

    /// Returns the output, and the CRC of what it holds uncompressed.
    pub fn finish(mut self) -> io::Result<(W, Hasher)> {
        const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];
        match self.codec {
            Codec::Raw => {}
            Codec::Gzip => {
                self.out.write_all(&EMPTY_LAST_BLOCK)?;
                self.out.write_all(&self.uncompressed_crc.clone().finalize().to_le_bytes())?;
                self.out.write_all(&(self.uncompressed_size as u32).to_le_bytes())?;
            }
            Codec::Zlib => {
                self.out.write_all(&EMPTY_LAST_BLOCK)?;
                self.out.write_all(&self.adler.to_bytes())?;
            }
        }
        Ok((self.out, self.uncompressed_crc))
    }
}
