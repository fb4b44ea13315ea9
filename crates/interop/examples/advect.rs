//! CUDA carries noise along a vector field into a GL texture, frame after frame, after van Wijk's
//! "Image Based Flow Visualization" but with a look-up for each pixel instead of a warped mesh.
//!
//! `cargo run -p voxcarve-interop --example advect`

#![allow(unsafe_code, reason = "the example calls GL and launches a kernel")]

mod common;

use anyhow::Result;
use voxcarve_gl::{Gl, HeadlessContext};
use voxcarve_interop::{Access, Filter, Mapping, PixelFormat, SharedImage};

/// Two textures take turns, since a kernel cannot read what other threads are writing.
pub struct Flow {
    program: common::Program,
    field: SharedImage,
    frames: [(glow::Texture, SharedImage); 2],
    frame: u32,
}

impl Flow {
    /// A flow whose `velocity` at each pixel is in pixels per frame.
    pub fn new(gl: &Gl, size: [u32; 2], velocity: impl Fn(f32, f32) -> [f32; 2]) -> Result<Self> {
        let program = common::Program::load(include_str!("kernels/ptx/advect.ptx"), "advect")?;
        let field = common::texture(gl, size, glow::RG32F, |x, y| {
            let [along_x, along_y] = velocity(x as f32, y as f32);
            [along_x, along_y, 0.0, 0.0]
        })?;
        let new_frame = || -> Result<_> {
            let texture = common::texture(gl, size, glow::RGBA8, |_, _| [0.5; 4])?;
            Ok((texture, program.share(gl, texture, Access::ReadWrite)?))
        };
        let frames = [new_frame()?, new_frame()?];
        Ok(Self { field: program.share(gl, field, Access::Read)?, program, frames, frame: 0 })
    }

    /// Draws a frame with this share of fresh noise, and returns the texture that holds it.
    pub fn step(&mut self, fresh: f32) -> Result<glow::Texture> {
        self.frames.swap(0, 1);
        self.frame += 1;
        let [(_, last), (texture, next)] = &self.frames;
        let size = next.image().size();

        let mapping = Mapping::new(&self.program.stream, &[&self.field, last, next])?;
        let field = mapping.texture(&self.field, PixelFormat::Rg32F, Filter::Linear)?;
        let last = mapping.texture(last, PixelFormat::Rgba8, Filter::Linear)?;
        let next = mapping.surface(next, PixelFormat::Rgba8)?;
        // SAFETY: these are the kernel's arguments.
        unsafe { self.program.launch(size, &[&field, &last, &next, &size, &self.frame, &fresh]) }?;
        mapping.unmap()?;
        Ok(*texture)
    }
}

fn main() -> Result<()> {
    let context = HeadlessContext::new()?;
    let cells = |x: f32, y: f32| {
        let (sin_x, cos_x) = (x / 81.5).sin_cos();
        let (sin_y, cos_y) = (y / 81.5).sin_cos();
        [1.5 * sin_x * cos_y, -1.5 * cos_x * sin_y]
    };
    let mut flow = Flow::new(context.gl(), [512, 512], cells)?;
    for _ in 0..90 {
        flow.step(0.1)?;
    }
    common::save(context.gl(), flow.step(0.1)?, "advect.png")
}
