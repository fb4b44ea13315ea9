//! Reading a scan. None of it needs GL, so it runs on a job's thread.

use std::path::PathBuf;

use anyhow::Result;
use voxcarve_io::{LabelFile, NiftiFile};
use voxcarve_raycast::ScanProfile;
use voxcarve_volume::{PHANTOM_EDGE, Progress, Volume, phantom};

use crate::cli::FrameArg;

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// `None` is the demo phantom.
    pub scan: Option<PathBuf>,
    pub labels: Option<PathBuf>,
    pub frame: usize,
}

/// A scan in memory, ready to be shown.
pub struct Opened {
    pub(super) file: NiftiFile,
    pub(super) frame: usize,
    pub(super) volume: Volume,
    pub(super) profile: ScanProfile,
    pub(super) labels: Option<(LabelFile, Vec<u16>)>,
}

impl Source {
    pub fn scan(path: impl Into<PathBuf>) -> Self {
        Self { scan: Some(path.into()), ..Self::default() }
    }

    pub fn title(&self) -> String {
        match &self.scan {
            Some(path) => format!("Opening {}", crate::ui::file_dialog::file_name(path)),
            None => "Making the demo phantom".to_owned(),
        }
    }

    pub fn read(&self, progress: &Progress) -> Result<Opened> {
        let stages = 1 + usize::from(self.labels.is_some());
        let file = match &self.scan {
            Some(path) => NiftiFile::open(path, &progress.stage(0, stages))?,
            None => NiftiFile::from_volume(&phantom(PHANTOM_EDGE)?),
        };
        let frame = FrameArg { frame: Some(self.frame) }.index(&file)?;
        let labels = (self.labels.as_ref())
            .map(|path| LabelFile::open(path, file.grid(), &progress.stage(1, stages)))
            .transpose()?;
        let opened = Opened { labels, ..Opened::of_frame(file, frame) };
        progress.check()?;
        Ok(opened)
    }
}

impl Opened {
    /// The first frame of a file, with no labels.
    pub fn new(file: NiftiFile) -> Self {
        Self::of_frame(file, 0)
    }

    /// Whether the file has changed since it was read.
    pub fn is_stale(&self) -> bool {
        self.file.on_disk().is_some_and(|read| read.changed_on_disk())
    }

    fn of_frame(file: NiftiFile, frame: usize) -> Self {
        let volume = file.frame(frame);
        Self { profile: ScanProfile::of(&volume), file, frame, volume, labels: None }
    }
}
