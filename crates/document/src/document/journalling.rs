//! Keeping unsaved work in the crash journal.

use std::path::Path;

use voxcarve_edit::Layer;
use voxcarve_journal::{Abandoned, LayerNotes, Notes, Plane};
use voxcarve_volume::{Encoding, Texels, Volume};

use super::Document;
use crate::error::{Error, Result};
use crate::journal::{Fetch, JournalFeed, NotesVersion};
use crate::label_layer::{LabelLayer, LabelLayerId};
use crate::label_layers::LabelLayers;
use crate::label_names::LabelNames;
use crate::layers::{DocumentLayer, WrittenBricks};
use crate::voxels::Voxels;

impl Document {
    /// Starts to keep unsaved work in a folder. Returns the newest journal there that a crash left
    /// for this scan.
    pub fn start_journal(&mut self, folder: &Path) -> Result<Option<Abandoned>> {
        self.start_journal_offering(folder, |_| true)
    }

    /// As [`Self::start_journal`], but passes over the journals that are not wanted.
    pub fn start_journal_offering(
        &mut self,
        folder: &Path,
        is_wanted: impl Fn(&Abandoned) -> bool,
    ) -> Result<Option<Abandoned>> {
        let scan = self.original()?;
        let abandoned = voxcarve_journal::find(folder, scan).into_iter().find(is_wanted);
        let journal = JournalFeed::start(folder, scan);
        journal.number_labels(self.label_numbers());
        self.journal = Some(journal);
        for id in Vec::from_iter(self.label_layers().iter().map(|layer| layer.id)) {
            self.journal_layer_afresh(id);
        }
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
        if let Some(journal) = &mut self.journal {
            journal.catch_up(|plane, bricks| {
                copy_bricks(&mut self.voxels, &self.labels, plane, bricks)
            });
        }
    }

    /// Records the unsaved work that is not voxels, if it has changed.
    pub fn journal_notes(&mut self) {
        // With nothing unsaved there must be no notes, or a crash would leave a journal to offer.
        let has_work = self.has_unsaved_work();
        let lists_layers =
            has_work && self.labels.all().len() > 1 || self.is_unsaved(Layer::Labels);
        let names = self.labels.all().iter().map(|layer| &layer.names);
        let version = NotesVersion {
            layers: lists_layers.then(|| self.labels.revision()),
            names: names.filter(|names| names.is_unsaved()).map(LabelNames::revision).collect(),
            clears_header: self.has_cleared_header() && has_work,
        };
        if let Some(journal) = &mut self.journal {
            journal.record_notes(version, |version| notes_of(&self.labels, version));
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

    /// Restarts a layer's part of the journal from the layer's file. If that file does not hold the
    /// present voxels, every brick is recorded too.
    pub(super) fn journal_layer_afresh(&mut self, id: LabelLayerId) {
        let (Some(journal), Ok(layer)) = (&mut self.journal, self.labels.get(id)) else { return };
        let is_saved = layer.saved.is_saved_at(self.history.last_writer(DocumentLayer::Labels(id)));
        let has_lost_file = layer.file().is_some_and(|(file, _)| file.changed_on_disk());
        journal.restart_layer(id, layer.last_save().filter(|_| !has_lost_file));
        if !is_saved || has_lost_file {
            self.journal_every_brick(id);
        }
    }

    pub(super) fn journal_every_brick(&mut self, id: LabelLayerId) {
        let bricks = self.every_brick();
        if let Some(journal) = &mut self.journal {
            journal.note_bricks(vec![WrittenBricks { layer: Layer::Labels, frame: 0, bricks }], id);
        }
    }
}

fn notes_of(labels: &LabelLayers, version: &NotesVersion) -> Notes {
    let mut notes = Notes { clears_header: version.clears_header, ..Notes::default() };
    let of_layer = |layer: &LabelLayer| LayerNotes {
        number: layer.id.0,
        name: Some(layer.name.clone()),
        is_hidden: !layer.is_shown,
        label_names: layer.names.is_unsaved().then(|| layer.names.table().to_itk_snap()),
    };
    if version.layers.is_some() {
        notes.layers = labels.all().iter().map(of_layer).collect();
        notes.active = (notes.layers.len() > 1).then(|| labels.active().id.0);
        notes.reference = labels.reference().map(|id| id.0);
    }
    notes
}

/// Bricks as the last step left them, from wherever their layer is now.
fn copy_bricks(
    voxels: &mut Voxels,
    labels: &LabelLayers,
    plane: Plane,
    bricks: &[u32],
) -> Result<Fetch> {
    let (layer, frame) = match plane {
        Plane::Frame(frame) => (Layer::Scan, frame),
        Plane::Labels(number) => {
            if let Some(parked) = &labels.get(LabelLayerId(number))?.parked {
                let layer = parked.voxels.clone();
                let bricks = bricks.to_vec();
                return Ok(Box::new(move || bricks_of(&layer, &bricks)));
            }
            if let Some(layer) = voxels.on_host(Layer::Labels) {
                let texels = bricks_of(layer, bricks)?;
                return Ok(Box::new(move || Ok(texels)));
            }
            (Layer::Labels, 0)
        }
    };
    let copy = voxels.started_mut().ok_or(Error::VoxelsLost)?.copy_bricks(layer, frame, bricks)?;
    Ok(Box::new(move || Ok(copy.into_texels()?)))
}

/// Each brick's box of a label layer, end to end.
fn bricks_of(layer: &Volume, bricks: &[u32]) -> Result<Texels> {
    let grid = layer.grid();
    let boxes = || bricks.iter().map(|&brick| grid.bricks().bounds(brick));
    let count = boxes().map(|bounds| bounds.voxel_count()).sum();
    let mut texels = Texels::try_zeroed(Encoding::U16, count)?;
    let mut filled = 0;
    for bounds in boxes() {
        let brick = layer.texels().read_box(grid.dims(), &bounds);
        let bytes = brick.as_bytes();
        texels.as_bytes_mut()[filled..][..bytes.len()].copy_from_slice(bytes);
        filled += bytes.len();
    }
    Ok(texels)
}
