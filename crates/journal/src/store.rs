//! A journal's bricks in memory, and the file that mirrors them.
//!
//! A gesture is appended and synced, and only then are the bricks that it replaces wiped, so the
//! file is whole at every moment and keeps nothing that was erased. When wiped bricks outweigh the
//! others, or after a save or a failure, the file is written afresh from memory.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::Layer;
use crate::format::{self, BrickKey, NOTES};
use crate::preamble::Preamble;

pub(crate) const EXTENSION: &str = "journal";

/// The file is not rewritten to reclaim fewer bytes than this.
const SLACK_BYTES: u64 = 1 << 20;

struct Brick {
    compressed: Vec<u8>,
    /// The number of the record that brought it.
    record: u64,
    /// Where it is in the file.
    offset: u64,
}

pub(crate) struct Store {
    pub preamble: Preamble,
    path: PathBuf,
    bricks: BTreeMap<BrickKey, Brick>,
    /// The total size of `bricks`.
    live_bytes: u64,
    /// Locked for as long as this viewer runs.
    file: Option<File>,
    /// Whether the file holds exactly `bricks`, so that the next record can be appended.
    is_file_current: bool,
}

impl Store {
    pub fn new(folder: &Path, preamble: Preamble) -> Self {
        let path =
            folder.join(format!("{:x}-{:016x}.{EXTENSION}", std::process::id(), fastrand::u64(..)));
        Self {
            preamble,
            path,
            bricks: BTreeMap::new(),
            live_bytes: 0,
            file: None,
            is_file_current: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bricks(&self) -> BTreeMap<BrickKey, &[u8]> {
        self.bricks.iter().map(|(key, brick)| (*key, brick.compressed.as_slice())).collect()
    }

    pub fn record(&mut self, record: u64, bricks: BTreeMap<BrickKey, Vec<u8>>) -> io::Result<()> {
        if bricks.is_empty() {
            return Ok(());
        }
        let keys: Vec<BrickKey> = bricks.keys().copied().collect();
        let mut replaced = Vec::new();
        let mut added_bytes = 0;
        for (key, compressed) in bricks {
            added_bytes += compressed.len() as u64;
            if let Some(old) = self.bricks.insert(key, Brick { compressed, record, offset: 0 }) {
                self.live_bytes -= old.compressed.len() as u64;
                replaced.push(old.offset..old.offset + old.compressed.len() as u64);
            }
        }
        self.live_bytes += added_bytes;
        // If anything below fails, the next record must write the file afresh.
        let was_file_current = std::mem::take(&mut self.is_file_current);
        let Some(mut file) = self.file.as_ref().filter(|_| was_file_current) else {
            return self.rewrite();
        };
        if file.seek(SeekFrom::End(0))? + added_bytes > 2 * self.live_bytes + SLACK_BYTES {
            return self.rewrite();
        }
        append(file, &mut self.bricks, &keys)?;
        file.sync_data()?;
        wipe(file, replaced)?;
        self.is_file_current = true;
        Ok(())
    }

    /// Drops one layer's bricks from records before number `end`.
    pub fn forget(&mut self, layer: Layer, end: u64) -> io::Result<()> {
        self.retain(|key, brick| key == NOTES || key.plane.layer() != layer || brick.record >= end)
    }

    pub fn forget_notes(&mut self) -> io::Result<()> {
        self.retain(|key, _| key != NOTES)
    }

    fn retain(&mut self, keeps: impl Fn(BrickKey, &Brick) -> bool) -> io::Result<()> {
        self.bricks.retain(|&key, brick| keeps(key, brick));
        self.live_bytes = self.bricks.values().map(|brick| brick.compressed.len() as u64).sum();
        self.write_afresh()
    }

    /// Replaces the whole file, as a change to the preamble requires.
    pub fn write_afresh(&mut self) -> io::Result<()> {
        // If the rewrite fails, the old file must go too, since it describes an earlier save.
        self.rewrite().inspect_err(|_| drop(self.remove()))
    }

    pub fn remove(&mut self) -> io::Result<()> {
        self.is_file_current = false;
        match self.file.take() {
            Some(_locked_until_removed) => fs::remove_file(&self.path),
            None => Ok(()),
        }
    }

    fn rewrite(&mut self) -> io::Result<()> {
        if self.bricks.is_empty() {
            return self.remove();
        }
        log::debug!("writing {} bricks to {}", self.bricks.len(), self.path.display());
        let staged = create_private(&self.path)?;
        let file = staged.try_clone()?;
        // Where the file system has no locks, a journal is still better than none.
        let _ = file.try_lock();
        format::write_preamble(&mut &file, &self.preamble)?;
        let keys: Vec<BrickKey> = self.bricks.keys().copied().collect();
        append(&file, &mut self.bricks, &keys)?;
        staged.commit()?;
        self.file = Some(file);
        self.is_file_current = true;
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.file.iter().for_each(unlock);
    }
}

/// Closing the file is not enough: a child process that another thread is starting inherits the
/// lock for a moment.
pub(crate) fn unlock(file: &File) {
    let _ = file.unlock();
}

fn create_private(path: &Path) -> io::Result<AtomicWriteFile> {
    let mut folder = DirBuilder::new();
    let mut file = AtomicWriteFile::options();
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    file.read(true).open(path)
}

fn append(
    file: &File,
    bricks: &mut BTreeMap<BrickKey, Brick>,
    keys: &[BrickKey],
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, file);
    format::write_entries(
        &mut out,
        keys.iter().map(|key| (*key, bricks[key].compressed.as_slice())),
    )?;
    let mut offset = out.stream_position()?;
    for key in keys {
        let brick = bricks.get_mut(key).expect("the keys are of these bricks");
        out.write_all(&brick.compressed)?;
        brick.offset = offset;
        offset += brick.compressed.len() as u64;
    }
    out.flush()
}

/// Overwrites these parts of the file with zeros.
fn wipe(mut file: &File, mut ranges: Vec<Range<u64>>) -> io::Result<()> {
    ranges.sort_unstable_by_key(|range| range.start);
    for run in ranges.chunk_by(|first, second| first.end == second.start) {
        let start = run[0].start;
        let end = run[run.len() - 1].end;
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut io::repeat(0).take(end - start), &mut file)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use voxcarve_io::Scan;
    use voxcarve_volume::{Encoding, Grid, Volume};

    use super::*;

    #[test]
    fn the_lock_ends_with_the_store_though_its_file_is_shared() {
        let folder = tempfile::tempdir().unwrap();
        let grid = Grid::with_spacing([1; 3], [1.0; 3]).unwrap();
        let scan = Scan::from_volume(&Volume::from_fn(grid, Encoding::U8, |_| 0.0));
        let mut store = Store::new(folder.path(), Preamble::new(&scan));
        store.record(0, [(NOTES, b"{}".to_vec())].into()).unwrap();
        let _inherited = store.file.as_ref().unwrap().try_clone().unwrap();
        assert!(crate::list(folder.path()).is_empty());
        drop(store);
        assert_eq!(crate::list(folder.path()).len(), 1);
    }
}
