//! Saving the voxels, and then the project or the review that they belong to.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::{Context, Result};
use voxcarve_edit::Layer;

use super::save::{Save, SaveMode};
use super::save_case::{record_save_in_review, set_review_destinations, warning_about_other_layer};
use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::project::{PROJECT_ENDINGS, ProjectFile};
use crate::restoring::project_of;
use crate::scan::OpenScan;
use crate::services::Reply;
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct SaveWork {
    /// Whether to ask for a project's file, even if there is one.
    asks_for_project_file: bool,
    state: State,
}

enum State {
    Settling(SettlePreview),
    ConfirmingOtherLayer(Reply<()>),
    SavingVoxels(Box<Save>),
    VoxelsSaved,
    ChoosingProject(Reply<PathBuf>),
    ConfirmingReplace(PathBuf, Reply<()>),
}

impl SaveWork {
    /// What Ctrl+S does.
    pub fn usual() -> Self {
        Self { asks_for_project_file: false, state: State::Settling(SettlePreview::default()) }
    }

    /// A project names files, so unsaved voxels are saved first.
    pub fn as_project() -> Self {
        Self { asks_for_project_file: true, ..Self::usual() }
    }

    fn start_with_voxels(&self, scan: &mut OpenScan) -> Result<State> {
        let is_for_project = self.asks_for_project_file || scan.project_file.is_some();
        let is_for_review = scan.review.is_some() && !self.asks_for_project_file;
        if is_for_project && !is_for_review && !scan.canvas.document.has_unsaved_work() {
            return Ok(State::VoxelsSaved);
        }
        set_review_destinations(scan)?;
        Ok(State::SavingVoxels(Box::new(Save::new(SaveMode::Save))))
    }
}

impl Task for SaveWork {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    match warning_about_other_layer(context.scan) {
                        Some(text) => {
                            let title = "Another layer has changed";
                            let reply = context.services.dialogs.confirm(title, text, "Save both");
                            State::ConfirmingOtherLayer(reply)
                        }
                        None => self.start_with_voxels(context.scan)?,
                    }
                }
                State::ConfirmingOtherLayer(reply) => {
                    ready!(reply.poll())?;
                    self.start_with_voxels(context.scan)?
                }
                State::SavingVoxels(save) => {
                    ready!(save.advance(context))?;
                    record_save_in_review(context.scan)?;
                    State::VoxelsSaved
                }
                State::VoxelsSaved if self.asks_for_project_file => {
                    let name = suggested_project(context.scan);
                    let request = FileRequest::save("Save the project", PROJECT_ENDINGS, name);
                    State::ChoosingProject(context.services.dialogs.choose_file(request))
                }
                State::VoxelsSaved => match &context.scan.project_file {
                    None => return Poll::Ready(Ok(Outcome::Done)),
                    Some(file) if file.has_changed() => {
                        let title = format!("Replace {}?", file_name(&file.path));
                        let text = format!(
                            "{} has been changed by another program. Saving replaces what it \
                             holds now.",
                            file.path.display()
                        );
                        let reply = context.services.dialogs.confirm(title, text, "Replace");
                        State::ConfirmingReplace(file.path.clone(), reply)
                    }
                    Some(file) => return write_project(&file.path.clone(), context),
                },
                State::ChoosingProject(reply) => {
                    return write_project(&ready!(reply.poll())?, context);
                }
                State::ConfirmingReplace(path, reply) => {
                    ready!(reply.poll())?;
                    return write_project(path, context);
                }
            };
        }
    }
}

fn suggested_project(scan: &OpenScan) -> PathBuf {
    let beside_scan = || {
        let name = format!("{}{}", scan.stem(), PROJECT_ENDINGS[0]);
        match scan.canvas.document.last_written(Layer::Scan) {
            Some(saved) => saved.with_file_name(name),
            None => scan.file_name().folder().join(name),
        }
    };
    scan.project_file.as_ref().map_or_else(beside_scan, |file| file.path.clone())
}

fn write_project(path: &Path, context: &mut TaskContext) -> Advance {
    let TaskContext { scan, services } = context;
    let project = project_of(scan);
    scan.project_file =
        Some(ProjectFile::write(path, &project).context("the project is not saved")?);
    services.settings.remember_file(path);
    services.notices.info(format!("Saved {}", file_name(path)));
    Poll::Ready(Ok(Outcome::Done))
}
