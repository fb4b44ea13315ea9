//! Notices when another program has written to a scan's files.

use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::time::SystemTime;

use crate::ReadOptions;
use crate::names::ScanFiles;

/// A scan's files as they were when last opened or saved.
#[derive(Clone, Debug)]
pub struct Saved {
    path: PathBuf,
    /// One for each file, or `None` where it did not exist.
    stamps: Vec<Option<Stamp>>,
    checksum: u32,
    options: ReadOptions,
    notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// Tells a replacement apart even if it was given the old file's time.
    #[cfg(unix)]
    inode: u64,
}

impl Saved {
    /// Notes the state of the files without reading them, so that a later change can be noticed. They
    /// need not exist.
    pub fn found(path: &Path) -> Self {
        let path = absolute(path).unwrap_or_else(|_| path.to_owned());
        Self {
            stamps: stamps(&path),
            path,
            checksum: 0,
            options: ReadOptions::default(),
            notes: Vec::new(),
        }
    }

    pub(crate) fn with_checksum(self, checksum: u32) -> Self {
        Self { checksum, ..self }
    }

    pub(crate) fn with_options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    pub(crate) fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    /// What the format could not hold, if it was just saved. Each can follow its name and a colon.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What must be given to read the same voxels again.
    pub fn options(&self) -> ReadOptions {
        self.options
    }

    /// The name that it was opened or saved by, made absolute.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The CRC-32 of its uncompressed contents.
    pub fn checksum(&self) -> u32 {
        self.checksum
    }

    /// Whether something has written to it since. A file that is gone has nothing left to lose, and
    /// does not count.
    pub fn changed_on_disk(&self) -> bool {
        let present = stamps(&self.path);
        present.iter().zip(&self.stamps).any(|(now, then)| now.is_some() && now != then)
    }
}

fn stamps(path: &Path) -> Vec<Option<Stamp>> {
    let stamp = |path: &Path| {
        fs::metadata(path).ok().map(|metadata| Stamp {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
        })
    };
    ScanFiles::of(path).paths().map(stamp).collect()
}
