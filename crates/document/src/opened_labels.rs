//! Label layers that have been read from a file, and are in no document yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use voxcarve_io::{
    Header, LabelFile, LabelFit, LabelNumbers, LabelRuns, LabelStyle, LabelTable, LabelsToSave,
    ReadOptions, Scan, check_labels_savable, codes_in, save_label_layers,
};
use voxcarve_volume::{Progress, Texels, Volume, try_collect};

use crate::error::{Error, Result};
use crate::layers::label_values;
use crate::names_file::{NamesToCarry, names_beside};
use crate::open::notes_on;

/// A label layer in memory, with the names that are stored in its file and beside it. All of its
/// parts have the same codes.
#[non_exhaustive]
pub struct OpenedLabels<Layer = Volume> {
    /// The file, through which the labels are saved again.
    pub file: LabelFile,
    /// The labels, in the scan's voxel order.
    pub layer: Layer,
    /// The names file beside it, if there is one. One that cannot be read does not keep the labels
    /// from opening.
    pub names_file: Option<voxcarve_io::Result<LabelTable>>,
    /// Every label but 0 that some voxel has.
    pub present: BTreeSet<u16>,
    /// The layers that follow it in its file, which a document takes with it.
    pub further_layers: Vec<Self>,
}

impl<Layer> OpenedLabels<Layer> {
    fn with_names_beside(
        mut file: LabelFile,
        layer: Layer,
        present: BTreeSet<u16>,
    ) -> Result<Self> {
        // A segmentation holds its own names, and a file beside it may be that of `NAME.nii.gz`.
        let on_disk = file.on_disk().filter(|_| !file.is_segmentation());
        let mut names_file = on_disk.and_then(|saved| names_beside(saved.path()));
        if let Some(Ok(table)) = &mut names_file {
            let mut numbers = file.numbers().clone();
            let in_use = present.iter().copied().chain(file.described_labels().into_keys());
            numbers.include(table.by_number().into_keys(), &in_use.collect())?;
            *table = std::mem::take(table).recoded(&numbers);
            file.set_numbers(numbers);
        }
        Ok(Self { file, layer, names_file, present, further_layers: Vec::new() })
    }

    /// The first of a file's layers, which holds the others.
    fn joined(mut layers: impl Iterator<Item = Result<Self>>) -> Result<Self> {
        let first = layers.next().ok_or(Error::NoLabels)??;
        Ok(Self { further_layers: layers.collect::<Result<_>>()?, ..first })
    }

    /// This layer and those that follow it, each by itself.
    pub fn into_layers(mut self) -> Vec<Self> {
        let further = std::mem::take(&mut self.further_layers);
        [self].into_iter().chain(further).collect()
    }

    /// What its codes stand for.
    pub fn numbers(&self) -> &LabelNumbers {
        self.file.numbers()
    }

    /// What the user should know of how the file was read.
    pub fn notes(&self) -> Vec<String> {
        notes_on(self.file.on_disk(), self.file.notes())
    }

    /// The names that the header and the names file give, but for those that are only a number.
    pub fn given_names(&self) -> BTreeMap<u16, String> {
        let names = self.names().labels.into_iter().map(|(code, style)| (code, style.name));
        let default_name = |code| LabelStyle::default_for(self.numbers().number(code)).name;
        names.filter(|(code, name)| *name != default_name(*code)).collect()
    }

    /// The names and colours in the file's header, overridden by those of the names file.
    pub fn names(&self) -> LabelTable {
        let mut table = self.file.described_styles();
        if let Some(Ok(beside)) = &self.names_file {
            table.labels.extend(beside.labels.clone());
        }
        table
    }
}

impl OpenedLabels<LabelRuns> {
    /// Reads the labels of a scan with this header, only to measure them.
    pub fn read_runs(
        path: &Path,
        scan: &Header,
        fit: LabelFit,
        progress: &Progress,
    ) -> Result<Self> {
        let layers = LabelFile::open_runs(path, scan, fit, progress)?;
        Self::joined(layers.into_iter().map(|(file, runs)| {
            let present = codes_in(runs.run_codes());
            Self::with_names_beside(file, runs, present)
        }))
    }
}

impl OpenedLabels {
    /// Reads the labels of a scan with this header.
    pub fn read(path: &Path, scan: &Header, fit: LabelFit, progress: &Progress) -> Result<Self> {
        Self::first_of(LabelFile::open_layers(path, scan, fit, progress)?)
    }

