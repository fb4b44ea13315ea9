//! Brings finished steps from the editor to the crash journal.
//!
//! A step only notes its bricks. They are copied later, once the step has been drawn, and the
//! journal's own thread fetches the copies from the GPU.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use voxcarve_edit::Layer;
use voxcarve_io::{LabelNumbers, Scan};
use voxcarve_journal::{Bricks, Journal, LastSave, Mark, Notes, Plane, Recovered};
use voxcarve_volume::{Progress, Texels};

use crate::error::{Error, Result};
use crate::label_layer::LabelLayerId;
use crate::layers::WrittenBricks;

/// With this many bricks on their way, later steps wait and are recorded together. Each copy holds
/// GPU memory, and a held Ctrl+Z makes copies faster than a disk takes them.
const MOST_BRICKS_IN_FLIGHT: usize = 4096;

pub(crate) struct JournalFeed {
    journal: Journal,
    /// The bricks of the steps that are not yet recorded.
    waiting: BTreeMap<Plane, Vec<Vec<u32>>>,
    /// Whether copying them failed. It is tried again after the next step.
    is_stalled: bool,
    last_notes: NotesVersion,
    transfers: Arc<Transfers>,
}

/// What the journal's notes are made from.
#[derive(Default, PartialEq)]
pub(crate) struct NotesVersion {
    /// The revision of the list of label layers, if that is worth a note.
    pub layers: Option<u64>,
    /// The revisions of the label names that are unsaved.
    pub names: Vec<u64>,
    pub clears_header: bool,
}

/// Bricks as they were at one moment, which the journal's thread fetches.
pub(crate) type Fetch = Box<dyn FnOnce() -> Result<Texels> + Send>;

/// The state that is shared with the journal's thread.
#[derive(Default)]
struct Transfers {
    bricks_in_flight: AtomicUsize,
    /// Whether a copy could not be fetched, so that the journal lacks its step for good.
    has_lost_bricks: AtomicBool,
    unreported_error: Mutex<Option<Error>>,
}

struct CopiedBricks {
    plane: Plane,
    bricks: Vec<u32>,
    copy: Fetch,
}

impl Transfers {
    fn report(&self, cause: Error) {
        log::warn!("a step did not reach the journal: {cause}");
        if let Ok(mut error) = self.unreported_error.lock() {
            *error = Some(Error::NotJournalled(Box::new(cause)));
        }
    }

    fn fetch(&self, copies: Vec<CopiedBricks>) -> Option<Vec<Bricks>> {
        let count = brick_count(&copies);
        let fetch = |CopiedBricks { plane, bricks, copy }: CopiedBricks| {
            Ok(Bricks { plane, bricks, texels: copy()? })
        };
        let fetched: Result<Vec<Bricks>> = copies.into_iter().map(fetch).collect();
        self.bricks_in_flight.fetch_sub(count, Relaxed);
        self.has_lost_bricks.fetch_or(fetched.is_err(), Relaxed);
        fetched.map_err(|error| self.report(error)).ok()
    }
}

fn brick_count(copies: &[CopiedBricks]) -> usize {
    copies.iter().map(|copied| copied.bricks.len()).sum()
}

impl JournalFeed {
    pub fn start(folder: &Path, scan: &Scan) -> Self {
        Self {
            journal: Journal::start(folder, scan),
            waiting: BTreeMap::new(),
            is_stalled: false,
            last_notes: NotesVersion::default(),
            transfers: Arc::default(),
        }
    }

    pub fn close(self) {
        self.journal.close();
    }

    pub fn mark(&self) -> Mark {
        self.journal.mark()
    }

    pub fn note_bricks(&mut self, written: Vec<WrittenBricks>, labels: LabelLayerId) {
        self.is_stalled = false;
        for WrittenBricks { layer, frame, bricks } in written {
            let plane = match layer {
                Layer::Scan => Plane::Frame(frame),
                Layer::Labels => Plane::Labels(labels.0),
            };
            self.waiting.entry(plane).or_default().push(bricks);
        }
    }

    /// Forgets a label layer's bricks. From now on it starts from this file, or else from nothing.
    pub fn restart_layer(&mut self, id: LabelLayerId, file: Option<LastSave>) {
        self.waiting.remove(&Plane::Labels(id.0));
        self.mark().labels_saved(id.0, file);
    }

    pub fn number_labels(&self, numbers: &LabelNumbers) {
        self.journal.number_labels(numbers);
    }

    /// Records the unsaved work that is not voxels, if it has changed.
    pub fn record_notes(
        &mut self,
        version: NotesVersion,
        notes: impl FnOnce(&NotesVersion) -> Notes,
    ) {
        if version != self.last_notes {
            self.journal.note(&notes(&version));
            self.last_notes = version;
        }
    }

    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty() && !self.is_stalled
    }

    pub fn has_room(&self) -> bool {
        self.transfers.bricks_in_flight.load(Relaxed) < MOST_BRICKS_IN_FLIGHT
    }

    pub fn has_every_step(&self) -> bool {
        self.waiting.is_empty() && !self.transfers.has_lost_bricks.load(Relaxed)
    }

    /// Records what the waiting bricks hold now. A failure is kept for [`Self::take_error`].
    pub fn catch_up(&mut self, copy: impl FnMut(Plane, &[u32]) -> Result<Fetch>) {
        if self.waiting.is_empty() {
            return;
        }
        match self.copy_waiting(copy) {
            Ok(copies) => {
                self.waiting.clear();
                let transfers = self.transfers.clone();
                transfers.bricks_in_flight.fetch_add(brick_count(&copies), Relaxed);
                self.journal.record_later(move || transfers.fetch(copies));
            }
            Err(error) => {
                self.is_stalled = true;
                self.transfers.report(error);
            }
        }
    }

    fn copy_waiting(
        &self,
        mut copy: impl FnMut(Plane, &[u32]) -> Result<Fetch>,
    ) -> Result<Vec<CopiedBricks>> {
        let mut copies = Vec::new();
        for (&plane, of_steps) in &self.waiting {
            let mut bricks = of_steps.concat();
            bricks.sort();
            bricks.dedup();
            let copy = copy(plane, &bricks)?;
            copies.push(CopiedBricks { plane, bricks, copy });
        }
        Ok(copies)
    }

    /// Waits for the records so far, and says whether the journal's file holds every step.
    pub fn flush(&self) -> bool {
        self.journal.flush() && self.has_every_step()
    }

    pub fn take_error(&self) -> Option<Error> {
        let of_transfer = self.transfers.unreported_error.lock().ok()?.take();
        of_transfer.or_else(|| self.journal.take_error().map(Error::from))
    }

    /// The work as the last save and the journal have it, for when the editor's voxels are lost.
    pub fn read_back(&self) -> Result<Recovered> {
        Ok(self.journal.read_back(&Progress::default())?)
    }
}
