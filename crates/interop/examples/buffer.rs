//! CUDA fills a GL buffer, which GL then shows as a pixel buffer and as a buffer texture.
//!
//! `cargo run -p voxcarve-interop --example buffer`

#![allow(unsafe_code, reason = "the example calls GL and launches a kernel")]

mod common;

use anyhow::{Error, Result, ensure};
use glow::{HasContext, PixelUnpackData};
use voxcarve_gl::{Gl, HeadlessContext};
use voxcarve_interop::{Mapping, SharedBuffer};

const SHOW_BUFFER_TEXTURE: &str = "#version 430
layout(local_size_x = 1) in;
layout(binding = 0) uniform samplerBuffer pixels;
layout(binding = 0, rgba8) uniform writeonly image2D picture;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(picture, at, texelFetch(pixels, at.y * imageSize(picture).x + at.x));
}";

/// A new buffer of RGBA8 pixels, which a kernel has filled.
pub fn filled_buffer(gl: &Gl, size: [u32; 2], frame: u32) -> Result<glow::Buffer> {
    // SAFETY: no memory is passed.
    let buffer = unsafe {
        let buffer = gl.create_buffer().map_err(Error::msg)?;
        gl.bind_buffer(glow::TEXTURE_BUFFER, Some(buffer));
        gl.buffer_data_size(
            glow::TEXTURE_BUFFER,
            (size[0] * size[1] * 4) as i32,
            glow::DYNAMIC_COPY,
        );
        buffer
    };
    let program = common::Program::load(include_str!("kernels/ptx/buffer.ptx"), "fill")?;
    let shared = SharedBuffer::register(program.stream.device(), gl, buffer.0.get())?;
    let mapping = Mapping::new(&program.stream, &[&shared])?;
    // SAFETY: these are the kernel's arguments, and the buffer has four bytes for each pixel.
    unsafe { program.launch(size, &[&mapping.pointer(&shared)?, &size, &frame]) }?;
    mapping.unmap()?;
    Ok(buffer)
}

/// Copies the buffer into a new texture, on the GPU.
pub fn show_as_pixel_buffer(
    gl: &Gl,
    buffer: glow::Buffer,
    size: [u32; 2],
) -> Result<glow::Texture> {
    let picture = common::texture(gl, size, glow::RGBA8, |_, _| [0.0; 4])?;
    let [width, height] = size.map(|edge| edge as i32);
    let start = PixelUnpackData::BufferOffset(0);
    let rgba = glow::RGBA;
    let bytes = glow::UNSIGNED_BYTE;
    // SAFETY: the pixels come from a buffer object, whose size GL checks.
    unsafe {
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
        gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, rgba, bytes, start);
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
    }
    Ok(picture)
}

/// Draws a new texture with a shader that reads the buffer where it is.
pub fn show_as_buffer_texture(
    gl: &Gl,
    buffer: glow::Buffer,
    size: [u32; 2],
) -> Result<glow::Texture> {
    let picture = common::texture(gl, size, glow::RGBA8, |_, _| [0.0; 4])?;
    // SAFETY: no memory is passed but the shader's text.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        let shader = gl.create_shader(glow::COMPUTE_SHADER).map_err(Error::msg)?;
        gl.shader_source(shader, SHOW_BUFFER_TEXTURE);
        gl.compile_shader(shader);
        gl.attach_shader(program, shader);
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), gl.get_shader_info_log(shader));
        gl.use_program(Some(program));

        gl.bind_texture(glow::TEXTURE_BUFFER, Some(gl.create_texture().map_err(Error::msg)?));
        gl.tex_buffer(glow::TEXTURE_BUFFER, glow::RGBA8, Some(buffer));
        gl.bind_image_texture(0, Some(picture), 0, false, 0, glow::WRITE_ONLY, glow::RGBA8);
        gl.dispatch_compute(size[0], size[1], 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
    }
    Ok(picture)
}

fn main() -> Result<()> {
    let context = HeadlessContext::new()?;
    let gl = context.gl();
    let size = [256, 256];
    let buffer = filled_buffer(gl, size, 0)?;
    common::save(gl, show_as_pixel_buffer(gl, buffer, size)?, "pixel-buffer.png")?;
    common::save(gl, show_as_buffer_texture(gl, buffer, size)?, "buffer-texture.png")
}
