//! `voxcarve render`.

mod annotations;
mod colours;
mod look;
mod numbers;
mod overlays;
mod slices;
mod stage;
mod video;

use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_canvas::figure::{Figure, Views};
use voxcarve_raycast::{Effort, MAX_PICTURE_EDGE, Scene, TileRenderer, ViewSettings};
use voxcarve_video::{DrawFrame, Shot};
use voxcarve_volume::Progress;

use self::annotations::AnnotationArgs;
use self::colours::ColourArgs;
use self::look::LookArgs;
use self::overlays::OverlayArgs;
use self::slices::SliceArgs;
use self::stage::{InputArgs, Stage};
use self::video::VideoArgs;
use crate::cli::{Usage, note, with_progress_bar};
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
    slices: SliceArgs,
    #[command(flatten)]
    colours: ColourArgs,
    #[command(flatten)]
    overlays: OverlayArgs,
    #[command(flatten)]
    annotations: AnnotationArgs,
    #[command(flatten)]
    video: VideoArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let request = args.annotations.request(args.slices.content()?, args.size);
    let out = args.out.as_deref();
    let png = out.filter(|_| !args.video.is_wanted());
    match png {
        Some(png) if png.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")) => {}
        Some(other) => {
            return Err(
                Usage(format!("{}: a picture's name must end in .png", other.display())).into()
            );
        }
        None => args.video.check(&request, out)?,
    }
    for output in out.into_iter().chain(args.video.sdp()) {
        args.force.check_file(output, args.input.paths().chain(args.overlays.paths()))?;
    }
    let look = args.look.read()?;
    let mut stage = Stage::open(&args.input, &args.overlays)?;
    let gl = stage.context.gl();
    let slices = args.slices.place(gl, stage.scene.grid())?;
    let mut slice_style = args.colours.slice_style(&stage.profile);
    slice_style.slab = args.slices.slab();
    let mut settings = look.settings(&stage.profile, stage.scene.grid());
    args.colours.apply_to_volume(&mut settings, &slice_style, request.content)?;
    settings.background = request.background.unwrap_or(settings.background);

    let compose = |volume: &ViewSettings| {
        let views = Views {
            volume,
            slices: &slices,
            slice_style: &slice_style,
            overlays: stage.overlays.all(),
            profile: &stage.profile,
            is_colour: stage.is_colour,
            // Here cut faces get the slices' colours only on request, so show their colour bar.
            is_cut: true,
        };
        Figure::compose(&request, &views).map_err(|error| Usage(error.to_string()))
    };
    let figure = compose(&settings)?;
    figure.notes().iter().for_each(note);
    let effort = if args.draft { Effort::Draft } else { Effort::Finished };
    let mut renderer = TileRenderer::new(gl)?;
    let Some(png) = png else {
        let mut draw_figure = |scene: &mut Scene, turned: &ViewSettings, effort| {
            compose(turned)?.draw(&mut renderer, scene, effort, &Progress::default())
        };
        let draw_frame: Option<&mut DrawFrame> =
            if request.is_bare_volume() { None } else { Some(&mut draw_figure) };
        let scene = &mut stage.scene;
        let shot = Shot { gl, scene, settings, size: args.size, effort, draw_frame };
        return args.video.record(shot, args.input.backend.backend, out);
    };
    let picture = with_progress_bar("Drawing", |progress| {
        figure.draw(&mut renderer, &mut stage.scene, effort, progress)
    });
    let picture = picture.with_context(|| args.input.file.display().to_string())?;
    Ok(with_progress_bar("Saving", |progress| {
        voxcarve_io::write_atomically(png, |out| picture.write_png(out, progress))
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
