//! Reading a scan and its labels. None of it needs GL, so it can run on any thread.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use voxcarve_io::{
    Header, LabelFile, LabelFit, LabelTable, ReadOptions, Saved, Scan, label_names_path,
};
use voxcarve_volume::{PHANTOM_EDGE, Progress, Volume, phantom};

use crate::error::{Error, Result};
use crate::label_names::default_style;
use crate::layers::label_values;
use crate::origin::file_name;

const VOXELS_PER_TASK: usize = 1 << 20;

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct OpenRequest {
    /// The scan; `None` is the demo phantom.
    pub scan: Option<PathBuf>,
    /// The user's answers to what the scan leaves open.
    pub options: ReadOptions,
    /// A label file for the scan.
    pub labels: Option<PathBuf>,
    /// What may be done to make it fit.
    pub label_fit: LabelFit,
    /// The frame to show first.
    pub frame: usize,
}

impl OpenRequest {
    /// The first frame of a scan, with no labels.
    pub fn scan(path: impl Into<PathBuf>) -> Self {
        Self { scan: Some(path.into()), ..Self::default() }
    }

    /// Reads just the scan's file, with no copy of any frame.
    pub fn read_scan(&self, progress: &Progress) -> Result<Scan> {
        Ok(match &self.scan {
            Some(path) => Scan::open_with(path, self.options, progress)?,
            None => Scan::try_from_volume(&phantom(PHANTOM_EDGE)?)?,
        })
    }

    /// Reads the files.
    pub fn read(&self, progress: &Progress) -> Result<Opened> {
        let stages = 1 + usize::from(self.labels.is_some());
        let scan = self.read_scan(&progress.stage(0, stages))?;
        if self.frame >= scan.frame_count() {
            let name = scan.path().unwrap_or("the demo".as_ref()).display().to_string();
            let last = scan.frame_count() - 1;
            return Err(Error::NoSuchFrame { scan: name, frame: self.frame, last });
        }
        let read_labels = |path| {
            OpenedLabels::read(path, scan.header(), self.label_fit, &progress.stage(1, stages))
        };
        let labels = self.labels.as_deref().map(read_labels).transpose()?;
        progress.check()?;
        Ok(Opened { volume: scan.try_frame(self.frame)?, frame: self.frame, scan, labels })
    }
}

/// A scan in memory, to be measured or to become a [`Document`](crate::Document).
#[non_exhaustive]
pub struct Opened {
    /// The file, with every frame.
    pub scan: Scan,
    /// The number of the frame that was asked for.
    pub frame: usize,
    /// That frame's voxels.
    pub volume: Volume,
    /// The labels, if any were asked for.
    pub labels: Option<OpenedLabels>,
}

impl Opened {
    /// The first frame of a scan, with no labels.
    pub fn new(scan: Scan) -> Self {
        Self { volume: scan.frame(0), frame: 0, scan, labels: None }
    }

    /// What the user should know of how the files were read.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = notes_on(self.scan.on_disk(), &self.scan.header().notes());
        notes.extend(self.labels.iter().flat_map(OpenedLabels::notes));
        notes
    }

    /// Whether the scan's file has changed since it was read.
    pub fn is_stale(&self) -> bool {
        self.scan.on_disk().is_some_and(|file| file.changed_on_disk())
    }
}

/// A label file in memory, with the names that are stored in it and beside it.
#[non_exhaustive]
pub struct OpenedLabels {
    /// The file, through which the labels are saved again.
    pub file: LabelFile,
    /// The labels, in the scan's voxel order.
    pub layer: Volume,
    /// The names file beside it, if there is one. One that cannot be read does not keep the labels
    /// from opening.
    pub names_file: Option<voxcarve_io::Result<LabelTable>>,
    /// Every label but 0 that some voxel has.
    pub(crate) present: BTreeSet<u16>,
}

impl OpenedLabels {
    /// Reads the labels of a scan with this header.
    pub fn read(path: &Path, scan: &Header, fit: LabelFit, progress: &Progress) -> Result<Self> {
        let (file, labels) = LabelFile::open(path, scan, fit, progress)?;
        Ok(Self::new(file, Volume::from_labels(*scan.grid(), labels)?))
    }

    /// Reads labels on their own grid.
    pub fn read_alone(path: &Path, progress: &Progress) -> Result<Self> {
        let (file, labels) = LabelFile::open_alone(path, progress)?;
        let layer = Volume::from_labels(*file.grid(), labels)?;
        Ok(Self::new(file, layer))
    }

    pub(crate) fn new(file: LabelFile, layer: Volume) -> Self {
        let beside = file.on_disk().map(|saved| label_names_path(saved.path()));
        let names_file = beside.filter(|path| path.exists()).map(LabelTable::open);
        let present = labels_in(&layer);
        Self { file, layer, names_file, present }
    }

    /// What the user should know of how the file was read.
    pub fn notes(&self) -> Vec<String> {
        notes_on(self.file.on_disk(), self.file.notes())
    }

    /// The names that the header and the names file give, but for those that are only a number.
    pub fn given_names(&self) -> BTreeMap<u16, String> {
        let stored = self.stored_names().labels.into_iter();
        let names = stored.map(|(label, style)| (label, style.name));
        names.filter(|(label, name)| *name != default_style(*label).name).collect()
    }

    /// The names and colours in the file's header, overridden by those of the names file.
    pub(crate) fn stored_names(&self) -> LabelTable {
        let mut table = LabelTable::default();
        for (label, described) in self.file.described_labels() {
            table.labels.insert(label, described.over(default_style(label)));
        }
        if let Some(Ok(beside)) = &self.names_file {
            table.labels.extend(beside.labels.clone());
        }
        table
    }
}

/// Puts a file's name before each note on it.
pub(crate) fn notes_on(file: Option<&Saved>, notes: &[String]) -> Vec<String> {
    let Some(name) = file.map(|file| file_name(file.path())) else { return Vec::new() };
    notes.iter().map(|note| format!("{name}: {note}")).collect()
}

pub(crate) fn labels_in(layer: &Volume) -> BTreeSet<u16> {
    let in_chunk = |chunk: &[u16]| {
        let mut found = BTreeSet::new();
        found.extend(chunk.chunk_by(u16::eq).map(|run| run[0]).filter(|&label| label != 0));
        found
    };
    label_values(layer).par_chunks(VOXELS_PER_TASK).flat_map_iter(in_chunk).collect()
}
