//! What is unsaved, and saving it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, LabelTable, Saved, label_names_path};
use voxcarve_volume::{Progress, Volume};

use super::Document;
use crate::error::{Error, Result};
use crate::journal::JournalFeed;
use crate::layers::{Destinations, PerLayer};
use crate::names_file::NamesToCarry;
use crate::origin::Origin;
use crate::snapshot::{LabelsToSave, ScanToSave, Snapshot, Version, Written};

/// What became of the names and colours of labels that were just saved.
#[derive(Debug, PartialEq, Eq)]
pub enum NamesFile {
    /// They are saved, or the label file says all that there is to say.
    Saved,
    /// They are not saved, as their place holds something that this document did not put there.
    HoldsSomethingElse(PathBuf),
}

/// The voxels that a save needs. Each layer has the cause if its voxels are lost.
struct Committed {
    edited_frames: Result<Vec<(usize, Volume)>>,
    labels: Result<Volume>,
    warnings: Vec<String>,
    lacks_steps: bool,
}

impl Document {
    /// Whether a layer holds work that no file does.
    pub fn is_unsaved(&self, layer: Layer) -> bool {
        !self.saved[layer].is_saved_at(self.history.last_writers()[layer])
            || layer == Layer::Labels && self.labels.names.is_unsaved()
    }

    /// Whether either layer does.
    pub fn has_unsaved_work(&self) -> bool {
        self.is_unsaved(Layer::Scan) || self.is_unsaved(Layer::Labels)
    }

    /// Where a layer was last saved.
    pub fn last_written(&self, layer: Layer) -> Option<&Path> {
        self.saved[layer].last_written()
    }

    /// What this document knows of the file that saving a layer to `path` would replace.
    pub fn known_file(&self, layer: Layer, path: &Path) -> Option<&Saved> {
        self.saved[layer].replaced_by(path)
    }

    /// Notes the files that a save will replace, to be able to tell if something else writes them.
    pub fn watch(&mut self, destinations: &Destinations) {
        for layer in [Layer::Scan, Layer::Labels] {
            if let Some(path) = &destinations[layer] {
                self.saved[layer].watch(path);
            }
        }
    }

    /// Whether [`Self::clear_header_text`] has been called.
    pub fn has_cleared_header(&self) -> bool {
        self.header_clearings > 0
    }

    /// Leaves the header's text and extensions out of what is saved from now on.
    pub fn clear_header_text(&mut self) {
        self.header_clearings += 1;
        self.origin.clear_header_text();
        self.saved.scan.set_saved_at(None);
        if let Some(file) = &mut self.labels.file {
            *file = file.without_header_text();
            self.saved.labels.set_saved_at(None);
        }
    }

    /// Copies what a save writes. If the GPU has failed, the copy comes from the journal.
    pub fn snapshot(&mut self, destinations: &Destinations) -> Result<Snapshot> {
        let original = self.original()?.clone();
        self.catch_up_journal();
        let Committed { edited_frames, labels, warnings, lacks_steps } =
            match self.read_from_editor(destinations) {
                Ok(committed) => committed,
                // The journal's copy would need as much, and the editor has lost nothing.
                Err(error @ Error::Editor(voxcarve_edit::Error::Memory(_))) => return Err(error),
                Err(cause) => self.read_from_journal(cause)?,
            };
        let labels_to = destinations.labels.clone().zip(self.label_file_to_save());
        Ok(Snapshot {
            scan: (destinations.scan.clone()).map(|path| ScanToSave {
                path,
                original,
                edited_frames,
            }),
            labels: labels_to.map(|(path, file)| LabelsToSave { path, file, layer: labels }),
            version: Version {
                last_writers: self.history.last_writers(),
                header_clearings: self.header_clearings,
            },
            journal_mark: self.journal.as_ref().map(JournalFeed::mark),
            warnings,
            lacks_steps,
        })
    }

    /// Labels may have been loaded since the header was cleared.
    fn label_file_to_save(&self) -> Option<LabelFile> {
        let file = self.label_file()?;
        Some(if self.has_cleared_header() { file.without_header_text() } else { file.clone() })
    }

    fn read_from_editor(&mut self, destinations: &Destinations) -> Result<Committed> {
        let edited_frames = match destinations.scan {
            Some(_) => self.edited_frames()?,
            None => Vec::new(),
        };
        let labels = match destinations.labels {
            Some(_) if self.has_labels() => Ok(self.copy_layer(Layer::Labels)?),
            _ => Err(Error::NoLabels),
        };
        Ok(Committed {
            edited_frames: Ok(edited_frames),
            labels,
            warnings: Vec::new(),
            lacks_steps: false,
        })
    }

