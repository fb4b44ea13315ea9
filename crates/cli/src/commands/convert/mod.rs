//! `voxcarve convert`: writes a scan or labels in another format, or on another grid.

mod grid;
mod labels;
mod values;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use voxcarve_document::regrid::{Regridder, describe_grid};
use voxcarve_document::{Destinations, OpenRequest, OpenedLabels};
use voxcarve_edit::{Backend, Interpolation};
use voxcarve_io::{Scan, check_labels_savable, check_savable, holds_layers, label_names_path};
use voxcarve_volume::{Grid, Progress};

use self::grid::GridArgs;
use self::labels::{LabelCopy, carry_names};
use self::values::{ValueArgs, describe_method};
use super::label_file::note_unread_names;
use crate::cli::{LabelFitArg, note, print, with_progress_bar};
use crate::outputs::ForceArg;
use crate::reading::ReadArgs;

/// About how many voxels one thread interpolates in the time that CUDA takes to start.
const VOXELS_WHILE_CUDA_STARTS: usize = 40_000_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan, or a label file
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    /// The file to write; its ending chooses the format
    #[arg(short, long, required_unless_present = "labels_out")]
    out: Option<PathBuf>,
    #[command(flatten)]
    values: ValueArgs,
    /// The scan's labels, to crop to or to take along
    #[arg(long, value_name = "IN")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// Write those labels here with their names, on the new grid
    #[arg(long, value_name = "OUT", requires = "labels")]
    labels_out: Option<PathBuf>,
    /// Leave the headers' text and extensions out of what is written
    #[arg(long)]
    clear_header: bool,
    /// Where resampling runs; auto takes the CPU if that would finish before CUDA had started
    #[arg(long, value_name = "auto|cuda|cpu", default_value_t)]
    backend: Backend,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    grid: GridArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    check_outputs(&args)?;
    if args.backend == Backend::Cuda {
        voxcarve_edit::warm_up();
    }
    let scan = read_scan(&args)?;
    match &args.out {
        Some(out) if scan.header().has_segments() || holds_layers(out) => {
            convert_label_file(&args, &scan, out)
        }
        _ => convert_scan(&args, scan),
    }
}

fn check_outputs(args: &Args) -> Result<()> {
    let outputs = Destinations { scan: args.out.clone(), labels: args.labels_out.clone() };
    args.force.check_layers_keep_apart(&outputs, Some(&args.file), args.labels.as_deref())?;
    for out in outputs.scan.iter().chain(&outputs.labels) {
        args.force.check_inputs_are_spared(out, args.grid.like())?;
        if holds_layers(out) {
            check_labels_savable(out, None)?;
        } else {
            check_savable(out)?;
        }
    }
    Ok(())
}

fn read_scan(args: &Args) -> Result<Scan> {
    let mut options = args.read.options();
    options.resample_slices |= args.grid.resamples();
    let request = OpenRequest { options, ..OpenRequest::scan(&args.file) };
    let scan = with_progress_bar("Opening", |progress| request.read_scan(progress))?;
    for text in scan.header().notes() {
        note(format!("{}: {text}", args.file.display()));
    }
    Ok(scan)
}

/// No layers if there is no `--labels`.
fn read_labels(args: &Args, scan: &Scan) -> Result<Vec<OpenedLabels>> {
    let Some(path) = &args.labels else { return Ok(Vec::new()) };
    let labels = with_progress_bar("Opening", |progress| {
        OpenedLabels::read(path, scan.header(), args.label_fit.fit(), progress)
    })?;
    let notes = labels.notes();
    notes.iter().for_each(note);
    if args.labels_out.is_none() {
        note("the labels were not saved; add --labels-out OUT for that");
    } else if !notes.is_empty() {
        note(
            "the copy is made from the labels as they lie on the scan, and has none from beyond \
             it; `convert LABELS --like OUT --nearest` starts from their own grid",
        );
    }
    note_unread_names(&labels);
    Ok(labels.into_layers())
}

