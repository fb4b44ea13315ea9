//! Replacing both halves of a pair as one.
//!
//! A save counts as done once the image is renamed. Most saves leave the header as it is, and need
//! no second rename. A header that changes is first written whole beside its target, under a name
//! made from the new image's size and time. If the program dies before renaming it, the next to open
//! the pair finds it by that name and finishes; while the old image is in place, the name does not
//! match.
//!
//! Writers take turns through a lock. Readers may have no right to make one, so they open the pair
//! again if it was being replaced meanwhile.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use atomic_write_file::AtomicWriteFile;

use super::atomic::{follow_links, stage_for};
use super::lock::Lock;
use crate::names::ScanFiles;

/// The sole right to replace a pair's files.
pub(crate) struct LockedPair {
    header: PathBuf,
    image: PathBuf,
    _lock: Lock,
}

impl LockedPair {
    /// Waits for any other writer, and finishes a save that was cut off between its two renames.
    pub fn acquire(files: &ScanFiles) -> io::Result<Self> {
        let header = follow_links(&files.header)?;
        let pair = Self { _lock: Lock::acquire(&header)?, header, image: files.voxels().into() };
        pair.finish_interrupted_save()?;
        Ok(pair)
    }

    /// Commits a written image together with its header.
    pub fn commit(self, image: AtomicWriteFile, header_bytes: &[u8]) -> io::Result<()> {
        let old = fs::metadata(&self.header);
        let has_same_size = old.is_ok_and(|old| old.len() == header_bytes.len() as u64);
        if has_same_size && fs::read(&self.header)? == header_bytes {
            return image.commit();
        }
        image.sync_all()?;
        let waiting = waiting_header(&self.header, &image.metadata()?)?;
        let mut staged = stage_for(&waiting, &self.header)?;
        staged.write_all(header_bytes)?;
        staged.commit()?;
        if let Err(error) = image.commit() {
            // The failure may have come after the rename, in syncing the folder.
            self.finish_interrupted_save()?;
            let _ = fs::remove_file(&waiting);
            return Err(error);
        }
        fs::rename(waiting, &self.header)
    }

    fn finish_interrupted_save(&self) -> io::Result<()> {
        let Some(waiting) = find_waiting_header(&self.header, &self.image) else { return Ok(()) };
        log::info!("finishing an interrupted save of {}", self.header.display());
        fs::rename(waiting, &self.header)
    }
}

/// Whether these are a pair whose image has been replaced, and whose header has not yet.
pub(crate) fn is_half_replaced(files: &ScanFiles) -> bool {
    let Some(image) = &files.detached_voxels else { return false };
    follow_links(&files.header).is_ok_and(|header| find_waiting_header(&header, image).is_some())
}

fn find_waiting_header(header: &Path, image: &Path) -> Option<PathBuf> {
    let image = fs::metadata(image).ok()?;
    waiting_header(header, &image).ok().filter(|waiting| waiting.exists())
}

/// Where a new header waits until this image is in place.
fn waiting_header(header: &Path, image: &Metadata) -> io::Result<PathBuf> {
    let time = image.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(header.with_added_extension(format!("{:x}-{:x}.new", image.len(), time.as_nanos())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_waiting_header_is_taken_only_once_its_image_is_in_place() {
        let folder = tempfile::tempdir().unwrap();
        let [header, image, staged] =
            ["a.hdr", "a.img", "staged"].map(|name| folder.path().join(name));
        for (path, text) in [(&header, "old header"), (&image, "old"), (&staged, "new image")] {
            fs::write(path, text).unwrap();
        }
        let waiting = waiting_header(&header, &fs::metadata(&staged).unwrap()).unwrap();
        fs::write(&waiting, "new header").unwrap();

        LockedPair::acquire(&ScanFiles::of(&header)).unwrap();
        assert_eq!(fs::read_to_string(&header).unwrap(), "old header");
        fs::rename(staged, &image).unwrap();
        LockedPair::acquire(&ScanFiles::of(&header)).unwrap();
        assert_eq!(fs::read_to_string(&header).unwrap(), "new header");
        assert!(!waiting.exists());
    }
}
