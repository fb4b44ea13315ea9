//! `voxcarve mesh`.

mod labels;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use voxcarve_document::OpenRequest;
use voxcarve_io::{read_text, scan_stem};
use voxcarve_mesh::{
    FEWEST_TRIANGLES, HalfSpace, MeshError, MeshFormat, MeshOptions, Mesher, Surface,
};
use voxcarve_raycast::{ClipPlane, ViewSettings};

use self::labels::{LabelLayers, Names, Segment};
use crate::cli::{FrameArg, Usage, note, print, readable, report, with_progress_bar};
use crate::outputs::ForceArg;
use crate::reading::ReadArgs;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("surface").required(true))]
pub(crate) struct Args {
    /// The scan, or with --label or --all-labels the label file
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    /// Enclose the voxels with at least this value
    #[arg(long, value_name = "VALUE", group = "surface", allow_negative_numbers = true)]
    level: Option<f64>,
    /// Enclose the voxels with this label; with --out-dir, a list such as 1,2,5
    #[arg(long, value_name = "N", group = "surface", conflicts_with = "frame")]
    #[arg(value_delimiter = ',')]
    label: Vec<u32>,
    /// Write a mesh of every label into --out-dir
    #[arg(long, group = "surface", conflicts_with = "frame")]
    all_labels: bool,
    /// Take labels only from this layer, counted from 0, of a file whose segments overlap
    #[arg(long, value_name = "N", conflicts_with = "level")]
    layer: Option<usize>,
    /// The file to write: .stl, .ply or .obj
    #[arg(short, long, required_unless_present = "out_dir")]
    out: Option<PathBuf>,
    /// Write a file for each label into this folder, replacing none without --force
    #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "level"])]
    out_dir: Option<PathBuf>,
    /// The format of the files in --out-dir
    #[arg(long, value_parser = ["stl", "ply", "obj"], default_value = "stl")]
    #[arg(conflicts_with = "out")]
    format: String,
    /// Leave out what a view saved by the viewer hides, and close the cuts with flat faces
    #[arg(long, value_name = "FILE")]
    load_view: Option<PathBuf>,
    /// Keep only the largest piece, and fill its cavities
    #[arg(long)]
    solid: bool,
    /// Smooth the surface and keep its volume [default with no number: 20]
    #[arg(long, value_name = "PASSES", num_args = 0..=1, default_missing_value = "20")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    smooth: Option<u32>,
    /// Reduce to at most this many triangles, keeping the surface closed and its volume within 3%
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(FEWEST_TRIANGLES as u64..))]
    triangles: Option<usize>,
    #[command(flatten)]
    frame: FrameArg,
    #[command(flatten)]
    force: ForceArg,
}

pub(crate) fn run(args: Args) -> Result<()> {
    match (&args.out, &args.out_dir) {
        (Some(out), _) => write_one(&args, out),
        (None, Some(folder)) => write_each_label(&args, folder),
        (None, None) => unreachable!("clap requires one of the two"),
    }
}

fn write_one(args: &Args, out: &Path) -> Result<()> {
    let surface = match (&args.label[..], args.level) {
        (&[label], _) => Surface::Label(label),
        (_, Some(level)) if level.is_finite() => Surface::Level(level),
        (_, Some(_)) => return Err(Usage("--level must be a finite number".into()).into()),
        _ => return Err(Usage("several labels need --out-dir DIR in place of -o".into()).into()),
    };
    MeshFormat::from_path(out).map_err(|error| Usage(error.to_string()))?;
    args.force.check_file(out, args.inputs())?;
    let options = args.options()?;
    let source = args.file.display().to_string();
    if let Surface::Label(number) = surface {
        let layers =
            LabelLayers::open(&args.file, args.read.options(), args.layer, Names::Optional)?;
        let segments = layers.numbered(&[number]).with_context(|| source.clone())?;
        let first = segments[0];
        if segments.len() > 1 {
            let count = segments.len();
            note(format_args!("took {first}; {count} layers have it, and --layer chooses another"));
        }
        return print(write(first.mesher(), surface, &options, &source, out)?);
    }
    let request = OpenRequest {
        frame: args.frame.or_first(),
        options: args.read.options(),
        ..OpenRequest::scan(&args.file)
    };
    let opened = with_progress_bar("Opening", |progress| request.read(progress))?;
    opened.notes().into_iter().for_each(note);
    print(write(&Mesher::new(opened.volume), surface, &options, &source, out)?)
}

