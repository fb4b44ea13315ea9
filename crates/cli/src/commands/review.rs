//! `voxcarve review`: the viewer, on the cases of two folders in turn.

use std::path::PathBuf;

use anyhow::Result;
use voxcarve_viewer::app::Launch;
use voxcarve_viewer::review::Review;
use voxcarve_viewer::settings::{Places, ReviewFolders};

use crate::cli::{BackendArg, note};
use crate::reading::VoxelSizeArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder of scans, which is searched with its subfolders
    scans: PathBuf,
    /// The folder of label files, named as their scans are, or as nnU-Net or BIDS names them
    #[arg(long, value_name = "LABELS")]
    labels: PathBuf,
    /// Where the labels and review.csv are saved; a review that is there is resumed
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    #[command(flatten)]
    voxel_size: VoxelSizeArg,
    #[command(flatten)]
    backend: BackendArg,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let folders = ReviewFolders { scans: args.scans, labels: args.labels, out: args.out_dir };
    let review = Review::open(folders)?.with_voxel_size_mm(args.voxel_size.options().voxel_size_mm);
    review.unpaired().iter().for_each(note);
    note(review.summary());
    let launch = Launch::of_review(review, Places::of_user(), args.backend.backend)?;
    voxcarve_viewer::window::run(launch)
}
