//! Finding a host's texture, recognising it later, and uploading to it.

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use voxcarve_gl::glow::{self, HasContext};
use voxcarve_gl::{HostContext, Texture3d};
use voxcarve_volume::{Texels, VoxelBox};

use crate::error::{TextureError, raised, value_error};
use crate::voxels::bytes_of;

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

/// A 3D texture of the current context, which shows voxels that are edited elsewhere.
#[pyclass(frozen, module = "voxcarve._native")]
pub struct Texture {
    context: HostContext,
    name: u32,
}

impl Texture {
    fn inspect(&self) -> PyResult<Texture3d> {
        self.context.check_current().map_err(raised)?;
        Texture3d::inspect(self.context.gl(), self.name).map_err(raised)
    }
}

#[pymethods]
impl Texture {
    #[new]
    fn new(name: u32) -> PyResult<Self> {
        let texture = Self { context: HostContext::current().map_err(raised)?, name };
        texture.inspect()?;
        Ok(texture)
    }

    fn shape(&self) -> PyResult<(usize, usize, usize)> {
        Ok(self.inspect()?.dims().into())
    }

    fn write_box(&self, min: [usize; 3], end: [usize; 3], mut bytes: PyBuffer<u8>) -> PyResult<()> {
        let texture = self.inspect()?;
        let bounds = VoxelBox { min, end };
        let encoding = texture.format().plain_encoding();
        let bytes = bytes_of(&mut bytes)?;
        if bytes.len() != bounds.voxel_count() * encoding.texel_bytes() {
            return Err(value_error("the texels do not fill the box"));
        }
        let mut texels = Texels::try_zeroed(encoding, bounds.voxel_count()).map_err(raised)?;
        texels.as_bytes_mut().copy_from_slice(bytes);
        texture.write_box(&bounds, &texels).map_err(raised)
    }

    fn mark(&self) -> PyResult<()> {
        mark(self.context.gl(), self.inspect()?.handle());
        Ok(())
    }

    fn is_marked(&self) -> bool {
        self.inspect().is_ok_and(|texture| is_marked(self.context.gl(), texture.handle()))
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
