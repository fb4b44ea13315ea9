//! Reading a scan with its labels. None of it needs GL, so it can run on any thread.

use std::path::PathBuf;

use voxcarve_io::{LabelFit, LabelRuns, ReadOptions, Saved, Scan};
use voxcarve_volume::{PHANTOM_EDGE, Progress, Volume, phantom};

use crate::error::{Error, Result};
use crate::opened_labels::OpenedLabels;
use crate::origin::file_name;

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct OpenRequest {
    /// The scan; `None` is the demo phantom.
    pub scan: Option<PathBuf>,
    /// How to read the scan: which series, whether to resample slices, and the voxel size.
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
        let scan = self.read_scan_with_frame(&progress.stage(0, stages))?;
        let read_labels = |path| {
            OpenedLabels::read(path, scan.header(), self.label_fit, &progress.stage(1, stages))
        };
        let labels = self.labels.as_deref().map(read_labels).transpose()?;
        progress.check()?;
        Ok(Opened { volume: scan.try_frame(self.frame)?, frame: self.frame, scan, labels })
    }

    /// Reads the files only to measure them, so with no copy of a frame or array of labels.
    pub fn read_to_measure(&self, progress: &Progress) -> Result<OpenedToMeasure> {
        let path = self.labels.as_deref().ok_or(Error::NoLabels)?;
        let scan = self.read_scan_with_frame(&progress.stage(0, 2))?;
        let labels =
            OpenedLabels::read_runs(path, scan.header(), self.label_fit, &progress.stage(1, 2))?;
        progress.check()?;
        Ok(OpenedToMeasure { scan, labels })
    }

    /// Fails if the scan lacks the frame that is asked for.
    fn read_scan_with_frame(&self, progress: &Progress) -> Result<Scan> {
        let scan = self.read_scan(progress)?;
        if self.frame >= scan.frame_count() {
            let name = scan.path().unwrap_or("the demo".as_ref()).display().to_string();
            let last = scan.frame_count() - 1;
            return Err(Error::NoSuchFrame { scan: name, frame: self.frame, last });
        }
        Ok(scan)
    }
}

/// A scan and its labels, in little more memory than the scan's file takes.
pub struct OpenedToMeasure {
    /// The file, with every frame.
    pub scan: Scan,
    /// The labels.
    pub labels: OpenedLabels<LabelRuns>,
}

impl OpenedToMeasure {
    /// What the user should know of how the files were read.
    pub fn notes(&self) -> Vec<String> {
        [notes_on(self.scan.on_disk(), &self.scan.header().notes()), self.labels.notes()].concat()
    }
}

/// A scan in memory, to be meshed or to become a [`Document`](crate::Document).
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

    /// As [`Self::new`], for a frame that may not fit in memory twice.
    pub fn try_new(scan: Scan) -> Result<Self> {
        Ok(Self { volume: scan.try_frame(0)?, frame: 0, scan, labels: None })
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

/// Puts a file's name before each note on it.
pub(crate) fn notes_on(file: Option<&Saved>, notes: &[String]) -> Vec<String> {
    let Some(name) = file.map(|file| file_name(file.path())) else { return Vec::new() };
    notes.iter().map(|note| format!("{name}: {note}")).collect()
}
