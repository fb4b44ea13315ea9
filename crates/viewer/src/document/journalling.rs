//! Keeps finished work in the crash journal, which also outlives a failure of the GPU.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use voxcarve_edit::{BrickCopy, Layer};
use voxcarve_journal::{Bricks, Journal, Plane, Recovered};
use voxcarve_volume::Progress;

use super::Document;
use super::ledger::Touched;

/// A journal, and what is on the way to it.
pub(super) struct Journalling {
    pub journal: Journal,
    /// By layer and frame, the bricks of steps that are not yet recorded.
    unread: BTreeMap<(Layer, usize), Vec<u32>>,
    gap: Arc<Gap>,
}

/// That some step's voxels could not be read.
#[derive(Default)]
struct Gap {
    exists: AtomicBool,
    untold: Mutex<Option<anyhow::Error>>,
}

impl Gap {
    fn set(&self, cause: anyhow::Error) {
        self.exists.store(true, Relaxed);
        if let Ok(mut untold) = self.untold.lock() {
            *untold = Some(cause.context("a crash now would lose the last step"));
        }
    }
}

impl Document {
    pub(crate) fn start_journal(&mut self, folder: &Path) {
        let labels = self.label_file().and_then(|file| file.on_disk());
        let journal = Journal::start(folder, &self.file, labels);
        self.journalling =
            Some(Journalling { journal, unread: BTreeMap::new(), gap: Arc::default() });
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
        self.journalling
            .as_ref()
            .is_some_and(|kept| kept.journal.flush() && !kept.gap.exists.load(Relaxed))
    }

    /// A failure that the user has not been told of.
    pub(crate) fn take_journal_error(&mut self) -> Option<anyhow::Error> {
        let kept = self.journalling.as_mut()?;
        kept.gap.untold.lock().ok()?.take().or_else(|| kept.journal.take_error().map(Into::into))
    }

    /// Notes bricks for the journal. Reading them can wait until the step has been drawn.
    pub(super) fn journal(&mut self, changed: Vec<Touched>) {
        let Some(kept) = &mut self.journalling else { return };
        for Touched { layer, frame, bricks } in changed {
            let frame = if layer == Layer::Labels { 0 } else { frame };
            kept.unread.entry((layer, frame)).or_default().extend(bricks);
        }
    }

    /// Whether [`Self::catch_up_journal`] has work that it can do without waiting for the editor.
    pub(crate) fn journal_is_behind(&self) -> bool {
        self.journalling.as_ref().is_some_and(|kept| !kept.unread.is_empty())
            && self.attached().is_some_and(|editor| editor.progress().is_none())
    }

    /// Records what the noted bricks hold now. They are only copied here; the journal's thread
    /// brings them from the GPU. A failure does not fail the edit.
    pub(crate) fn catch_up_journal(&mut self) {
        let Some(mut kept) = self.journalling.take_if(|kept| !kept.unread.is_empty()) else {
            return;
        };
        let copy = |((layer, frame), mut bricks): (_, Vec<u32>)| {
            bricks.sort();
            bricks.dedup();
            let copy = self.editor()?.copy_bricks(layer, frame, &bricks)?;
            Ok((
                if layer == Layer::Labels { Plane::Labels } else { Plane::Frame(frame) },
                bricks,
                copy,
            ))
        };
        let copies: Result<Vec<_>> =
            std::mem::take(&mut kept.unread).into_iter().map(copy).collect();
        let gap = kept.gap.clone();
        kept.journal.record_later(move || {
            let read = |(plane, bricks, copy): (_, _, BrickCopy)| {
                Ok(Bricks { plane, bricks, texels: copy.into_texels()? })
            };
            let read = copies.and_then(|copies| copies.into_iter().map(read).collect());
            read.map_err(|error| gap.set(error)).ok()
        });
        self.journalling = Some(kept);
    }

    /// The work as the last save and the journal have it, for when the editor's voxels are lost.
    pub(super) fn read_back(&self) -> Result<Recovered> {
        let kept = self.journalling.as_ref().context("there is no journal to save from")?;
        let mut recovered = kept.journal.read_back(&Progress::default())?;
        if kept.gap.exists.load(Relaxed) {
            recovered
                .warnings
                .push("A step that could not be read from the GPU is missing.".into());
        }
        Ok(recovered)
    }
}