    /// Reads labels on their own grid.
    pub fn read_alone(path: &Path, progress: &Progress) -> Result<Self> {
        Self::read_alone_with(path, ReadOptions::default(), progress)
    }

    /// As [`Self::read_alone`], with options for reading the file.
    pub fn read_alone_with(path: &Path, options: ReadOptions, progress: &Progress) -> Result<Self> {
        Self::first_of(LabelFile::open_layers_alone(path, options, progress)?)
    }

    /// As [`Self::read`], with each layer by itself.
    pub fn read_layers(
        path: &Path,
        scan: &Header,
        fit: LabelFit,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        Self::read(path, scan, fit, progress).map(Self::into_layers)
    }

    fn first_of(layers: Vec<(LabelFile, Vec<u16>)>) -> Result<Self> {
        Self::joined(layers.into_iter().map(|(file, codes)| {
            let layer = Volume::from_labels(*file.grid(), codes)?;
            Self::new(file, layer)
        }))
    }

    pub(crate) fn new(file: LabelFile, layer: Volume) -> Result<Self> {
        let present = codes_in(label_values(&layer));
        Self::with_names_beside(file, layer, present)
    }

    /// A layer with no file, from a scan whose voxels are the codes of `names`.
    pub fn of_codes(codes: &Scan, names: LabelTable) -> Result<Self> {
        let values = match codes.try_frame(0)?.into_texels() {
            Texels::Bits16(values) => values,
            texels => try_collect((0..texels.len()).map(|at| texels.bits(at) as u16))?,
        };
        let mut file = LabelFile::new(codes.header());
        file.set_numbers(names.numbers.clone());
        let opened = Self::new(file, Volume::from_labels(*codes.grid(), values)?)?;
        Ok(Self { names_file: Some(Ok(names)), ..opened })
    }

    /// The number of every label that has voxels or is described.
    pub(crate) fn numbers_in_use(&self) -> Vec<u32> {
        let codes = self.present.iter().copied().chain(self.names().labels.into_keys());
        codes.map(|code| self.numbers().number(code)).collect()
    }

    /// The same layer by other codes, which must include [`Self::numbers_in_use`].
    pub(crate) fn recoded(mut self, numbers: &LabelNumbers) -> Result<Self> {
        let own = self.numbers().clone();
        if own == *numbers {
            return Ok(self);
        }
        let grid = *self.layer.grid();
        let Texels::Bits16(mut codes) = self.layer.into_texels() else {
            return Err(voxcarve_edit::Error::LabelsDoNotFit(grid.dims()).into());
        };
        numbers.recode(&own, &mut codes);
        self.layer = Volume::from_labels(grid, codes)?;
        self.present = self.present.iter().filter_map(|&it| numbers.translate(&own, it)).collect();
        self.names_file = self.names_file.map(|read| read.map(|table| table.recoded(numbers)));
        self.file.set_numbers(numbers.clone());
        Ok(self)
    }

    /// Checks, before any work is done, that [`Self::save`] can write to this path for this scan.
    pub fn check_savable(layers: &[Self], path: &Path, scan: &Header) -> Result<()> {
        check_labels_savable(path, Some(scan))?;
        let first = layers.first().ok_or(Error::NoLabels)?;
        NamesToCarry::with_file(first.names(), &first.file, path).check_beside(path)
    }

    /// Saves layers with their names, or just the first if the format holds one. Returns what the
    /// user should know.
    pub fn save(
        layers: &[Self],
        path: &Path,
        scan: &Header,
        progress: &Progress,
    ) -> Result<Vec<String>> {
        let first = layers.first().ok_or(Error::NoLabels)?;
        let written = if first.file.holds_layers_in(path) { layers } else { &layers[..1] };
        let names = Vec::from_iter(written.iter().map(Self::names));
        let to_save = Vec::from_iter(written.iter().zip(&names).map(|(labels, names)| {
            LabelsToSave { file: &labels.file, voxels: &labels.layer, names }
        }));
        let saved = save_label_layers(path, scan, &to_save, progress)?;
        let mut notes = saved.notes().to_vec();
        if written.len() < layers.len() {
            notes.push(format!(
                "this format holds one label layer, so it has just the first of {}; .seg.nrrd holds \
                 them all",
                layers.len()
            ));
        }
        let mut notes = notes_on(Some(&saved), &notes);
        let beside = NamesToCarry::with_file(first.names(), &first.file, path).save_beside(path);
        notes.extend(beside.map_err(|error| error.after_writing(&[path.to_owned()]))?);
        Ok(notes)
    }
}
