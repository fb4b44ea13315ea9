//! `voxcarve bench`.

use std::path::PathBuf;

use anyhow::Result;
use voxcarve_bench::Group;
use voxcarve_document::OpenRequest;

use crate::cli::{BackendArg, FrameArg, print, print_json, with_progress_bar};
use crate::reading::ReadArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A CT scan in Hounsfield units; without one, the demo phantom
    file: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The picture's size
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = super::render::parse_size)]
    size: [u32; 2],
    /// First resample the scan to a cube with this many voxels of 1 mm along each edge
    #[arg(long, value_name = "N")]
    resample: Option<usize>,
    /// Time only these groups
    #[arg(long, value_name = "GROUPS", value_delimiter = ',')]
    only: Vec<GroupArg>,
    /// Label files on the scan's grid, for the group seeds: truth.nii, seeds_liver.nii,
    /// seeds_16.nii and slices_liver.nii, where the liver is label 5 and background seeds are 250
    #[arg(long, value_name = "FOLDER")]
    seeds: Option<PathBuf>,
    #[command(flatten)]
    backend: BackendArg,
    #[command(flatten)]
    frame: FrameArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum GroupArg {
    /// Orbiting frames
    Frames,
    /// A brush and its undo, to the finished frame
    Brush,
    /// A threshold, to the finished frame
    Threshold,
    /// Drags in the quad layout, with labels and lighting
    Drags,
    /// The editor alone, with no picture
    Operations,
    /// Resampling, and a brush that another volume masks
    Grids,
    /// Saving and opening a .nii.gz file
    Files,
    /// Growing from seeds, filling between slices and label statistics; needs --seeds
    Seeds,
}

impl From<GroupArg> for Group {
    fn from(group: GroupArg) -> Self {
        match group {
            GroupArg::Frames => Self::Frames,
            GroupArg::Brush => Self::Brush,
            GroupArg::Threshold => Self::Threshold,
            GroupArg::Drags => Self::Drags,
            GroupArg::Operations => Self::Operations,
            GroupArg::Grids => Self::Grids,
            GroupArg::Files => Self::Files,
            GroupArg::Seeds => Self::Seeds,
        }
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let request = OpenRequest {
        scan: args.file,
        options: args.read.options(),
        frame: args.frame.or_first(),
        ..OpenRequest::default()
    };
    let scan = with_progress_bar("Opening", |progress| request.read(progress))?.volume;
    let scan = match args.resample {
        Some(edge) => voxcarve_bench::resampled(&scan, edge)?,
        None => scan,
    };
    let only: Vec<Group> = args.only.into_iter().map(Group::from).collect();
    let seeds = args.seeds.as_deref();
    let report = voxcarve_bench::measure(&scan, args.size, args.backend.backend, &only, seeds)?;
    if args.json { print_json(&report) } else { print(report) }
}
