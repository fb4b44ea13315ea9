//! Turntable videos, as a file or as a live RTP stream.

mod ffmpeg;
mod nv12;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use voxcarve_edit::Backend;
use voxcarve_gl::Gl;
use voxcarve_raycast::{Effort, Scene, ViewSettings, VolumeView};

use crate::cli::{Usage, print, with_progress_bar};
use ffmpeg::{Encoder, Outputs};
use nv12::CudaConverter;

#[derive(clap::Args)]
#[command(next_help_heading = "Video")]
#[command(group = clap::ArgGroup::new("video").args(["turntable", "stream"]).multiple(true))]
pub(crate) struct VideoArgs {
    /// Turn the volume, and write H.264 to the .mp4 file of -o (needs ffmpeg)
    #[arg(long)]
    turntable: bool,
    /// Send the turntable's frames to this address as they are drawn
    #[arg(long, value_name = "rtp://HOST:PORT", value_parser = rtp_address)]
    stream: Option<String>,
    /// Where to write the description that a player opens to receive the stream
    #[arg(long, value_name = "FILE", default_value = "stream.sdp", requires = "stream")]
    sdp: PathBuf,
    /// The length of one turn
    #[arg(long, default_value_t = 8, requires = "video", value_parser = clap::value_parser!(u32).range(1..=3600))]
    seconds: u32,
    /// The number of turns
    #[arg(long, default_value_t = 1, requires = "video", value_parser = clap::value_parser!(u32).range(1..))]
    turns: u32,
    /// Frames per second
    #[arg(long, default_value_t = 30, requires = "video", value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,
}

/// What a video shows, and how it is drawn.
pub(crate) struct Shot<'a> {
    pub gl: &'a Gl,
    pub scene: &'a mut Scene,
    /// The view of the first frame.
    pub settings: ViewSettings,
    pub size: [u32; 2],
    pub effort: Effort,
}

fn rtp_address(text: &str) -> Result<String, String> {
    let is_host = |host: &str| {
        !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:[]".contains(c))
    };
    match text.strip_prefix("rtp://").and_then(|rest| rest.rsplit_once(':')) {
        // The port after it carries RTCP.
        Some((host, port)) if is_host(host) && matches!(port.parse(), Ok(1..=65_534_u16)) => {
            Ok(text.to_owned())
        }
        _ => Err("expected rtp://HOST:PORT, such as rtp://127.0.0.1:5004".to_owned()),
    }
}

impl VideoArgs {
    pub fn is_wanted(&self) -> bool {
        self.turntable || self.stream.is_some()
    }

    /// The SDP file, if one will be written.
    pub fn sdp(&self) -> Option<&Path> {
        self.stream.is_some().then_some(&self.sdp)
    }

    /// Refuses what would otherwise fail only after the frames are drawn.
    pub fn check(&self, size: [u32; 2], mp4: Option<&Path>) -> Result<()> {
        if size.iter().any(|edge| edge % 2 == 1) {
            return Err(Usage("a video's width and height must be even".into()).into());
        }
        if mp4.is_some_and(|path| {
            !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("mp4"))
        }) {
            return Err(Usage("a video's file name must end in .mp4".into()).into());
        }
        for path in mp4.into_iter().chain(self.sdp()) {
            ensure!(
                path.with_file_name(".").is_dir(),
                "{}: there is no such folder",
                path.display()
            );
        }
        Ok(())
    }

    /// Draws, converts and encodes every frame.
    pub fn record(&self, shot: Shot, backend: Backend, mp4: Option<&Path>) -> Result<()> {
        let Shot { gl, scene, mut settings, size, effort } = shot;
        let effort = if self.stream.is_some() { Effort::Draft } else { effort };
        let stream = self.stream.as_deref().zip(self.sdp());
        let mut encoder = Encoder::start(size, self.fps, &Outputs { mp4, stream })?;
        let mut view = VolumeView::new(gl)?;
        settings.background[3] = 1.0;
        // The texture gets its size with the first frame, and must have it to be registered.
        view.draw(scene, &settings, size, Effort::Draft)?;
        let converter = match backend {
            Backend::Cpu => None,
            Backend::Auto => CudaConverter::new(gl, view.texture().name()).ok(),
            _ => {
                Some(CudaConverter::new(gl, view.texture().name()).context("CUDA cannot be used")?)
            }
        };

        let per_turn = u64::from(self.seconds * self.fps);
        let (count, first_camera) = (per_turn * u64::from(self.turns), settings.camera);
        with_progress_bar("Drawing", |progress| -> Result<()> {
            let mut due = Instant::now();
            for frame in 0..count {
                settings.camera = first_camera;
                settings.camera.orbit(360.0 * (frame % per_turn) as f64 / per_turn as f64, 0.0);
                view.draw(scene, &settings, size, effort)?;
                let planes = match &converter {
                    Some(converter) => converter.convert()?,
                    None => nv12::from_rgba(&view.read()?.rgba, size[0] as usize),
                };
                if stream.is_some() {
                    std::thread::sleep(due.saturating_duration_since(Instant::now()));
                    due += Duration::from_secs(1) / self.fps;
                }
                encoder.send(&planes)?;
                progress.report(frame as usize + 1, count as usize)?;
            }
            Ok(())
        })?;
        let (codec, place) =
            (encoder.codec, if converter.is_some() { "with CUDA" } else { "on the CPU" });
        encoder.finish()?;
        print(format!("{count} frames, converted {place} and encoded by {codec}"))
    }
}
