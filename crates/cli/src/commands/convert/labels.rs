//! The label files that `convert` writes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use voxcarve_document::regrid::Regridder;
use voxcarve_document::{NamesToCarry, OpenedLabels};
use voxcarve_io::{Header, LabelsToSave, scan_stem};
use voxcarve_volume::Progress;

use crate::cli::{note, with_progress_bar};
use crate::outputs::ForceArg;

/// Label layers, and where they go.
pub(super) struct LabelCopy {
    pub layers: Vec<OpenedLabels>,
    pub path: PathBuf,
}

impl LabelCopy {
    /// Puts the layers on the new grid, with the geometry of the scan that has this header.
    pub fn regrid(
        &mut self,
        regridder: &mut Regridder,
        scan: &Header,
        progress: &Progress,
    ) -> Result<()> {
        let count = self.layers.len();
        for (index, labels) in self.layers.iter_mut().enumerate() {
            let progress = progress.stage(index, count);
            let names = &labels.names();
            let original = LabelsToSave { file: &labels.file, voxels: &labels.layer, names };
            *labels = regridder.labels(scan, original, &progress)?;
        }
        Ok(())
    }

    /// Whether its one file will hold every layer, and the names.
    pub fn is_segmentation(&self) -> bool {
        self.layers.iter().all(|labels| labels.file.holds_layers_in(&self.path))
    }

    pub fn clear_header_text(&mut self) {
        for labels in &mut self.layers {
            labels.file = labels.file.without_header_text();
        }
    }

    /// Each file, with its layers. A format of one layer gets a file for each, so that none is lost.
    fn files(&self) -> Vec<(PathBuf, &[OpenedLabels])> {
        if self.is_segmentation() {
            return vec![(self.path.clone(), &self.layers)];
        }
        let layers = self.layers.chunks(1).enumerate();
        layers.map(|(index, layer)| (file_of_layer(&self.path, index), layer)).collect()
    }

    /// Says, before anything is written, if they could not be saved as labels of this scan.
    pub fn check(&self, scan: &Header, force: ForceArg) -> Result<()> {
        for (path, layers) in self.files() {
            if path != self.path {
                force.check_new_file(&path)?;
            }
            OpenedLabels::check_savable(layers, &path, scan)?;
        }
        Ok(())
    }

    /// A failure names the files that are `written` already.
    pub fn save(&self, scan: &Header, mut written: Vec<PathBuf>) -> Result<()> {
        for (index, (path, layers)) in self.files().into_iter().enumerate() {
            let saved = with_progress_bar("Saving", |progress| {
                OpenedLabels::save(layers, &path, scan, progress)
            });
            saved.map_err(|error| error.after_writing(&written))?.iter().for_each(note);
            if index > 0 {
                note(format_args!(
                    "layer {index} is in {}, as this format cannot hold labels that overlap",
                    path.display()
                ));
            }
            written.push(path);
        }
        Ok(())
    }
}

/// For a label file that was converted as a scan: saves beside the copy any label names that its
/// header does not hold.
pub(super) fn carry_names(original: &OpenedLabels, copy: &Path) -> Result<()> {
    let carry = || {
        let written = OpenedLabels::read_alone(copy, &Progress::default())?;
        NamesToCarry::for_copy(original, &written, copy).save_beside(copy)
    };
    carry().map_err(|error| error.after_writing(&[copy.to_owned()]))?.iter().for_each(note);
    Ok(())
}

/// `seg.nii.gz` for the first layer, and then `seg_layer1.nii.gz`.
fn file_of_layer(path: &Path, index: usize) -> PathBuf {
    let Some(mut name) = scan_stem(path).filter(|_| index > 0) else { return path.to_owned() };
    let ending = &path.file_name().unwrap_or_default().as_encoded_bytes()[name.len()..];
    name.push(format!("_layer{index}{}", String::from_utf8_lossy(ending)));
    path.with_file_name(name)
}
