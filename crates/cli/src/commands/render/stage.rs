//! Gets a scan from its file onto the GPU.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxcarve_canvas::Overlays;
use voxcarve_document::{Document, NumberedRecipe, OpenRequest, Opened, Textures};
use voxcarve_edit::{Backend, Frames, Options};
use voxcarve_gl::HeadlessContext;
use voxcarve_raycast::{ScanProfile, Scene};

use super::overlays::{OverlayArgs, ReadOverlays};
use crate::cli::{BackendArg, FrameArg, LabelFitArg, note, with_progress_bar};
use crate::commands::refusal::with_advice;
use crate::reading::ReadArgs;

#[derive(clap::Args)]
pub(super) struct InputArgs {
    /// The scan
    pub file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    /// A label file to draw with it, with all its layers
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// Edits to make before drawing; no file is changed
    #[arg(long)]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    frame: FrameArg,
    #[command(flatten)]
    pub backend: BackendArg,
}

impl InputArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.file].into_iter().chain(&self.labels).chain(&self.recipe).map(PathBuf::as_path)
    }
}

/// A scene with all that it borrows. Fields drop in order, so the context goes last.
pub(super) struct Stage {
    pub scene: Scene,
    /// The profile of the scan before any recipe, so that edits do not change the automatic look.
    pub profile: ScanProfile,
    pub is_colour: bool,
    pub overlays: Overlays,
    _owner: TextureOwner,
    pub context: HeadlessContext,
}

#[expect(dead_code, reason = "it only keeps the textures alive")]
enum TextureOwner {
    /// All that is needed of a document with no overlays, and one label layer at most.
    Textures(Option<Textures>),
    Document(Box<Document>),
}

impl Stage {
    pub fn open(args: &InputArgs, overlays: &OverlayArgs) -> Result<Self> {
        let recipe =
            args.recipe.as_deref().map(NumberedRecipe::read).transpose()?.unwrap_or_default();
        let overlays = overlays.read()?;
        let request = OpenRequest {
            scan: Some(args.file.clone()),
            options: args.read.options(),
            labels: args.labels.clone(),
            label_fit: args.label_fit.fit(),
            frame: args.frame.or_first(),
        };
        let opened = with_progress_bar("Opening", |progress| request.read(progress))?;
        opened.notes().into_iter().for_each(note);
        Self::new(opened, overlays, &recipe, args.backend.backend)
            .with_context(|| args.file.display().to_string())
    }

    fn new(
        opened: Opened,
        overlays: ReadOverlays,
        recipe: &NumberedRecipe,
        backend: Backend,
    ) -> Result<Self> {
        let frame = opened.frame;
        let profile = ScanProfile::of(&opened.volume);
        let context = HeadlessContext::new()?;
        let options = Options::default().with_backend(backend).for_batch(&recipe.edits);
        let mut document = Document::with_textures(context.gl(), opened, options)?;
        let mut overlays = overlays.add_to(&mut document)?;

        let recipe = document.adopt_recipe(recipe)?;
        // Edits that name no frame go to the one that is drawn.
        let run = document.plan_recipe(&recipe, Some(Frames::One(frame))).map_err(with_advice)?;
        with_progress_bar("Applying", |progress| {
            document.run_recipe(run.for_picture_of(frame), progress)
        })?;
        document.show_frame(frame)?;

        let mut scene = voxcarve_canvas::scene_of(&document, &profile)?;
        overlays.update_scene(&mut scene, &document)?;
        let is_colour = document.is_colour();
        let owner = match overlays.all() {
            [] if document.label_layers().len() < 2 => {
                TextureOwner::Textures(document.into_textures())
            }
            _ => TextureOwner::Document(Box::new(document)),
        };
        Ok(Self { scene, profile, is_colour, overlays, _owner: owner, context })
    }
}
