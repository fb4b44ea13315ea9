//! Which files hold a header's voxels.

use std::path::{Path, PathBuf};

use super::data::gzipped_instead;
use super::elements::Elements;
use super::fields::{DATA_FILE, Fields};
use crate::disk::data::MAX_HEADER_BYTES;
use crate::disk::detached::{self, numbered_names};
use crate::disk::stream::Stream;
use crate::error::{Cause, check_limit};

/// What `ElementDataFile` says.
pub(super) enum DataLocation {
    /// The voxels follow the header.
    Local,
    File(String),
    /// Lines after the header name files that each hold this many dimensions.
    List {
        rank: Option<usize>,
    },
    /// A pattern such as `slice%03d.raw`, and up to three numbers: the first, the last and the step.
    Numbered {
        pattern: String,
        numbers: Vec<i32>,
    },
}

impl DataLocation {
    pub fn of(fields: &Fields, header: &Path) -> Self {
        let value = fields.text(DATA_FILE).unwrap_or_default();
        let mut words = value.split_whitespace();
        if value.eq_ignore_ascii_case("LOCAL") {
            return Self::Local;
        }
        if words.next() == Some("LIST") {
            let rank = words.next().and_then(|word| word.trim_end_matches(['D', 'd']).parse().ok());
            return Self::List { rank };
        }
        if !value.contains('%') || detached::find(header, &value).is_file() {
            return Self::File(value.into_owned());
        }
        let mut pattern = value.as_ref();
        let mut numbers = Vec::new();
        while numbers.len() < 3
            && let Some((before, word)) = pattern.rsplit_once([' ', '\t'])
            && let Ok(number) = word.parse()
        {
            numbers.insert(0, number);
            pattern = before.trim_end();
        }
        Self::Numbered { pattern: pattern.to_owned(), numbers }
    }

    /// The data files in order, each of which holds an equal part. `stream` is just past the header.
    pub fn paths(
        &self,
        header: &Path,
        lengths: &[usize],
        stream: &mut Stream,
    ) -> Result<Vec<PathBuf>, Cause> {
        let last_axis = lengths.len() - 1;
        let (mut names, needed) = match self {
            Self::Local => return Ok(Vec::new()),
            Self::File(name) if name.is_empty() => {
                return Err(Cause::Header(format!("its {DATA_FILE} is empty")));
            }
            Self::File(name) => (vec![name.clone()], 1),
            Self::List { rank } => {
                let rank = rank.filter(|rank| (1..=lengths.len()).contains(rank));
                let outer = lengths[rank.unwrap_or(last_axis)..].iter();
                let needed = outer.fold(1, |count: usize, &length| count.saturating_mul(length));
                (read_list(stream, needed)?, needed)
            }
            Self::Numbered { pattern, numbers } => {
                (number_files(pattern, numbers, lengths[last_axis])?, lengths[last_axis])
            }
        };
        if names.len() < needed {
            let found = names.len();
            return Err(Cause::Header(format!("it needs {needed} data files, and names {found}")));
        }
        names.truncate(needed);
        Ok(names.iter().map(|name| detached::find(header, name)).collect())
    }
}

/// The header at `path` if there is one, and the stream that follows it.
fn read_on_disk(path: &Path) -> Option<(Fields, Stream)> {
    // Reading a pipe would use it up.
    let mut stream = path.is_file().then(|| Stream::open_uncompressed(path))?.ok()?;
    Some((Fields::read(&mut stream).ok()?, stream))
}

/// The one data file that a header on disk names, if it does.
pub(super) fn data_file_named_by(header: &Path) -> Option<String> {
    let (fields, _) = read_on_disk(header)?;
    match DataLocation::of(&fields, header) {
        DataLocation::File(name) => Some(name),
        _ => None,
    }
}

/// All the data files of a header on disk. `None` if it cannot be read.
pub(super) fn files_on_disk(header: &Path) -> Option<Vec<PathBuf>> {
    let (fields, mut stream) = read_on_disk(header)?;
    let lengths = Elements::parse(&fields).ok()?.lengths;
    let paths = DataLocation::of(&fields, header).paths(header, &lengths, &mut stream).ok()?;
    Some(paths.into_iter().map(|path| gzipped_instead(&path).unwrap_or(path)).collect())
}

fn read_list(stream: &mut Stream, needed: usize) -> Result<Vec<String>, Cause> {
    check_limit("data files", needed, detached::MAX_DATA_FILES as u64)?;
    let mut names = Vec::new();
    let mut lines = Vec::new();
    while names.len() < needed
        && let length @ 1.. = stream.read_line(&mut lines, MAX_HEADER_BYTES)?
    {
        let name = lines[lines.len() - length..].trim_ascii();
        names.extend((!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned()));
    }
    Ok(names)
}

fn number_files(pattern: &str, numbers: &[i32], count: usize) -> Result<Vec<String>, Cause> {
    let count = i32::try_from(count).unwrap_or(i32::MAX);
    let first = numbers.first().copied().unwrap_or(1);
    let last = numbers.get(1).copied().unwrap_or(first.saturating_add(count - 1));
    let step = numbers.get(2).copied().unwrap_or((last.saturating_sub(first) / count).max(1));
    numbered_names(pattern, [first, last, step]).unwrap_or_else(|| {
        Err(Cause::Header(format!("its {DATA_FILE} is no file, and no pattern like slice%03d.raw")))
    })
}
