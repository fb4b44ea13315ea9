//! Other volumes that lie over the scan, each on its own grid. They are shown and they mask edits,
//! but they are never edited, so they need no history, journal or saving.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use voxcarve_gl::VolumeTexture;
use voxcarve_io::scan_stem;
use voxcarve_volume::{Progress, Volume};

use crate::error::Result;
use crate::open::OpenRequest;
use crate::origin::file_name;

/// Identifies one of a document's volumes. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VolumeId(pub(crate) u32);

/// One frame of a file, read to lie over a scan. Reading needs no GL.
#[derive(Clone)]
pub struct OpenedVolume {
    /// What recipes and lists call it.
    pub name: String,
    /// The file, unless it was made in memory.
    pub path: Option<PathBuf>,
    /// The number of the frame that was read.
    pub frame: usize,
    /// How many frames the file has.
    pub frame_count: usize,
    /// That frame's voxels.
    pub voxels: Arc<Volume>,
    /// What the user should know of how the file was read.
    pub notes: Vec<String>,
}

impl OpenedVolume {
    /// Reads a frame of a file, and names it after the file.
    pub fn read(path: &Path, frame: usize, progress: &Progress) -> Result<Self> {
        let opened = OpenRequest { frame, ..OpenRequest::scan(path) }.read(progress)?;
        let stem = scan_stem(path).map(|stem| stem.display().to_string());
        Ok(Self {
            name: stem.unwrap_or_else(|| file_name(path)),
            path: Some(path.to_owned()),
            frame,
            frame_count: opened.scan.frame_count(),
            notes: opened.notes(),
            voxels: Arc::new(opened.volume),
        })
    }

    /// A volume that has no file.
    pub fn of_voxels(name: &str, voxels: Volume) -> Self {
        Self {
            name: name.to_owned(),
            path: None,
            frame: 0,
            frame_count: 1,
            voxels: Arc::new(voxels),
            notes: Vec::new(),
        }
    }
}

/// A volume that a document holds.
pub struct LoadedVolume {
    /// Its identity in the document.
    pub id: VolumeId,
    /// Its name, which no other volume of the document has, its file and its voxels.
    pub opened: OpenedVolume,
    /// What shows it, if the document has textures.
    pub texture: Option<VolumeTexture>,
}

/// A document's volumes, in the order in which they were added.
#[derive(Default)]
pub(crate) struct Volumes {
    list: Vec<LoadedVolume>,
    last_id: u32,
}

impl Volumes {
    pub fn all(&self) -> &[LoadedVolume] {
        &self.list
    }

    /// A name that is taken gets a number.
    pub fn add(&mut self, mut opened: OpenedVolume, texture: Option<VolumeTexture>) -> VolumeId {
        let wanted = opened.name.clone();
        let mut number = 1;
        while self.list.iter().any(|loaded| loaded.opened.name == opened.name) {
            number += 1;
            opened.name = format!("{wanted} {number}");
        }
        self.last_id += 1;
        let id = VolumeId(self.last_id);
        self.list.push(LoadedVolume { id, opened, texture });
        id
    }

    pub fn remove(&mut self, id: VolumeId) {
        self.list.retain(|loaded| loaded.id != id);
    }
}
