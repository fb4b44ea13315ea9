//! Keeps work safe from a crash, and offers what a crash left behind.

use anyhow::Result;
use voxcarve_edit::Layer;
use voxcarve_io::LabelTable;
use voxcarve_journal::{Abandoned, Recovered};

use super::{Question, Workspace};
use crate::app::LaunchOptions;
use crate::canvas::ViewId;
use crate::document::Source;
use crate::settings::Layout;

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
        let text =
            format!("Voxcarve was interrupted. It left unsaved edits of {name}, made {age} ago.");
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

    pub(crate) fn journal_notes(&mut self) {
        self.canvas.document.journal_notes(&self.labels.table);
    }

    /// Leaves the work in the journal, for a launch with the options returned to offer. Also says
    /// whether the journal holds all of it.
    pub(crate) fn abandon(&mut self) -> (LaunchOptions, bool) {
        self.finish_jobs();
        self.journal_notes();
        self.save_settings();
        let document = &mut self.canvas.document;
        let is_whole = document.flush_journal();
        let opened_labels = document.label_file().and_then(|file| Some(file.on_disk()?.path()));
        let source = Source {
            scan: document.last_written(Layer::Scan).or(document.file().path()).map(Into::into),
            labels: document.last_written(Layer::Labels).or(opened_labels).map(Into::into),
            frame: document.frame(),
        };
        let is_3d = self.maximised == Some(ViewId::Volume);
        let options = LaunchOptions {
            source,
            destinations: self.destinations.clone(),
            layout: if is_3d { Layout::Volume } else { Layout::Quad },
            backend: self.backend,
            places: self.places.clone(),
        };
        (options, is_whole)
    }

    fn recover(&mut self, abandoned: Abandoned) {
        let file = self.canvas.document.file().clone();
        self.spawn(
            "Recovering",
            move |progress| Ok((abandoned.recover(&file, progress)?, abandoned)),
            |workspace, (recovered, abandoned)| {
                let (lacks_scan, lacks_labels) = (recovered.lacks_scan, recovered.lacks_labels);
                workspace.restore(recovered)?;
                workspace.journal_notes();
                // The old journal goes only once the new one holds the same work.
                if !workspace.canvas.document.flush_journal() {
                    return Ok(());
                }
                if lacks_scan || lacks_labels {
                    let advice = "Put that file back and open the scan again to get the rest.";
                    workspace.notices.warn(advice);
                    abandoned.keep_one_layer(lacks_labels, workspace.canvas.document.file())?;
                } else {
                    abandoned.discard();
                }
                Ok(())
            },
        );
    }

    fn restore(&mut self, recovered: Recovered) -> Result<()> {
        let Recovered { frames, labels, notes, warnings, .. } = recovered;
        self.cancel_preview()?;
        for (frame, volume) in frames {
            self.canvas.show_frame(frame)?;
            self.canvas.write(STEP_NAME, Layer::Scan, volume.texels())?;
        }
        if let Some((file, labels)) = labels {
            self.protect_present_labels(&file);
            self.canvas.ensure_labels()?;
            self.canvas.write(STEP_NAME, Layer::Labels, labels.texels())?;
            self.canvas.document.adopt_recovered_labels(file);
            self.welcome_labels();
        }
        if let Some(names) = notes.label_names {
            self.adopt_label_names(LabelTable::parse(&names)?)?;
        }
        if notes.clears_header {
            self.canvas.document.clear_header_text();
        }
        self.notices.info("The work is recovered, but not saved yet.");
        warnings.into_iter().for_each(|warning| self.notices.warn(warning));
        Ok(())
    }
}
