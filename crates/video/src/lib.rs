//! Turntable videos, as a file or as a live RTP stream.
//!
//! This library exists for the `voxcarve` program. It has no stable API.
#![doc(hidden)]

mod ffmpeg;
mod nv12;

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use voxcarve_edit::Backend;
use voxcarve_gl::Gl;
use voxcarve_raycast::{Effort, Picture, Scene, ViewSettings, VolumeView};
use voxcarve_volume::Progress;

use self::ffmpeg::Encoder;
pub use self::ffmpeg::{Outputs, RtpStream};
use self::nv12::CudaConverter;

/// Draws one frame from the turned view's settings.
pub type DrawFrame<'a> = dyn FnMut(&mut Scene, &ViewSettings, Effort) -> Result<Picture> + 'a;

/// What a video shows, and how it is drawn.
pub struct Shot<'a> {
    /// The context that holds the scene.
    pub gl: &'a Gl,
    /// The scan and its labels.
    pub scene: &'a mut Scene,
    /// The view of the first frame.
    pub settings: ViewSettings,
    /// The width and height in pixels, which must be even.
    pub size: [u32; 2],
    /// How well each frame is drawn. A live stream is always a draft, so that it keeps pace.
    pub effort: Effort,
    /// Draws frames that are more than the 3D view. They are converted on the CPU.
    pub draw_frame: Option<&'a mut DrawFrame<'a>>,
}

/// A camera that circles the volume.
#[derive(Clone, Copy, Debug)]
pub struct Turntable {
    /// The length of one turn.
    pub seconds: u32,
    /// The number of turns.
    pub turns: u32,
    /// Frames per second.
    pub fps: u32,
}

/// How a finished video was made.
pub struct Recording {
    frame_count: u64,
    used_cuda: bool,
    codec: &'static str,
}

impl fmt::Display for Recording {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.used_cuda { "with CUDA" } else { "on the CPU" };
        write!(out, "{} frames, converted {place} and encoded by {}", self.frame_count, self.codec)
    }
}

impl Turntable {
    /// Draws, converts and encodes every frame.
    pub fn record(
        self,
        shot: Shot,
        backend: Backend,
        outputs: &Outputs,
        progress: &Progress,
    ) -> Result<Recording> {
        let Shot { gl, scene, mut settings, size, effort, mut draw_frame } = shot;
        let is_live = outputs.stream.is_some();
        let effort = if is_live { Effort::Draft } else { effort };
        let mut encoder = Encoder::start(size, self.fps, outputs)?;
        let mut view = VolumeView::new(gl)?;
        settings.background[3] = 1.0;
        if draw_frame.is_none() {
            // The texture gets its size with the first frame, and must have it to be registered.
            view.draw(scene, &settings, size, Effort::Draft)?;
        }
        let converter = match backend {
            _ if draw_frame.is_some() => None,
            Backend::Cpu => None,
            Backend::Auto => CudaConverter::new(gl, view.texture().name()).ok(),
            _ => {
                Some(CudaConverter::new(gl, view.texture().name()).context("CUDA cannot be used")?)
            }
        };

        let frames_per_turn = u64::from(self.seconds) * u64::from(self.fps);
        let frame_count = frames_per_turn * u64::from(self.turns);
        let first_camera = settings.camera;
        let mut frame_due_at = Instant::now();
        for frame in 0..frame_count {
            let degrees = 360.0 * (frame % frames_per_turn) as f64 / frames_per_turn as f64;
            settings.camera = first_camera;
            settings.camera.orbit(degrees, 0.0);
            let planes = if let Some(draw_frame) = &mut draw_frame {
                nv12::from_rgba(&draw_frame(scene, &settings, effort)?.rgba, size[0] as usize)
            } else {
                view.draw(scene, &settings, size, effort)?;
                match &converter {
                    Some(converter) => converter.convert()?,
                    None => nv12::from_rgba(&view.read()?.rgba, size[0] as usize),
                }
            };
            if is_live {
                std::thread::sleep(frame_due_at.saturating_duration_since(Instant::now()));
                frame_due_at += Duration::from_secs(1) / self.fps;
            }
            encoder.send(&planes)?;
            progress.report(frame as usize + 1, frame_count as usize)?;
        }
        let codec = encoder.codec;
        encoder.finish()?;
        Ok(Recording { frame_count, used_cuda: converter.is_some(), codec })
    }
}
