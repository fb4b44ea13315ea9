//! Zlib, which wraps the same deflated data as gzip does in another header and checksum.

use std::io::{self, BufRead, Read, Write};

use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::gzip::{LEVEL, explain};

/// Says deflate, with the largest window and a fast level.
pub(super) const HEADER: [u8; 2] = [0x78, 0x5e];

/// The two sums of an Adler-32 checksum (RFC 1950).
#[derive(Clone, Copy)]
pub(super) struct Adler {
    /// One more than the sum of the bytes.
    low: u64,
    /// The sum of what `low` was after each byte.
    high: u64,
}

impl Adler {
    pub const EMPTY: Self = Self { low: 1, high: 0 };
    const MODULUS: u64 = 65521;

    /// The checksum of these bytes and then `length` others.
    pub fn followed_by(self, next: Self, length: u64) -> Self {
        let carried = self.low + Self::MODULUS - 1;
        Self {
            low: (carried + next.low) % Self::MODULUS,
            high: (self.high + next.high + length % Self::MODULUS * carried) % Self::MODULUS,
        }
    }

    pub fn to_bytes(self) -> [u8; 4] {
        ((self.high << 16 | self.low) as u32).to_be_bytes()
    }
}

/// Deflates a piece that others can follow, and gives its checksum.
pub(super) fn deflate(bytes: &[u8]) -> io::Result<(Vec<u8>, Adler)> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::new(LEVEL));
    encoder.write_all(bytes)?;
    encoder.flush()?;
    let piece = encoder.get_ref()[HEADER.len()..].to_vec();
    let whole = encoder.finish()?;
    let sum = u32::from_be_bytes(*whole.last_chunk().expect("zlib ends with its checksum"));
    Ok((piece, Adler { low: (sum & 0xffff).into(), high: (sum >> 16).into() }))
}

/// Reads a zlib stream, and checks it against its checksum.
pub(super) struct ZlibReader<R> {
    decoder: ZlibDecoder<R>,
    /// Whether the stream was followed by other bytes.
    pub has_trailing_bytes: bool,
}

impl<R: BufRead> ZlibReader<R> {
    pub fn new(input: R) -> Self {
        Self { decoder: ZlibDecoder::new(input), has_trailing_bytes: false }
    }
}

impl<R: BufRead> Read for ZlibReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        let count = self.decoder.read(buffer).map_err(explain)?;
        if count == 0 {
            self.has_trailing_bytes = !self.decoder.get_mut().fill_buf()?.is_empty();
        }
        Ok(count)
    }
}
