//! The lines of a header, byte for byte.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::invalid;
use crate::disk::data::MAX_HEADER_BYTES;
use crate::disk::stream::Stream;
use crate::error::Cause;
use crate::metadata::readable_text;

/// Enough for 65,535 segments.
const MAX_LINES: usize = 1 << 20;

/// The format's fields, as they are usually spelled. Case and spaces do not matter.
const FIELDS: [&str; 30] = [
    "type",
    "dimension",
    "sizes",
    "encoding",
    "endian",
    "space",
    "space dimension",
    "space directions",
    "space origin",
    "space units",
    "measurement frame",
    "kinds",
    "spacings",
    "thicknesses",
    "axis mins",
    "axis maxs",
    "centerings",
    "labels",
    "units",
    "data file",
    "line skip",
    "byte skip",
    "block size",
    "content",
    "sample units",
    "number",
    "min",
    "max",
    "old min",
    "old max",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Magic,
    Comment,
    /// `name: value`, with one of [`FIELDS`].
    Field(&'static str),
    UnknownField,
    /// `key:=value`
    Pair,
    /// One of the names that follow `data file: LIST`.
    ListedFile,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(super) kind: Kind,
    bytes: Vec<u8>,
    value_start: usize,
    /// Empty for a new line, and for one that ended its file.
    ending: &'static str,
}

impl Line {
    fn new(kind: Kind, start: &str, value: &str) -> Self {
        Self { kind, bytes: [start, value].concat().into(), value_start: start.len(), ending: "" }
    }

    pub fn pair(key: &str, value: &str) -> Self {
        Self::new(Kind::Pair, &format!("{key}:="), &escaped(value))
    }

    /// `None` unless it is a comment, a field or a pair.
    fn classify(bytes: &[u8]) -> Option<(Kind, usize)> {
        if bytes.starts_with(b"#") {
            return Some((Kind::Comment, 1));
        }
        let colon = bytes.iter().position(|&byte| byte == b':')?;
        let pair = bytes.windows(2).position(|two| two == b":=");
        Some(match (field_named(&bytes[..colon]), pair) {
            (Some(name), _) if pair != Some(colon) => {
                let spaces = bytes[colon + 1..].iter().take_while(|&&byte| byte == b' ').count();
                (Kind::Field(name), colon + 1 + spaces)
            }
            (_, Some(pair)) => (Kind::Pair, pair + 2),
            (_, None) => (Kind::UnknownField, colon + 1),
        })
    }

    /// What precedes the value, without its punctuation.
    pub(super) fn name(&self) -> Cow<'_, str> {
        match self.kind {
            Kind::Field(name) => name.into(),
            Kind::Comment => "comment".into(),
            Kind::Pair => String::from_utf8_lossy(&self.bytes[..self.value_start - 2]),
            _ => String::from_utf8_lossy(&self.bytes[..self.value_start.saturating_sub(1)]),
        }
    }

    /// `None` unless it is a pair.
    pub fn key(&self) -> Option<Cow<'_, str>> {
        (self.kind == Kind::Pair).then(|| self.name())
    }

    pub fn value(&self) -> String {
        let value = String::from_utf8_lossy(&self.bytes[self.value_start..]);
        match self.kind {
            Kind::Pair => {
                Vec::from_iter(value.split("\\\\").map(|part| part.replace("\\n", "\n"))).join("\\")
            }
            _ => value.trim().to_owned(),
        }
    }

    /// Leaves its bytes alone if it has this value already.
    pub fn set_value(&mut self, value: &str) {
        if self.value() != value {
            let written = if self.kind == Kind::Pair { escaped(value) } else { value.into() };
            self.bytes.splice(self.value_start.., written.bytes());
        }
    }

    /// Gives a pair another key.
    pub fn set_key(&mut self, key: &str) {
        self.bytes.splice(..self.value_start - 2, key.bytes());
        self.value_start = key.len() + 2;
    }
}

fn field_named(name: &[u8]) -> Option<&'static str> {
    fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
        name.iter().filter(|&&byte| byte != b' ').map(u8::to_ascii_lowercase)
    }
    let name = if name.eq_ignore_ascii_case(b"centers") { b"centerings" } else { name };
    FIELDS.into_iter().find(|field| letters(field.as_bytes()).eq(letters(name)))
}

/// A pair's value, on one line.
fn escaped(value: &str) -> String {
    value.replace('\\', "\\\\").replace('\n', "\\n").replace(char::is_control, " ")
}

/// A header's lines, from its magic to the blank line that ends it.
#[derive(Clone, Debug)]
pub(crate) struct Lines {
    pub all: Vec<Line>,
    /// Empty if the file ended first, as a detached header may.
    pub(super) blank_line: Vec<u8>,
}

impl Lines {
    /// A header with no field yet.
    pub(super) fn new() -> Self {
        Self { all: vec![Line::new(Kind::Magic, "", "NRRD0004")], blank_line: Vec::new() }
    }

