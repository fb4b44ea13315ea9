//! Running a recipe as steps of history, and exporting history as a recipe.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::{Context, Result, anyhow};
use voxcarve_data::BuiltinRecipe;
use voxcarve_document::{Document, Refusal, read_recipe};
use voxcarve_edit::{Frames, Layer, Recipe};

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::{Dialogs, Question, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct RunRecipe {
    title: String,
    recipe: Recipe,
    /// The frames that the user chose for edits that name none.
    chosen_frames: Option<Frames>,
    state: Running,
}

enum Running {
    ChoosingFile(Reply<PathBuf>),
    ConfirmingScanKind(Reply<()>),
    Checking,
    ChoosingFrames(Reply<Frames>),
    Settling(SettlePreview),
}

impl RunRecipe {
    /// Asks for a recipe file.
    pub fn choose(dialogs: &mut Dialogs) -> Self {
        let reply = dialogs.choose_file(FileRequest::open("Run a recipe", &[".json"]));
        let state = Running::ChoosingFile(reply);
        Self { title: String::new(), recipe: Recipe::default(), chosen_frames: None, state }
    }

    pub fn built_in(
        recipe: &BuiltinRecipe,
        scan: &OpenScan,
        dialogs: &mut Dialogs,
    ) -> Result<Self> {
        let title = recipe.title.to_owned();
        let recipe = Recipe::from_json(recipe.json)?;
        let state = if scan.canvas.profile.is_ct() {
            Running::Checking
        } else {
            let text =
                format!("{title} expects Hounsfield units, and this scan does not look like CT.");
            Running::ConfirmingScanKind(dialogs.confirm("Run it anyway?", text, "Run"))
        };
        Ok(Self { title, recipe, chosen_frames: None, state })
    }

    fn check(&self, context: &mut TaskContext) -> Result<Running> {
        let document = &context.scan.canvas.document;
        let title = &self.title;
        let is_allowed = context.scan.scope.check_recipe(&self.recipe, document);
        is_allowed.with_context(|| format!("{title} was not run"))?;
        match document.plan_recipe(&self.recipe, None) {
            Ok(_) => Ok(Running::Settling(SettlePreview::default())),
            Err(Refusal::FramesNotChosen { count, .. }) => {
                let text = format!(
                    "The scan has {count} frames, and {title} does not say which to change."
                );
                let question = Question::new("Which frames?", text)
                    .answer("All frames", Frames::All)
                    .answer("This frame", Frames::One(document.frame()));
                Ok(Running::ChoosingFrames(context.services.dialogs.ask(question)))
            }
            Err(refusal @ Refusal::NoLabelsToSelect) => {
                Err(anyhow!("{title}: {refusal}; load them first"))
            }
            Err(refusal) => Err(anyhow!("{title}: {refusal}")),
        }
    }
}

impl Task for RunRecipe {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                Running::ChoosingFile(reply) => {
                    let path = ready!(reply.poll())?;
                    self.title = file_name(&path);
                    self.recipe = read_recipe(&path)?;
                    Running::Checking
                }
                Running::ConfirmingScanKind(reply) => {
                    ready!(reply.poll())?;
                    Running::Checking
                }
                Running::Checking => self.check(context)?,
                Running::ChoosingFrames(reply) => {
                    self.chosen_frames = Some(ready!(reply.poll())?);
                    Running::Settling(SettlePreview::default())
                }
                Running::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    let TaskContext { scan, services } = context;
                    let run = scan.canvas.document.plan_recipe(&self.recipe, self.chosen_frames)?;
                    scan.preview.run_recipe(self.title.clone(), run, &mut services.notices);
                    return Poll::Ready(Ok(Outcome::Done));
                }
            };
        }
    }
}

/// Writes every step that is done, after saying which of them no recipe can hold.
pub struct ExportRecipe(Exporting);

enum Exporting {
    Settling(SettlePreview),
    ConfirmingOmissions(Reply<()>),
    ChoosingFile(Reply<PathBuf>),
}

impl Default for ExportRecipe {
    fn default() -> Self {
        Self(Exporting::Settling(SettlePreview::default()))
    }
}

impl Task for ExportRecipe {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.0 = match &mut self.0 {
                Exporting::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    match ask_about_omissions(context) {
                        Some(reply) => Exporting::ConfirmingOmissions(reply),
                        None => Exporting::ChoosingFile(choose_recipe_file(context)),
                    }
                }
                Exporting::ConfirmingOmissions(reply) => {
                    ready!(reply.poll())?;
                    Exporting::ChoosingFile(choose_recipe_file(context))
                }
                Exporting::ChoosingFile(reply) => {
                    let path = ready!(reply.poll())?;
                    let notice = write_recipe(&path, &context.scan.canvas.document)?;
                    context.services.notices.info(notice);
                    return Poll::Ready(Ok(Outcome::Done));
                }
            };
        }
    }
}

fn ask_about_omissions(context: &mut TaskContext) -> Option<Reply<()>> {
    let steps = (1..).zip(context.scan.canvas.document.history().all_steps_done());
    let omitted: Vec<String> = steps
        .filter(|(_, step)| step.changes_voxels() && step.edit.is_none())
        .map(|(number, step)| format!("step {number} ({})", step.name))
        .collect();
    if omitted.is_empty() {
        return None;
    }
    let text = format!(
        "A recipe cannot hold {}, which brought voxels from elsewhere. The other steps give the \
         same result only if they start from those voxels: labels that were loaded before any was \
         painted can be given to apply with --labels.",
        omitted.join(" or ")
    );
    let title = "Some steps cannot be in a recipe";
    Some(context.services.dialogs.confirm(title, text, "Export the others"))
}

fn choose_recipe_file(context: &mut TaskContext) -> Reply<PathBuf> {
    let name = format!("{}_recipe.json", context.scan.stem());
    let request = FileRequest::save("Export history as a recipe", &[".json"], name);
    context.services.dialogs.choose_file(request)
}

/// Returns the notice that says how to replay it.
fn write_recipe(path: &Path, document: &Document) -> Result<String> {
    let text = document.history_as_recipe().to_json();
    Recipe::from_json(&text).context("this history is too long for one recipe")?;
    voxcarve_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?;
    let mut command = "voxcarve apply RECIPE SCAN -o OUT".to_owned();
    if document.opened_path(Layer::Labels).is_some() {
        command += " --labels LABELS";
    }
    if document.has_labels() {
        command += " --labels-out LABELS_OUT";
    }
    if document.has_cleared_header() {
        command += " --clear-header";
    }
    Ok(format!("Saved {}. Replay it with\n{command}", file_name(path)))
}
