//! `voxcarve doctor`: what this machine offers, and a small edit to show that it works.

use anyhow::{Result, anyhow, ensure};
use voxcarve_edit::interop::Device;
use voxcarve_edit::{Action, Attachment, Backend, Edit, Editor, Options, Region};
use voxcarve_gl::{Gl, GlInfo, HeadlessContext, VolumeTexture};
use voxcarve_viewer::window::with_hidden_window;
use voxcarve_volume::{Encoding, Grid, Volume};

use crate::cli::{BackendArg, print};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    backend: BackendArg,
}

pub(crate) fn run(args: Args) -> Result<()> {
    print(format_args!("Voxcarve   {}", env!("CARGO_PKG_VERSION")))?;
    print(format_args!("CPU        {} threads", rayon::current_num_threads()))?;
    print(format_args!(
        "CUDA       {}",
        describe_cuda().unwrap_or_else(|error| format!("none: {error}"))
    ))?;

    // On a hybrid laptop, the window and `render` get different GPUs.
    let backend = args.backend.backend;
    let headless = HeadlessContext::new()
        .map_err(Into::into)
        .and_then(|context| examine(context.gl(), backend));
    let viewer = with_hidden_window(|gl| examine(gl, backend));
    let first = viewer.iter().flatten().chain(&headless).next();
    match first {
        Some(report) => print(format_args!("OpenGL     {}", report.description))?,
        None => print("OpenGL     none; info, apply, stats, mesh and demo work without it")?,
    }
    match &viewer {
        Some(Ok(_)) => print("Viewer     uses that OpenGL, on this display")?,
        Some(Err(error)) => print(format_args!("Viewer     cannot open here: {error:#}"))?,
        None => print("Viewer     no display; on one it may get another GPU than `render`")?,
    }
    match &headless {
        Ok(report) => print(format_args!("Render     {}", report.description))?,
        Err(_) => print("Render     no OpenGL without a window")?,
    }

    let path_and_reason = match first {
        Some(report) => report.edit_path.as_ref().map_err(|error| anyhow!("{error:#}"))?.clone(),
        None => {
            let options = Options::default().with_backend(backend);
            describe_path(&Editor::from_volume(blank_volume()?, options)?)
        }
    };
    print(format_args!("Edit path  {path_and_reason}"))?;
    // Having no OpenGL is a failure, but the rest of the report is printed first.
    headless?.edit_path?;
    print("Check      an edit showed in its texture, and was undone")
}

/// What one GL context offers.
struct GlReport {
    description: String,
    /// The path that a trial edit took and why, or what went wrong.
    edit_path: Result<String>,
}

fn examine(gl: &Gl, backend: Backend) -> Result<GlReport> {
    let GlInfo { renderer, version, max_texture_edge, .. } = GlInfo::query(gl)?;
    Ok(GlReport {
        description: format!(
            "{version} on {renderer}; up to {max_texture_edge} voxels along an axis"
        ),
        edit_path: edit_a_texture(gl, backend),
    })
}

fn describe_cuda() -> Result<String> {
    let gpu = Device::first()?;
    let (free, total) = gpu.memory()?;
    Ok(format!("{}; {} of {} MiB free", gpu.name(), free >> 20, total >> 20))
}

fn describe_path(editor: &Editor) -> String {
    format!("{}: {}", editor.path(), editor.path_reason())
}

fn blank_volume() -> Result<Volume> {
    Ok(Volume::from_fn(Grid::with_spacing([21; 3], [1.0; 3])?, Encoding::U16, |_| 0.0))
}

/// Checks that an edit and its undo show in a texture, and describes the path that they took.
fn edit_a_texture(gl: &Gl, backend: Backend) -> Result<String> {
    let blank = blank_volume()?;
    let texture = VolumeTexture::from_volume(gl, &blank)?;
    let attachment = Attachment::new(texture.name(), *blank.grid().world_from_voxel());
    let mut editor = Editor::attach(gl, attachment, Options::default().with_backend(backend))?;
    editor.apply(&Edit::new("Check", Region::All, Action::Set(7.0)))?;
    let edited = texture.read()?;
    editor.undo()?;
    let was_edited = (0..edited.len()).all(|offset| edited.bits(offset) == 7);
    let was_undone = texture.read()? == *blank.texels();
    ensure!(
        was_edited && was_undone,
        "an edit on the path \"{}\" did not show in its texture",
        editor.path()
    );
    Ok(describe_path(&editor))
}
