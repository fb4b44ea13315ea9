//! Headers that name the file of their voxels, as NRRD's and MetaImage's can.
//!
//! Whoever wrote a header chose that name, so a save does not trust it. A data file is replaced only
//! if it lies within the header's folder and is that header's own. In every other case the voxels go
//! to a new file beside the header, under a name that nothing has, and a note says where the old
//! voxels still are.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::atomic::{follow_links, resolve};
use super::data::Padding;
use super::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::names::{ScanFiles, format_named_by};

pub(crate) const MAX_DATA_FILES: i64 = 1 << 18;

/// Readers take a file name that starts with one of these for a keyword or for punctuation.
const KEYWORDS: [&str; 5] = ["LIST", "SKIPLIST", "LOCAL", "=", ":"];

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

/// Whether a header beside `header` names `data` too. Both names are free of links.
fn is_shared(header: &Path, data: &Path) -> bool {
    let Some(Ok(entries)) = header.parent().map(Path::read_dir) else { return false };
    entries.flatten().map(|entry| ScanFiles::of(&entry.path())).any(|other| {
        other.detached_voxels.is_some_and(|named| resolve(&named) == data)
            && other.header.exists()
            && resolve(&other.header) != header
    })
}

/// The files that a scan was read from, by names free of links.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpenedFiles {
    header: PathBuf,
    data: Vec<PathBuf>,
    /// Whether the scan has another size or type by now.
    is_rearranged: bool,
}

impl OpenedFiles {
    pub fn new(header: &Path, data: &[PathBuf]) -> Self {
        let data = data.iter().map(|path| resolve(path)).collect();
        Self { header: resolve(header), data, is_rearranged: false }
    }

    pub fn mark_rearranged(&mut self) {
        self.is_rearranged = true;
    }

    /// Empties `padding`. A data file that had some may serve another program too, and so is no
    /// longer the header's own just because it was opened.
    pub fn drop_padding(&mut self, padding: &mut Padding) {
        if std::mem::take(padding).has_contents() {
            self.data.clear();
        }
    }
}

/// The data files that a header names before it is saved over.
pub(crate) struct OldDataFiles<'a> {
    header: &'a Path,
    files: BTreeSet<PathBuf>,
}

impl<'a> OldDataFiles<'a> {
    pub fn named_by(header: &'a Path) -> Self {
        let files = format_named_by(header).map(|format| format.data_files(header));
        let files = files.iter().flatten().filter(|file| file.is_file());
        Self { header, files: files.map(|file| resolve(file)).collect() }
    }

    /// After the save, says which of them it did not replace. They may hold a face that it erased.
    pub fn note_if_left(&self) -> Option<String> {
        let present = Self::named_by(self.header).files;
        let mut left = self.files.difference(&present);
        let first = left.next()?.display();
        let place = match left.count() {
            0 => first.to_string(),
            more => format!("the {} files from {first} on", more + 1),
        };
        Some(format!("the old voxels are still in {place}, which it no longer uses"))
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
    /// scan came from. `ending` is that of a new data file, such as `raw.gz`.
    pub fn choose(
        header: &Path,
        named: Option<&str>,
        opened: &OpenedFiles,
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
            let was_opened = opened.data.contains(&resolved);
            let is_own = match was_opened {
                true => opened.header == target,
                false => is_new_name(name.trim_start_matches("./"), &stem, ending),
            };
            // If only values change, another header that shares the file still describes it.
            let is_patched = was_opened && !opened.is_rearranged;
            if is_own && (is_patched || !is_shared(&target, &resolved)) {
                return Ok(pair(name.to_owned(), data));
            }
        }
        let mut name = format!("{stem}.{ending}");
        let mut number = 1;
        // If the header is a link, a file beside the link would be found first.
        let is_taken = |name: &str| {
            [header, &target].iter().any(|it| it.with_file_name(name).symlink_metadata().is_ok())
        };
        while is_taken(&name) {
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

/// The header's name without its ending, and without the characters that have a special meaning in
/// a data file's name.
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
