//! Finding a host's texture, and recognising it later.

use pyo3::prelude::*;
use voxcarve_gl::HostContext;
use voxcarve_gl::glow::{self, HasContext};

use crate::error::{TextureError, raised};

/// A new texture can have the name of a deleted one, but never its debug label.
const MARK: &str = "edited by Voxcarve";

/// The 3D texture that a program's sampler would read now.
#[pyfunction]
pub fn sampled_texture(program: std::num::NonZeroU32, sampler: &str) -> PyResult<u32> {
    let context = HostContext::current().map_err(raised)?;
    let gl = context.gl();
    let program = glow::NativeProgram(program);
    // SAFETY: the context is current, and a sampler's value is one integer.
    unsafe {
        let missing = || TextureError::new_err(format!("the shader has no sampler {sampler}"));
        let location = gl.get_uniform_location(program, sampler).ok_or_else(missing)?;
        let mut unit = [0];
        gl.get_uniform_i32(program, &location, &mut unit);
        let active = gl.get_parameter_i32(glow::ACTIVE_TEXTURE);
        gl.active_texture(glow::TEXTURE0 + unit[0] as u32);
        let name = gl.get_parameter_i32(glow::TEXTURE_BINDING_3D);
        gl.active_texture(active as u32);
        Ok(name as u32)
    }
}

pub fn mark(gl: &glow::Context, texture: glow::Texture) {
    // SAFETY: GL checks the name.
    unsafe { gl.object_label(glow::TEXTURE, texture.0.get(), Some(MARK)) }
}

pub fn is_marked(gl: &glow::Context, texture: glow::Texture) -> bool {
    // SAFETY: the label is asked for only if the texture exists.
    unsafe { gl.is_texture(texture) && gl.get_object_label(glow::TEXTURE, texture.0.get()) == MARK }
}
