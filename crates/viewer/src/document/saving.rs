//! What is unsaved, and writing a snapshot of it while editing goes on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, NiftiFile, Saved};
use voxcarve_journal::Mark;
use voxcarve_volume::{Progress, Volume};

use super::Document;
use super::ledger::Revision;

type Frames = Vec<(usize, Volume)>;

/// The files that a save writes.
#[derive(Clone, Debug, Default)]
pub struct Destinations {
    pub scan: Option<PathBuf>,
    pub labels: Option<PathBuf>,
}

pub(super) struct SaveState {
    /// What the layer held when last saved or opened; `None` once its header has changed too.
    revision: Option<Revision>,
    /// The files that it was read from or written to, as they were then, latest last.
    known: Vec<Saved>,
    written: bool,
}

impl SaveState {
    pub fn of_opened(file: Option<&Saved>) -> Self {
        let known = file.cloned().into_iter().collect();
        Self { revision: Some(Revision::default()), known, written: false }
    }
}

/// The committed voxels at one moment, and where they go.
pub struct Snapshot {
    scan: Option<(PathBuf, NiftiFile, Frames)>,
    labels: Option<(PathBuf, LabelFile, Volume)>,
    moment: Moment,
    /// What the user should know of where the voxels came from.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
struct Moment {
    revisions: [Revision; 2],
    mark: Option<Mark>,
}

/// How each layer's save went. One can fail while the other succeeds.
pub struct Written {
    layers: [Option<voxcarve_io::Result<Saved>>; 2],
    moment: Moment,
}

impl Snapshot {
    pub fn write(self, progress: &Progress) -> Written {
        let stages = usize::from(self.scan.is_some()) + usize::from(self.labels.is_some());
        let scan = (self.scan)
            .map(|(path, file, frames)| file.save(path, &frames, &progress.stage(0, stages)));
        let labels = (self.labels).map(|(path, file, labels)| {
            file.save(path, &labels, &progress.stage(stages - 1, stages))
        });
        Written { layers: [scan, labels], moment: self.moment }
    }
}

impl Document {
    pub fn is_unsaved(&self, layer: Layer) -> bool {
        self.saves[layer as usize].revision != Some(self.ledger.revision(layer))
            || layer == Layer::Labels && self.has_unsaved_names
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.is_unsaved(Layer::Scan) || self.is_unsaved(Layer::Labels)
    }

    /// Where a layer was last saved.
    pub fn last_written(&self, layer: Layer) -> Option<&Path> {
        let state = &self.saves[layer as usize];
        state.known.last().filter(|_| state.written).map(Saved::path)
    }

    /// What this document knows of the file that saving a layer to `path` would replace.
    pub fn known_file(&self, layer: Layer, path: &Path) -> Option<&Saved> {
        let mut known = self.saves[layer as usize].known.iter();
        known.rfind(|saved| saved.path() == path || voxcarve_io::overwrites(path, saved.path()))
    }

    /// Clears the header's text and extensions from what is saved from now on.
    pub fn clear_header_text(&mut self) {
        self.file = self.file.without_header_text();
        self.saves[Layer::Scan as usize].revision = None;
        if let Some(labels) = &mut self.labels {
            labels.file = labels.file.without_header_text();
            self.saves[Layer::Labels as usize].revision = None;
        }
    }

    /// Every frame that differs from the opened file, as last committed.
    pub fn edited_frames(&mut self) -> Result<Frames> {
        let frames = self.attached().map(|editor| editor.edited_frames()).unwrap_or_default();
        frames.into_iter().map(|frame| Ok((frame, self.editor()?.snapshot_frame(frame)?))).collect()
    }

    pub(crate) fn snapshot(&mut self, to: &Destinations) -> Result<Snapshot> {
        self.catch_up_journal();
        let mut warnings = Vec::new();
        let (frames, labels) = match self.committed_voxels(to) {
            Ok(voxels) => voxels,
            Err(failure) => {
                let recovered = self.read_back().with_context(|| format!("{failure:#}"))?;
                warnings.push(format!(
                    "The voxels could not be read from the GPU ({failure:#}), so the work is saved \
                     from the journal. Restart Voxcarve to go on editing."
                ));
                warnings.extend(recovered.warnings);
                (recovered.frames, recovered.labels.map(|(_, labels)| labels))
            }
        };
        let labels = to.labels.clone().zip(self.label_file().cloned()).zip(labels);
        Ok(Snapshot {
            scan: to.scan.clone().map(|path| (path, self.file.clone(), frames)),
            labels: labels.map(|((path, file), labels)| (path, file, labels)),
            moment: Moment {
                revisions: [Layer::Scan, Layer::Labels].map(|layer| self.ledger.revision(layer)),
                mark: self.journalling.as_ref().map(|kept| kept.journal.mark()),
            },
            warnings,
        })
    }

    fn committed_voxels(&mut self, to: &Destinations) -> Result<(Frames, Option<Volume>)> {
        let frames = if to.scan.is_some() { self.edited_frames()? } else { Vec::new() };
        let labels =
            to.labels.as_ref().map(|_| anyhow::Ok(self.editor()?.snapshot(Layer::Labels)?));
        Ok((frames, labels.transpose()?))
    }

    /// Marks what was saved, and fails if anything was not.
    pub(crate) fn finish_save(&mut self, written: Written) -> voxcarve_io::Result<()> {
        let mut outcome = Ok(());
        for (layer, result) in written.layers.into_iter().enumerate() {
            match result {
                Some(Ok(saved)) => {
                    if let Some((kept, mark)) = self.journalling.as_ref().zip(written.moment.mark) {
                        match layer == Layer::Scan as usize {
                            true => kept.journal.scan_saved(mark, &saved),
                            false => kept.journal.labels_saved(mark, &saved),
                        }
                    }
                    let state = &mut self.saves[layer];
                    state.known.retain(|known| known.path() != saved.path());
                    state.known.push(saved);
                    (state.revision, state.written) = (Some(written.moment.revisions[layer]), true);
                }
                Some(Err(error)) => outcome = outcome.and(Err(error)),
                None => {}
            }
        }
        outcome
    }

    /// The label layer now holds what `file` does.
    pub(super) fn adopt_label_file(&mut self, file: LabelFile) {
        self.catch_up_journal();
        if let Some(kept) = &self.journalling {
            kept.journal.labels_opened(file.on_disk());
        }
        self.saves[Layer::Labels as usize].revision = Some(self.ledger.revision(Layer::Labels));
        self.save_labels_through(file);
    }

    /// Labels are saved with this file's header from now on.
    pub(crate) fn save_labels_through(&mut self, file: LabelFile) {
        let state = &mut self.saves[Layer::Labels as usize];
        state.known.extend(file.on_disk().cloned());
        state.written = false;
        if let Some(labels) = &mut self.labels {
            labels.file = file;
        }
    }
}
