//! The plain GL and CUDA set-up that the examples have in common.

#![allow(dead_code, reason = "each example uses a part")]

use std::fs::File;

use anyhow::{Error, Result};
use glow::{HasContext, PixelPackData, PixelUnpackData};
use voxcarve_gl::Gl;
use voxcarve_interop::{Access, Argument, Device, GlImage, Kernel, Module, SharedImage, Stream};

/// A stream on the GPU that runs the current GL context, and one kernel.
pub struct Program {
    pub stream: Stream,
    kernel: Kernel,
}

impl Program {
    pub fn load(ptx: &str, kernel: &str) -> Result<Self> {
        let device = Device::of_current_gl()?;
        Ok(Self {
            stream: Stream::new(device)?,
            kernel: Module::load(device, ptx)?.kernel(kernel)?,
        })
    }

    pub fn share(&self, gl: &Gl, texture: glow::Texture, access: Access) -> Result<SharedImage> {
        let image = GlImage::texture(gl, texture.0.get())?;
        Ok(SharedImage::register(self.stream.device(), image, access)?)
    }

    /// Starts at least one thread for each pixel.
    ///
    /// # Safety
    /// As for [`Kernel::launch`].
    pub unsafe fn launch(&self, size: [u32; 2], arguments: &[&dyn Argument]) -> Result<()> {
        let blocks = [size[0].div_ceil(16), size[1].div_ceil(16), 1];
        // SAFETY: the caller's promise.
        Ok(unsafe { self.kernel.launch(&self.stream, blocks, [16, 16, 1], arguments) }?)
    }
}

/// A texture in any colour format, filled with what `colour` gives for each pixel.
pub fn texture(
    gl: &Gl,
    [width, height]: [u32; 2],
    format: u32,
    colour: impl Fn(u32, u32) -> [f32; 4],
) -> Result<glow::Texture> {
    let pixels: Vec<_> = (0..width * height).map(|at| colour(at % width, at / width)).collect();
    let pixels = PixelUnpackData::Slice(Some(bytemuck::cast_slice(&pixels)));
    let target = glow::TEXTURE_2D;
    let width = width as i32;
    let height = height as i32;
    // SAFETY: there are four floats for each pixel.
    unsafe {
        let texture = gl.create_texture().map_err(Error::msg)?;
        gl.bind_texture(target, Some(texture));
        gl.tex_image_2d(
            target,
            0,
            format as i32,
            width,
            height,
            0,
            glow::RGBA,
            glow::FLOAT,
            pixels,
        );
        // The default filter wants mipmaps, without which the texture is incomplete.
        gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
        Ok(texture)
    }
}

/// What GL sees in a texture, row 0 first.
pub fn read(gl: &Gl, texture: glow::Texture) -> Result<Vec<[u8; 4]>> {
    let [width, height] = GlImage::texture(gl, texture.0.get())?.size();
    let mut pixels = vec![[0; 4]; (width * height) as usize];
    let target = PixelPackData::Slice(Some(pixels.as_flattened_mut()));
    // SAFETY: there are four bytes for each pixel.
    unsafe {
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.get_tex_image(glow::TEXTURE_2D, 0, glow::RGBA, glow::UNSIGNED_BYTE, target);
    }
    Ok(pixels)
}

pub fn save(gl: &Gl, texture: glow::Texture, path: &str) -> Result<()> {
    let [width, height] = GlImage::texture(gl, texture.0.get())?.size();
    let mut encoder = png::Encoder::new(File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(read(gl, texture)?.as_flattened())?;
    println!("wrote {path}");
    Ok(())
}
