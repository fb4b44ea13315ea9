//! Replacing a file in one step.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, absolute};

use atomic_write_file::AtomicWriteFile;

use crate::error::{At, Result};

const MAX_LINKS: usize = 40;

/// Writes a file that is whole or not there at all. A file that it replaces keeps its permissions,
/// and a symbolic link is followed.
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

/// A temporary file that replaces `path` when it is committed.
pub(crate) fn stage(path: &Path) -> io::Result<AtomicWriteFile> {
    let target = follow_links(path)?;
    check_replaceable(&target)?;
    AtomicWriteFile::open(target)
}

/// Refuses a folder, a device or a write-protected file, since a rename could replace even those.
pub(crate) fn check_replaceable(target: &Path) -> io::Result<()> {
    match fs::metadata(target) {
        Ok(old) if old.is_dir() => Err(io::Error::other("this is a folder, not a file")),
        Ok(old) if !old.is_file() => Err(io::Error::other("this is not a regular file")),
        Ok(_) => File::options().write(true).open(target).map(drop),
        Err(_) => Ok(()),
    }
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
