//! `voxcarve render`.

mod look;
mod stage;
mod video;

use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_raycast::{Effort, MAX_PICTURE_EDGE};
use voxcarve_video::Shot;

use self::look::LookArgs;
use self::stage::{InputArgs, Stage};
use self::video::VideoArgs;
use crate::cli::Usage;
use crate::outputs::ForceArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The PNG file to write, or the MP4 file of a video
    #[arg(short, long, required_unless_present = "stream")]
    out: Option<PathBuf>,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1024x768", value_parser = parse_size)]
    size: [u32; 2],
    #[command(flatten)]
    look: LookArgs,
    /// Cast one ray for each pixel: many times quicker, but not smoothed
    #[arg(long)]
    draft: bool,
    #[command(flatten)]
    force: ForceArg,
    #[command(flatten)]
    video: VideoArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let out = args.out.as_deref();
    let png = out.filter(|_| !args.video.is_wanted());
    match png {
        Some(png) if png.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")) => {}
        Some(other) => {
            return Err(
                Usage(format!("{}: a picture's name must end in .png", other.display())).into()
            );
        }
        None => args.video.check(args.size, out)?,
    }
    for output in out.into_iter().chain(args.video.sdp()) {
        args.force.check_file(output, args.input.paths())?;
    }
    let look = args.look.read()?;
    let mut stage = Stage::open(&args.input)?;
    let settings = look.settings(&stage.profile, stage.scene.grid());
    let effort = if args.draft { Effort::Draft } else { Effort::Finished };
    let Some(png) = png else {
        let gl = stage.context.gl();
        let shot = Shot { gl, scene: &mut stage.scene, settings, size: args.size, effort };
        return args.video.record(shot, args.input.backend.backend, out);
    };
    let picture = stage.scene.picture(&settings, args.size, effort);
    let picture = picture.with_context(|| args.input.file.display().to_string())?;
    Ok(voxcarve_io::write_atomically(png, |out| picture.write_png(out))?)
}

pub(super) fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let edge =
        |text: &str| text.trim().parse().ok().filter(|edge| (1..=MAX_PICTURE_EDGE).contains(edge));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([edge(width)?, edge(height)?]));
    size.ok_or(format!("give a width and a height from 1 to {MAX_PICTURE_EDGE}, such as 1920x1080"))
}
