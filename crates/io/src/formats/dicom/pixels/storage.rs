//! Reads ranges of a file's bytes, from any thread.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use flate2::read::DeflateDecoder;
use voxcarve_volume::try_zeros;

use crate::error::Cause;

/// A series has more files than may be open at once, so a file is open only while it is read.
#[derive(Debug)]
pub(super) struct Storage {
    pub path: PathBuf,
    deflated: Option<Deflated>,
}

/// A deflated file cannot be entered in the middle, so a file with many frames is inflated once and
/// kept.
#[derive(Debug)]
struct Deflated {
    start: u64,
    /// How many inflated bytes to keep, or 0.
    kept_length: usize,
    kept: Mutex<Vec<u8>>,
}

impl Storage {
    pub fn plain(path: PathBuf) -> Self {
        Self { path, deflated: None }
    }

    pub fn deflated(path: PathBuf, start: u64, kept_length: usize) -> Self {
        Self { path, deflated: Some(Deflated { start, kept_length, kept: Mutex::default() }) }
    }

    pub fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<(), Cause> {
        let Some(deflated) = &self.deflated else {
            return self.open_at(start)?.read_exact(buffer).map_err(shrunk);
        };
        if deflated.kept_length == 0 {
            return self.inflate(deflated, start, buffer);
        }
        let mut kept = deflated.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.is_empty() {
            let mut inflated = try_zeros(deflated.kept_length)?;
            self.inflate(deflated, 0, &mut inflated)?;
            *kept = inflated;
        }
        buffer.copy_from_slice(&kept[start as usize..][..buffer.len()]);
        Ok(())
    }

    /// The bytes of these ranges, joined.
    pub fn read(&self, ranges: &[Range<u64>]) -> Result<Vec<u8>, Cause> {
        let length = |range: &Range<u64>| (range.end - range.start) as usize;
        let mut bytes = try_zeros(ranges.iter().map(length).sum())?;
        let mut filled = 0;
        for range in ranges {
            self.read_into(range.start, &mut bytes[filled..][..length(range)])?;
            filled += length(range);
        }
        Ok(bytes)
    }

    fn inflate(&self, deflated: &Deflated, start: u64, buffer: &mut [u8]) -> Result<(), Cause> {
        let mut inflated = DeflateDecoder::new(self.open_at(deflated.start)?);
        io::copy(&mut inflated.by_ref().take(start), &mut io::sink())?;
        inflated.read_exact(buffer).map_err(shrunk)
    }

    fn open_at(&self, start: u64) -> io::Result<File> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(start))?;
        Ok(file)
    }
}

/// The file was long enough when its header was read.
fn shrunk(error: io::Error) -> Cause {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        Cause::Pixels("the file was truncated while it was being read".to_owned())
    } else {
        error.into()
    }
}
