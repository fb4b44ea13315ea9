//! Cropping, padding and resampling the scan with its labels. The copy goes in new files, and what is
//! open stays as it is unless the user then chooses to go on in the copy.

mod copy;
mod options;

use std::path::PathBuf;
use std::task::ready;

use anyhow::Result;
use voxcarve_document::OpenRequest;
use voxcarve_io::{LabelFit, file_replaced_by, scan_endings};
use voxcarve_volume::{Grid, GridMap};

use self::copy::{CopyFiles, WorkToCopy};
pub use self::options::{RegridOptions, kept_by};
use super::open::OpenScanFile;
use super::settle::SettlePreview;
use super::task::{Advance, Task, TaskContext};
use crate::project::{LabelLayerEntry, Project};
use crate::scan::OpenScan;
use crate::services::{Job, Question, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct Regrid {
    options: RegridOptions,
    state: State,
}

enum State {
    Settling(SettlePreview),
    ChoosingFile { grid: Grid, reply: Reply<PathBuf> },
    ConfirmingReplace { grid: Grid, files: CopyFiles, reply: Reply<()> },
    Writing { files: CopyFiles, job: Job<String> },
    Offering { files: CopyFiles, reply: Reply<()> },
    Opening(Box<OpenScanFile>),
}

impl Regrid {
    pub fn new(options: RegridOptions) -> Self {
        Self { options, state: State::Settling(SettlePreview::default()) }
    }

    fn ask_for_file(&self, context: &mut TaskContext) -> Result<State> {
        let document = &mut context.scan.canvas.document;
        let kept = self.options.crop.map(|crop| kept_by(crop, document)).transpose()?;
        let grid = self.options.grid(document.grid(), kept)?;
        let map = GridMap::new(document.grid(), &grid)?;
        let what = match (map.keeps_lattice(), map.is_covered()) {
            (false, _) => "resampled",
            (true, true) => "cropped",
            (true, false) => "padded",
        };
        let name = context.scan.file_name().name_with(&format!("_{what}"));
        let request = FileRequest::save(&format!("Save the {what} copy"), scan_endings(), name);
        Ok(State::ChoosingFile { grid, reply: context.services.dialogs.choose_file(request) })
    }
}

/// The file dialog has asked about the scan's file, but the user has not seen the labels' names.
fn ask_about_replacing(files: &CopyFiles, context: &mut TaskContext) -> Option<Reply<()>> {
    let replaced = files.labels.keys().filter_map(|path| file_replaced_by(path));
    let names = Vec::from_iter(replaced.map(|path| file_name(&path))).join(" and ");
    let text = "The labels of the copy go beside it. Saving replaces what is there now.";
    let dialogs = &mut context.services.dialogs;
    (!names.is_empty()).then(|| dialogs.confirm(format!("Replace {names}?"), text, "Replace"))
}

fn start_writing(
    options: RegridOptions,
    grid: Grid,
    files: CopyFiles,
    context: &mut TaskContext,
) -> Result<State> {
    let work = WorkToCopy::of(&mut context.scan.canvas.document, &files)?;
    let backend = context.services.backend;
    let title = format!("Saving {}", file_name(&files.scan));
    let job = (context.services.jobs)
        .spawn(title, move |progress| work.write(grid, &options, backend, progress));
    Ok(State::Writing { files, job })
}

/// The copy, with the frame and the layers that the open scan has.
fn project_of(files: &CopyFiles, scan: &OpenScan) -> Project {
    let document = &scan.canvas.document;
    let request = OpenRequest { frame: document.frame(), ..OpenRequest::scan(&files.scan) };
    let mut project = Project::from(request);
    for layer in document.label_layers() {
        let Some((path, index)) = files.place_of(layer.id) else { continue };
        project.label_layers.push(LabelLayerEntry {
            layer: Some(index),
            name: Some(layer.name.to_owned()),
            active: layer.is_active,
            hidden: !layer.is_shown,
            reference: document.reference_label_layer() == Some(layer.id),
            ..LabelLayerEntry::new(path.to_owned(), LabelFit::AsTheyLie)
        });
    }
    project
}

impl Task for Regrid {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    self.ask_for_file(context)?
                }
                State::ChoosingFile { grid, reply } => {
                    let path = ready!(reply.poll())?;
                    let files = CopyFiles::beside(path, &context.scan.canvas.document)?;
                    match ask_about_replacing(&files, context) {
                        Some(reply) => State::ConfirmingReplace { grid: *grid, files, reply },
                        None => start_writing(self.options, *grid, files, context)?,
                    }
                }
                State::ConfirmingReplace { grid, files, reply } => {
                    ready!(reply.poll())?;
                    start_writing(self.options, *grid, files.clone(), context)?
                }
                State::Writing { files, job } => {
                    let saved = ready!(job.poll())?;
                    let question = Question::new("Go on in the copy?", saved)
                        .answer("Open the copy", ())
                        .cancel_name("Stay in this scan");
                    let reply = context.services.dialogs.ask(question);
                    State::Offering { files: files.clone(), reply }
                }
                State::Offering { files, reply } => {
                    ready!(reply.poll())?;
                    let copy = project_of(files, context.scan);
                    State::Opening(Box::new(OpenScanFile::in_place_of_scan(copy)))
                }
                State::Opening(open) => return open.advance(context),
            };
        }
    }
}
