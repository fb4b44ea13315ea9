//! Has the `ffmpeg` program encode NV12 frames as H.264.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::TempDir;

/// The encoders to try, best first.
const ENCODERS: [Codec; 3] = [
    Codec {
        name: "h264_nvenc",
        options: "-cq 21",
        live_options: "-tune ll -zerolatency 1 -delay 0",
    },
    Codec { name: "libx264", options: "-crf 18 -preset fast", live_options: "-tune zerolatency" },
    Codec { name: "libopenh264", options: "-b:v 12M", live_options: "" },
];

const COLOURS: &str = "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709";

struct Codec {
    name: &'static str,
    options: &'static str,
    /// Added to `options` for a live stream.
    live_options: &'static str,
}

/// Where the video goes: to a file, to a stream, or to both.
pub struct Outputs<'a> {
    /// The file, which appears once the video is whole.
    pub mp4: Option<&'a Path>,
    /// The stream, which gets each frame as it is drawn.
    pub stream: Option<RtpStream<'a>>,
}

/// A live stream.
#[derive(Clone, Copy)]
pub struct RtpStream<'a> {
    /// `rtp://HOST:PORT`.
    pub address: &'a str,
    /// Where to write the description that a player opens.
    pub sdp: &'a Path,
}

/// A running ffmpeg, which is stopped if this is dropped unfinished.
pub(super) struct Encoder<'a> {
    ffmpeg: Child,
    /// Holds ffmpeg's messages, and the video until it is whole.
    scratch: TempDir,
    mp4: Option<&'a Path>,
    pub codec: &'static str,
}

impl<'a> Encoder<'a> {
    pub fn start([width, height]: [u32; 2], fps: u32, outputs: &Outputs<'a>) -> Result<Self> {
        let codec = first_working_codec(width, height)?;
        let encode = format!("-c:v {} {} {COLOURS}", codec.name, codec.options);
        let scratch = TempDir::new().context("cannot make a temporary folder")?;
        let input = format!("-f rawvideo -pix_fmt nv12 -s {width}x{height} -framerate {fps} -i -");
        let mut command = ffmpeg(&format!("-probesize 32 {COLOURS} {input}"));
        if let Some(RtpStream { address, sdp }) = outputs.stream {
            // A key frame each second lets a viewer join at any time.
            let live = format!(
                "{encode} {} -g {fps} -bf 0 -f rtp {address} -sdp_file",
                codec.live_options
            );
            command.args(live.split_whitespace()).arg(file_url(sdp));
        }
        if outputs.mp4.is_some() {
            command.args(encode.split_whitespace()).args(["-movflags", "+faststart"]);
            command.arg(file_url(&scratch.path().join("video.mp4")));
        }
        command.stdin(Stdio::piped()).stderr(File::create(scratch.path().join("log"))?);
        let ffmpeg = command.spawn().map_err(cannot_start)?;
        Ok(Self { ffmpeg, scratch, mp4: outputs.mp4, codec: codec.name })
    }

    pub fn send(&mut self, nv12: &[u8]) -> Result<()> {
        let input = self.ffmpeg.stdin.as_mut().context("ffmpeg has ended")?;
        // ffmpeg's own message explains a failure better than "broken pipe" does.
        input.write_all(nv12).or_else(|error| self.wait().and(Err(error.into())))
    }

    pub fn finish(mut self) -> Result<()> {
        self.wait()?;
        if let Some(path) = self.mp4 {
            let mut video = File::open(self.scratch.path().join("video.mp4"))?;
            voxcarve_io::write_atomically(path, |out| io::copy(&mut video, out).map(drop))?;
        }
        Ok(())
    }

    /// Closes ffmpeg's input and waits for it to end.
    fn wait(&mut self) -> Result<()> {
        let status = self.ffmpeg.wait()?;
        if !status.success() {
            let log = std::fs::read(self.scratch.path().join("log"))?;
            bail!("ffmpeg failed ({status}): {}", String::from_utf8_lossy(&log).trim());
        }
        Ok(())
    }
}

impl Drop for Encoder<'_> {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}

/// ffmpeg lists NVENC whether or not the card has it, so each encoder is given a frame to try.
fn first_working_codec(width: u32, height: u32) -> Result<&'static Codec> {
    for codec @ Codec { name, options, live_options } in &ENCODERS {
        let frame = format!("-f lavfi -i color=size={width}x{height},format=nv12 -frames:v 1");
        let mut trial = ffmpeg(&format!("{frame} -c:v {name} {options} {live_options} -f null -"));
        if trial.stderr(Stdio::null()).status().map_err(cannot_start)?.success() {
            return Ok(codec);
        }
    }
    let names = ENCODERS.map(|codec| codec.name).join(", ");
    bail!("this ffmpeg has no H.264 encoder that opens at {width}x{height}; tried {names}")
}

fn ffmpeg(words: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-loglevel", "error"]).args(words.split_whitespace());
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

/// Keeps ffmpeg from taking a name with a colon for a protocol.
fn file_url(path: &Path) -> OsString {
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

fn cannot_start(error: io::Error) -> anyhow::Error {
    anyhow!("video needs the ffmpeg program on the PATH (Debian: apt install ffmpeg): {error}")
}
