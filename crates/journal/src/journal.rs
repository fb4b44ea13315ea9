//! The viewer's handle on its journal. Compressing and writing happen on a thread of their own.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread;

use voxcarve_io::{LabelNumbers, Saved, Scan};
use voxcarve_volume::{Progress, Texels};

use crate::format::{BrickKey, NOTES};
use crate::preamble::{LastSave, Preamble};
use crate::recovery::{Recovered, brick_bytes, recover};
use crate::store::Store;
use crate::{Error, Layer, Notes, Plane};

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

/// The moment at which a save took its snapshot. The saving thread reports through it as soon as a
/// file is written, so that a crash seldom finds the journal referring to that file's old contents.
pub struct Mark {
    /// How many records had been made by then.
    record_count: u64,
    messages: Sender<Message>,
}

impl Mark {
    /// The scan, as it was at this moment, is now in this file.
    pub fn scan_saved(&self, saved: &Saved) {
        let save = LastSave::of(saved);
        self.layer_saved(Layer::Scan, |preamble| preamble.scan = Some(save));
    }

    /// A label layer, as it was at this moment, is now in this file. `None` means that the layer
    /// was empty or has been removed.
    pub fn labels_saved(&self, number: u32, save: Option<LastSave>) {
        self.layer_saved(Layer::Labels(number), move |preamble| match save {
            Some(save) => drop(preamble.label_layers.insert(number, save)),
            None => drop(preamble.label_layers.remove(&number)),
        });
    }

    /// Names the layer's new file in the preamble, and drops the bricks that the file holds.
    fn layer_saved(&self, layer: Layer, name_file: impl FnOnce(&mut Preamble) + Send + 'static) {
        let record_count = self.record_count;
        let task = move |writer: &mut Writer| {
            name_file(&mut writer.store.preamble);
            writer.write(|store| store.forget(layer, record_count));
        };
        // A journal that has stopped says so at its next record.
        let _ = self.messages.send(Message::Run(Box::new(task)));
    }
}

/// Records unsaved work. Dropping it leaves the file, as a crash would; [`close`](Self::close)
/// removes it.
pub struct Journal {
    messages: Sender<Message>,
    thread: Option<thread::JoinHandle<()>>,
    record_count: AtomicU64,
    error: Arc<Mutex<Option<Error>>>,
}

/// What the journal's thread is asked to do.
enum Message {
    Run(Box<dyn FnOnce(&mut Writer) + Send>),
    /// A [`Mark`] may outlive its journal, so the thread cannot wait for the channel to close.
    Stop,
}

/// The state of the journal's thread.
struct Writer {
    store: Store,
    scan: Scan,
    error: Arc<Mutex<Option<Error>>>,
    is_failing: bool,
}

impl Journal {
    /// A journal of changes to `scan` and its labels. Nothing is written to `folder` until the
    /// first record.
    pub fn start(folder: &Path, scan: &Scan) -> Self {
        let store = Store::new(folder, Preamble::new(scan));
        let error = Arc::default();
        let mut writer =
            Writer { store, scan: scan.clone(), error: Arc::clone(&error), is_failing: false };
        let (messages, inbox) = channel();
        // If it cannot start, the first record reports that it has stopped.
        let thread = thread::Builder::new().spawn(move || {
            while let Ok(Message::Run(task)) = inbox.recv() {
                task(&mut writer);
            }
        });
        Self { messages, thread: thread.ok(), record_count: AtomicU64::new(0), error }
    }

    /// Records one gesture, undo or redo, which is recovered whole or not at all. Returns at once.
    pub fn record(&self, changes: Vec<Bricks>) {
        self.record_later(|| Some(changes));
    }

    /// As [`Self::record`], with the bricks fetched on the journal's thread. `None` records nothing.
    pub fn record_later(&self, fetch: impl FnOnce() -> Option<Vec<Bricks>> + Send + 'static) {
        let number = self.record_count.fetch_add(1, Relaxed);
        self.send(move |writer| {
            let Some(changes) = fetch() else { return };
            match compress(&writer.scan, changes) {
                Some(bricks) => writer.write(|store| store.record(number, bricks)),
                None => writer.report(Error::DoesNotFit),
            }
        });
    }

