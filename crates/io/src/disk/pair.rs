//! Replacing both halves of a pair as one.
//!
//! A save counts as done once the image is renamed. Most saves leave the header as it is, and need
//! no second rename. A header that changes is first written whole beside its target, under a name made from the
//! new image's size and time. If the program dies before renaming it, the next to open the pair
//! finds it by that name and finishes; while the old image is in place, the name does not match.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use atomic_write_file::AtomicWriteFile;

use super::atomic::follow_links;
use crate::names::ScanFiles;

/// Commits a written image together with its header.
pub(crate) fn commit(
    files: &ScanFiles,
    image: AtomicWriteFile,
    header_bytes: &[u8],
) -> io::Result<()> {
    let header = follow_links(&files.header)?;
    let old = fs::metadata(&header).ok();
    let has_same_size = old.as_ref().is_some_and(|old| old.len() == header_bytes.len() as u64);
    if has_same_size && fs::read(&header)? == header_bytes {
        return image.commit();
    }
    image.sync_all()?;
    let waiting = waiting_header(&header, &image.metadata()?)?;
    let mut staged = AtomicWriteFile::open(&waiting)?;
    if let Some(old) = old {
        staged.set_permissions(old.permissions())?;
    }
    staged.write_all(header_bytes)?;
    staged.commit()?;
    if let Err(error) = image.commit() {
        // The failure may have come after the rename, in syncing the folder.
        finish_interrupted_save(&header, files.voxels())?;
        let _ = fs::remove_file(&waiting);
        return Err(error);
    }
    fs::rename(waiting, header)
}

/// Finishes a save of this pair that was cut off between its two renames, if there was one.
pub(crate) fn finish_interrupted_save(header: &Path, image: &Path) -> io::Result<()> {
    let Ok(header) = follow_links(header) else { return Ok(()) };
    let Ok(image) = fs::metadata(image) else { return Ok(()) };
    let waiting = waiting_header(&header, &image)?;
    if !waiting.exists() {
        return Ok(());
    }
    log::info!("finishing an interrupted save of {}", header.display());
    fs::rename(waiting, header)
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

        finish_interrupted_save(&header, &image).unwrap();
        assert_eq!(fs::read_to_string(&header).unwrap(), "old header");
        fs::rename(staged, &image).unwrap();
        finish_interrupted_save(&header, &image).unwrap();
        assert_eq!(fs::read_to_string(&header).unwrap(), "new header");
        assert!(!waiting.exists());
    }
}
