use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::time::SystemTime;

use super::names::Parts;

/// A volume's files as they were when last opened or saved.
#[derive(Clone, Debug)]
pub struct Saved {
    path: PathBuf,
    stamps: Vec<Option<Stamp>>,
    pub(super) checksum: u32,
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
    pub(super) fn now(path: &Path, checksum: u32) -> Self {
        let path = absolute(path).unwrap_or_else(|_| path.to_owned());
        Self { stamps: stamps(&path), path, checksum }
    }

    /// The files as they are now, unread, to notice a later change by. They need not exist.
    pub fn found(path: &Path) -> Self {
        Self::now(path, 0)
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
        stamps(&self.path).iter().zip(&self.stamps).any(|(now, then)| now.is_some() && now != then)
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
    Parts::of(path).paths().map(stamp).collect()
}