    pub(super) fn read(stream: &mut Stream) -> Result<Self, Cause> {
        match stream.peek()? {
            [] => return Err(Cause::Empty),
            start if start.starts_with(b"NRRD00") => {}
            // An editor's byte-order mark is not kept, as other programs refuse it.
            start if start.starts_with("\u{feff}NRRD00".as_bytes()) => {
                stream.read_up_to(&mut [0; 3])?;
            }
            _ => return Err(Cause::UnknownFormat),
        }
        let mut lines = Self { all: Vec::new(), blank_line: Vec::new() };
        let mut fields = BTreeSet::new();
        let mut is_in_list = false;
        let mut bytes = Vec::new();
        while let length @ 1.. = stream.read_line(&mut bytes, MAX_HEADER_BYTES)? {
            let whole = &bytes[bytes.len() - length..];
            if whole.trim_ascii().is_empty() {
                lines.blank_line = whole.to_vec();
                break;
            }
            let number = lines.all.len() + 1;
            if number > MAX_LINES {
                return Err(invalid(format!("it has more than {MAX_LINES} lines")));
            }
            let ending = match whole {
                [.., b'\r', b'\n'] => "\r\n",
                [.., b'\n'] => "\n",
                _ => "",
            };
            let text = &whole[..length - ending.len()];
            let (kind, value_start) = match Line::classify(text) {
                _ if number == 1 => (Kind::Magic, 0),
                _ if is_in_list => (Kind::ListedFile, 0),
                Some(found) => found,
                None if ending.is_empty() => return Err(Cause::TruncatedHeader),
                None => {
                    let start = readable_text(&text[..text.len().min(40)]);
                    return Err(invalid(format!("line {number}, \"{start}\", is not a field")));
                }
            };
            let line = Line { kind, bytes: text.to_vec(), value_start, ending };
            if let Kind::Field(name) = kind {
                if !fields.insert(name) {
                    return Err(invalid(format!("it has the field \"{name}\" twice")));
                }
                is_in_list = name == "data file" && line.value().split(' ').next() == Some("LIST");
            }
            lines.all.push(line);
        }
        if !lines.blank_line.ends_with(b"\n") && !fields.contains("data file") {
            return Err(Cause::TruncatedHeader);
        }
        Ok(lines)
    }

    /// The ending that new lines get.
    pub(super) fn ending(&self) -> &'static str {
        if self.all[0].ending == "\r\n" { "\r\n" } else { "\n" }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (index, line) in self.all.iter().enumerate() {
            let is_last = index + 1 == self.all.len() && self.blank_line.is_empty();
            let is_ended = !line.ending.is_empty() || is_last;
            bytes.extend(&line.bytes);
            bytes.extend(if is_ended { line.ending } else { self.ending() }.bytes());
        }
        bytes.extend(&self.blank_line);
        bytes
    }

    /// Ends the header with a blank line, unless it has one.
    pub(super) fn end_with_blank_line(&mut self) {
        if !self.blank_line.ends_with(b"\n") {
            self.blank_line = self.ending().into();
        }
    }

    pub(super) fn field(&self, name: &'static str) -> Option<String> {
        self.all.iter().find(|line| line.kind == Kind::Field(name)).map(Line::value)
    }

    pub(super) fn required(&self, name: &'static str) -> Result<String, Cause> {
        self.field(name).ok_or_else(|| invalid(format!("it lacks the field \"{name}\"")))
    }

    /// A new field goes after the others, as some must follow `dimension` and `space`.
    pub(super) fn set_field(&mut self, name: &'static str, value: &str) {
        if let Some(line) = self.all.iter_mut().find(|line| line.kind == Kind::Field(name)) {
            return line.set_value(value);
        }
        let is_before = |line: &Line| match line.kind {
            // A list of files follows this one.
            Kind::Field("data file") => false,
            kind => matches!(kind, Kind::Magic | Kind::Field(_)),
        };
        let place = self.all.iter().rposition(is_before).map_or(0, |last| last + 1);
        let mut line = Line::new(Kind::Field(name), &format!("{name}: "), value);
        line.ending = self.ending();
        self.all.insert(place, line);
    }

    pub(super) fn remove_fields(&mut self, names: &[&str]) {
        self.all.retain(|line| !matches!(line.kind, Kind::Field(name) if names.contains(&name)));
    }

    /// Raises the magic to the first version that has a space, and keys with values.
    pub(crate) fn require_version_4(&mut self) {
        if self.all[0].value().as_str() < "NRRD0004" {
            self.all[0].set_value("NRRD0004");
        }
    }

    /// The value of a key. As in Teem, the last of several counts.
    pub fn value_of(&self, key: &str) -> Option<String> {
        self.all.iter().rfind(|line| line.key().as_deref() == Some(key)).map(Line::value)
    }

    pub fn set_value_of(&mut self, key: &str, value: &str) {
        match self.all.iter_mut().rfind(|line| line.key().as_deref() == Some(key)) {
            Some(line) => line.set_value(value),
            None => self.add_pairs(self.all.len(), vec![Line::pair(key, value)]),
        }
    }

    /// Inserts pairs before line `place`, or before a list of files if that comes sooner.
    pub fn add_pairs(&mut self, place: usize, mut pairs: Vec<Line>) {
        let listed = self.all.iter().position(|line| line.kind == Kind::ListedFile);
        let place = listed.map_or(place, |first| place.min(first - 1));
        pairs.iter_mut().for_each(|pair| pair.ending = self.ending());
        self.all.splice(place..place, pairs);
    }
}
