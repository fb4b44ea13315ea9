//! Running a recipe as steps of history, and exporting history as a recipe.

use std::vec::IntoIter;

use anyhow::{Context, Result, ensure};
use voxcarve_data::BuiltinRecipe;
use voxcarve_edit::{Action, Edit, Frames, Layer, Recipe};

use super::{Question, Workspace};
use crate::cli::check_frame;
use crate::ui::file_dialog::{FileRequest, file_name};

impl Workspace {
    pub fn run_built_in_recipe(&mut self, built_in: &BuiltinRecipe) -> Result<()> {
        let (title, recipe) = (built_in.title, Recipe::from_json(built_in.json)?);
        if self.canvas.document.profile().is_ct() {
            return self.run_recipe(title.to_owned(), recipe);
        }
        let text =
            format!("{title} expects Hounsfield units, and this scan does not look like CT.");
        let question = Question::new("Run it anyway?", text);
        self.ask(question.answer("Run", move |at| at.run_recipe(title.to_owned(), recipe)));
        Ok(())
    }

    pub fn choose_recipe(&mut self) {
        self.request_file(FileRequest::open("Run a recipe", &[".json"]), |workspace, path| {
            workspace.run_recipe(file_name(&path), crate::commands::read_recipe(&path)?)
        });
    }

    /// Checks the whole recipe against the scan, and asks which frames if it does not say.
    fn run_recipe(&mut self, title: String, recipe: Recipe) -> Result<()> {
        let (document, edits) = (&self.canvas.document, recipe.edits);
        let (count, shown) = (document.file().frame_count(), document.frame());
        let paints = edits.iter().any(|edit| edit.action.layer() == Layer::Labels);
        ensure!(
            document.label_file().is_some() || paints || !edits.iter().any(Edit::uses_labels),
            "{title}: the recipe selects by label, but there are no labels; load them first"
        );
        for edit in &edits {
            if let Some(Frames::One(frame)) = edit.frames {
                check_frame(frame, count).with_context(|| title.clone())?;
            }
        }
        if count == 1 || edits.iter().all(|edit| edit.frames.is_some()) {
            return self.start_recipe(title, edits, Frames::One(0));
        }
        let text =
            format!("The scan has {count} frames, and {title} does not say which to change.");
        let on = |frames| {
            let (title, edits) = (title.clone(), edits.clone());
            move |workspace: &mut Self| workspace.start_recipe(title, edits, frames)
        };
        let question = Question::new("Which frames?", text)
            .answer("All frames", on(Frames::All))
            .answer("This frame", on(Frames::One(shown)));
        self.ask(question);
        Ok(())
    }

    fn start_recipe(&mut self, title: String, edits: Vec<Edit>, unnamed: Frames) -> Result<()> {
        let count = self.canvas.document.file().frame_count();
        let mut steps = Vec::new();
        for mut edit in edits {
            if edit.name.is_empty() {
                edit.name.clone_from(&title);
            }
            match edit.frames.unwrap_or(unnamed) {
                _ if count == 1 => steps.push(edit),
                // A step for each, so that the views hear of what each paints.
                Frames::All if edit.action.layer() == Layer::Labels => {
                    steps.extend((0..count).map(|at| edit.clone().with_frames(Frames::One(at))));
                }
                frames => steps.push(edit.with_frames(frames)),
            }
        }
        self.after_preview(move |workspace| {
            let before = workspace.canvas.document.all_steps_done().len();
            workspace.continue_recipe(title, steps.into_iter(), before)
        });
        Ok(())
    }

    /// A step that fails or is cancelled ends the recipe, and those before it stay.
    fn continue_recipe(
        &mut self,
        title: String,
        mut left: IntoIter<Edit>,
        start: usize,
    ) -> Result<()> {
        let Some(edit) = left.next() else {
            let added = self.canvas.document.all_steps_done().len().saturating_sub(start);
            self.notices.info(match added {
                0 => format!("{title} changed no voxels."),
                1 => format!("{title} is done."),
                _ => format!("{title} is done, as {added} steps of history."),
            });
            return Ok(());
        };
        if let Action::Paint(label) = edit.action {
            self.list_label(label);
        }
        self.run_unmasked(edit, move |workspace| workspace.continue_recipe(title, left, start));
        Ok(())
    }

    /// Writes every step that is done, after saying which of them no recipe can hold.
    pub fn export_recipe(&mut self) {
        self.after_preview(|workspace| {
            let steps = workspace.canvas.document.all_steps_done();
            let recipe = Recipe::new(steps.iter().filter_map(|step| step.edit.clone()).collect());
            let left_out = (1..).zip(steps).filter(|(_, step)| step.edit.is_none());
            let left_out: Vec<_> =
                left_out.map(|(number, step)| format!("step {number} ({})", step.name)).collect();
            if left_out.is_empty() {
                workspace.save_recipe(recipe);
                return Ok(());
            }
            let text = format!(
                "A recipe cannot hold {}, which brought voxels from elsewhere. The other steps \
                 give the same result only if they start from those voxels: labels that were \
                 loaded before any was painted can be given to apply with --labels.",
                left_out.join(" or ")
            );
            let question = Question::new("Some steps cannot be in a recipe", text);
            workspace.ask(question.answer("Export the others", |workspace| {
                workspace.save_recipe(recipe);
                Ok(())
            }));
            Ok(())
        });
    }

    fn save_recipe(&mut self, recipe: Recipe) {
        let name = format!("{}_recipe.json", self.scan_stem());
        let request = FileRequest::save("Export history as a recipe", &[".json"], name);
        self.request_file(request, move |workspace, path| {
            let text = recipe.to_json();
            Recipe::from_json(&text).context("this history is too long for one recipe")?;
            voxcarve_io::write_atomically(&path, |out| out.write_all(text.as_bytes()))?;
            let labels = workspace.canvas.document.label_file();
            let flags = [
                (labels.is_some_and(|file| file.on_disk().is_some()), " --labels LABELS"),
                (labels.is_some(), " --labels-out LABELS_OUT"),
                (workspace.canvas.document.has_cleared_header(), " --clear-header"),
            ];
            let flags: String = flags.iter().filter(|(due, _)| *due).map(|flag| flag.1).collect();
            let name = file_name(&path);
            workspace.notices.info(format!(
                "Saved {name}. Replay it with\nvoxcarve apply RECIPE SCAN -o OUT{flags}"
            ));
            Ok(())
        });
    }
}