    /// Replaces the notes. No save changes them.
    pub fn note(&self, notes: &Notes) {
        let is_empty = *notes == Notes::default();
        let json = if is_empty { None } else { serde_json::to_vec(notes).ok() };
        self.send(|writer| match json {
            Some(json) => writer.write(|store| store.record(0, [(NOTES, json)].into())),
            None => writer.write(Store::forget_notes),
        });
    }

    /// Says what the codes in label bricks stand for. A code that has already been recorded must
    /// keep its number.
    pub fn number_labels(&self, numbers: &LabelNumbers) {
        let aliases = numbers.aliases().collect();
        self.send(|writer| {
            writer.store.preamble.label_numbers = aliases;
            writer.write(Store::write_afresh);
        });
    }

    /// Take this with the snapshot for a save.
    pub fn mark(&self) -> Mark {
        Mark { record_count: self.record_count.load(Relaxed), messages: self.messages.clone() }
    }

    /// A failure that the user has not been told of. One that keeps recurring is given once.
    pub fn take_error(&self) -> Option<Error> {
        self.error.lock().ok()?.take()
    }

    /// Waits for the records so far, and says whether they are all on disk.
    pub fn flush(&self) -> bool {
        self.run_and_wait(|writer| !writer.is_failing).unwrap_or(false)
    }

    /// The last save with every record applied, for when the editor's own voxels are lost. It works
    /// even if the journal's file could not be written.
    pub fn read_back(&self, progress: &Progress) -> Result<Recovered, Error> {
        let progress = progress.clone();
        self.run_and_wait(move |Writer { store, scan, .. }| {
            recover(&store.preamble, store.bricks(), scan, &progress)
        })?
    }

    /// Removes the journal: the work is saved, or the user has given it up.
    pub fn close(self) {
        self.send(|writer| writer.write(Store::remove));
    }

    fn send(&self, task: impl FnOnce(&mut Writer) + Send + 'static) {
        if self.messages.send(Message::Run(Box::new(task))).is_err()
            && let Ok(mut error) = self.error.lock()
        {
            *error = Some(Error::Stopped);
        }
    }

    /// Runs a task after those already sent, and waits for its result.
    fn run_and_wait<T: Send + 'static>(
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
        let _ = self.messages.send(Message::Stop);
        if let Some(thread) = self.thread.take()
            && thread.join().is_err()
        {
            log::info!("the journal's thread had panicked");
        }
    }
}

impl Writer {
    fn write(&mut self, write: impl FnOnce(&mut Store) -> io::Result<()>) {
        let written = write(&mut self.store);
        let was_failing = std::mem::replace(&mut self.is_failing, written.is_err());
        match written {
            Err(error) if was_failing => {
                log::debug!("the journal still cannot be written: {error}")
            }
            Err(error) => self.report(Error::Write(self.store.path().to_owned(), error)),
            Ok(()) if was_failing => log::info!("the journal can be written again"),
            Ok(()) => {}
        }
    }

    fn report(&self, error: Error) {
        log::info!("{error}");
        if let Ok(mut slot) = self.error.lock() {
            *slot = Some(error);
        }
    }
}

/// Compresses each brick. Returns `None` if they do not fit the scan.
fn compress(scan: &Scan, changes: Vec<Bricks>) -> Option<BTreeMap<BrickKey, Vec<u8>>> {
    let mut by_key = BTreeMap::new();
    for Bricks { plane, bricks, texels } in changes {
        let mut rest = texels.as_bytes();
        for brick in bricks {
            let key = BrickKey { plane, brick };
            let bytes = rest.split_off(..brick_bytes(scan, key)?)?;
            let mut compressed = lz4_flex::block::compress(bytes);
            compressed.shrink_to_fit();
            by_key.insert(key, compressed);
        }
        if !rest.is_empty() {
            return None;
        }
    }
    Some(by_key)
}
