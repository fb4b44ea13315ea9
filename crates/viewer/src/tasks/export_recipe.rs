//! Exporting history as a recipe.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::{Context, Result};
use voxcarve_document::{Document, NumberedRecipe, Step};
use voxcarve_edit::Layer;

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::Reply;
use crate::ui::file_dialog::{FileRequest, file_name};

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
    let document = &context.scan.canvas.document;
    let is_in_other_layer = |step: &Step| {
        step.label_layer().is_some_and(|id| Some(id) != document.active_label_layer())
    };
    let steps = (1..).zip(document.history().all_steps_done());
    let (in_other_layers, steps): (Vec<_>, Vec<_>) = steps
        .filter(|(_, step)| step.changes_voxels())
        .partition(|(_, step)| is_in_other_layer(step));
    let omitted: Vec<String> = steps
        .into_iter()
        .filter(|(_, step)| step.edit.is_none())
        .map(|(number, step)| format!("step {number} ({})", step.name))
        .collect();
    let mut reasons = Vec::new();
    if !omitted.is_empty() {
        reasons.push(format!(
            "A recipe cannot hold {}, which brought voxels from elsewhere. The other steps give the \
             same result only if they start from those voxels: labels that were loaded before any \
             was painted can be given to apply with --labels.",
            omitted.join(" or ")
        ));
    }
    if !in_other_layers.is_empty() {
        let text = "A recipe has one label layer, so it cannot hold the steps that changed others \
                    than the active one.";
        reasons.push(text.to_owned());
    }
    if reasons.is_empty() {
        return None;
    }
    let text = reasons.join("\n\n");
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
    let recipe = document.history_as_recipe();
    let text = document.recipe_json(&recipe);
    NumberedRecipe::from_json(&text).context("this history is too long for one recipe")?;
    voxcarve_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?;
    let mut command = "voxcarve apply RECIPE SCAN -o OUT".to_owned();
    if document.opened_path(Layer::Labels).is_some() {
        command += " --labels LABELS";
    }
    if document.has_labels() {
        command += " --labels-out LABELS_OUT";
    }
    for flag in document.volume_flags(&recipe) {
        command += &format!(" {flag}");
    }
    if document.has_cleared_header() {
        command += " --clear-header";
    }
    Ok(format!("Saved {}. Replay it with\n{command}", file_name(path)))
}
