//! Saves label layers, in the format that the output's name chooses.

use std::path::Path;

use voxcarve_volume::{Progress, Texels, Volume};

use super::file::{LabelFile, Target};
use super::file_box::FileBox;
use super::lattice::Lattice;
use super::numbers::LabelNumbers;
use super::segments::save_segments;
use super::table::LabelTable;
use super::values::{narrowest_type, new_voxels, patched_voxels, read_labels};
use crate::error::{At, Cause, Result};
use crate::placement::is_stack_name;
use crate::saving::{self, EditedFrames, Originals};
use crate::{Header, Saved, Scan};

/// One layer on its way to a file.
#[derive(Clone, Copy)]
pub struct LabelsToSave<'a> {
    /// The file that it came from.
    pub file: &'a LabelFile,
    /// Its codes, on the scan's grid.
    pub voxels: &'a Volume,
    /// What they stand for, with the names and colours for a format that holds them.
    pub names: &'a LabelTable,
}

/// Saves the layers of a scan in one file. Only a format that [holds layers](LabelFile::holds_layers_in) takes
/// several.
pub fn save_label_layers(
    path: &Path,
    scan: &Header,
    layers: &[LabelsToSave],
    progress: &Progress,
) -> Result<Saved> {
    if let Some(writer) = layers.iter().find_map(|labels| labels.file.segmentation_writer(path)) {
        return save_segments(writer, path, scan, layers, progress);
    }
    match layers {
        [layer] => layer.save_alone(path, progress),
        _ => {
            let advice = "this format holds one label layer; .seg.nrrd holds several";
            Err(Cause::Unsupported(advice.into())).at(path)
        }
    }
}

impl LabelFile {
    /// Saves the layer. An opened file changes only in the voxels whose label did, unless its type
    /// or its box cannot hold one of them. Then it becomes unscaled uint8, uint16 or uint32, as a new
    /// file is, and grows as far as it must.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        layer: &Volume,
        progress: &Progress,
    ) -> Result<Saved> {
        let labels = LabelsToSave { file: self, voxels: layer, names: &self.described_styles() };
        save_label_layers(path.as_ref(), &self.scan, &[labels], progress)
    }
}

impl<'a> LabelsToSave<'a> {
    pub(super) fn codes(&self) -> Result<&'a [u16], Cause> {
        let has_scans_shape = self.voxels.grid().dims() == self.file.grid().dims();
        match self.voxels.texels() {
            Texels::Bits16(codes) if has_scans_shape => Ok(codes),
            _ => Err(Cause::MismatchedFrame(0)),
        }
    }

    /// The note for a save on the scan's grid, which loses the labels outside it.
    pub(super) fn note_on_voxels_outside(&self) -> Option<String> {
        let count = self.file.source.voxels_outside;
        (count > 0).then(|| format!("{count} labelled voxels outside the scan are left out"))
    }

    /// The layer as its file holds it, and numbers that serve both that and the layer as it is now.
    pub(super) fn stored(&self, file: &Scan) -> Result<(Vec<u16>, LabelNumbers), Cause> {
        let (mut stored, stored_numbers) = read_labels(file, self.file.layer())?;
        let mut numbers = self.names.numbers.clone();
        numbers.adopt(&stored_numbers, &mut stored, self.codes()?)?;
        Ok((stored, numbers))
    }

    fn save_alone(&self, path: &Path, progress: &Progress) -> Result<Saved> {
        let kept = self.file_to_keep(path);
        let frame = match kept {
            Some((file, lattice)) => self.in_box_of(file, lattice),
            None => self.on_scans_grid(),
        };
        let (header, voxels) = frame.at(path)?;
        let unedited = EditedFrames::new(header.layout(), []).at(path)?;
        let saved = saving::save(path, &header, Originals::InMemory(&voxels), unedited, progress)?;
        let mut notes = saved.notes().to_vec();
        notes.extend(self.note_on_voxels_outside().filter(|_| kept.is_none()));
        Ok(saved.with_notes(notes))
    }

    /// The opened file, if a file of this name is to have its box and voxel order.
    fn file_to_keep(&self, path: &Path) -> Option<(&'a Scan, &'a Lattice)> {
        let Target::Opened { file, lattice } = &self.file.target else { return None };
        // A segmentation is cropped to its segments, whereas a plain label file should have its
        // scan's box.
        let is_cropped = self.file.is_segmentation() && self.file.source.voxels_outside == 0;
        // A stack has no position: it is matched with its scan by index.
        let is_placed_otherwise = file.header().is_stack() != is_stack_name(path);
        (!is_cropped && !is_placed_otherwise).then_some((file, lattice))
    }

    fn on_scans_grid(&self) -> Result<(Header, Vec<u8>), Cause> {
        let codes = self.codes()?;
        let numbers = &self.names.numbers;
        let header = self.file.scan.without_text().for_labels(narrowest_type(codes, numbers));
        let voxels = new_voxels(header.format(), codes, numbers)?;
        Ok((header, voxels))
    }

    fn in_box_of(&self, file: &Scan, lattice: &Lattice) -> Result<(Header, Vec<u8>), Cause> {
        let codes = self.codes()?;
        let (stored, numbers) = self.stored(file)?;
        let file_box = FileBox::around(file.header(), *lattice, [codes])?;
        let codes = file_box.place(codes, Some(&stored))?;
        if !self.file.is_segmentation()
            && !file_box.has_grown()
            && let Some(voxels) = patched_voxels(file, &stored, &codes, &numbers)?
        {
            return Ok((file_box.header, voxels));
        }
        let voxel_type = narrowest_type(&codes, &numbers);
        let header = if self.file.is_segmentation() {
            file_box.header.for_labels(voxel_type)
        } else {
            file_box.header.retyped(voxel_type)
        };
        let voxels = new_voxels(header.format(), &codes, &numbers)?;
        Ok((header, voxels))
    }
}
