//! The viewer, which runs when no command is named.

use std::path::PathBuf;

use anyhow::{Result, bail};
use voxcarve_document::{Destinations, OpenRequest};
use voxcarve_viewer::app::{Launch, LaunchOptions};
use voxcarve_viewer::project::is_project_file;
use voxcarve_viewer::settings::{Layout, Places};

use crate::cli::{BackendArg, FrameArg, LabelFitArg, Usage};
use crate::outputs::{ForceArg, check_layers_are_savable};
use crate::reading::ReadArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan, the folder of DICOM or TIFF slices, or the project to open; without one, the demo phantom
    file: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
    /// A label file for the scan
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// Another volume to lay over the scan, on any grid; may be given more than once
    #[arg(long, value_name = "FILE")]
    overlay: Vec<PathBuf>,
    /// Where Ctrl+S saves the scan; without it, the viewer asks
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    /// Where Ctrl+S saves the labels; by default beside OUT, with _labels in the name
    #[arg(long, value_name = "OUT")]
    labels_out: Option<PathBuf>,
    /// The views to start with
    #[arg(long, value_enum, default_value = "quad")]
    layout: LayoutArg,
    #[command(flatten)]
    frame: FrameArg,
    #[command(flatten)]
    backend: BackendArg,
    #[command(flatten)]
    force: ForceArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LayoutArg {
    /// Three slices and the 3D view
    Quad,
    /// The 3D view alone
    #[value(name = "3d")]
    Volume,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let destinations = Destinations { scan: args.out, labels: args.labels_out };
    // Better to hear of it now than after an hour's work.
    if let Some(project) = args.file.as_deref().filter(|file| is_project_file(file)) {
        let names_more = args.labels.is_some() || args.frame.frame.is_some();
        if names_more || destinations != Destinations::default() {
            let flags = "--labels, --frame, --out and --labels-out";
            bail!(Usage(format!(
                "{} is a project, so {flags} do not go with it",
                project.display()
            )));
        }
    }
    args.force.check_layers_keep_apart(
        &destinations,
        args.file.as_deref(),
        args.labels.as_deref(),
    )?;
    check_layers_are_savable(&destinations)?;
    voxcarve_viewer::window::run(Launch::new(LaunchOptions {
        open: OpenRequest {
            scan: args.file,
            options: args.read.options(),
            labels: args.labels,
            label_fit: args.label_fit.fit(),
            frame: args.frame.or_first(),
        },
        overlays: args.overlay,
        destinations,
        layout: match args.layout {
            LayoutArg::Quad => Layout::Quad,
            LayoutArg::Volume => Layout::Volume,
        },
        backend: args.backend.backend,
        places: Places::of_user(),
    }))
}
