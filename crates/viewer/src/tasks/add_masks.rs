//! Adding mask files to the active layer, each as a label that is named after its file.
//!
//! ```text
//! Choosing -> Next -> Reading -> Settling -> Next ...
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::{Poll, ready};

use anyhow::{Context, Result, ensure};
use voxcarve_document::{Document, OpenedLabels};
use voxcarve_edit::Layer;
use voxcarve_io::{header_path, readable_endings, scan_stem};
use voxcarve_volume::{Cancelled, Volume};

use super::bring_label::Incoming;
use super::read_labels::ReadLabels;
use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::{Dialogs, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct AddMasks {
    state: State,
    /// The files that are still to be read, the next one last.
    files: Vec<PathBuf>,
    reading: ReadLabels,
    /// The name and the voxels of the mask that is being added.
    name: String,
    read: Option<OpenedLabels>,
    added: usize,
    /// The names of those that changed no voxel.
    unchanged: Vec<String>,
}

enum State {
    Choosing(Reply<PathBuf>),
    Next,
    Reading,
    Settling(SettlePreview),
}

impl AddMasks {
    /// Asks for one mask.
    pub fn choose_file(dialogs: &mut Dialogs) -> Self {
        Self::choose(FileRequest::open("Add a mask as a label", readable_endings()), dialogs)
    }

    /// Asks for a folder, and adds every mask in it.
    pub fn choose_folder(dialogs: &mut Dialogs) -> Self {
        Self::choose(FileRequest::folder("Add a folder of masks", readable_endings()), dialogs)
    }

    fn choose(request: FileRequest, dialogs: &mut Dialogs) -> Self {
        Self {
            state: State::Choosing(dialogs.choose_file(request)),
            files: Vec::new(),
            reading: ReadLabels::new(PathBuf::new()),
            name: String::new(),
            read: None,
            added: 0,
            unchanged: Vec::new(),
        }
    }

    fn paint(&mut self, context: &mut TaskContext) -> Result<()> {
        let Some(mask) = self.read.take() else { return Ok(()) };
        for note in mask.notes() {
            context.services.notices.warn(note);
        }
        let mut changed = 0;
        // The layers of one file all take its name, and so become one label.
        for layer in mask.into_layers() {
            changed += self.paint_layer(layer.layer, context.scan)?;
        }
        if changed == 0 {
            self.unchanged.push(self.name.clone());
        }
        self.added += 1;
        Ok(())
    }

    /// Returns how many voxels changed.
    fn paint_layer(&self, voxels: Volume, scan: &mut OpenScan) -> Result<u64> {
        let volume = scan.canvas.document.lend_volume(&self.name, Arc::new(voxels));
        let incoming = Incoming {
            step_name: format!("Add mask {}", self.name),
            volume: volume.clone(),
            label: None,
            name: Some(self.name.clone()),
            rgb: None,
        };
        let painted = incoming.paint(scan);
        scan.canvas.document.take_back_volume(&volume);
        Ok(painted?.changed)
    }

    fn report(&self, context: &mut TaskContext) {
        let mut text = match self.added {
            0 => return,
            1 => "Added the mask as a label.".to_owned(),
            count => format!("Added {count} masks as labels."),
        };
        let unchanged = match self.unchanged.as_slice() {
            [] => return context.services.notices.info(text),
            [name] => name.clone(),
            names => format!("{} of them", names.len()),
        };
        text += &format!(
            " No voxel changed for {unchanged}. A mask may be empty, or be kept out by locks or \
             masking."
        );
        context.services.notices.warn(text);
    }
}

impl Task for AddMasks {
    /// A file that fails is reported, and the others are still added.
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Choosing(reply) => {
                    self.files = masks_at(ready!(reply.poll())?, &context.scan.canvas.document)?;
                    self.files.reverse();
                    State::Next
                }
                State::Next => {
                    let Some(path) = self.files.pop() else {
                        self.report(context);
                        return Poll::Ready(Ok(Outcome::Done));
                    };
                    let stem = scan_stem(&path).map(|stem| stem.display().to_string());
                    self.name = stem.unwrap_or_else(|| file_name(&path));
                    self.reading.restart(path);
                    State::Reading
                }
                State::Reading => match ready!(self.reading.advance(context)) {
                    Err(error) if error.is::<Cancelled>() => return Poll::Ready(Err(error)),
                    read => {
                        self.read = context.services.notices.report(read);
                        State::Settling(SettlePreview::default())
                    }
                },
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    let painted = self.paint(context);
                    context.services.notices.report(painted);
                    State::Next
                }
            };
        }
    }
}

/// A file, or a folder's files in the order of their names but for the scan and the label layers.
fn masks_at(path: PathBuf, document: &Document) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path]);
    }
    let is_mask = |file: &Path| {
        let is_open = |layer| document.known_file(layer, file).is_some();
        file.is_file()
            && scan_stem(file).is_some()
            && !file_name(file).starts_with('.')
            && !is_open(Layer::Scan)
            && !is_open(Layer::Labels)
    };
    let entries = path.read_dir().with_context(|| path.display().to_string())?;
    let files = entries.flatten().map(|entry| entry.path()).filter(|file| is_mask(file));
    // The two halves of a pair are one mask.
    let mut masks = Vec::from_iter(files.map(|file| header_path(&file)));
    masks.sort();
    masks.dedup();
    ensure!(!masks.is_empty(), "{}: there is no mask in this folder", path.display());
    Ok(masks)
}
