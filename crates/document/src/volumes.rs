//! Other volumes that lie over the scan, each on its own grid. They are shown and they mask edits,
//! but they are never edited, so they need no history, journal or saving.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use voxcarve_gl::VolumeTexture;
use voxcarve_io::{ReadOptions, Saved, scan_stem};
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
    /// What must be given to read that file again.
    pub options: ReadOptions,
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
        Self::read_with(path, ReadOptions::default(), frame, progress)
    }

    /// As [`Self::read`], with options for reading the file.
    pub fn read_with(
        path: &Path,
        options: ReadOptions,
        frame: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let opened = OpenRequest { options, frame, ..OpenRequest::scan(path) }.read(progress)?;
        let stem = scan_stem(path).map(|stem| stem.display().to_string());
        Ok(Self {
            name: stem.unwrap_or_else(|| file_name(path)),
            path: Some(path.to_owned()),
            options: opened.scan.on_disk().map(Saved::options).unwrap_or_default(),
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
            options: ReadOptions::default(),
            frame: 0,
            frame_count: 1,
            voxels: Arc::new(voxels),
            notes: Vec::new(),
        }
    }

    /// The least value that counts as inside, if it looks like a mask or an atlas, or like a scan
    /// that is 0 outside its subject. `range` is that of its values.
    pub fn mask_level(&self, range: [f64; 2]) -> Option<f64> {
        let [least, greatest] = range;
        let voxels = &*self.voxels;
        // Scaled bytes reach 1 only roughly.
        if least >= 0.0 && greatest > 0.5 && greatest < 1.001 {
            return Some(0.5);
        }
        if least != 0.0 {
            return None;
        }
        let values = (0..voxels.texels().len()).into_par_iter().map(|at| voxels.value_at(at));
        values.filter(|&value| value > 0.0 && value.is_finite()).min_by(f64::total_cmp)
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

/// The file and the frame that a name has stood for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NamedFile {
    pub name: String,
    pub path: Option<PathBuf>,
    pub frame: usize,
}

impl NamedFile {
    fn of(opened: &OpenedVolume) -> Self {
        Self { name: opened.name.clone(), path: opened.path.clone(), frame: opened.frame }
    }
}

/// A document's volumes, in the order in which they were added.
#[derive(Default)]
pub(crate) struct Volumes {
    list: Vec<LoadedVolume>,
    /// Voxels that are not shown, and are only there for an edit to name.
    lent: BTreeMap<String, Arc<Volume>>,
    /// Volumes that are gone, but that steps of history name. Were such a name given to another
    /// file, an exported recipe would mean two things by it.
    retired: Vec<NamedFile>,
    last_id: u32,
}

impl Volumes {
    pub fn all(&self) -> &[LoadedVolume] {
        &self.list
    }

    /// All that an edit can name.
    pub fn named(&self) -> impl Iterator<Item = (&str, &Arc<Volume>)> {
        let shown = self.list.iter().map(|loaded| (&loaded.opened.name, &loaded.opened.voxels));
        shown.chain(&self.lent).map(|(name, voxels)| (name.as_str(), voxels))
    }

    /// What a name stands for, or stood for in history.
    pub fn file_named(&self, name: &str) -> Option<NamedFile> {
        let loaded = self.list.iter().map(|loaded| NamedFile::of(&loaded.opened));
        loaded.chain(self.retired.iter().cloned()).find(|file| file.name == name)
    }

    /// A name that is taken gets a number.
    fn free_name(&self, wanted: &NamedFile) -> String {
        let is_same_file = |old: &NamedFile| {
            old.path.is_some() && old.path == wanted.path && old.frame == wanted.frame
        };
        let is_taken = |name: &str| {
            self.named().any(|(taken, _)| taken == name)
                || self.retired.iter().any(|old| old.name == name && !is_same_file(old))
        };
        let mut name = wanted.name.clone();
        let mut number = 1;
        while is_taken(&name) {
            number += 1;
            name = format!("{} {number}", wanted.name);
        }
        name
    }

    pub fn add(&mut self, opened: OpenedVolume, texture: Option<VolumeTexture>) -> VolumeId {
        self.last_id += 1;
        let id = VolumeId(self.last_id);
        self.insert(self.list.len(), LoadedVolume { id, opened, texture });
        id
    }

    pub fn insert(&mut self, index: usize, mut loaded: LoadedVolume) {
        loaded.opened.name = self.free_name(&NamedFile::of(&loaded.opened));
        self.list.insert(index, loaded);
    }

    /// Returns where in the list it was, and what it was.
    pub fn remove(&mut self, id: VolumeId) -> Option<(usize, NamedFile)> {
        let index = self.list.iter().position(|loaded| loaded.id == id)?;
        Some((index, NamedFile::of(&self.list.remove(index).opened)))
    }

    pub fn lend(&mut self, wanted_name: &str, voxels: Arc<Volume>) -> String {
        let name = self.free_name(&NamedFile { name: wanted_name.into(), path: None, frame: 0 });
        self.lent.insert(name.clone(), voxels);
        name
    }

    pub fn take_back(&mut self, name: &str) -> Option<NamedFile> {
        let (name, _) = self.lent.remove_entry(name)?;
        Some(NamedFile { name, path: None, frame: 0 })
    }

    pub fn retire(&mut self, file: NamedFile) {
        self.retired.push(file);
    }
}
