//! What GL says about a 2D image. CUDA checks little of this, and draws black where it is wrong.

use std::num::NonZeroU32;
use std::sync::Arc;

use glow::HasContext;

use crate::{CudaError, Result};

/// The colour formats that can be shared. CUDA has none with three channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[expect(missing_docs, reason = "these are GL's own names")]
pub enum PixelFormat {
    R8 = glow::R8,
    Rg8 = glow::RG8,
    Rgba8 = glow::RGBA8,
    R16 = glow::R16,
    Rg16 = glow::RG16,
    Rgba16 = glow::RGBA16,
    R16F = glow::R16F,
    Rg16F = glow::RG16F,
    Rgba16F = glow::RGBA16F,
    R32F = glow::R32F,
    Rg32F = glow::RG32F,
    Rgba32F = glow::RGBA32F,
}

impl PixelFormat {
    fn from_gl(internal_format: u32) -> Result<Self> {
        use PixelFormat::*;
        [R8, Rg8, Rgba8, R16, Rg16, Rgba16, R16F, Rg16F, Rgba16F, R32F, Rg32F, Rgba32F]
            .into_iter()
            .find(|&format| format as u32 == internal_format)
            .ok_or(CudaError::UnsupportedFormat(internal_format))
    }
}

/// Level 0 of a 2D texture, or a renderbuffer, that someone else owns. Looking at it leaves GL's
/// bindings as they were.
#[derive(Clone, Debug)]
pub struct GlImage {
    gl: Arc<glow::Context>,
    pub(crate) name: NonZeroU32,
    pub(crate) target: u32,
    size: [u32; 2],
    format: PixelFormat,
}

impl GlImage {
    /// A `GL_TEXTURE_2D`, by the name that `glGenTextures` gave it. That is not its texture unit.
    pub fn texture(gl: &Arc<glow::Context>, name: u32) -> Result<Self> {
        Self::inspect(gl, glow::TEXTURE_2D, name)
    }

    /// Whatever is at a framebuffer object's first colour attachment.
    pub fn framebuffer_colour(gl: &Arc<glow::Context>, framebuffer: u32) -> Result<Self> {
        let name = NonZeroU32::new(framebuffer).ok_or(CudaError::BackBuffer)?;
        let object = glow::NativeFramebuffer(name);
        let read = glow::READ_FRAMEBUFFER;
        // SAFETY: GL checks the name; no memory is passed.
        let [kind, attached] = unsafe {
            if !gl.is_framebuffer(object) {
                return Err(CudaError::NoSuchObject { kind: "framebuffer", name: framebuffer });
            }
            let previous = gl.get_parameter_framebuffer(glow::READ_FRAMEBUFFER_BINDING);
            gl.bind_framebuffer(read, Some(object));
            let keys = [
                glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                glow::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME,
            ];
            let attachment = keys.map(|key| {
                gl.get_framebuffer_attachment_parameter_i32(read, glow::COLOR_ATTACHMENT0, key)
                    as u32
            });
            gl.bind_framebuffer(read, previous);
            attachment
        };
        match kind {
            glow::TEXTURE => Self::inspect(gl, glow::TEXTURE_2D, attached),
            glow::RENDERBUFFER => Self::inspect(gl, glow::RENDERBUFFER, attached),
            _ => {
                Err(CudaError::NoSuchObject { kind: "framebuffer with colour", name: framebuffer })
            }
        }
    }

    fn inspect(gl: &Arc<glow::Context>, target: u32, name: u32) -> Result<Self> {
        let (kind, describe): (_, fn(&_, _) -> _) = match target {
            glow::TEXTURE_2D => ("single-sample 2D texture", describe_texture),
            _ => ("single-sample renderbuffer", describe_renderbuffer),
        };
        let found = NonZeroU32::new(name).and_then(|name| Some((name, describe(gl, name)?)));
        let Some((name, [width @ (1..), height @ (1..), format])) = found else {
            return Err(CudaError::NoSuchObject { kind, name });
        };
        let format = PixelFormat::from_gl(format)?;
        Ok(Self { gl: gl.clone(), name, target, size: [width, height], format })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The internal format.
    pub fn format(&self) -> PixelFormat {
        self.format
    }

    /// Fails unless the image has the format that a kernel was written for.
    #[doc(hidden)]
    pub fn expect_format(&self, expected: PixelFormat) -> Result<()> {
        if self.format == expected {
            Ok(())
        } else {
            Err(CudaError::FormatMismatch { expected, found: self.format })
        }
    }

    /// Fails if the image has since been deleted or given another size or format.
    #[doc(hidden)]
    pub fn check_unchanged(&self) -> Result<()> {
        match Self::inspect(&self.gl, self.target, self.name.get()) {
            Ok(now) if now.size == self.size && now.format == self.format => Ok(()),
            _ => Err(CudaError::Changed(self.name.get())),
        }
    }
}

/// Width, height and internal format.
fn describe_texture(gl: &glow::Context, name: NonZeroU32) -> Option<[u32; 3]> {
    let texture = glow::NativeTexture(name);
    // SAFETY: GL checks the name; no memory is passed.
    unsafe {
        gl.is_texture(texture).then_some(())?;
        let previous = gl.get_parameter_texture(glow::TEXTURE_BINDING_2D);
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        if gl.get_parameter_texture(glow::TEXTURE_BINDING_2D) != Some(texture) {
            // The refused binding set an error flag, which the host must not find.
            gl.get_error();
            return None;
        }
        let keys = [glow::TEXTURE_WIDTH, glow::TEXTURE_HEIGHT, glow::TEXTURE_INTERNAL_FORMAT];
        let description =
            keys.map(|key| gl.get_tex_level_parameter_i32(glow::TEXTURE_2D, 0, key) as u32);
        gl.bind_texture(glow::TEXTURE_2D, previous);
        Some(description)
    }
}

fn describe_renderbuffer(gl: &glow::Context, name: NonZeroU32) -> Option<[u32; 3]> {
    let renderbuffer = glow::NativeRenderbuffer(name);
    // SAFETY: GL checks the name; no memory is passed.
    unsafe {
        gl.is_renderbuffer(renderbuffer).then_some(())?;
        let previous = gl.get_parameter_renderbuffer(glow::RENDERBUFFER_BINDING);
        gl.bind_renderbuffer(glow::RENDERBUFFER, Some(renderbuffer));
        let [samples, description @ ..] = [
            glow::RENDERBUFFER_SAMPLES,
            glow::RENDERBUFFER_WIDTH,
            glow::RENDERBUFFER_HEIGHT,
            glow::RENDERBUFFER_INTERNAL_FORMAT,
        ]
        .map(|key| gl.get_renderbuffer_parameter_i32(glow::RENDERBUFFER, key) as u32);
        gl.bind_renderbuffer(glow::RENDERBUFFER, previous);
        (samples == 0).then_some(description)
    }
}
