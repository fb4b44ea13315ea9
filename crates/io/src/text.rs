//! Text that users write, on its way in from files and out to terminals.

use std::fmt::Display;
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

/// Text that a terminal shows and does not obey. Control characters, but for line breaks and tabs,
/// and marks that reorder a line are spelled as `\u001b`, so JSON keeps its meaning too.
pub fn printable(text: impl Display) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        let is_control = character.is_control() && !matches!(character, '\n' | '\t');
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_control || reorders {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}
