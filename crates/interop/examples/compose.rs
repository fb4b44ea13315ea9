//! CUDA reads any number of GL textures through read-only texture objects, and blends them.
//!
//! `cargo run -p voxcarve-interop --example compose -- 7`

#![allow(unsafe_code, reason = "the example calls GL and launches a kernel")]

mod common;

use anyhow::Result;
use voxcarve_gl::{Gl, HeadlessContext};
use voxcarve_interop::{Access, DeviceBuffer, Filter, Mapping, PixelFormat, Shareable};

/// Blends RGBA8 layers of any sizes into an RGBA8 picture.
pub fn compose(gl: &Gl, layers: &[glow::Texture], picture: glow::Texture) -> Result<()> {
    let program = common::Program::load(include_str!("kernels/ptx/compose.ptx"), "compose")?;
    let layers = layers.iter().map(|&layer| program.share(gl, layer, Access::Read));
    let layers = layers.collect::<Result<Vec<_>>>()?;
    let picture = program.share(gl, picture, Access::ReadWrite)?;

    let all: Vec<_> =
        layers.iter().chain([&picture]).map(|image| image as &dyn Shareable).collect();
    let mapping = Mapping::new(&program.stream, &all)?;
    // Texture objects are plain numbers, so a table in GPU memory holds as many as there are.
    let mut table = Vec::new();
    for layer in &layers {
        table.push(mapping.texture(layer, PixelFormat::Rgba8, Filter::Linear)?.raw());
    }
    let count = table.len() as u32;
    let table = DeviceBuffer::from_slice(&program.stream, &table)?;
    let target = mapping.surface(&picture, PixelFormat::Rgba8)?;
    let size = picture.image().size();
    // SAFETY: these are the kernel's arguments, and the table has `count` entries.
    unsafe { program.launch(size, &[&table.address(), &count, &target, &size]) }?;
    Ok(mapping.unmap()?)
}

fn main() -> Result<()> {
    let count: u16 = std::env::args().nth(1).map_or(Ok(5), |count| count.parse())?;
    let context = HeadlessContext::new()?;
    let gl = context.gl();
    let disc = |index: u16| {
        let (sin, cos) = (std::f32::consts::TAU * f32::from(index) / f32::from(count)).sin_cos();
        common::texture(gl, [256, 256], glow::RGBA8, move |x, y| {
            let distance = (x as f32 - 128.0 - 55.0 * cos).hypot(y as f32 - 128.0 - 55.0 * sin);
            [0.5 + 0.5 * cos, 0.5 + 0.5 * sin, 0.5 - 0.5 * cos, (65.0 - distance).clamp(0.0, 0.6)]
        })
    };
    let layers = (0..count).map(disc).collect::<Result<Vec<_>>>()?;
    let picture = common::texture(gl, [512, 512], glow::RGBA8, |_, _| [0.0; 4])?;
    compose(gl, &layers, picture)?;
    common::save(gl, picture, "compose.png")
}
