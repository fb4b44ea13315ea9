//! Asking where the files of a project have gone.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use voxcarve_volume::Cancelled;

use super::format::Project;
use crate::services::{Dialogs, Question, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

#[derive(Default)]
pub(super) struct FindFiles {
    state: State,
    /// Whether the user has chosen to go on without some file.
    pub has_left_out: bool,
}

#[derive(Default)]
enum State {
    #[default]
    Looking,
    Asking(PathBuf, Reply<Choice>),
    Choosing(PathBuf, Reply<PathBuf>),
}

#[derive(Clone, Copy)]
enum Choice {
    Find,
    LeaveOut,
}

pub(super) fn first_missing(project: &Project) -> Option<&Path> {
    // A file that may not be looked at is not missing, and reading it will say what is wrong.
    project.files().find(|file| file.try_exists().is_ok_and(|exists| !exists))
}

impl FindFiles {
    /// Ready once every file that the project still names is there.
    pub fn advance(
        &mut self,
        project: &mut Project,
        dialogs: &mut Dialogs,
    ) -> Poll<Result<(), Cancelled>> {
        loop {
            self.state = match &self.state {
                State::Looking => match first_missing(project) {
                    Some(file) => State::Asking(file.into(), dialogs.ask(question(project, file))),
                    None => return Poll::Ready(Ok(())),
                },
                State::Asking(missing, reply) => match ready!(reply.poll())? {
                    Choice::Find => {
                        if let Some(nearest) = missing.ancestors().find(|at| at.is_dir()) {
                            dialogs.start_beside(&nearest.join(file_name(missing)));
                        }
                        let title = format!("Find {}", file_name(missing));
                        let reply = dialogs.choose_file(FileRequest::scan(&title));
                        State::Choosing(missing.clone(), reply)
                    }
                    Choice::LeaveOut => {
                        project.label_layers.retain(|layer| layer.file != *missing);
                        project.overlays.retain(|overlay| overlay.file != *missing);
                        self.has_left_out = true;
                        State::Looking
                    }
                },
                State::Choosing(missing, reply) => {
                    // Cancelling the file dialog leads back to the question.
                    if let Ok(found) = ready!(reply.poll()) {
                        follow_move(project, missing, &found);
                    }
                    State::Looking
                }
            };
        }
    }
}

fn question(project: &Project, missing: &Path) -> Question<Choice> {
    let is_scan = project.scan.file.as_deref() == Some(missing);
    let is_labels = project.label_layers.iter().any(|layer| layer.file == missing);
    let what = match (is_scan, is_labels) {
        (true, _) => "The scan",
        (_, true) => "This label file",
        _ => "This overlay",
    };
    let text = format!("{what} is no longer at {}.", missing.display());
    let question = Question::new(format!("{} is missing", file_name(missing)), text);
    let question = question.answer("Find it…", Choice::Find);
    if is_scan { question } else { question.answer("Open without it", Choice::LeaveOut) }
}

/// Puts a file that was found in the project, and any other missing ones that moved with it.
fn follow_move(project: &mut Project, missing: &Path, found: &Path) {
    let moved_with_it = |file: &Path| {
        let relative = pathdiff::diff_paths(file, missing.parent()?)?;
        Some(found.parent()?.join(relative)).filter(|moved| moved.exists() && !file.exists())
    };
    // What was found may be a copy or another file, so Save must ask before it writes there.
    project.scan.saved_in_place &= project.scan.file.as_deref().is_some_and(Path::exists);
    for layer in &mut project.label_layers {
        layer.saved_in_place &= layer.file.exists();
    }
    for file in project.files_mut() {
        if file == missing {
            *file = found.to_owned();
        } else if let Some(moved) = moved_with_it(file) {
            *file = moved;
        }
    }
}
