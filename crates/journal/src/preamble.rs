//! The start of a journal, which names the files that its bricks apply to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use voxcarve_io::{Saved, Scan, resolved_files};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Preamble {
    /// The scan that the viewer was given; `None` for the demo.
    pub opened: Option<JsonPath>,
    pub dims: [usize; 3],
    pub scan: Option<LastSave>,
    pub labels: Option<LastSave>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LastSave {
    pub name: JsonPath,
    pub checksum: u32,
}

/// A path that JSON can hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum JsonPath {
    Unicode(String),
    Other(OsString),
}

impl Preamble {
    pub fn new(scan: &Scan, labels: Option<&Saved>) -> Self {
        Self {
            opened: scan.path().map(JsonPath::of),
            dims: scan.grid().dims(),
            scan: scan.on_disk().map(LastSave::of),
            labels: labels.map(LastSave::of),
        }
    }

    /// Whether the work was begun on this file, or last saved to it.
    pub fn is_about(&self, scan: &Scan) -> bool {
        let files = scan.path().map(resolved_files);
        let began_on_it = self.opened.as_ref().map(JsonPath::resolved) == files;
        let saved_to_it =
            self.scan.as_ref().is_some_and(|save| Some(save.name.resolved()) == files);
        began_on_it || saved_to_it
    }
}

impl LastSave {
    pub fn of(saved: &Saved) -> Self {
        Self { name: JsonPath::of(saved.path()), checksum: saved.checksum() }
    }

    /// Whether `saved` has the same contents.
    pub fn matches(&self, saved: Option<&Saved>) -> bool {
        saved.is_some_and(|saved| saved.checksum() == self.checksum)
    }
}

impl JsonPath {
    fn of(path: &Path) -> Self {
        path.as_os_str().to_owned().into_string().map_or_else(Self::Other, Self::Unicode)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Unicode(name) => name.as_ref(),
            Self::Other(name) => name.as_ref(),
        }
    }

    /// The same for every link to a scan, and for either half of a pair.
    fn resolved(&self) -> Vec<PathBuf> {
        resolved_files(self.path())
    }
}
