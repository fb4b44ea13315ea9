//! The lines of a header, read and changed in place.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use crate::disk::data::MAX_HEADER_BYTES;
use crate::disk::stream::Stream;
use crate::error::Cause;
use crate::metadata::readable_text;

/// Tracked ultrasound has several lines for each frame.
const MAX_LINES: u64 = 1 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The field that ends a header.
pub(super) const DATA_FILE: &str = "ElementDataFile";

/// There is no magic, so a header is known by one of these.
const TELLING_KEYS: [&str; 4] = ["ObjectType", "NDims", "DimSize", "ElementType"];

/// A header's bytes, up to the end of its [`DATA_FILE`] line.
#[derive(Clone, Debug)]
pub(super) struct Fields(Vec<u8>);

/// A field, or a line that is none and has an empty key.
struct Entry<'a> {
    key: &'a [u8],
    value: Range<usize>,
    /// With the line break.
    whole: Range<usize>,
}

impl Fields {
    /// A header that says only that its voxels follow it.
    pub fn new() -> Self {
        Self(format!("{DATA_FILE} = LOCAL\n").into_bytes())
    }

    /// Leaves the stream at the first byte after the header.
    pub fn read(stream: &mut Stream) -> Result<Self, Cause> {
        let start = stream.peek()?;
        if start.is_empty() {
            return Err(Cause::Empty);
        }
        let text = start.split(|&byte| byte == 0).next().unwrap_or_default();
        if !entries(text).any(|entry| entry.is_one_of(&TELLING_KEYS)) {
            return Err(Cause::UnknownFormat);
        }
        let mut bytes = Vec::new();
        for _ in 0..MAX_LINES {
            let start = bytes.len();
            if stream.read_line(&mut bytes, MAX_HEADER_BYTES)? == 0 {
                let fields = Self(bytes);
                fields.check_is_image()?;
                return Err(Cause::Header(format!(
                    "it has no {DATA_FILE}, so it may be truncated"
                )));
            }
            if entries(&bytes[start..]).any(|entry| entry.is_one_of(&[DATA_FILE])) {
                let fields = Self(bytes);
                fields.check_is_image()?;
                return Ok(fields);
            }
        }
        Err(Cause::Header(format!("it has over {MAX_LINES} lines")))
    }

    fn check_is_image(&self) -> Result<(), Cause> {
        match self.text("ObjectType") {
            Some(kind) if !kind.starts_with("Image") => Err(Cause::Unsupported(format!(
                "its ObjectType is \"{}\", and only an Image can be opened",
                readable_text(kind.as_bytes())
            ))),
            _ => Ok(()),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The key and the value of each line.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        entries(&self.0).map(|entry| (entry.key, &self.0[entry.value]))
    }

    /// The last of a key's values.
    pub fn text(&self, key: &str) -> Option<Cow<'_, str>> {
        let (_, value) = self.iter().filter(|(own, _)| *own == key.as_bytes()).last()?;
        Some(String::from_utf8_lossy(value))
    }

