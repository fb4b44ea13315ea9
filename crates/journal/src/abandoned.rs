//! Journals whose viewer is gone. A running viewer holds a lock on its own, which the system
//! releases however the viewer ends.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;
use voxcarve_io::{ReadOptions, Scan};
use voxcarve_volume::Progress;

use crate::format::{BrickKey, NOTES, read_preamble, read_records};
use crate::preamble::Preamble;
use crate::recovery::{Recovered, recover};
use crate::store::{EXTENSION, Store, unlock};
use crate::{Error, Layer, Notes};

/// Unsaved work that a crash left. While this is held, no other viewer is offered it.
#[derive(Debug)]
pub struct Abandoned {
    path: PathBuf,
    file: File,
    /// `None` if the file is damaged, or from a later version.
    preamble: Option<Preamble>,
    modified: SystemTime,
    bytes: u64,
}

/// The abandoned journals of work that began on `scan` or was last saved to it. Those that match
/// its path come before those that match only its checksum. Within each group the newest are first.
pub fn find(folder: &Path, scan: &Scan) -> Vec<Abandoned> {
    let mut found = claim_all(folder, |preamble| preamble.is_some_and(|it| it.is_about(scan)));
    found.sort_by_key(|journal| !journal.names(scan));
    found
}

/// Every abandoned journal, newest first.
pub fn list(folder: &Path) -> Vec<Abandoned> {
    claim_all(folder, |_| true)
}

fn claim_all(folder: &Path, is_wanted: impl Fn(Option<&Preamble>) -> bool) -> Vec<Abandoned> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension() != Some(EXTENSION.as_ref()) {
            continue;
        }
        match Abandoned::claim(&path, &is_wanted) {
            Ok(abandoned) => found.extend(abandoned),
            Err(error) => log::info!("ignoring the journal {}: {error}", path.display()),
        }
    }
    found.sort_by_key(|journal| Reverse(journal.modified));
    found
}

impl Abandoned {
    /// Locks the journal at `path`, if it is wanted and no viewer has it.
    fn claim(
        path: &Path,
        is_wanted: impl Fn(Option<&Preamble>) -> bool,
    ) -> io::Result<Option<Self>> {
        let mut file = File::open(path)?;
        let preamble = read_preamble(&mut file)
            .inspect_err(|error| log::info!("{} cannot be read: {error}", path.display()))
            .ok();
        if !is_wanted(preamble.as_ref()) {
            return Ok(None);
        }
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }
        // A running viewer also unlocks a file when it has put a new one in its place.
        if Handle::from_file(file.try_clone()?)? != Handle::from_path(path)? {
            return Ok(None);
        }
        log::info!("found the abandoned journal {}", path.display());
        let metadata = file.metadata()?;
        let modified = metadata.modified()?;
        Ok(Some(Self { path: path.to_owned(), file, preamble, modified, bytes: metadata.len() }))
    }

    /// The journal's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The size of that file.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// When its last gesture was made.
    pub fn modified(&self) -> SystemTime {
        self.modified
    }

    /// Whether this version can tell what it holds.
    pub fn is_readable(&self) -> bool {
        self.preamble.is_some()
    }

    /// The scan to open to be offered this work. `None` for the demo, or if it is not readable.
    pub fn scan(&self) -> Option<&Path> {
        self.preamble.as_ref()?.scan_to_open()
    }

    /// How that scan is to be read.
    pub fn scan_options(&self) -> ReadOptions {
        self.preamble.as_ref().map(|preamble| preamble.opened_options).unwrap_or_default()
    }

    /// The label files that the work was done on.
    pub fn label_files(&self) -> impl Iterator<Item = &Path> {
        self.preamble.iter().flat_map(|it| it.label_layers.values()).map(|save| save.name.path())
    }

    /// What to call the scan in a list.
    pub fn title(&self) -> String {
        match self.scan() {
            Some(path) if let Some(series) = self.scan_options().series => {
                format!("{}, series {series}", path.display())
            }
            Some(path) => path.display().to_string(),
            None if self.is_readable() => "The demo phantom".to_owned(),
            None => "Unknown: the journal is damaged, or from a later version".to_owned(),
        }
    }

    /// Whether it refers to this scan by the path that the scan has now.
    pub fn names(&self, scan: &Scan) -> bool {
        self.preamble.as_ref().is_some_and(|preamble| preamble.names(scan))
    }

    /// The work, relative to the scan that is open now. The journal stays until it is discarded.
    pub fn recover(&self, scan: &Scan, progress: &Progress) -> Result<Recovered, Error> {
        let (preamble, records) = self.read()?;
        let contents = read_records(&records);
        let mut recovered =
            recover(&preamble, contents.bricks, scan, progress).inspect_err(|error| {
                log::info!("could not recover {}: {error}", self.path.display())
            })?;
        recovered.warnings.extend(contents.warning);
        log::info!("recovered {}, with warnings {:?}", self.path.display(), recovered.warnings);
        Ok(recovered)
    }

    /// The preamble, and the bytes of the records after it.
    fn read(&self) -> Result<(Preamble, Vec<u8>), Error> {
        let read = |mut file: &File| {
            file.rewind()?;
            let preamble = read_preamble(&mut file)?;
            let mut records = Vec::new();
            file.read_to_end(&mut records)?;
            Ok((preamble, records))
        };
        read(&self.file).map_err(|error| Error::Read(self.path.clone(), error))
    }

    /// Leaves only these layers in the journal, to be offered with `scan` again. The others have been
    /// recovered, and their old voxels must not outlive later edits.
    pub fn keep_layers(self, layers: &[Layer], scan: &Scan) -> Result<(), Error> {
        let (old, records) = self.read()?;
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut store = Store::new(folder, old.for_layers(layers, scan));
        let kept = bricks_of_layers(&records, layers);
        store.record(0, kept).map_err(|error| Error::Write(store.path().into(), error))?;
        self.discard()
    }

    /// Removes it. If that fails, it is offered again next time.
    pub fn discard(self) -> Result<(), Error> {
        fs::remove_file(&self.path).map_err(|error| Error::Remove(self.path.clone(), error))
    }
}

/// The latest bricks of these layers, with their notes.
fn bricks_of_layers(records: &[u8], layers: &[Layer]) -> BTreeMap<BrickKey, Vec<u8>> {
    let mut bricks = read_records(records).bricks;
    let notes = bricks.remove(&NOTES).and_then(|json| Notes::from_json(json).ok());
    bricks.retain(|key, _| layers.contains(&key.plane.layer()));
    let mut kept = BTreeMap::from_iter(bricks.iter().map(|(key, brick)| (*key, brick.to_vec())));
    if let Some(mut notes) = notes {
        notes.layers.retain(|layer| layers.contains(&Layer::Labels(layer.number)));
        let has_names = notes.layers.iter().any(|layer| layer.label_names.is_some());
        if has_names || !kept.is_empty() {
            kept.extend(serde_json::to_vec(&notes).map(|json| (NOTES, json)));
        }
    }
    kept
}

impl Drop for Abandoned {
    fn drop(&mut self) {
        unlock(&self.file);
    }
}
