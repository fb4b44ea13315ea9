use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{At, Cause, Result};

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Reads a text file as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let file = File::open(path).at(path)?;
    let mut bytes = Vec::new();
    let size = file.metadata().at(path)?.len();
    file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).at(path)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let found = size.max(bytes.len() as u64).into();
        return Err(Cause::Limit { what: "bytes of text", found, limit: MAX_TEXT_BYTES }).at(path);
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
