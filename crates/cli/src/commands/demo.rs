//! `voxcarve demo`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use voxcarve_io::Scan;
use voxcarve_volume::{PHANTOM_EDGE, phantom};

use crate::cli::with_progress_bar;

const MAX_SIZE: u64 = 2048;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write
    #[arg(short, long)]
    out: PathBuf,
    /// Voxels along each side, up to 2048
    #[arg(long, value_name = "N", default_value_t = PHANTOM_EDGE)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_SIZE))]
    size: usize,
}

pub(crate) fn run(args: Args) -> Result<()> {
    voxcarve_io::check_savable(&args.out)?;
    voxcarve_volume::start_threads()?;
    let file = Scan::try_from_volume(&phantom(args.size)?)?;
    with_progress_bar("Saving", |progress| file.save(&args.out, &[], progress))?;
    Ok(())
}
