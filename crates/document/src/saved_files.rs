//! What a document knows of the files that hold one of its layers.

use std::path::{Path, PathBuf};

use voxcarve_io::{Saved, overwrites};

use crate::history::StepId;

pub(crate) struct SavedFiles {
    /// Where Save goes without asking.
    pub destination: Option<PathBuf>,
    /// The last step to write the layer when it was saved or opened. `None` if no file holds it
    /// with its header.
    saved_at: Option<StepId>,
    /// The files that it was read from or written to, as they were then, latest last.
    known: Vec<Saved>,
    /// Whether the last of those was written, and not only read.
    was_written: bool,
}

impl SavedFiles {
    pub fn new(opened: Option<&Saved>) -> Self {
        let known = opened.cloned().into_iter().collect();
        Self { destination: None, saved_at: Some(StepId::default()), known, was_written: false }
    }

    pub fn is_saved_at(&self, step: StepId) -> bool {
        self.saved_at == Some(step)
    }

    pub fn set_saved_at(&mut self, saved_at: Option<StepId>) {
        self.saved_at = saved_at;
    }

    pub fn last_written(&self) -> Option<&Saved> {
        self.known.last().filter(|_| self.was_written)
    }

    /// The latest state of the known file that writing to `path` would replace.
    pub fn replaced_by(&self, path: &Path) -> Option<&Saved> {
        self.known.iter().rfind(|file| file.path() == path || overwrites(path, file.path()))
    }

    /// Also notes how the file is now, unless more is known of it, so that a later change shows.
    pub fn set_destination(&mut self, path: Option<PathBuf>) {
        if let Some(path) = path.as_ref().filter(|path| self.replaced_by(path).is_none()) {
            self.known.insert(0, Saved::found(path));
        }
        self.destination = path;
    }

    pub fn note_read(&mut self, file: Option<&Saved>) {
        self.known.extend(file.cloned());
        self.was_written = false;
    }

    pub fn note_written(&mut self, file: Saved) {
        self.known.retain(|known| known.path() != file.path());
        self.known.push(file);
        self.was_written = true;
    }
}
