//! Gzip, read as the `gzip` program reads it and written from pieces compressed in parallel.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use crc32fast::Hasher;
use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::DeflateEncoder;

pub(super) const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// No deflate stream expands by more.
pub(super) const MAX_RATIO: u64 = 1032;

/// The fastest level whose files are no larger than nibabel's.
const LEVEL: u32 = 2;

/// The contents of every member, each checked against its CRC. Unlike `MultiGzDecoder`, it accepts
/// the zeros with which archives and some writers pad a file.
pub(super) struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    pub fn new(input: R) -> Self {
        Self(Some(GzDecoder::new(input)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer).map_err(explain)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 =
                self.0.take().filter(|_| has_more).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// Whether anything follows the zeros.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = input.fill_buf()?;
        match ahead.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!ahead.is_empty()),
            zeros => input.consume(zeros),
        }
    }
}

fn explain(error: io::Error) -> io::Error {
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

/// A stretch of a file, ready to write.
pub(super) struct Piece {
    bytes: Vec<u8>,
    plain_crc: Hasher,
    plain_bytes: u64,
}

impl Piece {
    pub fn new(plain: Vec<u8>, compress: bool) -> io::Result<Self> {
        let (mut plain_crc, plain_bytes) = (Hasher::new(), plain.len() as u64);
        plain_crc.update(&plain);
        if !compress || plain.is_empty() {
            return Ok(Self { bytes: plain, plain_crc, plain_bytes });
        }
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(LEVEL));
        encoder.write_all(&plain)?;
        // A flush ends on a whole byte without ending the stream, so pieces can follow each other.
        encoder.flush()?;
        Ok(Self { bytes: std::mem::take(encoder.get_mut()), plain_crc, plain_bytes })
    }
}

/// Joins pieces into a plain file, or into one gzip member: many readers stop after the first.
pub(super) struct Joiner<W> {
    out: W,
    compress: bool,
    plain_crc: Hasher,
    plain_bytes: u64,
}

impl<W: Write> Joiner<W> {
    pub fn new(mut out: W, compress: bool) -> io::Result<Self> {
        if compress {
            // Deflate, with no name, time or system.
            out.write_all(&[MAGIC[0], MAGIC[1], 8, 0, 0, 0, 0, 0, 0, 255])?;
        }
        Ok(Self { out, compress, plain_crc: Hasher::new(), plain_bytes: 0 })
    }

    pub fn compresses(&self) -> bool {
        self.compress
    }

    pub fn push(&mut self, piece: &Piece) -> io::Result<()> {
        self.plain_crc.combine(&piece.plain_crc);
        self.plain_bytes += piece.plain_bytes;
        self.out.write_all(&piece.bytes)
    }

    pub fn push_plain(&mut self, plain: &[u8]) -> io::Result<()> {
        self.push(&Piece::new(plain.to_vec(), self.compress)?)
    }

    /// The output, and the CRC of what it holds uncompressed.
    pub fn finish(mut self) -> io::Result<(W, Hasher)> {
        if self.compress {
            const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];
            let trailer = [self.plain_crc.clone().finalize(), self.plain_bytes as u32];
            self.out.write_all(&EMPTY_LAST_BLOCK)?;
            self.out.write_all(trailer.map(u32::to_le_bytes).as_flattened())?;
        }
        Ok((self.out, self.plain_crc))
    }
}
