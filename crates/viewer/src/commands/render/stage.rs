//! Gets a scan from its file onto the GPU.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use voxcarve_edit::{Backend, Edit, Editor, Frames, Layer, Options, Recipe};
use voxcarve_gl::{HeadlessContext, VolumeTexture};
use voxcarve_io::{LabelFile, NiftiFile};
use voxcarve_raycast::{ScanProfile, Scene};
use voxcarve_volume::Volume;

use crate::cli::{BackendArg, FrameArg, check_frame, with_progress_bar};
use crate::commands::read_recipe;

#[derive(clap::Args)]
pub(super) struct InputArgs {
    /// The scan
    pub file: PathBuf,
    /// A label file to draw with it
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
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
    /// Of the scan as it was opened, so that a recipe changes nothing but voxels.
    pub profile: ScanProfile,
    _textures: (VolumeTexture, Option<VolumeTexture>),
    pub context: HeadlessContext,
}

impl Stage {
    pub fn open(args: &InputArgs) -> Result<Self> {
        let name = || args.file.display().to_string();
        let recipe = args.recipe.as_deref().map(read_recipe).transpose()?;
        let file = with_progress_bar("Opening", |progress| NiftiFile::open(&args.file, progress))?;
        let frame = args.frame.index(&file)?;
        let edits = edits_of_frame(recipe, &file, frame).with_context(name)?;
        let scan = file.frame(frame);
        let open = |path| {
            with_progress_bar("Opening labels", |progress| {
                LabelFile::open(path, scan.grid(), progress)
            })
        };
        let labels = args.labels.as_ref().map(open).transpose()?.map(|(_, labels)| labels);
        let profile = ScanProfile::of(&scan);
        let (scan, labels) =
            edit(file, (frame, scan), labels, &edits, args.backend.backend).with_context(name)?;
        Self::upload(&scan, labels.as_ref(), profile).with_context(name)
    }

    fn upload(scan: &Volume, labels: Option<&Volume>, profile: ScanProfile) -> Result<Self> {
        let context = HeadlessContext::new()?;
        let gl = context.gl();
        let texture = VolumeTexture::from_volume(gl, scan)?;
        let labels = labels.map(|labels| VolumeTexture::from_labels(gl, labels)).transpose()?;
        let mut scene =
            Scene::new(gl, texture.name(), *scan.grid(), scan.encoding(), scan.scaling())?;
        scene.set_labels(labels.as_ref().map(|labels| labels.name()))?;
        Ok(Self { scene, profile, _textures: (texture, labels), context })
    }
}

/// The edits that bear on what is drawn. Those that name no frame go to the one drawn.
fn edits_of_frame(recipe: Option<Recipe>, file: &NiftiFile, drawn: usize) -> Result<Vec<Edit>> {
    let edits = recipe.map_or(Vec::new(), |recipe| recipe.edits);
    if let Some(reason) = file.view_only_reason().filter(|_| !edits.is_empty()) {
        bail!("{reason}");
    }
    // Only through the labels can another frame matter.
    let paints = edits.iter().any(|edit| edit.action.layer() == Layer::Labels);
    let mut kept = Vec::new();
    for edit in edits {
        match edit.frames {
            Some(Frames::One(frame)) if frame != drawn && !paints => {
                check_frame(frame, file.frame_count())?
            }
            Some(_) if paints => kept.push(edit),
            _ => kept.push(edit.with_frames(Frames::One(drawn))),
        }
    }
    Ok(kept)
}

/// One frame of the scan, and its labels, after the edits.
fn edit(
    file: NiftiFile,
    (frame, scan): (usize, Volume),
    labels: Option<Vec<u16>>,
    edits: &[Edit],
    backend: Backend,
) -> Result<(Volume, Option<Volume>)> {
    let grid = *scan.grid();
    if edits.is_empty() {
        return Ok((scan, labels.map(|labels| Volume::from_labels(grid, labels)).transpose()?));
    }
    let options = Options::default().with_backend(backend).for_batch(edits);
    let mut editor = Editor::from_volume(scan, options)?;
    editor.set_frames(file.frame_count(), frame, move |frame| file.frame_texels(frame))?;
    let blank = || edits.iter().any(Edit::uses_labels).then(|| vec![0; grid.voxel_count()]);
    if let Some(labels) = labels.or_else(blank) {
        editor.set_labels(labels)?;
    }
    for edit in edits {
        editor.apply(edit).with_context(|| format!("the edit {:?}", edit.name))?;
    }
    editor.show_frame(frame)?;
    Ok(editor.into_volumes()?)
}
