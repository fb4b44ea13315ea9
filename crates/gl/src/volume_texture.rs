use std::ops::Deref;

use glow::HasContext;
use voxcarve_volume::Volume;

use crate::home_context::HomeContext;
use crate::info::max_texture_edge;
use crate::transfer_state::Bound;
use crate::{Gl, GlError, Texture3d, TextureFormat, check_errors, clear_stale_errors, sampler};

/// A 3D texture that is deleted when dropped. Drop any editor that is attached to it first.
#[derive(Debug)]
pub struct VolumeTexture(Texture3d);

impl VolumeTexture {
    /// A texture with undefined contents, clamped to its edge and filtered if its format can be.
    pub fn new(gl: &Gl, dims: [usize; 3], format: TextureFormat) -> Result<Self, GlError> {
        let limit = max_texture_edge(gl)?;
        if dims.iter().any(|&edge| edge > limit) {
            return Err(GlError::TooLarge { dims, limit });
        }
        clear_stale_errors(gl);
        // SAFETY: takes no arguments.
        let texture = unsafe { gl.create_texture() }.map_err(GlError::Object)?;
        let home = HomeContext::current();
        let owned = Self(Texture3d { gl: gl.clone(), home, texture, dims, format });
        let _bound = Bound::new(gl, texture);
        let [width, height, depth] = dims.map(|edge| edge as i32);
        let filter = if format.is_filterable() { glow::LINEAR } else { glow::NEAREST };
        // SAFETY: GL checks the numbers; no memory is passed.
        unsafe {
            gl.tex_storage_3d(glow::TEXTURE_3D, 1, format as u32, width, height, depth);
            for (name, value) in sampler::parameters(filter, filter, glow::CLAMP_TO_EDGE) {
                gl.tex_parameter_i32(glow::TEXTURE_3D, name, value);
            }
        }
        check_errors(gl, &format!("making a {width} x {height} x {depth} {format:?} texture"))?;
        Ok(owned)
    }

    /// A filterable texture that holds a scan.
    pub fn from_volume(gl: &Gl, volume: &Volume) -> Result<Self, GlError> {
        Self::filled(gl, volume, TextureFormat::of(volume.encoding()))
    }

    /// An `R16UI` texture that holds 16-bit labels.
    pub fn from_labels(gl: &Gl, labels: &Volume) -> Result<Self, GlError> {
        Self::filled(gl, labels, TextureFormat::R16Ui)
    }

    fn filled(gl: &Gl, volume: &Volume, format: TextureFormat) -> Result<Self, GlError> {
        let texture = Self::new(gl, volume.grid().dims(), format)?;
        texture.write_box(&volume.grid().bounds(), volume.texels())?;
        Ok(texture)
    }
}

impl Deref for VolumeTexture {
    type Target = Texture3d;

    fn deref(&self) -> &Texture3d {
        &self.0
    }
}

impl Drop for VolumeTexture {
    fn drop(&mut self) {
        // SAFETY: this value made the texture and is its only owner.
        self.home.delete("texture", || unsafe { self.gl.delete_texture(self.texture) });
    }
}
