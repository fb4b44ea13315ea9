//! The viewer, which runs when no command is named.

use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan to open; without one, the demo phantom
    file: Option<PathBuf>,
}

pub(crate) fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("the viewer is not written yet")
}
