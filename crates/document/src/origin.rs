//! Where a document's scan came from, which decides how it can be saved.

use std::path::Path;

use voxcarve_io::{Header, Saved, Scan, ScanFrames};

use crate::error::{Error, Result};
use crate::open::notes_on;

pub(crate) enum Origin {
    /// The file stays in memory as it was opened, so it can be saved again and again.
    Kept(Scan),
    /// The file's frames have moved into the editor, so that no voxel is held twice. They move back
    /// for the one save that closes the document.
    InPlace(Box<ScanFrames>),
    /// The caller's arrays, which have no file.
    Arrays,
}

impl Origin {
    pub fn kept(&self) -> Result<&Scan> {
        match self {
            Self::Kept(scan) => Ok(scan),
            Self::InPlace(_) | Self::Arrays => Err(Error::NoOriginal),
        }
    }

    pub fn header(&self) -> Option<&Header> {
        match self {
            Self::Kept(scan) => Some(scan.header()),
            Self::InPlace(scan) => Some(scan.header()),
            Self::Arrays => None,
        }
    }

    pub fn on_disk(&self) -> Option<&Saved> {
        match self {
            Self::Kept(scan) => scan.on_disk(),
            Self::InPlace(scan) => Some(scan.on_disk()),
            Self::Arrays => None,
        }
    }

    /// What the user should know of how the file was read.
    pub fn notes(&self) -> Vec<String> {
        notes_on(self.on_disk(), &self.header().map(Header::notes).unwrap_or_default())
    }

    pub fn name(&self) -> String {
        match (self.on_disk(), self) {
            (Some(file), _) => file_name(file.path()),
            (None, Self::Arrays) => "The array".to_owned(),
            (None, _) => "Demo phantom".to_owned(),
        }
    }

    pub fn clear_header_text(&mut self) {
        match self {
            Self::Kept(scan) => *scan = scan.without_header_text(),
            Self::InPlace(scan) => scan.clear_header_text(),
            Self::Arrays => {}
        }
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
