//! `voxcarve mesh`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::{OpenRequest, OpenedLabels};
use voxcarve_mesh::{Mesh, MeshFormat, Surface};
use voxcarve_volume::{Progress, Volume};

use crate::cli::{FrameArg, Usage, note, print, readable, with_progress_bar};
use crate::outputs::ForceArg;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("surface").required(true))]
pub(crate) struct Args {
    /// The scan, or with --label the label file
    file: PathBuf,
    /// Enclose the voxels with at least this value
    #[arg(long, value_name = "VALUE", group = "surface", allow_negative_numbers = true)]
    level: Option<f64>,
    /// Enclose the voxels with this label
    #[arg(long, value_name = "N", group = "surface", conflicts_with = "frame")]
    label: Option<u16>,
    /// The file to write: .stl, .ply or .obj
    #[arg(short, long)]
    out: PathBuf,
    /// Smooth the surface and keep its volume [default with no number: 20]
    #[arg(long, value_name = "PASSES", num_args = 0..=1, default_missing_value = "20")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    smooth: Option<u32>,
    #[command(flatten)]
    frame: FrameArg,
    #[command(flatten)]
    force: ForceArg,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let surface = match (args.label, args.level) {
        (Some(label), _) => Surface::Label(label),
        (_, Some(level)) if level.is_finite() => Surface::Level(level),
        _ => return Err(Usage("--level must be a finite number".into()).into()),
    };
    MeshFormat::from_path(&args.out).map_err(|error| Usage(error.to_string()))?;
    args.force.check_file(&args.out, [args.file.as_path()])?;
    let (volume, notes) = with_progress_bar("Opening", |progress| open(&args, progress))?;
    notes.into_iter().for_each(note);
    let mesh = with_progress_bar("Meshing", |progress| -> Result<_> {
        let mut mesh = Mesh::extract(&volume, surface, &progress.stage(0, 3))
            .with_context(|| args.file.display().to_string())?;
        mesh.smooth(args.smooth.unwrap_or(0), &progress.stage(1, 3))?;
        mesh.save(&args.out, &progress.stage(2, 3))?;
        Ok(mesh)
    })?;
    let triangles = mesh.triangles().len();
    let [ml, mm2] = [mesh.volume_ml(), mesh.area_mm2()].map(readable);
    print(format_args!("{triangles} triangles, {ml} mL, {mm2} mm²"))
}

/// The voxels, and what the user should know of how they were read.
fn open(args: &Args, progress: &Progress) -> Result<(Volume, Vec<String>)> {
    if args.label.is_some() {
        let labels = OpenedLabels::read_alone(&args.file, progress)?;
        let notes = labels.notes();
        return Ok((labels.layer, notes));
    }
    let request = OpenRequest { frame: args.frame.or_first(), ..OpenRequest::scan(&args.file) };
    let opened = request.read(progress)?;
    let notes = opened.notes();
    Ok((opened.volume, notes))
}
