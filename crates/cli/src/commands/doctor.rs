//! `voxcarve doctor`: what this machine offers, and a small edit to show that it works.

use anyhow::{Result, ensure};
use voxcarve_edit::interop::Device;
use voxcarve_edit::{Action, Attachment, Backend, Edit, Editor, Options, Region};
use voxcarve_gl::{Gl, GlInfo, HeadlessContext, VolumeTexture};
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

    let context = HeadlessContext::new();
    let path_and_reason = match &context {
        Ok(context) => {
            let GlInfo { renderer, version, max_texture_edge, .. } = GlInfo::query(context.gl())?;
            print(format_args!(
                "OpenGL     {version} on {renderer}; up to {max_texture_edge} voxels along an axis"
            ))?;
            edit_a_texture(context.gl(), args.backend.backend)?
        }
        Err(_) => {
            print("OpenGL     none; info, apply, stats, mesh and demo work without it")?;
            let editor = Editor::from_volume(
                blank_volume()?,
                Options::default().with_backend(args.backend.backend),
            )?;
            describe_path(&editor)
        }
    };
    print(format_args!("Edit path  {path_and_reason}"))?;
    // Having no OpenGL is a failure, but the rest of the report is printed first.
    context?;
    print("Check      an edit showed in its texture, and was undone")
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
