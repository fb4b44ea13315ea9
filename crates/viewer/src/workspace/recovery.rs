//! Offers the work that a crash left behind.

use anyhow::Result;
use voxcarve_edit::Layer;
use voxcarve_journal::{Abandoned, Recovered};

use super::{Question, Workspace};

const STEP_NAME: &str = "Recover";

impl Workspace {
    /// Starts the document's journal, and asks about the newest one that was abandoned.
    pub(super) fn start_journal(&mut self) {
        let Some(folder) = &self.places.journal_folder else { return };
        let document = &mut self.canvas.document;
        let abandoned = voxcarve_journal::find(folder, document.file()).into_iter().next();
        document.start_journal(folder);
        let Some(abandoned) = abandoned else { return };
        let age = indicatif::HumanDuration(abandoned.modified().elapsed().unwrap_or_default());
        let name = document.name();
        let text = format!(
            "Voxcarve did not close properly. It left unsaved edits of {name}, made {age} ago."
        );
        let [to_recover, to_discard] = Question::shared(abandoned);
        let question = Question::new("Recover unsaved work?", text)
            .answer("Recover", move |workspace| {
                workspace.recover(to_recover.take());
                Ok(())
            })
            .answer("Discard it", move |_| {
                to_discard.take().discard();
                Ok(())
            });
        self.ask(question.refusal("Not now"));
    }

    fn recover(&mut self, abandoned: Abandoned) {
        let file = self.canvas.document.file().clone();
        self.spawn(
            "Recovering",
            move |progress| Ok((abandoned.recover(&file, progress)?, abandoned)),
            |workspace, (recovered, abandoned)| {
                workspace.restore(recovered)?;
                // The old journal goes only once the new one holds the same work.
                if workspace.canvas.document.flush_journal() {
                    abandoned.discard();
                }
                Ok(())
            },
        );
    }

    fn restore(&mut self, Recovered { frames, labels, warnings, .. }: Recovered) -> Result<()> {
        self.cancel_preview()?;
        for (frame, volume) in frames {
            self.canvas.show_frame(frame)?;
            self.canvas.write(STEP_NAME, Layer::Scan, volume.texels())?;
        }
        if let Some((file, labels)) = labels {
            self.canvas.ensure_labels()?;
            self.canvas.write(STEP_NAME, Layer::Labels, labels.texels())?;
            self.canvas.document.save_labels_through(file);
        }
        self.notices.info("The work is recovered, but not saved yet.");
        warnings.into_iter().for_each(|warning| self.notices.warn(warning));
        Ok(())
    }
}
