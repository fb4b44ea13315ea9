//! A lock between programs, held on an empty file beside the one that it guards.
//!
//! The guarded file cannot hold the lock itself, since a save replaces it and it may not exist yet.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// The system releases it however the program ends. A file that is left behind does no harm.
pub(super) struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Lock {
    /// Waits until no other thread or program holds the lock of `guarded`.
    pub fn acquire(guarded: &Path) -> io::Result<Self> {
        let path = guarded.with_added_extension("lock");
        loop {
            let writable = File::options().read(true).append(true).create(true).open(&path);
            // Another user's file can be locked too.
            let file = writable.or_else(|refusal| File::open(&path).map_err(|_| refusal))?;
            if let Err(error) = file.lock() {
                log::info!("going on without a lock on {}: {error}", path.display());
            }
            // The last holder has removed its file, and a newcomer may have made another.
            let file = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|present| present == file) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
