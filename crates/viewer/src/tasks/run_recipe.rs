//! Running a recipe as steps of history.

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::{Context, Result, anyhow, bail};
use voxcarve_canvas::OverlayWithProfile;
use voxcarve_data::BuiltinRecipe;
use voxcarve_document::{NumberedRecipe, OpenedVolume, Refusal};
use voxcarve_edit::{Frames, Recipe};

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::{OpenScan, Side};
use crate::services::{Dialogs, Job, Question, Reply};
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
    ConfirmingVolume { name: String, reply: Reply<()> },
    ChoosingVolume { name: String, reply: Reply<PathBuf> },
    ReadingVolume { name: String, job: Job<OverlayWithProfile> },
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
            Err(ref refusal @ Refusal::NoSuchVolume { ref name, .. }) => {
                let text = format!("In {title}, {refusal}. Its file will show as an overlay.");
                let reply = context.services.dialogs.confirm("Open the volume?", text, "Open it…");
                Ok(Running::ConfirmingVolume { name: name.clone(), reply })
            }
            Err(refusal @ Refusal::NoLabelsToSelect) => {
                Err(anyhow!("{title}: {refusal}; load them first"))
            }
            Err(refusal) => Err(anyhow!("{title}: {refusal}")),
        }
    }

    fn start(&self, context: &mut TaskContext) -> Result<()> {
        let TaskContext { scan, services } = context;
        let document = &scan.canvas.document;
        let mut title = self.title.clone();
        let recipe = scan.scope.mask_recipe(&self.recipe, document);
        let recipe = recipe.with_context(|| format!("{title} was not run"))?;
        let run = document.plan_recipe(&recipe, self.chosen_frames)?;
        if let Some(mask) = scan.scope.masking.volume
            && let Some(name) = mask.source.name(document)
        {
            let side = if mask.side == Side::Inside { "inside" } else { "outside" };
            title += &format!(" ({side} {name})");
        }
        scan.preview.run_recipe(title, run, &mut services.notices);
        Ok(())
    }
}

fn read_volume(name: String, path: PathBuf, context: &mut TaskContext) -> Job<OverlayWithProfile> {
    context.services.jobs.spawn(format!("Opening {}", file_name(&path)), move |progress| {
        Ok(OverlayWithProfile::new(OpenedVolume {
            name,
            ..OpenedVolume::read(&path, 0, progress)?
        }))
    })
}

fn add_volume(name: &str, overlay: OverlayWithProfile, scan: &mut OpenScan) -> Result<()> {
    let id = scan.canvas.add_overlay(overlay)?;
    if scan.canvas.document.volume(id).is_some_and(|added| added.opened.name != name) {
        scan.canvas.remove_overlay(id);
        bail!("earlier steps mean another file by {name:?}; rename the volume in the recipe");
    }
    Ok(())
}

impl Task for RunRecipe {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                Running::ChoosingFile(reply) => {
                    let path = ready!(reply.poll())?;
                    self.title = file_name(&path);
                    let recipe = NumberedRecipe::read(&path)?;
                    self.recipe = context.scan.canvas.document.adopt_recipe(&recipe)?;
                    Running::Checking
                }
                Running::ConfirmingScanKind(reply) => {
                    ready!(reply.poll())?;
                    Running::Checking
                }
                Running::Checking => self.check(context)?,
                Running::ConfirmingVolume { name, reply } => {
                    ready!(reply.poll())?;
                    let request = FileRequest::scan(&format!("Open {name}"));
                    let reply = context.services.dialogs.choose_file(request);
                    Running::ChoosingVolume { name: name.clone(), reply }
                }
                Running::ChoosingVolume { name, reply } => {
                    let path = ready!(reply.poll())?;
                    let job = read_volume(name.clone(), path, context);
                    Running::ReadingVolume { name: name.clone(), job }
                }
                Running::ReadingVolume { name, job } => {
                    add_volume(name, ready!(job.poll())?, context.scan)?;
                    Running::Checking
                }
                Running::ChoosingFrames(reply) => {
                    self.chosen_frames = Some(ready!(reply.poll())?);
                    Running::Settling(SettlePreview::default())
                }
                Running::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    return Poll::Ready(self.start(context).map(|()| Outcome::Done));
                }
            };
        }
    }
}
