//! What a journal's bricks are changes to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use voxcarve_io::{NiftiFile, Saved, resolved_files};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Preamble {
    /// The scan that the viewer was given; `None` for the demo.
    pub opened: Option<Name>,
    pub dims: [usize; 3],
    pub scan: Option<LastSave>,
    pub labels: Option<LastSave>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LastSave {
    pub name: Name,
    pub checksum: u32,
}

/// A path that JSON can hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Name {
    Unicode(String),
    Other(OsString),
}

impl Preamble {
    pub fn new(scan: &NiftiFile, labels: Option<&Saved>) -> Self {
        Self {
            opened: scan.path().map(Name::of),
            dims: scan.grid().dims(),
            scan: scan.on_disk().map(LastSave::of),
            labels: labels.map(LastSave::of),
        }
    }

    /// Whether the work was begun on this file, or last saved to it.
    pub fn is_about(&self, scan: &NiftiFile) -> bool {
        let name = scan.path().map(|path| Name::of(path).resolved());
        let saved = self.scan.as_ref().map(|save| save.name.resolved());
        self.opened.as_ref().map(Name::resolved) == name || saved.is_some() && saved == name
    }
}

impl LastSave {
    pub fn of(saved: &Saved) -> Self {
        Self { name: Name::of(saved.path()), checksum: saved.checksum() }
    }

    pub fn is(&self, saved: Option<&Saved>) -> bool {
        saved.is_some_and(|saved| saved.checksum() == self.checksum)
    }
}

impl Name {
    fn of(path: &Path) -> Self {
        path.as_os_str().to_owned().into_string().map_or_else(Self::Other, Self::Unicode)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Unicode(name) => name.as_ref(),
            Self::Other(name) => name.as_ref(),
        }
    }

    /// The same for every link to a volume, and for either half of a pair.
    fn resolved(&self) -> Vec<PathBuf> {
        resolved_files(self.path())
    }
}
