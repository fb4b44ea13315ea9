//! Brings finished steps from the editor to the crash journal.
//!
//! A step only notes its bricks. They are copied later, once the step has been drawn, and the
//! journal's own thread fetches the copies from the GPU.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use voxcarve_edit::{BrickCopy, Editor, Layer};
use voxcarve_io::{LabelFile, Scan};
use voxcarve_journal::{Bricks, Journal, Mark, Notes, Plane, Recovered};
use voxcarve_volume::Progress;

use crate::error::{Error, Result};
use crate::label_names::LabelNames;
use crate::layers::WrittenBricks;

/// With this many bricks on their way, later steps wait and are recorded together. Each copy holds
/// GPU memory, and a held Ctrl+Z makes copies faster than a disk takes them.
const MOST_BRICKS_IN_FLIGHT: usize = 4096;

pub(crate) struct JournalFeed {
    journal: Journal,
    /// The bricks of the steps that are not yet recorded.
    waiting: BTreeMap<Plane, Vec<u32>>,
    /// Whether copying them failed. It is tried again after the next step.
    is_stalled: bool,
    last_notes: LastNotes,
    transfers: Arc<Transfers>,
}

/// What the journal's notes were last made from.
#[derive(Default, PartialEq)]
struct LastNotes {
    /// The revision of the label names, if they were unsaved.
    names: Option<u64>,
    clears_header: bool,
}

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
    copy: BrickCopy,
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
        let fetch = |CopiedBricks { plane, bricks, copy }| {
            Ok(Bricks { plane, bricks, texels: copy.into_texels()? })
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
    pub fn start(folder: &Path, scan: &Scan, labels: Option<&LabelFile>) -> Self {
        Self {
            journal: Journal::start(folder, scan, labels),
            waiting: BTreeMap::new(),
            is_stalled: false,
            last_notes: LastNotes::default(),
            transfers: Arc::default(),
        }
    }

    pub fn close(self) {
        self.journal.close();
    }

    pub fn mark(&self) -> Mark {
        self.journal.mark()
    }

    pub fn note_bricks(&mut self, written: Vec<WrittenBricks>) {
        self.is_stalled = false;
        for WrittenBricks { layer, frame, bricks } in written {
            let plane = match layer {
                Layer::Scan => Plane::Frame(frame),
                Layer::Labels => Plane::Labels,
            };
            self.waiting.entry(plane).or_default().extend(bricks);
        }
    }

    /// Records the unsaved work that is not voxels, if it has changed.
    pub fn record_notes(&mut self, names: &LabelNames, clears_header: bool) {
        let now = LastNotes { names: names.is_unsaved().then(|| names.revision()), clears_header };
        if now != self.last_notes {
            let label_names = names.is_unsaved().then(|| names.table().to_itk_snap());
            self.journal.note(&Notes { label_names, clears_header });
            self.last_notes = now;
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
    pub fn catch_up(&mut self, editor: &mut Editor) {
        if self.waiting.is_empty() {
            return;
        }
        match self.copy_waiting(editor) {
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

    fn copy_waiting(&mut self, editor: &mut Editor) -> Result<Vec<CopiedBricks>> {
        let mut copies = Vec::new();
        for (&plane, bricks) in &mut self.waiting {
            bricks.sort();
            bricks.dedup();
            let copy = match plane {
                Plane::Frame(frame) => editor.copy_bricks(Layer::Scan, frame, bricks)?,
                Plane::Labels => editor.copy_bricks(Layer::Labels, 0, bricks)?,
            };
            copies.push(CopiedBricks { plane, bricks: bricks.clone(), copy });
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
