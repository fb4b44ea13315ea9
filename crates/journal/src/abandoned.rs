//! Journals whose viewer is gone. A living viewer holds a lock on its own, which the system
//! releases however the viewer ends.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;
use voxcarve_io::NiftiFile;
use voxcarve_volume::Progress;

use crate::format::{read_preamble, read_records};
use crate::preamble::Preamble;
use crate::recovery::{Recovered, recover};
use crate::store::{EXTENSION, Store};
use crate::{Error, Plane};

/// Unsaved work that a crash left. While this is held, no other viewer is offered it.
#[derive(Debug)]
pub struct Abandoned {
    path: PathBuf,
    file: File,
    modified: SystemTime,
}

/// The abandoned journals of work that began on `scan` or was last saved to it, newest first.
pub fn find(folder: &Path, scan: &NiftiFile) -> Vec<Abandoned> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> = (paths.filter(|path| path.extension() == Some(EXTENSION.as_ref())))
        .filter_map(|path| Abandoned::claim(path, scan).ok().flatten())
        .collect();
    found.sort_by_key(|journal| Reverse(journal.modified));
    found
}

impl Abandoned {
    fn claim(path: PathBuf, scan: &NiftiFile) -> io::Result<Option<Self>> {
        let mut file = File::open(&path)?;
        let is_abandoned = read_preamble(&mut file)?.is_about(scan)
            && !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
            // A living viewer lets go of a file when it has put a new one in its place.
            && Handle::from_file(file.try_clone()?)? == Handle::from_path(&path)?;
        let modified = file.metadata()?.modified()?;
        Ok(is_abandoned.then_some(Self { path, file, modified }))
    }

    /// When its last gesture was made.
    pub fn modified(&self) -> SystemTime {
        self.modified
    }

    /// The work, relative to the scan that is open now. The journal stays until it is discarded.
    pub fn recover(&self, scan: &NiftiFile, progress: &Progress) -> Result<Recovered, Error> {
        let (preamble, records) = self.read()?;
        let contents = read_records(&records);
        let mut recovered = recover(&preamble, contents.bricks, scan, progress)?;
        recovered.warnings.extend(contents.warning);
        Ok(recovered)
    }

    fn read(&self) -> Result<(Preamble, Vec<u8>), Error> {
        let (mut file, mut records) = (&self.file, Vec::new());
        (file.rewind().and_then(|()| read_preamble(&mut file)))
            .and_then(|preamble| file.read_to_end(&mut records).map(|_| (preamble, records)))
            .map_err(|error| Error::Read(self.path.clone(), error))
    }

    /// Leaves just the labels, or just the frames, to be offered with `scan` again. The other layer
    /// has been recovered, and its old voxels must not outlive later edits.
    pub fn keep_one_layer(self, labels: bool, scan: &NiftiFile) -> Result<(), Error> {
        let (old, records) = self.read()?;
        let preamble = Preamble {
            scan: old.scan.filter(|_| !labels),
            labels: old.labels.filter(|_| labels),
            ..Preamble::new(scan, None)
        };
        let bricks = read_records(&records).bricks.into_iter();
        let kept = bricks.filter(|((plane, _), _)| (*plane == Plane::Labels) == labels);
        let mut store = Store::new(self.path.parent().unwrap_or(&self.path), preamble);
        let written = store.record(0, kept.map(|(key, bytes)| (key, bytes.to_vec())).collect());
        written.map_err(|error| Error::Write(store.path().into(), error))?;
        self.discard();
        Ok(())
    }

    /// Removes it. If that fails, it is offered again next time.
    pub fn discard(self) {
        let _ = fs::remove_file(&self.path);
    }
}
