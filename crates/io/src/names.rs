//! Which format and which files a name stands for.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use same_file::is_same_file;

use crate::disk::atomic::resolve;
use crate::disk::gzip::without_gz;
use crate::formats::{DICOM, FORMATS, Format, TIFF};
use crate::holds_layers;

/// The one or two files of a scan. Two files are called a pair.
#[derive(Clone, Debug)]
pub(crate) struct ScanFiles {
    pub header: PathBuf,
    /// The file of the voxels, unless they follow the header in its file.
    pub detached_voxels: Option<PathBuf>,
}

impl ScanFiles {
    pub fn single(path: &Path) -> Self {
        Self { header: path.to_owned(), detached_voxels: None }
    }

    /// The files that `path` names, which need not exist.
    pub fn of(path: &Path) -> Self {
        format_named_by(path).map_or_else(|| Self::single(path), |format| format.files(path))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.header.as_path()].into_iter().chain(self.detached_voxels.as_deref())
    }

    /// One of these files that goes with a file outside them, and that file. For `a.img` these are
    /// `a.hdr` and `a.img.gz`, if both exist.
    pub fn half_of_another_pair(&self) -> Option<(PathBuf, PathBuf)> {
        self.paths().filter(|half| half.exists()).find_map(|half| {
            let is_outside = |file: &&Path| file.exists() && self.paths().all(|own| own != *file);
            Some((half.to_owned(), Self::of(half).paths().find(is_outside)?.to_owned()))
        })
    }

    /// The file that holds the voxels.
    pub fn voxels(&self) -> &Path {
        self.detached_voxels.as_ref().unwrap_or(&self.header)
    }
}

/// The longest of a format's endings that the file's name has, in any case.
fn ending_of(path: &Path, format: &dyn Format) -> Option<&'static str> {
    let name = path.file_name()?.as_encoded_bytes().to_ascii_lowercase();
    let has_ending = |ending: &&str| name.len() > ending.len() && name.ends_with(ending.as_bytes());
    format.endings().iter().copied().filter(has_ending).max_by_key(|ending| ending.len())
}

/// The format that has this name's ending: the longest, since `.seg.nrrd` ends in `.nrrd`.
pub(crate) fn format_named_by(path: &Path) -> Option<&'static dyn Format> {
    let named = FORMATS.iter().filter_map(|&format| Some((ending_of(path, format)?, format)));
    named.max_by_key(|(ending, _)| ending.len()).map(|(_, format)| format)
}

/// `None` unless the name has the ending of a format.
fn without_ending(path: &Path) -> Option<PathBuf> {
    let ending = ending_of(path, format_named_by(path)?)?;
    let mut path = path.to_owned();
    for _ in ending.matches('.') {
        path.set_extension("");
    }
    Some(path)
}

/// A scan's file name without its ending: `sub.01` for `scans/sub.01.nii.gz`.
pub fn scan_stem(path: impl AsRef<Path>) -> Option<OsString> {
    Some(without_ending(path.as_ref())?.file_name()?.to_owned())
}

/// What to call a scan: its stem, or else the whole name of its file or folder.
pub fn scan_name(path: &Path) -> OsString {
    // `.` and `..` have no name of their own.
    let own_name = || Some(path.file_name()?.to_owned());
    let resolved_name = || Some(path.canonicalize().ok()?.file_name()?.to_owned());
    scan_stem(path).or_else(own_name).or_else(resolved_name).unwrap_or_else(|| "scan".into())
}

/// Whether a file is DICOM by its ending or its first bytes, and is not named as a SEG.
pub fn is_dicom_image(path: &Path) -> bool {
    const MARK: Range<usize> = 128..132;
    if let Some(format) = format_named_by(path) {
        return format.name() == DICOM.name() && path.is_file();
    }
    let mut start = [0; MARK.end];
    let mut read_start = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    path.is_file() && read_start().is_ok() && start[MARK] == *b"DICM"
}

/// Whether a file has one of TIFF's endings.
pub fn is_tiff_name(path: &Path) -> bool {
    ending_of(path, TIFF).is_some()
}

/// Whether a label file is, by its name or its first bytes, one that can hold several layers.
pub fn is_segmentation_file(labels: &Path) -> bool {
    holds_layers(labels) || is_dicom_image(labels)
}

/// Whether a scan can be written under this name.
pub fn is_savable_name(path: &Path) -> bool {
    format_named_by(path).is_some_and(|format| format.writer().is_some()) && !path.is_dir()
}

/// The file name for an edited copy of a scan: its own or, if that cannot be written, `NAME.nii.gz`.
pub fn copy_name(path: &Path) -> PathBuf {
    match path.file_name() {
        Some(name) if is_savable_name(path) => name.into(),
        _ => PathBuf::from(scan_name(path)).with_added_extension("nii.gz"),
    }
}

/// Where a label file's names and colours are kept: `head.names.txt` for `head.nii.gz`.
pub fn label_names_path(labels: &Path) -> PathBuf {
    let stem = without_ending(labels).unwrap_or_else(|| without_gz(labels));
    stem.with_added_extension("names.txt")
}

/// The files that opening or saving `path` touches, each by a name free of links and `..`. They
/// need not exist yet.
pub fn resolved_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    ScanFiles::of(path.as_ref()).paths().map(resolve).collect()
}

/// A file that saving to `path` would replace: that one if it exists, or else the other half of
/// its pair.
pub fn file_replaced_by(path: &Path) -> Option<PathBuf> {
    let files = ScanFiles::of(path);
    [path].into_iter().chain(files.paths()).find(|file| file.exists()).map(Path::to_owned)
}

/// The one name that stands for a scan, whichever half of a pair is given: that of its header.
pub fn header_path(path: &Path) -> PathBuf {
    ScanFiles::of(path).header
}

/// Whether saving to `out` would replace `other`: under any name, either half if it is a pair, or a
/// slice if it is a folder.
pub fn overwrites(out: &Path, other: &Path) -> bool {
    let others = resolved_files(other);
    let replaces = |out: &Path, other: &Path| {
        out == other || are_hard_links(out, other) || is_slice_in(out, other)
    };
    resolved_files(out).iter().any(|out| others.iter().any(|other| replaces(out, other)))
}

/// Of the formats that folders are read in, only TIFF is written.
fn is_slice_in(file: &Path, folder: &Path) -> bool {
    is_tiff_name(file) && file.exists() && file.parent() == folder.canonicalize().ok().as_deref()
}

fn are_hard_links(first: &Path, second: &Path) -> bool {
    // Comparing files opens them, which would block on a pipe.
    first.is_file() && second.is_file() && is_same_file(first, second).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_pair_matches_the_name_given() {
        let expect = |name: &str, wanted: &[&str]| {
            let files = ScanFiles::of(name.as_ref());
            assert_eq!(Vec::from_iter(files.paths()), Vec::from_iter(wanted.iter().map(Path::new)));
        };
        expect("sub.01.nii.gz", &["sub.01.nii.gz"]);
        expect("sub.01.hdr", &["sub.01.hdr", "sub.01.img"]);
        expect("A.IMG.GZ", &["A.HDR.GZ", "A.IMG.GZ"]);
    }

    #[test]
    fn a_stem_keeps_its_dots() {
        assert_eq!(scan_stem("scans/sub.01.NII.gz"), Some("sub.01".into()));
        assert_eq!(scan_stem("scan.tar.gz"), None);
        assert_eq!(scan_stem(".nii.gz"), None);
        assert_eq!(label_names_path("a/sub.01.nii.gz".as_ref()), Path::new("a/sub.01.names.txt"));
    }
}
