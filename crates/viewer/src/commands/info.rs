//! `voxcarve info`.

use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    anyhow::bail!("{}: reading is not written yet", args.file.display())
}
