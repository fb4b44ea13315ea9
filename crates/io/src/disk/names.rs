//! Which files a name stands for.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use same_file::is_same_file;

use super::atomic::follow_links;

/// The one or two files of a volume.
#[derive(Clone, Debug)]
pub(crate) struct Parts {
    pub header: PathBuf,
    /// The `.img` of a pair.
    pub image: Option<PathBuf>,
}

impl Parts {
    /// The files that `path` names. The other half of a pair that exists may differ from it in
    /// compression and case; that of a new pair matches it.
    pub fn of(path: &Path) -> Self {
        let plain = without_gz(path);
        let extension = plain.extension().and_then(OsStr::to_str).unwrap_or_default();
        let (other, names_header) = match extension.to_ascii_lowercase().as_str() {
            "hdr" => ("img", true),
            "img" => ("hdr", false),
            _ => return Self { header: path.to_owned(), image: None },
        };
        let mut cases = [other.to_owned(), other.to_ascii_uppercase()];
        if extension.bytes().all(|letter| letter.is_ascii_uppercase()) {
            cases.reverse();
        }
        let own_gz = path.extension().filter(|_| is_gz(path)).unwrap_or_default();
        let gzs = [own_gz, "".as_ref(), "gz".as_ref(), "GZ".as_ref()];
        let sibling = |case: &str, gz| plain.with_extension(case).with_added_extension(gz);
        let other = (gzs.iter().flat_map(|gz| cases.iter().map(move |case| sibling(case, gz))))
            .find(|other| other.exists() && path.exists())
            .unwrap_or_else(|| sibling(&cases[0], &own_gz));
        let [header, image] =
            if names_header { [path.into(), other] } else { [other, path.into()] };
        Self { header, image: Some(image) }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.header.as_path()].into_iter().chain(self.image.as_deref())
    }

    /// The file that holds the voxels.
    pub fn voxels(&self) -> &Path {
        self.image.as_ref().unwrap_or(&self.header)
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub(super) fn is_gz(path: &Path) -> bool {
    has_extension(path, "gz")
}

fn without_gz(path: &Path) -> PathBuf {
    if is_gz(path) { path.with_extension("") } else { path.to_owned() }
}

/// Whether a volume can be saved under this name.
pub(super) fn is_nifti_name(path: impl AsRef<Path>) -> bool {
    let plain = without_gz(path.as_ref());
    ["nii", "hdr", "img"].iter().any(|extension| has_extension(&plain, extension))
}

/// A volume's file name without its extensions: `sub.01` for `scans/sub.01.nii.gz`.
pub fn nifti_stem(path: impl AsRef<Path>) -> Option<OsString> {
    let plain = is_nifti_name(&path).then(|| without_gz(path.as_ref()))?;
    Some(plain.file_stem()?.to_owned())
}

/// Where a label file's names and colours are kept: `head.names.txt` for `head.nii.gz`.
pub fn label_names_path(labels: &Path) -> PathBuf {
    let plain = without_gz(labels);
    if is_nifti_name(labels) { plain.with_extension("") } else { plain }
        .with_added_extension("names.txt")
}

/// The files that opening or saving `path` touches, each by a name free of links and `..`. They
/// need not exist yet.
pub fn resolved_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let resolve = |path: &Path| follow_links(path).unwrap_or_else(|_| path.to_owned());
    Parts::of(path.as_ref()).paths().map(resolve).collect()
}

/// Whether saving to `out` would replace `other`: under any name, or either half if it is a pair.
pub fn overwrites(out: &Path, other: &Path) -> bool {
    let others = resolved_files(other);
    resolved_files(out).iter().any(|out| {
        // Comparing files opens them, which would block on a pipe.
        let is_link = |other: &Path| {
            out.is_file() && other.is_file() && is_same_file(out, other).unwrap_or(false)
        };
        others.iter().any(|other| out == other || is_link(other))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_pair_matches_the_name_given() {
        let halves = |name: &str| Parts::of(name.as_ref()).paths().map(Path::to_owned).collect();
        let expect = |name, wanted: &[&str]| {
            let found: Vec<PathBuf> = halves(name);
            assert_eq!(found, wanted.iter().map(PathBuf::from).collect::<Vec<_>>());
        };
        expect("sub.01.nii.gz", &["sub.01.nii.gz"]);
        expect("sub.01.hdr", &["sub.01.hdr", "sub.01.img"]);
        expect("A.IMG.GZ", &["A.HDR.GZ", "A.IMG.GZ"]);
    }

    #[test]
    fn a_stem_keeps_its_dots() {
        assert_eq!(nifti_stem("scans/sub.01.NII.gz"), Some("sub.01".into()));
        assert_eq!(nifti_stem("scan.tar.gz"), None);
        assert_eq!(label_names_path("a/sub.01.nii.gz".as_ref()), Path::new("a/sub.01.names.txt"));
    }
}
