use glow::HasContext;

use crate::home_context::HomeContext;
use crate::{Gl, GlError};

/// A way to sample a volume that leaves the texture's own parameters to its owner.
#[derive(Debug)]
pub struct Sampler {
    gl: Gl,
    home: HomeContext,
    pub(crate) handle: glow::Sampler,
}

impl Sampler {
    /// Trilinear filtering, which repeats the edge voxels for one voxel beyond them.
    pub fn linear(gl: &Gl) -> Result<Self, GlError> {
        // Clamping lets Mesa's software renderer filter 8-bit textures in 8 bits, which terraces
        // surfaces. Mirroring gives the same voxels near the edge, and is filtered in floats.
        Self::new(gl, glow::LINEAR, glow::MIRRORED_REPEAT)
    }

    /// No filtering, as integer textures demand.
    pub fn nearest(gl: &Gl) -> Result<Self, GlError> {
        Self::new(gl, glow::NEAREST, glow::CLAMP_TO_EDGE)
    }

    fn new(gl: &Gl, filter: u32, wrap: u32) -> Result<Self, GlError> {
        // SAFETY: GL checks the numbers; no memory is passed.
        unsafe {
            let sampler = gl.create_sampler().map_err(GlError::Object)?;
            for (name, value) in parameters(filter, filter, wrap) {
                gl.sampler_parameter_i32(sampler, name, value);
            }
            Ok(Self { gl: gl.clone(), home: HomeContext::current(), handle: sampler })
        }
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        // SAFETY: this value made the sampler and is its only owner.
        self.home.delete("sampler", || unsafe { self.gl.delete_sampler(self.handle) });
    }
}

/// The parameters of a texture or sampler that wraps alike on every axis.
pub(crate) fn parameters(minify: u32, magnify: u32, wrap: u32) -> [(u32, i32); 5] {
    [
        (glow::TEXTURE_MIN_FILTER, minify as i32),
        (glow::TEXTURE_MAG_FILTER, magnify as i32),
        (glow::TEXTURE_WRAP_S, wrap as i32),
        (glow::TEXTURE_WRAP_T, wrap as i32),
        (glow::TEXTURE_WRAP_R, wrap as i32),
    ]
}