/// Checks every output first, and then carries on past a label that fails.
fn write_each_label(args: &Args, folder: &Path) -> Result<()> {
    let options = args.options()?;
    let layers = LabelLayers::open(&args.file, args.read.options(), args.layer, Names::Needed)?;
    let segments =
        args.chosen_segments(&layers).with_context(|| args.file.display().to_string())?;
    std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let outputs = Vec::from_iter(segments.iter().map(|it| folder.join(args.file_name(it))));
    for out in &outputs {
        args.force.check_new_file(out)?;
    }

    let mut written = 0;
    let mut failed = 0;
    for (segment, out) in segments.iter().zip(&outputs) {
        match write(segment.mesher(), segment.surface(), &options, &segment.to_string(), out) {
            Ok(figures) => {
                written += 1;
                print(format_args!("{}: {figures}", out.display()))?;
            }
            Err(error) if args.all_labels && is_all_hidden(&error) => {
                note(format_args!("{segment} is hidden, and has no file"));
            }
            Err(error) => {
                failed += 1;
                report(&error);
            }
        }
    }
    ensure!(failed == 0, "{failed} of {} meshes were not written", outputs.len());
    ensure!(written > 0, "the view hides every label");
    Ok(())
}

fn is_all_hidden(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(MeshError::AllHidden(_)))
}

/// Returns the mesh's figures. An error in making it begins with `source`.
fn write(
    mesher: &Mesher,
    surface: Surface,
    options: &MeshOptions,
    source: &str,
    out: &Path,
) -> Result<String> {
    with_progress_bar("Meshing", |progress| {
        let started = Instant::now();
        let mesh = mesher.mesh(surface, options, &progress.stage(0, 2));
        let mesh = mesh.with_context(|| source.to_owned())?;
        log::info!("made the mesh in {:.1} ms", started.elapsed().as_secs_f64() * 1e3);
        let figures = mesh.figures()?;
        mesh.save(out, &progress.stage(1, 2))?;
        let [ml, mm2] = [figures.volume_ml, figures.area_mm2].map(readable);
        Ok(format!("{} triangles, {ml} mL, {mm2} mm², {}", figures.triangles, figures.shells()))
    })
}

impl Args {
    fn inputs(&self) -> impl Iterator<Item = &Path> {
        [self.file.as_path()].into_iter().chain(self.load_view.as_deref())
    }

    fn options(&self) -> Result<MeshOptions> {
        Ok(MeshOptions {
            hidden: self.load_view.as_deref().map(hidden_by_view).transpose()?.unwrap_or_default(),
            solid: self.solid,
            smoothing_passes: self.smooth.unwrap_or(0),
            most_triangles: self.triangles,
        })
    }

    fn chosen_segments<'a>(&self, layers: &'a LabelLayers) -> Result<Vec<Segment<'a>>> {
        let segments = if self.all_labels { layers.all() } else { layers.numbered(&self.label)? };
        ensure!(!segments.is_empty(), "no voxel has a label, so there is no surface");
        Ok(segments)
    }

    fn file_name(&self, segment: &Segment) -> PathBuf {
        let mut name = scan_stem(&self.file).unwrap_or_else(|| "mesh".into());
        name.push(segment.suffix());
        name.push(format!(".{}", self.format));
        name.into()
    }
}

fn hidden_by_view(path: &Path) -> Result<Vec<Vec<HalfSpace>>> {
    let view = ViewSettings::from_json(&read_text(path)?);
    let hiding = view.with_context(|| path.display().to_string())?.hiding();
    if hiding.is_empty() {
        note(format_args!("{}: this view hides nothing", path.display()));
    }
    let half_space = |&ClipPlane { point_mm, normal, .. }| HalfSpace { point_mm, normal };
    Ok(hiding.parts().map(|part| part.iter().map(half_space).collect()).collect())
}
