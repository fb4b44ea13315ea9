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

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Puts an apostrophe before a formula's first sign wherever a cell may start. A spreadsheet set to
/// split at semicolons or tabs ignores the quotes around a name.
pub fn escape_formulas(name: &str) -> String {
    let mut text = String::new();
    for (at, character) in name.char_indices() {
        if FORMULA_SIGNS.contains(&character) && may_start_cell(&name[..at]) {
            text.push('\'');
        }
        text.push(character);
    }
    text
}

/// Takes out the apostrophes that [`escape_formulas`] would put back.
pub fn unescape_formulas(cell: &str) -> String {
    let is_escape = |at: usize| {
        let after = cell[at..].strip_prefix('\'');
        after.is_some_and(|after| after.starts_with(FORMULA_SIGNS)) && may_start_cell(&cell[..at])
    };
    cell.char_indices().filter(|&(at, _)| !is_escape(at)).map(|(_, character)| character).collect()
}

/// Whether a spreadsheet may start a cell after this text.
fn may_start_cell(before: &str) -> bool {
    const SEPARATORS: [char; 4] = [';', '\t', '\r', '\n'];
    let may_be_trimmed = |character: char| {
        let is_blank = character.is_whitespace() || character.is_control() || character == '"';
        is_blank && !SEPARATORS.contains(&character)
    };
    let before = before.trim_end_matches(may_be_trimmed);
    before.is_empty() || before.ends_with(SEPARATORS)
}