    /// The first of these synonyms that the header has.
    pub fn first_of<'a>(&self, keys: &[&'a str]) -> Option<&'a str> {
        keys.iter().copied().find(|key| self.text(key).is_some())
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        Some(self.text(key)?.starts_with(['T', 't', '1']))
    }

    /// The first `count` numbers of a field, or `None` if there is no such field.
    pub fn numbers<T: FromStr>(&self, key: &str, count: usize) -> Result<Option<Vec<T>>, Cause> {
        let Some(text) = self.text(key) else { return Ok(None) };
        let words = text.split_whitespace().take(count);
        let numbers = Vec::from_iter(words.map_while(|word| word.parse().ok()));
        if numbers.len() < count {
            let found = readable_text(text.as_bytes());
            let needed = if count == 1 { "a number".into() } else { format!("{count} numbers") };
            return Err(Cause::Header(format!("{key} is \"{found}\", and must be {needed}")));
        }
        Ok(Some(numbers))
    }

    /// Whole numbers, which may be written as `3.0`.
    pub fn integers(&self, key: &str, count: usize) -> Result<Option<Vec<i64>>, Cause> {
        let whole = |number: f64| match number.fract() == 0.0 {
            true => Ok(number as i64),
            false => Err(Cause::Header(format!("{key} has {number}, which is not a whole number"))),
        };
        let numbers = self.numbers(key, count)?;
        numbers.map(|numbers| numbers.into_iter().map(whole).collect()).transpose()
    }

    pub fn integer(&self, key: &str) -> Result<Option<i64>, Cause> {
        Ok(self.integers(key, 1)?.map(|numbers| numbers[0]))
    }

    /// Gives a value to each of these synonyms that the header has, and returns whether it has any.
    pub fn replace(&mut self, keys: &[&str], value: impl Display) -> bool {
        let mut changed = Vec::new();
        let mut copied = 0;
        for entry in entries(&self.0).filter(|entry| entry.is_one_of(keys)) {
            changed.extend(&self.0[copied..entry.value.start]);
            changed.extend(value.to_string().as_bytes());
            copied = entry.value.end;
        }
        self.0.splice(..copied, changed);
        copied > 0
    }

    /// As [`Self::replace`], but adds the first key before the last line if the header has none.
    pub fn set(&mut self, keys: &[&str], value: impl Display) {
        if !self.replace(keys, &value) {
            let line = format!("{} = {value}{}", keys[0], self.line_break());
            let at = entries(&self.0).last().map_or(0, |last| last.whole.start);
            self.0.splice(at..at, line.into_bytes());
        }
    }

    pub fn remove(&mut self, keys: &[&str]) {
        self.retain(|key| keys.iter().all(|removed| removed.as_bytes() != key));
    }

    pub fn retain(&mut self, keeps: impl Fn(&[u8]) -> bool) {
        let kept = entries(&self.0).filter(|entry| keeps(entry.key));
        self.0 = kept.flat_map(|entry| &self.0[entry.whole]).copied().collect();
    }

    /// Ends the last line, so that voxels can follow it.
    pub fn end_line(&mut self) {
        if !self.0.ends_with(b"\n") {
            self.0.extend(self.line_break().as_bytes());
        }
    }

    fn line_break(&self) -> &'static str {
        let first_line = self.0.split_inclusive(|&byte| byte == b'\n').next();
        if first_line.is_some_and(|line| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" }
    }
}

/// Numbers as a field's value.
pub(super) fn spaced(numbers: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(numbers.into_iter().map(|number| number.to_string())).join(" ")
}

impl Entry<'_> {
    fn is_one_of(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| key.as_bytes() == self.key)
    }
}

fn entries(text: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    let mut lines = text.split_inclusive(|&byte| byte == b'\n').peekable();
    let mut end = 0;
    std::iter::from_fn(move || {
        let line = lines.next()?;
        let start = end;
        end += line.len();
        let is_comment = line.trim_ascii_start().starts_with(b"#");
        let separator = line.iter().position(|byte| b"=:".contains(byte)).filter(|_| !is_comment);
        let Some(separator) = separator else {
            return Some(Entry { key: &[], value: trimmed(text, start..end), whole: start..end });
        };
        // A matrix may have a line for each row.
        while let Some(more) = lines.next_if(|line| has_only_numbers(line)) {
            end += more.len();
        }
        let key = &line[..separator];
        let key = key.strip_prefix(BYTE_ORDER_MARK).unwrap_or(key).trim_ascii();
        Some(Entry { key, value: trimmed(text, start + separator + 1..end), whole: start..end })
    })
}

fn has_only_numbers(line: &[u8]) -> bool {
    let is_in_number = |byte: &u8| byte.is_ascii_digit() || b"+-.eE \t\r\n".contains(byte);
    line.iter().all(is_in_number) && line.iter().any(u8::is_ascii_digit)
}

fn trimmed(text: &[u8], range: Range<usize>) -> Range<usize> {
    let value = text[range.clone()].trim_ascii_end();
    let end = range.start + value.len();
    end - value.trim_ascii_start().len()..end
}
