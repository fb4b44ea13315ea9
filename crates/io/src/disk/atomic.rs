//! Replacing a file in one step.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, absolute};

use atomic_write_file::AtomicWriteFile;

use crate::error::{At, Result};

const MAX_LINKS: usize = 40;

/// Writes a file that is whole or not there at all. A file that it replaces keeps its owner and
/// access rights, and a symbolic link is followed.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let mut out = BufWriter::with_capacity(1 << 16, stage(path).at(path)?);
    write(&mut out).at(path)?;
    let staged = out.into_inner().map_err(|error| error.into_error()).at(path)?;
    staged.commit().at(path)
}

/// Says, before any work is done, if this file could not be written. It leaves nothing behind.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    stage(path.as_ref()).map(drop).at(path.as_ref())
}

/// A temporary file that replaces `path` when it is committed.
pub(crate) fn stage(path: &Path) -> io::Result<AtomicWriteFile> {
    let target = follow_links(path)?;
    stage_for(&target, &target)
}

/// A temporary file that is committed as `path`, and is fit to replace `target` in the same folder.
pub(super) fn stage_for(path: &Path, target: &Path) -> io::Result<AtomicWriteFile> {
    // On its way the file has a name that is this much longer, which the system may refuse.
    find(&path.with_added_extension("1234567"))?;
    let Some(old) = find(target)? else { return AtomicWriteFile::open(path) };
    // A rename could replace even these.
    if old.is_dir() {
        return Err(io::Error::other("this is a folder, not a file"));
    }
    if !old.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    File::options().write(true).open(target)?;
    stage_with_access_of(path, target, &old)
}

#[cfg(unix)]
fn stage_with_access_of(path: &Path, target: &Path, old: &Metadata) -> io::Result<AtomicWriteFile> {
    use std::os::unix::fs::OpenOptionsExt as _;

    use atomic_write_file::unix::OpenOptionsExt as _;

    let mut options = AtomicWriteFile::options();
    // Nobody else may open it before it has the old file's rights.
    options.mode(0o600).preserve_mode(false).preserve_owner(false);
    let staged = options.open(path)?;
    super::access::check_may_rename_over(target, old, staged.as_file())?;
    super::access::copy(target, old, staged.as_file())?;
    Ok(staged)
}

#[cfg(not(unix))]
fn stage_with_access_of(path: &Path, _: &Path, old: &Metadata) -> io::Result<AtomicWriteFile> {
    let staged = AtomicWriteFile::open(path)?;
    staged.set_permissions(old.permissions())?;
    Ok(staged)
}

/// `None` if there is no such file.
fn find(path: &Path) -> io::Result<Option<Metadata>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// As [`follow_links`], but gives `path` itself if its links cannot be followed.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    follow_links(path).unwrap_or_else(|_| path.to_owned())
}

/// The file that a write to `path` reaches, which may not exist yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Some(folder) = path.parent() else { return Ok(path) };
        let Some(name) = path.file_name() else { return Ok(path) };
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                io::Error::other(format!("the folder {} does not exist", folder.display()))
            }
            _ => error,
        })?;
        match folder.join(name).read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
