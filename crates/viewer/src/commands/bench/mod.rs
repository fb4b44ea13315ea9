//! `voxcarve bench`: times what the viewer runs, from the input to `glFinish`, and checks each result.

mod files;
mod floors;
mod gestures;
mod operations;
mod report;
mod scene;

use std::path::PathBuf;

use anyhow::Result;
use voxcarve_edit::interop::Device;
use voxcarve_edit::{Backend, Editor, Options};
use voxcarve_gl::{GlInfo, HeadlessContext};
use voxcarve_io::NiftiFile;
use voxcarve_volume::{PHANTOM_EDGE, phantom};

use self::gestures::Gestures;
use self::report::{Memory, Report};
use crate::cli::{BackendArg, FrameArg, print, print_json, with_progress_bar};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A CT scan in Hounsfield units; without one, the demo phantom
    file: Option<PathBuf>,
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
    only: Vec<Group>,
    #[command(flatten)]
    backend: BackendArg,
    #[command(flatten)]
    frame: FrameArg,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Group {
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
    /// Saving and opening a .nii.gz file
    Files,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let scan = match &args.file {
        Some(path) => {
            let file = with_progress_bar("Opening", |progress| NiftiFile::open(path, progress))?;
            file.frame(args.frame.index(&file)?)
        }
        None => phantom(PHANTOM_EDGE)?,
    };
    let scan = match args.resample {
        Some(edge) => scene::resampled(&scan, edge)?,
        None => scan,
    };
    let context = HeadlessContext::new()?;
    let (gl, backend) = (context.gl(), args.backend.backend);
    let gpu = Device::of_current_gl().ok().filter(|_| backend != Backend::Cpu);
    let mut report = Report::new(GlInfo::query(gl)?.renderer, &scan, args.size);
    let mut memory = gpu.map(|gpu| Memory::new(gpu, &scan)).transpose()?;

    let wants = |group| args.only.is_empty() || args.only.contains(&group);
    let options = Options::default().with_backend(backend);
    // Every result is compared with this one's, which shares nothing with the editor being timed.
    let mut reference =
        Editor::from_volume(scan.clone(), Options::default().with_backend(Backend::Cpu))?;
    let mut gestures = Gestures::new(gl, &scan, options, args.size, &mut reference)?;
    report.path = gestures.editor()?.path().to_string();
    memory.as_mut().map(Memory::measure_at_rest).transpose()?;
    if let Some(gpu) = gpu {
        floors::measure(gl, gpu, scan.texels().as_bytes().len(), &mut report)?;
    }
    for (group, measure) in [
        (Group::Frames, Gestures::orbit as fn(&mut _, &mut _) -> _),
        (Group::Brush, Gestures::brush),
        (Group::Threshold, Gestures::threshold),
        (Group::Drags, Gestures::drags),
    ] {
        if wants(group) {
            measure(&mut gestures, &mut report)?;
        }
    }
    drop(gestures);
    if wants(Group::Operations) {
        let bytes = operations::measure(&scan, options, &mut reference, &mut report)?;
        memory.iter_mut().for_each(|memory| memory.set_operation_peak(bytes));
    }
    if wants(Group::Files) {
        files::measure(&scan, &mut report)?;
    }
    report.gpu_memory = memory;
    if args.json { print_json(&report) } else { print(report) }
}
