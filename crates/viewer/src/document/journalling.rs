//! Keeps finished work in the crash journal, which also outlives a failure of the GPU.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use voxcarve_edit::{BrickCopy, Layer};
use voxcarve_io::LabelTable;
use voxcarve_journal::{Bricks, Journal, Notes, Plane, Recovered};
use voxcarve_volume::Progress;

use super::Document;
use super::ledger::Touched;

/// With this many bricks on their way, later steps wait and are recorded together. Each copy holds GPU
/// memory, and a held Ctrl+Z makes them faster than a disk takes them.
const MOST_BRICKS_IN_FLIGHT: usize = 4096;

/// A journal, and what is on the way to it.
pub(super) struct Journalling {
    pub journal: Journal,
    /// By layer and frame, the bricks of steps that are not yet recorded.
    unread: BTreeMap<(Layer, usize), Vec<u32>>,
    /// Reading them failed, and is tried again after the next step.
    is_stalled: bool,
    in_flight: Arc<AtomicUsize>,
    /// The unsaved label names that were last recorded, and whether a cleared header was.
    noted: (Option<LabelTable>, bool),
    gap: Arc<Gap>,
}

/// That some step's voxels could not be read.
#[derive(Default)]
struct Gap {
    /// Whether they were given up. Otherwise they are still listed as unread.
    is_lasting: AtomicBool,
    untold: Mutex<Option<anyhow::Error>>,
}

impl Gap {
    fn tell(&self, cause: anyhow::Error) {
        if let Ok(mut untold) = self.untold.lock() {
            *untold = Some(cause.context("a crash now would lose the last step"));
        }
    }
}

impl Journalling {
    fn has_every_step(&self) -> bool {
        self.unread.is_empty() && !self.gap.is_lasting.load(Relaxed)
    }

    /// Records copies of all the unread bricks.
    fn send(&mut self, copies: Vec<(Plane, Vec<u32>, BrickCopy)>) {
        let count = std::mem::take(&mut self.unread).values().map(Vec::len).sum();
        let (gap, in_flight) = (self.gap.clone(), self.in_flight.clone());
        in_flight.fetch_add(count, Relaxed);
        self.journal.record_later(move || {
            let read = |(plane, bricks, copy): (_, _, BrickCopy)| {
                Ok(Bricks { plane, bricks, texels: copy.into_texels()? })
            };
            let read: Result<_> = copies.into_iter().map(read).collect();
            in_flight.fetch_sub(count, Relaxed);
            gap.is_lasting.fetch_or(read.is_err(), Relaxed);
            read.map_err(|error| gap.tell(error)).ok()
        });
    }
}

impl Document {
    pub(crate) fn start_journal(&mut self, folder: &Path) {
        let labels = self.label_file().and_then(|file| file.on_disk());
        let journal = Journal::start(folder, &self.file, labels);
        self.journalling = Some(Journalling {
            journal,
            unread: BTreeMap::new(),
            is_stalled: false,
            in_flight: Arc::default(),
            noted: (None, false),
            gap: Arc::default(),
        });
    }

    /// Removes the journal, as the work is saved or given up. A mere drop leaves it, as a crash does.
    pub(crate) fn close_journal(&mut self) {
        if let Some(journalling) = self.journalling.take() {
            journalling.journal.close();
        }
    }

    /// Waits for the journal, and says whether it holds every step.
    pub fn flush_journal(&mut self) -> bool {
        self.catch_up_journal();
        self.journalling.as_ref().is_some_and(|kept| kept.journal.flush() && kept.has_every_step())
    }

    /// A failure that the user has not been told of.
    pub(crate) fn take_journal_error(&mut self) -> Option<anyhow::Error> {
        let kept = self.journalling.as_mut()?;
        kept.gap.untold.lock().ok()?.take().or_else(|| kept.journal.take_error().map(Into::into))
    }

    /// Notes bricks for the journal. Reading them can wait until the step has been drawn.
    pub(super) fn journal(&mut self, changed: Vec<Touched>) {
        let Some(kept) = &mut self.journalling else { return };
        kept.is_stalled = false;
        for Touched { layer, frame, bricks } in changed {
            let frame = if layer == Layer::Labels { 0 } else { frame };
            kept.unread.entry((layer, frame)).or_default().extend(bricks);
        }
    }

    /// Whether steps are waiting to be recorded.
    pub(crate) fn journal_is_behind(&self) -> bool {
        self.journalling.as_ref().is_some_and(|kept| !kept.unread.is_empty() && !kept.is_stalled)
    }

    /// Whether [`Self::catch_up_journal`] has work, for which neither the editor nor the journal's
    /// thread is too busy.
    pub(crate) fn journal_can_catch_up(&self) -> bool {
        let has_room = |kept: &Journalling| kept.in_flight.load(Relaxed) < MOST_BRICKS_IN_FLIGHT;
        self.journal_is_behind()
            && self.journalling.as_ref().is_some_and(has_room)
            && self.attached().is_some_and(|editor| editor.progress().is_none())
    }

    /// Records the unsaved work that is not voxels, if it has changed.
    pub(crate) fn journal_notes(&mut self, table: &LabelTable) {
        let names = self.has_unsaved_names.then_some(table);
        let clears_header = self.has_cleared_header() && self.has_unsaved_work();
        let Some(kept) = &mut self.journalling else { return };
        if (kept.noted.0.as_ref(), kept.noted.1) != (names, clears_header) {
            let label_names = names.map(LabelTable::to_itk_snap);
            kept.journal.note(&Notes { label_names, clears_header });
            kept.noted = (names.cloned(), clears_header);
        }
    }

    /// Records what the noted bricks hold now. They are only copied here; the journal's thread
    /// brings them from the GPU. A failure does not fail the edit.
    pub(crate) fn catch_up_journal(&mut self) {
        let Some(mut kept) = self.journalling.take_if(|kept| !kept.unread.is_empty()) else {
            return;
        };
        for bricks in kept.unread.values_mut() {
            bricks.sort();
            bricks.dedup();
        }
        let copy = |(&(layer, frame), bricks): (_, &Vec<u32>)| {
            let plane = if layer == Layer::Labels { Plane::Labels } else { Plane::Frame(frame) };
            Ok((plane, bricks.clone(), self.editor()?.copy_bricks(layer, frame, bricks)?))
        };
        match kept.unread.iter().map(copy).collect() {
            Ok(copies) => kept.send(copies),
            Err(error) => {
                kept.is_stalled = true;
                kept.gap.tell(error);
            }
        }
        self.journalling = Some(kept);
    }

    /// The work as the last save and the journal have it, for when the editor's voxels are lost,
    /// and whether that is every step.
    pub(super) fn read_back(&self) -> Result<(Recovered, bool)> {
        let kept = self.journalling.as_ref().context("there is no journal to save from")?;
        Ok((kept.journal.read_back(&Progress::default())?, kept.has_every_step()))
    }
}
