//! The files of a copy on another grid, and the voxels that go in them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use voxcarve_document::regrid::{Regridder, describe_grid};
use voxcarve_document::{Document, LabelLayerId, NamesToCarry};
use voxcarve_edit::Backend;
use voxcarve_io::{Scan, check_savable};
use voxcarve_volume::{Grid, Progress, Volume};

use super::order::GridOrder;
use crate::tasks::export::check_not_open;
use crate::tasks::save_files::{sibling, suffix_of};
use crate::ui::file_dialog::file_name;

/// Where a copy goes.
#[derive(Clone)]
pub(super) struct CopyFiles {
    pub scan: PathBuf,
    pub labels: Vec<(LabelLayerId, PathBuf)>,
}

impl CopyFiles {
    /// The labels go beside the scan. None of the files may be one that is open.
    pub fn beside(scan: PathBuf, document: &Document) -> Result<Self> {
        let layers = document.label_layers().into_iter();
        let labels = layers.map(|layer| (layer.id, sibling(&scan, &suffix_of(layer.id, document))));
        let files = Self { labels: labels.collect(), scan };
        for path in [&files.scan].into_iter().chain(files.labels.iter().map(|(_, path)| path)) {
            check_not_open(path, document)?;
            check_savable(path)?;
        }
        Ok(files)
    }
}

struct LabelsToCopy {
    path: PathBuf,
    layer: Arc<Volume>,
    names: NamesToCarry,
}

/// The committed work, which any thread can write.
pub(super) struct WorkToCopy {
    path: PathBuf,
    scan: Scan,
    edited: Vec<(usize, Volume)>,
    labels: Vec<LabelsToCopy>,
}

impl WorkToCopy {
    pub fn of(document: &mut Document, files: &CopyFiles) -> Result<Self> {
        let mut labels = Vec::new();
        for (id, path) in &files.labels {
            let Some(names) = document.label_layer(*id).map(|layer| layer.names.for_new_file())
            else {
                continue;
            };
            names.check_beside(path)?;
            let layer = document.copy_label_layer(*id)?;
            labels.push(LabelsToCopy { path: path.clone(), layer, names });
        }
        let scan = document.original()?.clone();
        Ok(Self { path: files.scan.clone(), scan, edited: document.edited_frames()?, labels })
    }

    /// Returns what to tell the user.
    pub fn write(
        self,
        grid: Grid,
        order: &GridOrder,
        backend: Backend,
        progress: &Progress,
    ) -> Result<String> {
        let regridder = &mut Regridder::new(self.scan.grid(), grid, backend)?;
        let layer_count = 1 + self.labels.len();
        let stage = |layer: usize, part: usize| progress.stage(2 * layer + part, 2 * layer_count);
        let GridOrder { interpolation, background, .. } = *order;
        let copy =
            regridder.scan(&self.scan, &self.edited, interpolation, background, &stage(0, 0))?;
        copy.save(&self.path, &[], &stage(0, 1))?;
        drop(copy);

        let mut written = vec![self.path.clone()];
        let mut notes = Vec::new();
        for (number, LabelsToCopy { path, layer, names }) in (1..).zip(&self.labels) {
            let mut write = || {
                let copy = regridder.labels(self.scan.header(), layer, &stage(number, 0))?;
                copy.save(path, &[], &stage(number, 1))?;
                names.save_beside(path)
            };
            notes.extend(write().map_err(|error| error.after_writing(&written))?);
            written.push(path.clone());
        }
        let names = Vec::from_iter(written.iter().map(|path| file_name(path))).join(" and ");
        notes.insert(0, format!("Saved {names}: {}", describe_grid(&grid)));
        Ok(notes.join("; ") + ".")
    }
}
