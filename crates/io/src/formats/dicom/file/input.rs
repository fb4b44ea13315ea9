//! The bytes of a data set, read forwards from a plain or a deflated file.

use std::fs::File;
use std::io::{self, BufReader, Read};

use flate2::bufread::DeflateDecoder;

use crate::error::Cause;

pub(super) struct Input {
    bytes: Bytes,
    /// From the start of the file or, if it is deflated, of the inflated bytes.
    position: u64,
}

enum Bytes {
    Plain { file: BufReader<File>, length: u64 },
    Deflated(Box<BufReader<DeflateDecoder<BufReader<File>>>>),
}

impl Input {
    pub fn new(file: File) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self { bytes: Bytes::Plain { file: BufReader::new(file), length }, position: 0 })
    }

    /// The rest of the file, inflated.
    pub fn inflated(self) -> Self {
        let Bytes::Plain { file, .. } = self.bytes else {
            return self;
        };
        let inflated = BufReader::new(DeflateDecoder::new(file));
        Self { bytes: Bytes::Deflated(inflated.into()), position: 0 }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Up to `count` of the next bytes, which stay to be read. A deflated file gives none.
    pub fn peek(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Bytes::Plain { file, .. } = &mut self.bytes {
            file.take(count).read_to_end(&mut bytes)?;
            file.seek_relative(-(bytes.len() as i64))?;
        }
        Ok(bytes)
    }

    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<(), Cause> {
        self.read_exact(buffer).map_err(truncation)
    }

    /// Fails if the file has fewer bytes left.
    pub fn skip(&mut self, count: u64) -> Result<(), Cause> {
        let needed = self.position + count;
        let found = match &mut self.bytes {
            Bytes::Plain { file, length } => {
                file.seek_relative(count as i64)?;
                *length
            }
            Bytes::Deflated(inflated) => {
                let skipped = io::copy(&mut inflated.take(count), &mut io::sink());
                self.position + skipped.map_err(truncation)?
            }
        };
        self.position = needed;
        if found < needed { Err(Cause::Truncated { needed, found }) } else { Ok(()) }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.bytes {
            Bytes::Plain { file, .. } => file.read(buffer)?,
            Bytes::Deflated(inflated) => inflated.read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

fn truncation(error: io::Error) -> Cause {
    if error.kind() == io::ErrorKind::UnexpectedEof { Cause::TruncatedHeader } else { error.into() }
}
