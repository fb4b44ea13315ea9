//! The viewer's handle on its journal. Compressing and writing happen on a thread of their own.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;

use voxcarve_io::{NiftiFile, Saved};
use voxcarve_volume::{Progress, Texels};

use crate::format::{BrickKey, NOTES};
use crate::preamble::{LastSave, Preamble};
use crate::recovery::{Recovered, brick_bytes, recover};
use crate::store::Store;
use crate::{Error, Notes, Plane};

/// The new contents of some bricks of one plane.
#[derive(Clone, Debug)]
pub struct Bricks {
    /// The array that they belong to.
    pub plane: Plane,
    /// Their numbers in the scan's `BrickGrid`.
    pub bricks: Vec<u32>,
    /// Each brick's box in file order, end to end.
    pub texels: Texels,
}

/// The moment at which a save took its snapshot. The saving thread reports through it, so that the
/// journal never names a file's old contents for longer than it must.
pub struct Mark {
    records: u64,
    tasks: Sender<Option<Task>>,
}

impl Mark {
    /// The scan, as it was at this moment, is now in this file.
    pub fn scan_saved(&self, saved: &Saved) {
        let save = LastSave::of(saved);
        self.rebase(false, |preamble| preamble.scan = Some(save));
    }

    /// The labels, as they were at this moment, are those of this file, or with `None` empty.
    pub fn labels_saved(&self, saved: Option<&Saved>) {
        let save = saved.map(LastSave::of);
        self.rebase(true, |preamble| preamble.labels = save);
    }

    fn rebase(&self, labels: bool, name_file: impl FnOnce(&mut Preamble) + Send + 'static) {
        let records = self.records;
        // A journal that has stopped says so at its next record.
        let _ = self.tasks.send(Some(Box::new(move |writer| {
            name_file(&mut writer.store.preamble);
            writer.write(|store| store.forget(labels, records));
        })));
    }
}

/// Records unsaved work. Dropping it leaves the file, as a crash would; [`close`](Self::close)
/// removes it.
pub struct Journal {
    /// `None` ends the thread.
    tasks: Sender<Option<Task>>,
    thread: Option<thread::JoinHandle<()>>,
    records: AtomicU64,
    error: Arc<Mutex<Option<Error>>>,
}

type Task = Box<dyn FnOnce(&mut Writer) + Send>;

struct Writer {
    store: Store,
    scan: NiftiFile,
    error: Arc<Mutex<Option<Error>>>,
    is_failing: bool,
}

impl Journal {
    /// A journal of changes to `scan` and to the labels in a file, if there is one. Nothing is
    /// written to `folder` until the first record.
    pub fn start(folder: &Path, scan: &NiftiFile, labels: Option<&Saved>) -> Self {
        let (store, error) = (Store::new(folder, Preamble::new(scan, labels)), Arc::default());
        let mut writer =
            Writer { store, scan: scan.clone(), error: Arc::clone(&error), is_failing: false };
        let (tasks, inbox) = channel::<Option<Task>>();
        let thread = thread::spawn(move || {
            inbox.into_iter().map_while(|task| task).for_each(|task| task(&mut writer))
        });
        Self { tasks, thread: Some(thread), records: AtomicU64::new(0), error }
    }

    /// Records one gesture, undo or redo, which is recovered whole or not at all. Returns at once.
    pub fn record(&self, changes: Vec<Bricks>) {
        self.record_later(|| Some(changes));
    }

    /// As [`Self::record`], with the bricks fetched on the journal's thread. `None` records nothing.
    pub fn record_later(&self, fetch: impl FnOnce() -> Option<Vec<Bricks>> + Send + 'static) {
        let number = self.records.fetch_add(1, Relaxed);
        self.send(move |writer| match fetch().map(|changes| pack(&writer.scan, changes)) {
            Some(Some(bricks)) => writer.write(|store| store.record(number, bricks)),
            Some(None) => writer.report(Error::DoesNotFit),
            None => {}
        });
    }

    /// Replaces the notes. No save changes them.
    pub fn note(&self, notes: &Notes) {
        let json = serde_json::to_vec(notes).ok().filter(|_| *notes != Notes::default());
        self.send(|writer| match json {
            Some(json) => writer.write(|store| store.record(0, [(NOTES, json)].into())),
            None => writer.write(Store::forget_notes),
        });
    }

    /// Take this with the snapshot for a save.
    pub fn mark(&self) -> Mark {
        Mark { records: self.records.load(Relaxed), tasks: self.tasks.clone() }
    }

    /// A failure that the user has not been told of. One that keeps recurring is given once.
    pub fn take_error(&self) -> Option<Error> {
        self.error.lock().ok()?.take()
    }

    /// Waits for the records so far, and says whether they are all on disk.
    pub fn flush(&self) -> bool {
        self.ask(|writer| !writer.is_failing).unwrap_or(false)
    }

    /// The last save with every record applied, for when the editor's own voxels are lost. It works
    /// even if the journal's file could not be written.
    pub fn read_back(&self, progress: &Progress) -> Result<Recovered, Error> {
        let progress = progress.clone();
        self.ask(move |Writer { store, scan, .. }| {
            recover(&store.preamble, store.bricks(), scan, &progress)
        })?
    }

    /// Removes the journal: the work is saved, or the user has given it up.
    pub fn close(self) {
        self.send(|writer| writer.write(Store::remove));
    }

    fn send(&self, task: impl FnOnce(&mut Writer) + Send + 'static) {
        if self.tasks.send(Some(Box::new(task))).is_err()
            && let Ok(mut error) = self.error.lock()
        {
            *error = Some(Error::Stopped);
        }
    }

    fn ask<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Writer) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (reply, answer) = channel();
        self.send(move |writer| drop(reply.send(task(writer))));
        answer.recv().map_err(|_| Error::Stopped)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        let _ = self.tasks.send(None);
        let _ = self.thread.take().map(thread::JoinHandle::join);
    }
}

impl Writer {
    fn write(&mut self, write: impl FnOnce(&mut Store) -> io::Result<()>) {
        let written = write(&mut self.store);
        let was_failing = std::mem::replace(&mut self.is_failing, written.is_err());
        if let (Err(error), false) = (written, was_failing) {
            self.report(Error::Write(self.store.path().to_owned(), error));
        }
    }

    fn report(&self, error: Error) {
        if let Ok(mut slot) = self.error.lock() {
            *slot = Some(error);
        }
    }
}

/// Compresses each brick, unless they do not fit the scan.
fn pack(scan: &NiftiFile, changes: Vec<Bricks>) -> Option<BTreeMap<BrickKey, Vec<u8>>> {
    let mut packed = BTreeMap::new();
    for Bricks { plane, bricks, texels } in changes {
        let mut rest = texels.as_bytes();
        for brick in bricks {
            let bytes = rest.split_off(..brick_bytes(scan, (plane, brick))?)?;
            let mut compressed = lz4_flex::block::compress(bytes);
            compressed.shrink_to_fit();
            packed.insert((plane, brick), compressed);
        }
        rest.is_empty().then_some(())?;
    }
    Some(packed)
}
