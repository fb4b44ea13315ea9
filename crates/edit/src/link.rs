//! The tie between a layer and a host's texture, and what it takes to keep the two alike.

use voxcarve_gl::{ContextId, Gl, Texture3d, TextureFormat, VolumeTexture, check_errors};
use voxcarve_volume::VoxelBox;

use crate::backend::{Device, Source};
use crate::error::{Error, Result};
use crate::{EditPath, Layer};

pub struct Link {
    layer: Layer,
    texture: Texture3d,
    /// `None` under a window system that cannot be asked.
    context: Option<ContextId>,
    route: Route,
}

enum Route {
    /// Kernels write the texture.
    Shared,
    /// Kernels write this stand-in, whose format CUDA accepts.
    Staged(VolumeTexture),
    Uploaded,
}

/// Error flags that the host left set would otherwise be taken for ours.
fn clear_errors(gl: &Gl) {
    let _ = check_errors(gl, "");
}

impl Link {
    /// Ties a layer to a texture, and returns where a back end on this path finds the voxels.
    pub fn new(layer: Layer, texture: Texture3d, is_shared: bool) -> Result<(Self, Source)> {
        clear_errors(texture.gl());
        let stand_in = match texture.format() {
            TextureFormat::R8Snorm => Some(TextureFormat::R8),
            TextureFormat::R16Snorm => Some(TextureFormat::R16),
            _ => None,
        };
        let (route, source) = match stand_in {
            _ if !is_shared => (Route::Uploaded, Source::Array(texture.read()?)),
            None => (Route::Shared, Source::Texture(texture.name())),
            Some(format) => {
                let stage = VolumeTexture::new(texture.gl(), texture.dims(), format)?;
                stage.copy_box_from(&texture, &VoxelBox::whole(texture.dims()))?;
                let source = Source::Texture(stage.name());
                (Route::Staged(stage), source)
            }
        };
        Ok((Self { layer, texture, context: ContextId::current(), route }, source))
    }

    pub fn layer(&self) -> Layer {
        self.layer
    }

    pub fn texture(&self) -> &Texture3d {
        &self.texture
    }

    /// The path of a CUDA back end that edits through this link.
    pub fn cuda_path(&self) -> EditPath {
        match self.route {
            Route::Shared => EditPath::CudaShared,
            Route::Staged(_) => EditPath::CudaStaged,
            Route::Uploaded => EditPath::CudaOwnArray,
        }
    }

    pub fn is_shared(&self) -> bool {
        !matches!(self.route, Route::Uploaded)
    }

    pub fn check_context(&self) -> Result<()> {
        Ok(self.context.as_ref().map_or(Ok(()), ContextId::check_current)?)
    }

    /// Fails if the context is not current, or the texture is no longer the one attached to.
    pub fn check(&self) -> Result<()> {
        self.check_context()?;
        let now = Texture3d::inspect(self.texture.gl(), self.texture.name())?;
        let is_same = (now.dims(), now.format()) == (self.texture.dims(), self.texture.format());
        if is_same { Ok(()) } else { Err(Error::TextureChanged(self.texture.name())) }
    }

    /// Brings a box of the texture up to date with the layer, which is not mapped.
    pub fn publish(&self, bounds: &VoxelBox, device: &mut dyn Device) -> Result<()> {
        if bounds.is_empty() || matches!(self.route, Route::Shared) {
            return Ok(());
        }
        clear_errors(self.texture.gl());
        match &self.route {
            Route::Staged(stage) => Ok(self.texture.copy_box_from(stage, bounds)?),
            _ => Ok(self.texture.write_box(bounds, &device.read_box(self.layer, bounds)?)?),
        }
    }
}
