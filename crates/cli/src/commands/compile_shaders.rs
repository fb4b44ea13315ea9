//! The process that the viewer starts to compile its shaders.

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> anyhow::Result<()> {
    voxcarve_viewer::window::serve_compiler()
}
