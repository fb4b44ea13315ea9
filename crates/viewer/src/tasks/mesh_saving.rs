//! Writes the meshes that the user has seen.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::{Poll, ready};

use anyhow::{Context, Result};
use voxcarve_document::Document;
use voxcarve_io::check_writable;
use voxcarve_mesh::{Surface, label_suffix};
use voxcarve_volume::Progress;

use super::export::check_not_open;
use super::mesh_making::MadeMeshes;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::{Dialogs, Job, Jobs, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};
use crate::ui::widgets;

/// How many of the files that would be replaced are named.
const MOST_NAMED: usize = 8;

pub struct SaveMeshes {
    made: Arc<MadeMeshes>,
    /// The first is the format that is suggested.
    endings: &'static [&'static str],
    state: State,
}

enum State {
    Waiting,
    ChoosingFile(Reply<PathBuf>),
    AskingToReplace(Reply<()>, Vec<PathBuf>),
    /// The job returns what to tell the user.
    Writing(Job<String>),
}

impl SaveMeshes {
    pub fn new(made: Arc<MadeMeshes>, endings: &'static [&'static str]) -> Self {
        Self { made, endings, state: State::Waiting }
    }

    fn file_request(&self, scan: &OpenScan) -> FileRequest {
        let stem = scan.stem();
        let ending = self.endings[0];
        if let [only] = &self.made.meshes[..] {
            let suffix = suffix(only.surface, &scan.canvas.document);
            return FileRequest::save("Save the mesh", self.endings, stem + &suffix + ending);
        }
        let title = format!("Save {} meshes", self.made.meshes.len());
        FileRequest::save(&title, self.endings, stem + ending)
            .for_several("Each label's number and name are added to this name.")
    }

    /// The file of each mesh, given the name that the user chose.
    fn paths(&self, chosen: PathBuf, document: &Document) -> Vec<PathBuf> {
        if self.made.meshes.len() == 1 {
            return vec![chosen];
        }
        let path_of = |surface| {
            let mut name = chosen.file_stem().unwrap_or_default().to_owned();
            name.push(suffix(surface, document));
            chosen.with_file_name(name).with_added_extension(chosen.extension().unwrap_or_default())
        };
        self.made.meshes.iter().map(|made| path_of(made.surface)).collect()
    }

    fn start_writing(&self, paths: Vec<PathBuf>, jobs: &mut Jobs) -> State {
        let what = match &paths[..] {
            [path] => file_name(path),
            _ => format!("{} meshes", paths.len()),
        };
        let made = self.made.clone();
        State::Writing(
            jobs.spawn(format!("Saving {what}"), move |progress| write(&made, &paths, progress)),
        )
    }
}

impl Task for SaveMeshes {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Waiting => {
                    ready!(context.poll_idle());
                    let request = self.file_request(context.scan);
                    State::ChoosingFile(context.services.dialogs.choose_file(request))
                }
                State::ChoosingFile(reply) => {
                    let chosen = ready!(reply.poll())?;
                    let document = &context.scan.canvas.document;
                    let paths = self.paths(chosen, document);
                    for path in &paths {
                        check_not_open(path, document)?;
                        check_writable(path)?;
                    }
                    match ask_to_replace(&paths, &mut context.services.dialogs) {
                        Some(reply) => State::AskingToReplace(reply, paths),
                        None => self.start_writing(paths, &mut context.services.jobs),
                    }
                }
                State::AskingToReplace(reply, paths) => {
                    ready!(reply.poll())?;
                    let paths = std::mem::take(paths);
                    self.start_writing(paths, &mut context.services.jobs)
                }
                State::Writing(job) => {
                    context.services.notices.info(ready!(job.poll())?);
                    return Poll::Ready(Ok(Outcome::Done));
                }
            };
        }
    }
}

fn suffix(surface: Surface, document: &Document) -> String {
    match surface {
        Surface::Label(number) => {
            let names = document.label_names();
            let name = names.code(number).and_then(|label| names.given_name(label));
            label_suffix(number, name.as_deref())
        }
        _ => String::new(),
    }
}

/// About a single file, the file dialog has asked already.
fn ask_to_replace(paths: &[PathBuf], dialogs: &mut Dialogs) -> Option<Reply<()>> {
    let existing: Vec<&Path> =
        paths.iter().filter(|path| path.exists()).map(AsRef::as_ref).collect();
    if paths.len() == 1 || existing.is_empty() {
        return None;
    }
    let mut lines: Vec<_> = existing.iter().take(MOST_NAMED).map(|path| file_name(path)).collect();
    if existing.len() > MOST_NAMED {
        lines.push(format!("and {} more", existing.len() - MOST_NAMED));
    }
    Some(dialogs.confirm("Replace these files?", lines.join("\n"), "Replace"))
}

fn write(made: &MadeMeshes, paths: &[PathBuf], progress: &Progress) -> Result<String> {
    let count = paths.len();
    for (index, (made, path)) in made.meshes.iter().zip(paths).enumerate() {
        let saved = made.mesh.save(path, &progress.stage(index, count));
        match index {
            0 => saved?,
            _ => saved.with_context(|| format!("only {index} of {count} meshes were saved"))?,
        }
    }
    let first = file_name(&paths[0]);
    let [only] = &made.meshes[..] else {
        return Ok(format!(
            "Saved {count} meshes, from {first} to {}",
            file_name(&paths[count - 1])
        ));
    };
    let triangles = widgets::count(only.figures.triangles as u64);
    let ml = widgets::rounded(only.figures.volume_ml, 0.0);
    Ok(format!("Saved {first}: {triangles} triangles around {ml} mL"))
}
