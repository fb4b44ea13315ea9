//! The files of a copy on another grid, and the voxels that go in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use voxcarve_document::regrid::{Regridder, describe_grid};
use voxcarve_document::{Document, LabelLayerId, OpenedLabels};
use voxcarve_edit::Backend;
use voxcarve_io::{LabelFile, LabelTable, LabelsToSave, Scan, check_labels_savable, check_savable};
use voxcarve_volume::{Grid, Progress, Volume};

use super::options::RegridOptions;
use crate::scan::FileName;
use crate::tasks::export::check_not_open;
use crate::tasks::save_files::new_file_of;
use crate::ui::file_dialog::file_name;

/// Where a copy goes.
#[derive(Clone)]
pub(super) struct CopyFiles {
    pub scan: PathBuf,
    /// Each label file, with its layers.
    pub labels: BTreeMap<PathBuf, Vec<LabelLayerId>>,
}

impl CopyFiles {
    /// The labels go beside the scan. None of the files may be one that is open.
    pub fn beside(scan: PathBuf, document: &Document) -> Result<Self> {
        check_not_open(&scan, document)?;
        check_savable(&scan)?;
        let mut labels = BTreeMap::<_, Vec<_>>::new();
        for layer in document.label_layers() {
            let path = new_file_of(layer.id, FileName::of(&scan), document);
            check_not_open(&path, document)?;
            check_labels_savable(&path, None)?;
            labels.entry(path).or_default().push(layer.id);
        }
        Ok(Self { scan, labels })
    }

    /// The file that a layer goes in, and which of its layers it becomes.
    pub fn place_of(&self, id: LabelLayerId) -> Option<(&Path, usize)> {
        self.labels.iter().find_map(|(path, layers)| {
            Some((path.as_path(), layers.iter().position(|&layer| layer == id)?))
        })
    }
}

struct LayerToCopy {
    file: LabelFile,
    voxels: Arc<Volume>,
    names: LabelTable,
}

/// The committed work, which any thread can write.
pub(super) struct WorkToCopy {
    path: PathBuf,
    scan: Scan,
    edited: Vec<(usize, Volume)>,
    labels: Vec<(PathBuf, Vec<LayerToCopy>)>,
}

impl WorkToCopy {
    pub fn of(document: &mut Document, files: &CopyFiles) -> Result<Self> {
        let mut labels = Vec::new();
        for (path, ids) in &files.labels {
            let mut layers = Vec::new();
            for &id in ids {
                let file = document.label_layer_file(id)?;
                let voxels = document.copy_label_layer(id)?;
                let names = document.label_layer(id).map(|layer| layer.names.table().clone());
                layers.push(LayerToCopy { file, voxels, names: names.unwrap_or_default() });
            }
            labels.push((path.clone(), layers));
        }
        let scan = document.original()?.clone();
        Ok(Self { path: files.scan.clone(), scan, edited: document.edited_frames()?, labels })
    }

    /// Returns what to tell the user.
    pub fn write(
        self,
        grid: Grid,
        options: &RegridOptions,
        backend: Backend,
        progress: &Progress,
    ) -> Result<String> {
        let regridder = &mut Regridder::new(self.scan.grid(), grid, backend)?;
        let stage = |number: usize| progress.stage(number, 2 + 2 * self.labels.len());
        let mut label_files = Vec::new();
        for (number, (path, layers)) in self.labels.iter().enumerate() {
            let regrid = |(index, LayerToCopy { file, voxels, names }): (usize, &LayerToCopy)| {
                let progress = stage(number).stage(index, layers.len());
                regridder.labels(
                    self.scan.header(),
                    LabelsToSave { file, voxels, names },
                    &progress,
                )
            };
            let layers: Vec<_> = layers.iter().enumerate().map(regrid).collect::<Result<_, _>>()?;
            OpenedLabels::check_savable(&layers, path, layers[0].file.header())?;
            label_files.push((path, layers));
        }

        let stage = |number: usize| stage(self.labels.len() + number);
        let RegridOptions { interpolation, background, .. } = *options;
        let copy =
            regridder.scan(&self.scan, &self.edited, interpolation, background, &stage(0))?;
        let mut notes = copy.save(&self.path, &[], &stage(1))?.notes().to_vec();
        let mut written = vec![self.path.clone()];
        for (number, (path, layers)) in (2..).zip(label_files) {
            let saved = OpenedLabels::save(&layers, path, copy.header(), &stage(number));
            notes.extend(saved.map_err(|error| error.after_writing(&written))?);
            written.push(path.clone());
        }
        let names = Vec::from_iter(written.iter().map(|path| file_name(path))).join(" and ");
        notes.insert(0, format!("Saved {names}: {}", describe_grid(&grid)));
        Ok(notes.join("; ") + ".")
    }
}
