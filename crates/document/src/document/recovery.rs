//! Keeping unsaved work in the crash journal, and taking up what a crash left there.

use std::path::Path;

use voxcarve_edit::Layer;
use voxcarve_io::{LabelTable, Scan};
use voxcarve_journal::{Abandoned, Layer as JournalLayer, Recovered};
use voxcarve_volume::Progress;

use super::Document;
use crate::error::{Error, Result};
use crate::journal::JournalFeed;
use crate::layers::WrittenBricks;
use crate::open::OpenedLabels;

/// The work in an abandoned journal, read and ready to be put in a document.
pub struct Recovery {
    abandoned: Abandoned,
    work: Recovered,
    labels: Option<OpenedLabels>,
}

impl Recovery {
    /// Reads the work that a journal holds for a scan. This can run on any thread.
    pub fn read(abandoned: Abandoned, scan: &Scan, progress: &Progress) -> Result<Self> {
        let mut work = abandoned.recover(scan, progress)?;
        let labels = work.labels.take().map(|(file, layer)| OpenedLabels::new(file, layer));
        Ok(Self { abandoned, work, labels })
    }

    /// The labels that it brings, if any.
    pub fn labels(&self) -> Option<&OpenedLabels> {
        self.labels.as_ref()
    }
}

impl Document {
    /// Starts to keep unsaved work in a folder. Returns the newest journal there that a crash left
    /// for this scan.
    pub fn start_journal(&mut self, folder: &Path) -> Result<Option<Abandoned>> {
        let scan = self.original()?;
        let abandoned = voxcarve_journal::find(folder, scan).into_iter().next();
        self.journal = Some(JournalFeed::start(folder, scan, self.label_file()));
        Ok(abandoned)
    }

    /// Removes the journal, as the work is saved or given up. A mere drop leaves it, as a crash does.
    pub fn close_journal(&mut self) {
        if let Some(journal) = self.journal.take() {
            journal.close();
        }
    }

    /// Whether steps are waiting to be recorded.
    pub fn journal_is_behind(&self) -> bool {
        self.journal.as_ref().is_some_and(JournalFeed::is_behind)
    }

    /// Whether [`Self::catch_up_journal`] has work, and would wait for neither the editor nor the disk.
    pub fn journal_can_catch_up(&self) -> bool {
        self.journal.as_ref().is_some_and(|journal| journal.is_behind() && journal.has_room())
            && self.background_progress().is_none()
    }

    /// Records the voxels of the steps that are waiting. Call it once they have been drawn.
    pub fn catch_up_journal(&mut self) {
        if let (Some(journal), Some(editor)) = (&mut self.journal, self.voxels.started_mut()) {
            journal.catch_up(editor);
        }
    }

    /// Records the unsaved work that is not voxels, if it has changed.
    pub fn journal_notes(&mut self) {
        let clears_header = self.has_cleared_header() && self.has_unsaved_work();
        if let Some(journal) = &mut self.journal {
            journal.record_notes(&self.labels.names, clears_header);
        }
    }

    /// Records all that is waiting, and says whether the journal's file then holds all the work.
    pub fn flush_journal(&mut self) -> bool {
        self.journal_notes();
        self.catch_up_journal();
        self.journal.as_ref().is_some_and(JournalFeed::flush)
    }

    /// A failure of the journal that has not been reported. No edit fails for such a cause.
    pub fn take_journal_error(&mut self) -> Option<Error> {
        self.journal.as_ref()?.take_error()
    }

    /// Puts recovered work in the document, as steps of history.
    pub fn recover(&mut self, recovery: Recovery) -> Result<()> {
        let Recovery { abandoned, work, labels } = recovery;
        let names = work.notes.label_names.as_deref().map(LabelTable::parse);
        let names = names.transpose().map_err(Error::JournalledNames)?;
        for (frame, volume) in &work.frames {
            self.show_frame(*frame)?;
            let (step, written) = self.overwrite("Recover scan", Layer::Scan, volume.texels())?;
            self.record(step, written);
        }
        match (labels, names) {
            (Some(labels), names) => self.recover_labels(&labels, names)?,
            (None, Some(names)) => self.import_label_names(names)?,
            (None, None) => {}
        }
        if work.notes.clears_header {
            self.clear_header_text();
        }
        self.warnings.extend(work.warnings);

        // The old journal goes only once the new one holds the same work.
        if !self.flush_journal() {
            return Ok(());
        }
        if work.lacks_scan || work.lacks_labels {
            let advice = "Put that file back and open the scan again to get the rest.";
            self.warnings.push(advice.to_owned());
            let lacking = if work.lacks_labels { JournalLayer::Labels } else { JournalLayer::Scan };
            abandoned.keep_one_layer(lacking, self.original()?)?;
        } else {
            abandoned.discard()?;
        }
        Ok(())
    }

    fn recover_labels(&mut self, labels: &OpenedLabels, names: Option<LabelTable>) -> Result<()> {
        self.replace_labels("Recover labels", labels, names)?;
        self.adopt_label_file(labels);
        // The journal now starts from that file, and any brick may differ from it.
        let bricks = self.every_brick();
        self.journal_bricks(vec![WrittenBricks { layer: Layer::Labels, frame: 0, bricks }]);
        Ok(())
    }
}
