//! The tie between a layer and a host's texture, and what it takes to keep the two alike.

use voxcarve_gl::{Texture3d, TextureFormat, VolumeTexture};
use voxcarve_volume::{Texels, VoxelBox, check_room};

use crate::cuda::Cuda;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::{EditPath, Layer};

pub struct Link {
    layer: Layer,
    texture: Texture3d,
    route: Route,
    /// The texture is its owner's to replace, and may be gone.
    is_suspended: bool,
}

enum Route {
    /// Kernels write the texture.
    Shared,
    /// Kernels write this second texture, whose format CUDA accepts.
    Staged(VolumeTexture),
    /// The back end has an array of its own.
    Uploaded,
}

impl Link {
    /// Ties a texture to a layer whose changes will be uploaded.
    pub fn uploaded(layer: Layer, texture: Texture3d) -> Self {
        Self { layer, texture, route: Route::Uploaded, is_suspended: false }
    }

    /// Makes a texture the layer that `cuda` edits.
    pub fn shared(layer: Layer, texture: Texture3d, cuda: &mut Cuda) -> Result<Self> {
        let staging_format = match texture.format() {
            TextureFormat::R8Snorm => Some(TextureFormat::R8),
            TextureFormat::R16Snorm => Some(TextureFormat::R16),
            _ => None,
        };
        let route = if let Some(format) = staging_format {
            let staging = VolumeTexture::new(texture.gl(), texture.dims(), format)?;
            staging.copy_box_from(&texture, &VoxelBox::whole(texture.dims()))?;
            cuda.share_texture(layer, staging.name())?;
            Route::Staged(staging)
        } else {
            cuda.share_texture(layer, texture.name())?;
            Route::Shared
        };
        Ok(Self { layer, texture, route, is_suspended: false })
    }

    pub fn suspend(&mut self, cuda: Option<&mut Cuda>) -> Result<()> {
        self.is_suspended = true;
        match (&self.route, cuda) {
            (Route::Shared, Some(cuda)) => cuda.unshare_texture(self.layer),
            _ => Ok(()),
        }
    }

    pub fn resume(&mut self, name: u32, cuda: Option<&mut Cuda>) -> Result<()> {
        let texture = self.inspect_alike(name)?;
        if let (Route::Shared, Some(cuda)) = (&self.route, cuda) {
            cuda.share_texture(self.layer, name)?;
        }
        self.texture = texture;
        self.is_suspended = false;
        Ok(())
    }

    pub fn texture(&self) -> &Texture3d {
        &self.texture
    }

    /// Every texel of the texture.
    pub fn read_texture(&self) -> Result<Texels> {
        let count: usize = self.texture.dims().iter().product();
        check_room(count * self.texture.format().plain_encoding().texel_bytes())?;
        Ok(self.texture.read()?)
    }

    pub fn is_shared(&self) -> bool {
        !matches!(self.route, Route::Uploaded)
    }

    /// The path of a CUDA back end that edits through this link.
    pub fn cuda_path(&self) -> EditPath {
        match self.route {
            Route::Shared => EditPath::CudaShared,
            Route::Staged(_) => EditPath::CudaStaged,
            Route::Uploaded => EditPath::CudaOwnArray,
        }
    }

    pub fn check_context(&self) -> Result<()> {
        Ok(self.texture.check_context()?)
    }

    /// Fails if the context is not current, or the texture is no longer the one attached to.
    pub fn check(&self) -> Result<()> {
        self.check_context()?;
        if self.is_suspended {
            return Err(Error::WrongState("the editor has let go of its texture"));
        }
        self.inspect_alike(self.texture.name()).map(drop)
    }

    /// A texture as it is now, if it has the size and the format that were attached to.
    fn inspect_alike(&self, name: u32) -> Result<Texture3d> {
        let now = Texture3d::inspect(self.texture.gl(), name)?;
        if now.dims() != self.texture.dims() || now.format() != self.texture.format() {
            return Err(Error::TextureChanged(name));
        }
        Ok(now)
    }

    /// Brings the texture up to date with what the engine has written. Nothing may be mapped.
    pub fn publish(&self, engine: &mut Engine) -> Result<()> {
        let bounds = engine.written.layer(self.layer).bounds;
        if bounds.is_empty() || matches!(self.route, Route::Shared) {
            return Ok(());
        }
        match &self.route {
            Route::Staged(staging) => self.texture.copy_box_from(staging, &bounds)?,
            _ => self.texture.write_box(&bounds, &*engine.read_box(self.layer, &bounds)?)?,
        }
        Ok(())
    }
}