    fn read_from_journal(&self, editor_failure: Error) -> Result<Committed> {
        let journal = self.journal.as_ref();
        let recovered = match journal.ok_or(Error::NoJournal).and_then(JournalFeed::read_back) {
            Ok(recovered) => recovered,
            Err(cause) => {
                let editor = Box::new(editor_failure);
                return Err(Error::NothingToSaveFrom { editor, journal: Box::new(cause) });
            }
        };
        let mut warnings = vec![format!(
            "The voxels could not be read from the GPU ({editor_failure}), so the work is saved \
             from the journal. Restart Voxcarve to go on editing."
        )];
        warnings.extend(recovered.warnings);
        let layout = self.voxels.layout();
        let labels = match recovered.labels {
            _ if recovered.lacks_labels => Err(Error::LastSaveChanged),
            Some((_, labels)) => Ok(labels),
            None => Ok(layout.volume(Layer::Labels, layout.empty_labels()?)?),
        };
        let edited_frames =
            if recovered.lacks_scan { Err(Error::LastSaveChanged) } else { Ok(recovered.frames) };
        let lacks_steps = !journal.is_some_and(JournalFeed::has_every_step);
        Ok(Committed { edited_frames, labels, warnings, lacks_steps })
    }

    /// Marks what a snapshot has saved, and fails if anything was not.
    pub fn finish_save(&mut self, written: Written) -> Result<()> {
        let Written { files: PerLayer { scan, labels }, version } = written;
        let has_same_header = version.header_clearings == self.header_clearings;
        let mut outcome = Ok(());
        let mut written = Vec::new();
        for (layer, file) in [(Layer::Scan, scan), (Layer::Labels, labels)] {
            match file {
                Some(Ok(file)) => {
                    let saved_at = has_same_header.then_some(version.last_writers[layer]);
                    written.push(file.path().to_owned());
                    self.saved[layer].note_written(file);
                    self.saved[layer].set_saved_at(saved_at);
                }
                Some(Err(error)) => outcome = outcome.and(Err(error)),
                None => {}
            }
        }
        outcome.map_err(|error| error.after_writing(&written))
    }

    /// Saves, with the labels' names, and ends the document. One that was opened in place copies no
    /// voxel for that. Returns what the user should know of the names, if anything.
    pub fn save_and_close(
        mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<Option<String>> {
        if destinations.labels.is_some() {
            self.ensure_label_array()?;
        }
        let names = self.names_to_carry();
        self.save_layers_and_close(destinations, progress)?;
        let Some(labels) = &destinations.labels else { return Ok(None) };
        let written = Vec::from_iter(destinations.scan.iter().chain([labels]).cloned());
        names.save_beside(labels).map_err(|error| error.after_writing(&written))
    }

    fn save_layers_and_close(
        mut self,
        destinations: &Destinations,
        progress: &Progress,
    ) -> Result<()> {
        let label_file = self.label_file_to_save();
        let Origin::InPlace(mut scan) = self.origin else {
            let written = self.snapshot(destinations)?.write(progress);
            return self.finish_save(written);
        };
        let (frames, labels) = self.voxels.into_frames()?;
        if let Some(path) = &destinations.scan {
            scan.frames = frames;
            scan.save(path, &progress.stage(0, 2))?;
        }
        if let (Some(path), Some(file), Some(labels)) = (&destinations.labels, label_file, labels) {
            let saved = file.save(path, &labels, &progress.stage(1, 2));
            saved
                .map_err(|error| Error::from(error).after_writing(destinations.scan.as_slice()))?;
        }
        Ok(())
    }

    /// The names and colours that go with the labels when those are saved.
    pub fn names_to_carry(&self) -> NamesToCarry {
        let in_header = self.label_file_to_save().map(|file| file.described_when_saved());
        NamesToCarry { in_header: in_header.unwrap_or_default(), ..self.names_for_new_file() }
    }

    /// The same for a copy of the labels that gets a new header.
    pub fn names_for_new_file(&self) -> NamesToCarry {
        NamesToCarry { table: self.labels.names.table().clone(), in_header: BTreeMap::new() }
    }

    /// Saves names and colours beside labels that were just saved. A label file keeps its header as
    /// it was, so they go in an ITK-SNAP label description.
    pub fn save_names_beside(&mut self, labels: &Path) -> Result<NamesFile> {
        let path = label_names_path(labels);
        if path.exists() {
            let found = LabelTable::open(&path).ok();
            if found.is_none() || found != self.labels.names_on_disk {
                return Ok(NamesFile::HoldsSomethingElse(path));
            }
        } else if !self.names_to_carry().needs_file() {
            self.labels.names.mark_saved();
            return Ok(NamesFile::Saved);
        }
        self.replace_names_file(&path)?;
        Ok(NamesFile::Saved)
    }

    /// Writes the names file that belongs beside the labels, whatever is there.
    pub fn replace_names_file(&mut self, path: &Path) -> Result<()> {
        self.export_label_names(path)?;
        // The format cannot hold every name, so this is what reading it back will give.
        let text = self.labels.names.table().to_itk_snap();
        self.labels.names_on_disk = LabelTable::parse(&text).ok();
        Ok(())
    }

    /// Writes the names and looks as an ITK-SNAP label description.
    pub fn export_label_names(&mut self, path: &Path) -> Result<()> {
        self.labels.names.table().save(path)?;
        self.labels.names.mark_saved();
        Ok(())
    }
}
