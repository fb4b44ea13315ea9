//! `voxcarve render`.

mod look;
mod stage;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxcarve_raycast::{Effort, MAX_PICTURE_EDGE, Picture};

use self::look::LookArgs;
use self::stage::{InputArgs, Stage};
use crate::cli::{ForceArg, Usage};
use crate::video::{Shot, VideoArgs};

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
        args.force.check(output, args.input.paths())?;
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
    save_png(png, &picture.with_context(|| args.input.file.display().to_string())?)
}

/// Writes a picture as RGB, or as RGBA if any of it is transparent.
pub(crate) fn save_png(path: &Path, picture: &Picture) -> Result<()> {
    let pixels = picture.rgba.as_chunks::<4>().0;
    let opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
    let rgb: Option<Vec<u8>> =
        opaque.then(|| pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect());
    Ok(voxcarve_io::write_atomically(path, |out| {
        let mut encoder = png::Encoder::new(out, picture.size[0], picture.size[1]);
        encoder.set_color(if opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgb.as_ref().unwrap_or(&picture.rgba))?;
        Ok(writer.finish()?)
    })?)
}

pub(super) fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let edge =
        |text: &str| text.trim().parse().ok().filter(|edge| (1..=MAX_PICTURE_EDGE).contains(edge));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([edge(width)?, edge(height)?]));
    size.ok_or(format!("give a width and a height from 1 to {MAX_PICTURE_EDGE}, such as 1920x1080"))
}