/// Writes the scan, its labels or both.
fn convert_scan(args: &Args, scan: Scan) -> Result<()> {
    if let Some(path) = &args.labels_out {
        check_labels_savable(path, Some(scan.header()))?;
    }
    let layers = read_labels(args, &scan)?;
    let (grid, mut regridder) = new_grid(args, &scan, &layers)?;
    let is_same_grid = grid == *scan.grid();
    let mut labels = args.labels_out.clone().map(|path| LabelCopy { layers, path });
    // A DICOM SEG refers to the series that this header describes.
    let mut labelled_header = scan.header().clone();
    if let Some(labels) = &mut labels {
        // A segmentation keeps its own box, and a DICOM SEG the fields of its segments.
        if !(is_same_grid && labels.is_segmentation()) {
            with_progress_bar("Converting", |it| labels.regrid(&mut regridder, scan.header(), it))?;
        }
        if !is_same_grid {
            labelled_header = labels.layers[0].file.header().clone();
        }
        if args.clear_header {
            labels.clear_header_text();
        }
        labels.check(&labelled_header, args.force)?;
    }

    let mut method = describe_method(&regridder, Interpolation::Nearest);
    if let Some(out) = &args.out {
        let is_blended = args.values.blends(regridder.map());
        let named = if is_blended { None } else { read_named_labels(args, &scan) };
        let mut copy = scan;
        if !is_same_grid {
            (copy, method) = with_progress_bar("Converting", |progress| {
                args.values.regrid(&mut regridder, &copy, progress)
            })?;
        }
        save_scan(args, copy, out)?;
        if let Some(labels) = named {
            carry_names(&labels, out)?;
        }
    }
    if let Some(labels) = labels {
        labels.save(&labelled_header, Vec::from_iter(args.out.clone()))?;
    }
    print(format_args!("{}, {method}", describe_grid(&grid)))
}

/// `FILE` as labels, if it is a label file with names in its header or beside it.
fn read_named_labels(args: &Args, file: &Scan) -> Option<OpenedLabels> {
    let has_names = file.header().describes_labels() || label_names_path(&args.file).exists();
    if !has_names || args.labels.is_some() {
        return None;
    }
    OpenedLabels::read_alone(&args.file, &Progress::default()).ok().inspect(note_unread_names)
}

fn save_scan(args: &Args, mut scan: Scan, out: &Path) -> Result<()> {
    if args.clear_header {
        scan = scan.without_header_text();
    }
    let saved = with_progress_bar("Saving", |progress| scan.save(out, &[], progress))?;
    for text in saved.notes() {
        note(format_args!("{}: {text}", out.display()));
    }
    Ok(())
}

/// Writes `FILE` itself as labels, with its names. `file` is the same file read as a scan, from
/// which the new grid is found.
fn convert_label_file(args: &Args, file: &Scan, out: &Path) -> Result<()> {
    ensure!(
        args.labels.is_none(),
        "{}: this would hold labels and not a scan; a scan's labels go to --labels-out",
        out.display()
    );
    let opened = with_progress_bar("Opening", |progress| {
        OpenedLabels::read_alone_with(&args.file, args.read.options(), progress)
    })?;
    note_unread_names(&opened);
    let mut labels = LabelCopy { layers: opened.into_layers(), path: out.to_owned() };
    let (grid, mut regridder) = new_grid(args, file, &labels.layers)?;
    if grid != *file.grid() {
        with_progress_bar("Converting", |it| labels.regrid(&mut regridder, file.header(), it))?;
    }
    if args.clear_header {
        labels.clear_header_text();
    }
    let header = labels.layers[0].file.header();
    labels.check(header, args.force)?;
    labels.save(header, Vec::new())?;
    let method = describe_method(&regridder, Interpolation::Nearest);
    print(format_args!("{}, {method}", describe_grid(&grid)))
}

fn new_grid(args: &Args, scan: &Scan, labels: &[OpenedLabels]) -> Result<(Grid, Regridder)> {
    let file = || args.file.display().to_string();
    let grid = args.grid.grid(scan, labels).with_context(file)?;
    let backend = quicker_backend(args.backend, &grid, scan.frame_count());
    Ok((grid, Regridder::new(scan.grid(), grid, backend).with_context(file)?))
}

/// The command ends after one piece of work, so all of CUDA's start is counted against it.
fn quicker_backend(asked_for: Backend, grid: &Grid, frames: usize) -> Backend {
    let for_each_thread = grid.voxel_count().saturating_mul(frames) / rayon::current_num_threads();
    let is_small = for_each_thread < VOXELS_WHILE_CUDA_STARTS;
    if asked_for == Backend::Auto && is_small { Backend::Cpu } else { asked_for }
}
