//! `voxcarve convert`: writes a scan in another format, or with its labels on another grid.

mod grid;

use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::regrid::{Regridder, describe_grid};
use voxcarve_document::{Destinations, NamesToCarry, OpenRequest, OpenedLabels};
use voxcarve_edit::{Backend, Interpolation};
use voxcarve_io::Scan;
use voxcarve_raycast::ScanProfile;
use voxcarve_volume::{Grid, GridMap, Progress};

use self::grid::GridArgs;
use crate::cli::{LabelFitArg, note, print, readable, with_progress_bar};
use crate::outputs::{ForceArg, check_layers_are_savable};
use crate::reading::ReadArgs;

/// About how many voxels one thread interpolates in the time that CUDA takes to start.
const VOXELS_WHILE_CUDA_STARTS: usize = 40_000_000;

/// A larger scan is not kept waiting just to see whether it looks like labels.
const QUICKLY_PROFILED_VOXELS: usize = 1 << 25;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan, or with --nearest a label file
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    /// The file to write; its ending chooses the format
    #[arg(short, long)]
    out: PathBuf,
    /// Resample by nearest neighbour and not linearly, as labels need
    #[arg(long)]
    nearest: bool,
    /// The value of voxels that the scan does not reach; otherwise that of its empty space
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    background: Option<f64>,
    /// The scan's labels, to crop to or to take along
    #[arg(long, value_name = "IN")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// Write those labels here, on the new grid
    #[arg(long, value_name = "OUT", requires = "labels")]
    labels_out: Option<PathBuf>,
    /// Where resampling runs; auto takes the CPU if that would finish before CUDA had started
    #[arg(long, value_name = "auto|cuda|cpu", default_value_t)]
    backend: Backend,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    grid: GridArgs,
}

/// What is to be written.
struct Converted {
    scan: Scan,
    labels: Option<Scan>,
    summary: String,
}

pub(crate) fn run(args: Args) -> Result<()> {
    check_outputs(&args)?;
    if args.backend == Backend::Cuda {
        voxcarve_edit::warm_up();
    }
    let (scan, labels) = with_progress_bar("Opening", |progress| read(&args, progress))?;
    let names = labels.as_ref().map(NamesToCarry::of_opened);
    let names = names.zip(args.labels_out.as_deref());
    if let Some((names, path)) = &names {
        names.check_beside(path)?;
    }
    let converted =
        with_progress_bar("Converting", |progress| convert(&args, scan, labels, progress));
    let Converted { scan, labels, summary } = converted?;

    with_progress_bar("Saving", |progress| scan.save(&args.out, &[], progress))?;
    if let (Some(labels), Some((names, path))) = (labels, names) {
        let saved = with_progress_bar("Saving", |progress| labels.save(path, &[], progress));
        let mut written = vec![args.out.clone()];
        saved.map_err(|error| voxcarve_document::Error::from(error).after_writing(&written))?;
        written.push(path.to_owned());
        names
            .save_beside(path)
            .map_err(|error| error.after_writing(&written))?
            .iter()
            .for_each(note);
    } else if args.labels.is_some() {
        note("the labels were not saved; add --labels-out OUT for that");
    }
    print(summary)
}

fn check_outputs(args: &Args) -> Result<()> {
    let outputs = Destinations { scan: Some(args.out.clone()), labels: args.labels_out.clone() };
    args.force.check_layers_keep_apart(&outputs, Some(&args.file), args.labels.as_deref())?;
    for out in outputs.scan.iter().chain(&outputs.labels) {
        args.force.check_inputs_are_spared(out, args.grid.like())?;
    }
    check_layers_are_savable(&outputs)
}

fn read(args: &Args, progress: &Progress) -> Result<(Scan, Option<OpenedLabels>)> {
    let stages = 1 + usize::from(args.labels.is_some());
    let request = OpenRequest { options: args.read.options(), ..OpenRequest::scan(&args.file) };
    let scan = request.read_scan(&progress.stage(0, stages))?;
    let read_labels = |path| {
        OpenedLabels::read(path, scan.header(), args.label_fit.fit(), &progress.stage(1, stages))
    };
    let labels = args.labels.as_deref().map(read_labels).transpose()?;
    for text in scan.header().notes() {
        note(format!("{}: {text}", args.file.display()));
    }
    let label_notes = labels.as_ref().map(OpenedLabels::notes).unwrap_or_default();
    label_notes.iter().for_each(note);
    if !label_notes.is_empty() && args.labels_out.is_some() {
        note(
            "the copy is made from the labels as they lie on the scan, and has none from beyond \
             it; `convert LABELS --like OUT --nearest` starts from their own grid",
        );
    }
    Ok((scan, labels))
}

