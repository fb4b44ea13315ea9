//! Headers that name the file of their voxels, as NRRD's and MetaImage's can.
//!
//! Whoever wrote a header chose that name, so a save does not trust it. A data file is replaced only
//! if it lies within the header's folder and is that header's own. In every other case the voxels go
//! to a new file beside the header, under a name that nothing has.

use std::io;
use std::path::{Path, PathBuf};

use super::atomic::follow_links;
use super::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(crate) const MAX_DATA_FILES: i64 = 1 << 18;

/// What a header's field may start with to mean something other than a file.
const KEYWORDS: [&str; 3] = ["LIST", "SKIPLIST", "LOCAL"];

/// The file that a header means by `name`.
pub(crate) fn find(header: &Path, name: &str) -> PathBuf {
    let beside = |header: &Path| header.parent().unwrap_or("".as_ref()).join(name);
    let beside_name = beside(header);
    match follow_links(header) {
        Ok(target) if header.is_symlink() && !beside_name.exists() => beside(&target),
        _ => beside_name,
    }
}

/// Opens a header's data file, uncompressed. A device or a pipe is refused, as it may never end.
pub(crate) fn open(header: &Path, data: &Path) -> Result<Stream> {
    if !data.exists() {
        return Err(Cause::MissingHalf(data.to_owned())).at(header);
    }
    if !data.is_file() {
        let problem = format!("its data file, {}, is not a regular file", data.display());
        return Err(Cause::Header(problem)).at(header);
    }
    Stream::open_uncompressed(data).at(data)
}

/// The files that a header stands for, given the one data file that it names on disk now, if any.
/// One outside its folder is left out, as no save touches it.
pub(crate) fn files(header: &Path, named: Option<&str>) -> ScanFiles {
    let data = named.map(|name| find(header, name));
    let detached_voxels = data.filter(|data| data.is_file() && is_within_folder(header, data));
    ScanFiles { header: header.to_owned(), detached_voxels }
}

fn is_within_folder(header: &Path, data: &Path) -> bool {
    let (Ok(header), Ok(data)) = (follow_links(header), follow_links(data)) else { return false };
    data != header && header.parent().is_some_and(|folder| data.starts_with(folder))
}

/// The files that a scan was read from, by names free of links.
#[derive(Clone, Debug)]
pub(crate) struct OpenedFiles {
    header: PathBuf,
    data: Vec<PathBuf>,
}

impl OpenedFiles {
    pub fn new<'a>(header: &Path, data: impl IntoIterator<Item = &'a Path>) -> Self {
        let resolve = |path: &Path| follow_links(path).unwrap_or_else(|_| path.to_owned());
        Self { header: resolve(header), data: data.into_iter().map(resolve).collect() }
    }
}

/// Where a save puts a header and its voxels.
pub(crate) struct Destination {
    /// A pair, to be replaced through [`LockedPair`](super::pair::LockedPair).
    pub files: ScanFiles,
    /// What the header must call its data file.
    pub name: String,
}

impl Destination {
    /// `named` is the one data file that `header` names on disk now, if any. `opened` is where the
    /// scan came from, if it is saved with the header and the encoding that it had. `ending` is that
    /// of a new data file, such as `raw.gz`.
    pub fn choose(
        header: &Path,
        named: Option<&str>,
        opened: Option<&OpenedFiles>,
        ending: &str,
    ) -> io::Result<Self> {
        let target = follow_links(header)?;
        let stem = data_stem(&target);
        let pair = |name: String, data: PathBuf| {
            let files = ScanFiles { header: header.to_owned(), detached_voxels: Some(data) };
            Self { files, name }
        };
        if let (Some(name), Some(data)) = (named, files(header, named).detached_voxels) {
            let resolved = follow_links(&data)?;
            let is_own = match opened.filter(|opened| opened.data.contains(&resolved)) {
                Some(opened) => opened.header == target,
                None => is_new_name(name.trim_start_matches("./"), &stem, ending),
            };
            if is_own {
                return Ok(pair(name.to_owned(), data));
            }
        }
        let mut name = format!("{stem}.{ending}");
        let mut number = 1;
        while target.with_file_name(&name).symlink_metadata().is_ok() {
            number += 1;
            name = format!("{stem}.{number}.{ending}");
        }
        let data = target.with_file_name(&name);
        let starts_as = |keyword: &&str| name.to_ascii_uppercase().starts_with(keyword);
        if KEYWORDS.iter().any(starts_as) {
            name.insert_str(0, "./");
        }
        Ok(pair(name, data))
    }
}

/// The header's name without its ending, and without what its field would read as more than a name.
fn data_stem(header: &Path) -> String {
    let stem = header.file_stem().unwrap_or_default().to_string_lossy();
    stem.trim_start().replace(|character: char| character.is_control() || character == '%', "_")
}

/// Whether it is `STEM.ENDING` or `STEM.NUMBER.ENDING`.
fn is_new_name(name: &str, stem: &str, ending: &str) -> bool {
    let middle = name.strip_prefix(stem).and_then(|rest| rest.strip_suffix(ending));
    middle.is_some_and(|middle| {
        let number = middle.strip_prefix('.').and_then(|rest| rest.strip_suffix('.'));
        middle == "." || number.is_some_and(|number| number.parse::<u32>().is_ok())
    })
}

/// The names that a pattern such as `slice%03d.raw` gives to the numbers from `first` to `last`.
/// `None` unless it has one such place for a number.
pub(crate) fn numbered_names(
    pattern: &str,
    [first, last, step]: [i32; 3],
) -> Option<Result<Vec<String>, Cause>> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once(['d', 'i', 'u'])?;
    let has_zeros = width.starts_with(['0', '.']);
    let width = width.trim_start_matches('.');
    let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
    let [first, last, step] = [first, last, step].map(i64::from);
    let steps = (last - first).checked_div(step).filter(|_| (last - first).signum() * step >= 0);
    let Some(steps) = steps.filter(|&steps| steps < MAX_DATA_FILES && pattern.len() < 1024) else {
        let numbers = format!("from {first} to {last} in steps of {step}");
        let problem =
            format!("it numbers its data files {numbers}, and 1 to {MAX_DATA_FILES} are allowed");
        return Some(Err(Cause::Header(problem)));
    };
    let name = |index: i64| match first + index * step {
        number if has_zeros => format!("{before}{number:0width$}{after}"),
        number => format!("{before}{number:width$}{after}"),
    };
    Some(Ok((0..=steps).map(name).collect()))
}
