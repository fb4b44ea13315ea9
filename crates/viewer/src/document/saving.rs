//! What is unsaved, and writing a snapshot of it while editing goes on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, NiftiFile, Saved};
use voxcarve_journal::Mark;
use voxcarve_volume::{Encoding, Progress, Volume};

use super::Document;
use super::ledger::{Revision, Touched};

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

/// The committed voxels at one moment, and where they go. A layer whose voxels are lost has the cause.
pub struct Snapshot {
    scan: Option<(PathBuf, NiftiFile, Result<Frames>)>,
    labels: Option<(PathBuf, LabelFile, Result<Volume>)>,
    moment: Moment,
    mark: Option<Mark>,
    /// What the user should know of where the voxels came from.
    pub warnings: Vec<String>,
    /// Whether steps were lost with the GPU.
    pub lacks_steps: bool,
}

struct Moment {
    revisions: [Revision; 2],
    header_clearings: u32,
}

/// How each layer's save went. One can fail while the other succeeds.
pub struct Written {
    layers: [Option<Result<Saved>>; 2],
    moment: Moment,
}

impl Snapshot {
    pub fn write(self, progress: &Progress) -> Written {
        let stages = usize::from(self.scan.is_some()) + usize::from(self.labels.is_some());
        let scan = self.scan.map(|(path, file, frames)| {
            let saved = file.save(path, &frames?, &progress.stage(0, stages))?;
            self.mark.iter().for_each(|mark| mark.scan_saved(&saved));
            Ok(saved)
        });
        let labels = self.labels.map(|(path, file, labels)| {
            let saved = file.save(path, &labels?, &progress.stage(stages - 1, stages))?;
            self.mark.iter().for_each(|mark| mark.labels_saved(Some(&saved)));
            Ok(saved)
        });
        Written { layers: [scan, labels], moment: self.moment }
    }
}

impl Written {
    /// Those of the destinations that now hold their layer.
    pub fn reached(&self, to: Destinations) -> Destinations {
        let [scan, labels] = self.layers.each_ref().map(|layer| matches!(layer, Some(Ok(_))));
        Destinations { scan: to.scan.filter(|_| scan), labels: to.labels.filter(|_| labels) }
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

    /// Notes the files that Save will replace, so that it can tell if something else writes them.
    pub(crate) fn watch(&mut self, to: &Destinations) {
        for (state, path) in self.saves.iter_mut().zip([&to.scan, &to.labels]) {
            state.known.splice(..0, path.as_deref().map(Saved::found));
        }
    }

    pub fn has_cleared_header(&self) -> bool {
        self.header_clearings > 0
    }

    /// Clears the header's text and extensions from what is saved from now on.
    pub fn clear_header_text(&mut self) {
        self.header_clearings += 1;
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
        let (mut warnings, mut lacks_steps) = (Vec::new(), false);
        let (frames, labels) = match self.committed_voxels(to) {
            Ok((frames, labels)) => (Ok(frames), labels.map(Ok)),
            Err(failure) => {
                let (recovered, is_whole) =
                    self.read_back().with_context(|| format!("{failure:#}"))?;
                lacks_steps = !is_whole;
                warnings.push(format!(
                    "The voxels could not be read from the GPU ({failure:#}), so the work is saved \
                     from the journal. Restart Voxcarve to go on editing."
                ));
                warnings.extend(recovered.warnings);
                let lost = || anyhow!("the journal needs the last save, which is gone or changed");
                let labels = match recovered.labels {
                    _ if recovered.lacks_labels => Err(lost()),
                    Some((_, labels)) => Ok(labels),
                    None => Ok(Volume::from_fn(*self.grid(), Encoding::U16, |_| 0.0)),
                };
                (
                    if recovered.lacks_scan { Err(lost()) } else { Ok(recovered.frames) },
                    Some(labels),
                )
            }
        };
        // Labels may have been loaded since the header was cleared.
        let label_file = self.label_file().map(|file| {
            if self.has_cleared_header() { file.without_header_text() } else { file.clone() }
        });
        let labels = to.labels.clone().zip(label_file).zip(labels);
        Ok(Snapshot {
            scan: to.scan.clone().map(|path| (path, self.file.clone(), frames)),
            labels: labels.map(|((path, file), labels)| (path, file, labels)),
            moment: Moment {
                revisions: [Layer::Scan, Layer::Labels].map(|layer| self.ledger.revision(layer)),
                header_clearings: self.header_clearings,
            },
            mark: self.journalling.as_ref().map(|kept| kept.journal.mark()),
            warnings,
            lacks_steps,
        })
    }

    fn committed_voxels(&mut self, to: &Destinations) -> Result<(Frames, Option<Volume>)> {
        let frames = if to.scan.is_some() { self.edited_frames()? } else { Vec::new() };
        let labels =
            to.labels.as_ref().map(|_| anyhow::Ok(self.editor()?.snapshot(Layer::Labels)?));
        Ok((frames, labels.transpose()?))
    }

    /// Marks what was saved, and fails if anything was not.
    pub(crate) fn finish_save(&mut self, written: Written) -> Result<()> {
        let (mut outcome, Moment { revisions, header_clearings }) = (Ok(()), written.moment);
        let has_same_header = header_clearings == self.header_clearings;
        for (layer, result) in written.layers.into_iter().enumerate() {
            match result {
                Some(Ok(saved)) => {
                    let state = &mut self.saves[layer];
                    state.known.retain(|known| known.path() != saved.path());
                    state.known.push(saved);
                    (state.revision, state.written) =
                        (has_same_header.then_some(revisions[layer]), true);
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
            kept.journal.mark().labels_saved(file.on_disk());
        }
        self.saves[Layer::Labels as usize].revision = Some(self.ledger.revision(Layer::Labels));
        self.save_labels_through(file);
    }

    /// The label layer now holds recovered work, which began from `file`.
    pub(crate) fn adopt_recovered_labels(&mut self, file: LabelFile) {
        if let Some(kept) = &self.journalling {
            kept.journal.mark().labels_saved(file.on_disk());
        }
        // Any brick may differ from that file.
        let bricks = (0..self.grid().bricks().total() as u32).collect();
        self.journal(vec![Touched { layer: Layer::Labels, frame: 0, bricks }]);
        self.save_labels_through(file);
    }

    /// Labels are saved with this file's header from now on.
    fn save_labels_through(&mut self, file: LabelFile) {
        let state = &mut self.saves[Layer::Labels as usize];
        state.known.extend(file.on_disk().cloned());
        state.written = false;
        if let Some(labels) = &mut self.labels {
            labels.file = file;
        }
    }
}
