//! Keeps finished work in the crash journal, which also outlives a failure of the GPU.

use std::path::Path;

use anyhow::{Context, Result};
use voxcarve_edit::Layer;
use voxcarve_journal::{Bricks, Journal, Plane, Recovered};
use voxcarve_volume::Progress;

use super::Document;
use super::ledger::Touched;

/// A journal, and what went wrong on the way to it.
pub(super) struct Journalling {
    pub journal: Journal,
    /// Whether some step's voxels could not be read.
    has_gap: bool,
    untold: Option<anyhow::Error>,
}

impl Document {
    pub(crate) fn start_journal(&mut self, folder: &Path) {
        let labels = self.label_file().and_then(|file| file.on_disk());
        let journal = Journal::start(folder, &self.file, labels);
        self.journalling = Some(Journalling { journal, has_gap: false, untold: None });
    }

    /// Removes the journal, as the work is saved or given up. A mere drop leaves it, as a crash does.
    pub(crate) fn close_journal(&mut self) {
        if let Some(journalling) = self.journalling.take() {
            journalling.journal.close();
        }
    }

    /// Waits for the journal, and says whether it holds every step.
    pub fn flush_journal(&self) -> bool {
        self.journalling.as_ref().is_some_and(|kept| kept.journal.flush() && !kept.has_gap)
    }

    /// A failure that the user has not been told of.
    pub(crate) fn take_journal_error(&mut self) -> Option<anyhow::Error> {
        let kept = self.journalling.as_mut()?;
        kept.untold.take().or_else(|| kept.journal.take_error().map(Into::into))
    }

    /// Records what these bricks hold now. A failure does not fail the edit.
    pub(super) fn journal(&mut self, changed: Vec<Touched>) {
        let Some(mut kept) = self.journalling.take() else { return };
        let read = changed.into_iter().map(|Touched { layer, frame, bricks }| {
            let texels = self.editor()?.read_bricks(layer, frame, &bricks)?;
            let plane = if layer == Layer::Labels { Plane::Labels } else { Plane::Frame(frame) };
            Ok(Bricks { plane, bricks, texels })
        });
        match read.collect::<Result<_>>().context("a crash now would lose the last step") {
            Ok(bricks) => kept.journal.record(bricks),
            Err(error) => (kept.has_gap, kept.untold) = (true, Some(error)),
        }
        self.journalling = Some(kept);
    }

    /// The work as the last save and the journal have it, for when the editor's voxels are lost.
    pub(super) fn read_back(&self) -> Result<Recovered> {
        let kept = self.journalling.as_ref().context("there is no journal to save from")?;
        let mut recovered = kept.journal.read_back(&Progress::default())?;
        if kept.has_gap {
            recovered
                .warnings
                .push("A step that could not be read from the GPU is missing.".into());
        }
        Ok(recovered)
    }
}
