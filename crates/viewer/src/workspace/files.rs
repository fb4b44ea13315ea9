//! Opening another scan and quitting, neither of which may lose work unasked.

use anyhow::Result;

use super::{Question, Workspace, canvas_for};
use crate::document::{Destinations, Opened, Source};
use crate::tools::{BrushSettings, Subject};
use crate::ui::file_dialog::FileRequest;

impl Workspace {
    /// The endings of the scans that can be opened and saved.
    pub const SCAN_ENDINGS: &[&str] = &[".nii.gz", ".nii", ".hdr", ".hdr.gz", ".img", ".img.gz"];

    pub(crate) fn choose_scan(&mut self) {
        self.request_file(
            FileRequest::open("Open a scan", Self::SCAN_ENDINGS),
            |workspace, path| {
                workspace.open(Source::scan(path));
                Ok(())
            },
        );
    }

    /// Replaces the document once the new one is read, so a file that cannot be read loses nothing.
    /// Unsaved work is asked about only then, as editing goes on meanwhile.
    pub fn open(&mut self, source: Source) {
        self.when_idle(move |workspace| {
            let read = source.clone();
            workspace.spawn(
                source.title(),
                move |progress| read.read(progress),
                |workspace, opened| {
                    workspace.leave_document("opening another scan", move |workspace| {
                        // The user may just have saved over the file that was read.
                        if opened.is_stale() {
                            workspace.open(source);
                            return Ok(());
                        }
                        workspace.replace_document(opened)
                    });
                    Ok(())
                },
            );
            Ok(())
        });
    }

    pub(crate) fn quit(&mut self) {
        self.leave_document("quitting", |workspace| {
            workspace.closing = true;
            Ok(())
        });
    }

    /// Runs `then` once the work is saved or given up.
    fn leave_document(
        &mut self,
        doing: &'static str,
        then: impl FnOnce(&mut Self) -> Result<()> + 'static,
    ) {
        self.when_idle(move |workspace| {
            let document = &workspace.canvas.document;
            if !document.has_unsaved_work() {
                return then(workspace);
            }
            let text = format!("{} has changes that are not saved.", document.name());
            let [after_save, after_discard] = Question::shared(then);
            let question = Question::new(format!("Save before {doing}?"), text)
                .answer("Save", move |workspace| {
                    workspace.save_then(false, move |workspace| {
                        // Editing goes on during a save, so look again.
                        workspace.leave_document(doing, after_save.take());
                        Ok(())
                    });
                    Ok(())
                })
                .answer("Discard changes", move |workspace| after_discard.take()(workspace));
            workspace.ask(question);
            Ok(())
        });
    }

    fn replace_document(&mut self, opened: Opened) -> Result<()> {
        let canvas = canvas_for(self.canvas.gl(), opened, &self.settings, self.backend)?;
        self.cancel_preview().ok();
        self.canvas.document.close_journal();
        self.canvas = canvas;
        self.brush = BrushSettings::new(self.canvas.document.grid());
        self.subject = Subject::new(&self.canvas.document);
        (self.labels, self.masking) = Default::default();
        // `-o` named the output of the scan that it came with, and of no other.
        self.destinations = Destinations::default();
        self.edits_all_frames = false;
        self.documents_opened += 1;
        self.notices.clear();
        self.welcome_document();
        Ok(())
    }

    pub(super) fn welcome_document(&mut self) {
        self.start_journal();
        self.welcome_labels();
        if let Some(path) = self.canvas.document.file().path() {
            self.settings.remember_file(path);
            self.last_folder =
                std::path::absolute(path).ok().and_then(|at| Some(at.parent()?.into()));
        }
    }
}
