//! Editors of a host's textures.

use voxcarve_gl::{Gl, Texture3d, TextureFormat};
use voxcarve_volume::{Encoding, Grid, Texels, VolumeError};

use super::{Editor, Fault, cuda_of, lock, start};
use crate::cpu::Cpu;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::link::Link;
use crate::plan::ScanInfo;
use crate::{Attachment, Layer, Options};

impl Editor {
    /// Attaches to a `GL_TEXTURE_3D` in the current context. Its size and format are read from GL,
    /// and GL's bindings and settings are left as they were.
    pub fn attach(gl: &Gl, attachment: Attachment, options: Options) -> Result<Self> {
        Self::attach_holding(gl, attachment, &mut None, options)
    }

    /// As [`Self::attach`], for a caller who may still have the `texels` that the texture holds.
    /// A path that needs an array then does not read the texture back. They are taken on success,
    /// and left on failure.
    #[doc(hidden)]
    pub fn attach_holding(
        gl: &Gl,
        attachment: Attachment,
        texels: &mut Option<Texels>,
        options: Options,
    ) -> Result<Self> {
        let texture = Texture3d::inspect(gl, attachment.name)?;
        let scan = describe(&texture, attachment)?;
        if let Some(texels) = texels {
            scan.check_texels(Layer::Scan, &scan.grid.bounds(), texels)?;
        }
        let started = start::on_texture(scan, texture, texels.as_mut(), options)?;
        *texels = None;
        Ok(Self::new(scan, started, options))
    }

    /// Gives an attached editor its label layer: an `R16UI` or `R16` texture of the scan's size.
    pub fn attach_labels(&mut self, name: u32) -> Result<()> {
        self.attach_labels_holding(name, &mut None)?;
        lock(&self.engine).host_shares_labels = self.links.iter().all(Link::is_shared);
        Ok(())
    }

    /// As [`Self::attach_labels`], with `texels` as in [`Self::attach_holding`]. Only the editor
    /// may write this texture.
    #[doc(hidden)]
    pub fn attach_labels_holding(&mut self, name: u32, texels: &mut Option<Texels>) -> Result<()> {
        let Some(scan_link) = self.links.first() else {
            return Err(Error::WrongState("an editor with no texture takes labels as an array"));
        };
        scan_link.check_context()?;
        let texture = Texture3d::inspect(scan_link.texture().gl(), name)?;
        let grid = self.scan.grid;
        if texture.dims() != grid.dims() || texture.format().plain_encoding() != Encoding::U16 {
            return Err(Error::LabelsDoNotFit(grid.dims()));
        }
        if name == scan_link.texture().name() {
            return Err(Error::WrongState("the labels need a texture of their own"));
        }
        if let Some(texels) = texels {
            self.scan.check_texels(Layer::Labels, &grid.bounds(), texels)?;
        }

        let is_shared = scan_link.is_shared();
        let link = self.add_labels(|engine| {
            if is_shared && let Some(cuda) = cuda_of(engine) {
                return Link::shared(Layer::Labels, texture, cuda);
            }
            let link = Link::uploaded(Layer::Labels, texture);
            match texels {
                Some(texels) => engine.device.set_layer(Layer::Labels, texels)?,
                None => engine.device.set_layer(Layer::Labels, &mut link.read_texture()?)?,
            }
            Ok(link)
        })?;
        self.links.push(link);
        *texels = None;
        Ok(())
    }

    /// Lets go of the scan's texture, so that its owner can upload the same voxels again or delete it.
    /// History, labels and volumes stay. Until [`Self::resume`], calls that need voxels fail.
    #[doc(hidden)]
    pub fn suspend(&mut self) -> Result<()> {
        self.links.iter().try_for_each(Link::check_context)?;
        self.finish_background();
        let Some(link) = self.links.first_mut() else { return Ok(()) };
        link.suspend(cuda_of(&mut lock(&self.engine)))
    }

    /// Goes on in a texture of the same size and format, which holds the same voxels.
    #[doc(hidden)]
    pub fn resume(&mut self, name: u32) -> Result<()> {
        self.suspend()?;
        let link = self.links.first_mut().ok_or(Error::WrongState("this editor has no texture"))?;
        link.resume(name, cuda_of(&mut lock(&self.engine)))
    }

    /// Starts again from what the textures hold now, after their owner has uploaded to them.
    /// History, frames and any transaction are forgotten. If this fails, so does every later edit.
    pub fn reload(&mut self) -> Result<()> {
        self.links.iter().try_for_each(Link::check_context)?;
        self.background = Default::default();
        let textures = Vec::from_iter(self.links.iter().map(|link| link.texture().clone()));
        let Some((texture, labels)) = textures.split_first() else { return Ok(()) };
        Texture3d::inspect(texture.gl(), texture.name())?;
        // CUDA must let go of a texture before it can register it again.
        let mut stopped = Engine::new(self.scan, Box::new(Cpu::new(self.scan)), &self.options);
        stopped.fault = Some(Fault::DeviceLost);
        *lock(&self.engine) = stopped;

        let ScanInfo { grid, encoding, scaling, .. } = self.scan;
        let attachment = Attachment::new(texture.name(), *grid.world_from_voxel())
            .with_scaling(scaling)
            .with_encoding(encoding);
        let mut reloaded = Self::attach(texture.gl(), attachment, self.options)?;
        if let Some(labels) = labels.first() {
            reloaded.attach_labels(labels.name())?;
        }
        reloaded.history = self.history.restarted();
        *self = reloaded;
        Ok(())
    }
}

/// Joins what GL knows about a texture with what its owner says, if the two agree.
fn describe(texture: &Texture3d, attachment: Attachment) -> Result<ScanInfo> {
    let format = texture.format();
    if format == TextureFormat::Rgba8 {
        return Err(Error::NotEditable);
    }
    let encoding = attachment.encoding.unwrap_or(format.plain_encoding());
    let has_same_size = encoding.texel_bytes() == format.plain_encoding().texel_bytes();
    if !has_same_size || encoding == Encoding::Rgba8 {
        let format = format!("{format:?}");
        return Err(Error::WrongEncoding { name: attachment.name, format, encoding });
    }
    if !attachment.scaling.is_valid() {
        return Err(VolumeError::Scaling(attachment.scaling).into());
    }
    let grid = Grid::new(texture.dims(), attachment.world_from_voxel)?;
    Ok(ScanInfo { grid, encoding, scaling: attachment.scaling, has_exact_values: false })
}