fn convert(
    args: &Args,
    scan: Scan,
    labels: Option<OpenedLabels>,
    progress: &Progress,
) -> Result<Converted> {
    let file = || args.file.display().to_string();
    let layer = labels.map(|labels| labels.layer);
    let grid = args.grid.grid(&scan, layer.as_ref()).with_context(file)?;
    let backend = quicker_backend(args.backend, &grid, scan.frame_count());
    let mut regridder = Regridder::new(scan.grid(), grid, backend).with_context(file)?;
    let map = *regridder.map();

    let layer = layer.filter(|_| args.labels_out.is_some());
    let stages = 1 + usize::from(layer.is_some());
    let labels =
        layer.map(|layer| regridder.labels(scan.header(), &layer, &progress.stage(0, stages)));
    let labels = labels.transpose()?;
    let mut summary = describe_grid(&grid);
    if grid == *scan.grid() {
        return Ok(Converted { scan, labels, summary: summary + ", with no value changed" });
    }

    let interpolation = if args.nearest { Interpolation::Nearest } else { Interpolation::Linear };
    let background = look_at_values(args, &scan, &map)?;
    let last_stage = progress.stage(stages - 1, stages);
    let scan = regridder.scan(&scan, &[], interpolation, background, &last_stage)?;
    summary += &match (map.keeps_lattice(), args.nearest) {
        (true, _) => ", with no value changed".to_owned(),
        (false, true) => format!(", resampled by nearest neighbour ({})", regridder.backend()),
        (false, false) => format!(", resampled linearly ({})", regridder.backend()),
    };
    if !map.is_covered() {
        summary += &describe_background(background, &scan);
    }
    Ok(Converted { scan, labels, summary })
}

/// Says what was written, which in a file of integers may be far from what was asked for.
fn describe_background(asked_for: f64, scan: &Scan) -> String {
    let scaling = scan.scaling();
    let held = scaling.value(scan.encoding().nearest(scaling.stored(asked_for)).into());
    let is_as_asked = (held - asked_for).abs() <= asked_for.abs() * 1e-6;
    if is_as_asked || !scan.encoding().is_integer() {
        return format!("; the background is {asked_for}");
    }
    format!("; the background is {}, as this file cannot hold {asked_for}", readable(held))
}

/// The command ends after one piece of work, so all of CUDA's start is counted against it.
fn quicker_backend(asked_for: Backend, grid: &Grid, frames: usize) -> Backend {
    let for_each_thread = grid.voxel_count().saturating_mul(frames) / rayon::current_num_threads();
    let is_small = for_each_thread < VOXELS_WHILE_CUDA_STARTS;
    if asked_for == Backend::Auto && is_small { Backend::Cpu } else { asked_for }
}

/// Returns the background, and warns of labels that are about to be blended.
fn look_at_values(args: &Args, scan: &Scan, map: &GridMap) -> Result<f64> {
    let needs_background = args.background.is_none() && !map.is_covered();
    let is_blended = !args.nearest && !map.keeps_centres();
    let is_worth_a_warning = is_blended && scan.grid().voxel_count() <= QUICKLY_PROFILED_VOXELS;
    if !needs_background && !is_worth_a_warning {
        return Ok(args.background.unwrap_or_default());
    }
    let frame = scan.try_frame(0)?;
    let profile = ScanProfile::of(&frame);
    let range = profile.range();
    let is_mask = || (0..frame.grid().voxel_count()).all(|at| range.contains(&frame.value_at(at)));
    if is_blended && (profile.is_atlas() || is_mask()) {
        note("this looks like a label file, whose numbers are blended unless you add --nearest");
    }
    // Even where labels fill all of a file, the space around it has none.
    let is_labels = args.nearest && range.iter().all(|end| *end >= 0.0 && end.fract() == 0.0);
    Ok(args.background.unwrap_or(if is_labels { 0.0 } else { profile.background() }))
}
