//! The files that hold the voxels.

use std::path::{Path, PathBuf};

use super::invalid;
use super::lines::{Kind, Line, Lines};
use crate::disk::data::{DataFile, DataFormat, MAX_HEADER_BYTES};
use crate::disk::detached;
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};

/// The names that a header gives to its data files. It has none if its voxels follow it.
pub(super) fn data_names(lines: &Lines) -> Result<Vec<String>, Cause> {
    let Some(value) = lines.field("data file") else { return Ok(Vec::new()) };
    let words = Vec::from_iter(value.split_whitespace());
    let numbered = |pattern, numbers: [&str; 3]| {
        let [first, last, step] = numbers.map(|word| word.parse().ok());
        detached::numbered_names(pattern, [first?, last?, step?])
    };
    let names = match words[..] {
        [] => Vec::new(),
        ["LIST", ..] => {
            lines.all.iter().filter(|line| line.kind == Kind::ListedFile).map(Line::value).collect()
        }
        ["SKIPLIST", ..] => {
            let problem = "its data files are a SKIPLIST, which Voxcarve cannot read; join them \
                           with `unu save -f nrrd`";
            return Err(Cause::Unsupported(problem.into()));
        }
        [pattern, first, last, step] | [pattern, first, last, step, _] => {
            numbered(pattern, [first, last, step]).unwrap_or_else(|| Ok(vec![value.clone()]))?
        }
        _ => vec![value.clone()],
    };
    if names.is_empty() {
        return Err(invalid("its field \"data file\" names no file"));
    }
    Ok(names)
}

/// The names in the header at `path`, if there is such a header.
fn names_on_disk(path: &Path) -> Option<Vec<String>> {
    // Reading a pipe would use it up.
    if !path.is_file() {
        return None;
    }
    data_names(&Lines::read(&mut Stream::open_uncompressed(path).ok()?).ok()?).ok()
}

/// The data file that the header at `path` names, if it names just one.
pub(super) fn named_on_disk(path: &Path) -> Option<String> {
    let [name] = names_on_disk(path)?.try_into().ok()?;
    Some(name)
}

pub(super) fn files_on_disk(path: &Path) -> Vec<PathBuf> {
    names_on_disk(path).iter().flatten().map(|name| detached::find(path, name)).collect()
}

/// Opens the data that follow `line_skip` lines of a stream.
pub(super) fn open_data(
    mut stream: Stream,
    path: &Path,
    line_skip: u64,
    format: DataFormat,
) -> Result<DataFile> {
    let mut skipped = Vec::new();
    for _ in 0..line_skip {
        if stream.read_line(&mut skipped, MAX_HEADER_BYTES).at(path)? == 0 {
            let problem = "the file is truncated: it ends within the lines that are skipped";
            return Err(Cause::Unsupported(problem.into())).at(path);
        }
    }
    DataFile::open(stream, path, skipped, format)
}
