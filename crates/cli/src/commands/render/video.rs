//! The flags of `voxcarve render` that ask for a video.

use std::path::{Path, PathBuf};

use anyhow::Result;
use voxcarve_canvas::figure::FigureRequest;
use voxcarve_edit::Backend;
use voxcarve_video::{Outputs, RtpStream, Shot, Turntable};

use crate::cli::{Usage, print, with_progress_bar};

#[derive(clap::Args)]
#[command(next_help_heading = "Video")]
#[command(group = clap::ArgGroup::new("video").args(["turntable", "stream"]).multiple(true))]
pub(super) struct VideoArgs {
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
    pub fn check(&self, figure: &FigureRequest, mp4: Option<&Path>) -> Result<()> {
        if figure.background.is_some_and(|[.., opacity]| opacity < 1.0) {
            return Err(Usage("a video cannot have a transparent background".into()).into());
        }
        if figure.size.iter().any(|edge| edge % 2 == 1) {
            return Err(Usage("a video's width and height must be even".into()).into());
        }
        if mp4.is_some_and(|path| {
            !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("mp4"))
        }) {
            return Err(Usage("a video's file name must end in .mp4".into()).into());
        }
        Ok(())
    }

    /// Records the video, and says how it was made.
    pub fn record(&self, shot: Shot, backend: Backend, mp4: Option<&Path>) -> Result<()> {
        let turntable = Turntable { seconds: self.seconds, turns: self.turns, fps: self.fps };
        let stream = self.stream.as_deref().map(|address| RtpStream { address, sdp: &self.sdp });
        let outputs = Outputs { mp4, stream };
        print(with_progress_bar("Drawing", |progress| {
            turntable.record(shot, backend, &outputs, progress)
        })?)
    }
}
