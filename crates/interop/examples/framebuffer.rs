//! CUDA reads what GL drew in a framebuffer, and draws into it.
//!
//! `cargo run -p voxcarve-interop --example framebuffer`

#![allow(unsafe_code, reason = "the example calls GL and launches a kernel")]

mod common;

use anyhow::{Error, Result};
use glow::HasContext;
use voxcarve_gl::{Gl, HeadlessContext};
use voxcarve_interop::{Access, GlImage, Mapping, PixelFormat, SharedImage};

/// Turns a disc of an RGBA8 framebuffer into its negative.
pub fn draw_negative(gl: &Gl, framebuffer: u32) -> Result<()> {
    let program = common::Program::load(include_str!("kernels/ptx/framebuffer.ptx"), "negative")?;
    let colour = GlImage::framebuffer_colour(gl, framebuffer)?;
    let size = colour.size();
    let shared = SharedImage::register(program.stream.device(), colour, Access::ReadWrite)?;
    let mapping = Mapping::new(&program.stream, &[&shared])?;
    // Naming the kernel's format makes an RGBA16F framebuffer an error, not a wrong picture.
    let picture = mapping.surface(&shared, PixelFormat::Rgba8)?;
    // SAFETY: these are the kernel's arguments.
    unsafe { program.launch(size, &[&picture, &size]) }?;
    Ok(mapping.unmap()?)
}

/// Has GL draw into a new framebuffer around a texture: blue, and orange left of `border`.
pub fn draw_scene(gl: &Gl, texture: glow::Texture, border: i32) -> Result<u32> {
    let target = glow::FRAMEBUFFER;
    let attachment = glow::COLOR_ATTACHMENT0;
    // SAFETY: no memory is passed but the colours.
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
        gl.bind_framebuffer(target, Some(framebuffer));
        gl.framebuffer_texture(target, attachment, Some(texture), 0);
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0, 0.2, 0.6, 1.0]);
        gl.enable(glow::SCISSOR_TEST);
        gl.scissor(0, 0, border, 1 << 14);
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &[1.0, 0.4, 0.0, 1.0]);
        gl.disable(glow::SCISSOR_TEST);
        Ok(framebuffer.0.get())
    }
}

fn main() -> Result<()> {
    let context = HeadlessContext::new()?;
    let gl = context.gl();
    let picture = common::texture(gl, [640, 480], glow::RGBA8, |_, _| [0.0; 4])?;
    draw_negative(gl, draw_scene(gl, picture, 320)?)?;
    common::save(gl, picture, "framebuffer.png")
}
