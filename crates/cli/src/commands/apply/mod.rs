//! `voxcarve apply`: runs a recipe on one scan or on many.

mod backends;
mod batch;
mod job;
mod overlap;
mod pipeline;
mod report;
mod volumes;

use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::{Destinations, LabelLayer, NumberedRecipe, check_labels, writes};
use voxcarve_edit::{Frames, Layer};

use super::refusal::with_advice;
use crate::cli::{BackendArg, LabelFitArg, Usage, note, print, print_json, with_progress_bar};
use crate::outputs::{ForceArg, check_layers_are_savable};
use crate::reading::ReadArgs;
use backends::Backends;
use job::Job;
use volumes::VolumeArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The edits, as JSON
    recipe: PathBuf,
    /// The scan, or with --out-dir any number of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
    /// Write the edited scan here; with no output, the changes are only counted
    #[arg(short, long)]
    out: Option<PathBuf>,
    /// Write each scan here under its own name, and painted labels as NAME_labels.nii.gz, or
    /// .seg.nrrd if --labels is a segmentation
    #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "labels_out"])]
    out_dir: Option<PathBuf>,
    /// Start from these labels instead of none
    #[arg(long, value_name = "IN")]
    labels: Option<PathBuf>,
    /// Which of their layers the recipe works on, if they have several, counted from 0
    #[arg(long, value_name = "N", requires = "labels")]
    layer: Option<usize>,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// Write the labels here
    #[arg(long, value_name = "OUT")]
    labels_out: Option<PathBuf>,
    #[command(flatten)]
    volumes: VolumeArgs,
    /// The frames of a 4D scan for edits that do not name their own, counted from 0
    #[arg(long, value_name = "N|all", value_parser = parse_frames)]
    frame: Option<Frames>,
    /// Leave the header's text and extensions out of what is written
    #[arg(long)]
    clear_header: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    backend: BackendArg,
    #[command(flatten)]
    force: ForceArg,
}

fn parse_frames(text: &str) -> Result<Frames, &'static str> {
    match text {
        "all" => Ok(Frames::All),
        _ => text.parse().map(Frames::One).map_err(|_| "give a frame number from 0, or all"),
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.files.len() > 1 && args.out_dir.is_none() {
        return Err(Usage("more than one FILE needs --out-dir DIR".into()).into());
    }
    let recipe = NumberedRecipe::read(&args.recipe)?;
    // A batch should hear of this once, and not for each scan.
    let labels = if args.labels.is_some() { LabelLayer::Present } else { LabelLayer::MadeOnDemand };
    check_labels(&recipe, labels)
        .map_err(with_advice)
        .and_then(|()| args.volumes.check(&recipe))
        .with_context(|| args.recipe.display().to_string())?;
    match &args.out_dir {
        Some(folder) => batch::run(&args, &recipe, folder),
        None => run_one(&args, &recipe),
    }
}

fn run_one(args: &Args, recipe: &NumberedRecipe) -> Result<()> {
    let outputs = Destinations { scan: args.out.clone(), labels: args.labels_out.clone() };
    let job = Job { file: &args.files[0], outputs };
    job::check_outputs(args, std::slice::from_ref(&job))?;
    check_layers_are_savable(&job.outputs)?;
    let mut backends = Backends::prepare(args, recipe, job.file, 1);
    let volumes =
        with_progress_bar("Opening", |progress| args.volumes.read_shared(recipe, progress))?;
    let report = with_progress_bar("Applying", |progress| {
        let opened = job.read(args, recipe, &volumes, &progress.stage(0, 3))?;
        let edited = opened.edit(args, recipe, &mut backends, 1, &progress.stage(1, 3))?;
        edited.write(&progress.stage(2, 3))
    })?;
    report.notes.iter().for_each(note);
    if args.json {
        print_json(&report)?;
    } else if !recipe.edits.is_empty() {
        print(&report)?;
    }
    if job.outputs.scan.is_none() && writes(recipe, Layer::Scan) {
        note("the edited scan was not saved; add -o OUT for that");
    }
    if job.outputs.labels.is_none() && writes(recipe, Layer::Labels) {
        note("the labels were not saved; add --labels-out OUT for that");
    }
    Ok(())
}
