//! Making an editor, and choosing its path.

use std::sync::{Arc, Mutex};

use voxcarve_gl::{Gl, GlInfo, Texture3d, TextureFormat};
use voxcarve_interop::{self as interop, CudaError};
use voxcarve_volume::{Encoding, Grid, Volume, VolumeError};

use super::{Editor, lock};
use crate::backend::{Device, Source};
use crate::cpu::Cpu;
use crate::cuda::Cuda;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::history::History;
use crate::link::Link;
use crate::options::Sharing;
use crate::plan::ScanInfo;
use crate::{Attachment, Backend, Changes, EditPath, Layer, Options};

/// A back end that holds the scan.
struct Started {
    device: Box<dyn Device>,
    link: Option<Link>,
    path: EditPath,
    reason: String,
}

impl Editor {
    /// Attaches to a `GL_TEXTURE_3D` in the current context. Its size and format are read from GL,
    /// and GL's bindings and settings are left as they were.
    pub fn attach(gl: &Gl, attachment: Attachment, options: Options) -> Result<Self> {
        let texture = Texture3d::inspect(gl, attachment.name)?;
        let format = texture.format();
        let encoding = attachment.encoding.unwrap_or(format.plain_encoding());
        if format == TextureFormat::Rgba8 {
            return Err(Error::NotEditable);
        }
        if encoding.texel_bytes() != format.plain_encoding().texel_bytes()
            || encoding == Encoding::Rgba8
        {
            return Err(Error::WrongEncoding {
                name: attachment.name,
                format: format!("{format:?}"),
                encoding,
            });
        }
        if !attachment.scaling.is_valid() {
            return Err(VolumeError::Scaling(attachment.scaling).into());
        }
        let grid = Grid::new(texture.dims(), attachment.world_from_voxel)?;
        let scan = ScanInfo { grid, encoding, scaling: attachment.scaling };

        let shared = match (options.backend, options.sharing) {
            (Backend::Cpu, _) | (_, Sharing::Never) => None,
            _ => Some(start_shared(scan, &texture)),
        };
        let not_shared_because = match shared {
            Some(Ok(started)) => return Ok(Self::new(scan, started, options)),
            Some(Err(error)) if options.sharing == Sharing::Required => return Err(error),
            Some(Err(Error::Cuda(CudaError::GlOnAnotherGpu))) => GlInfo::query(gl)
                .map_or("OpenGL is on another GPU".to_owned(), |gl| {
                    format!("OpenGL runs on {}", gl.renderer)
                }),
            Some(Err(error)) => error.to_string(),
            None => "sharing is turned off".to_owned(),
        };
        let (link, source) = Link::new(Layer::Scan, texture, false)?;
        let started = start_unshared(scan, source, options.backend, &not_shared_because)?;
        Ok(Self::new(scan, Started { link: Some(link), ..started }, options))
    }

    /// Edits an array, with no GL. On the CPU path the array is not copied.
    pub fn from_volume(volume: Volume, options: Options) -> Result<Self> {
        let scan = ScanInfo {
            grid: *volume.grid(),
            encoding: volume.encoding(),
            scaling: volume.scaling(),
        };
        if scan.encoding == Encoding::Rgba8 {
            return Err(Error::NotEditable);
        }
        let source = Source::Array(volume.into_texels());
        Ok(Self::new(
            scan,
            start_unshared(scan, source, options.backend, "there is no texture")?,
            options,
        ))
    }

    fn new(scan: ScanInfo, started: Started, options: Options) -> Self {
        Self {
            background: Default::default(),
            engine: Arc::new(Mutex::new(Engine::new(
                scan,
                started.device,
                options.history.is_some(),
            ))),
            links: Vec::from_iter(started.link),
            history: History::new(options.history),
            options,
            path: started.path,
            path_reason: started.reason,
            in_transaction: false,
            unreported: Changes::default(),
            scan,
            has_labels: false,
            frame: 0,
            edited_frames: Vec::new(),
        }
    }

    /// Gives an attached editor its label layer: an `R16UI` or `R16` texture of the scan's size.
    pub fn attach_labels(&mut self, name: u32) -> Result<()> {
        let scan = self
            .links
            .first()
            .ok_or(Error::WrongState("an editor with no texture takes labels as an array"))?;
        scan.check_context()?;
        let texture = Texture3d::inspect(scan.texture().gl(), name)?;
        if texture.dims() != self.scan.grid.dims()
            || texture.format().plain_encoding() != Encoding::U16
        {
            return Err(Error::LabelsDoNotFit(self.scan.grid.dims()));
        }
        if name == scan.texture().name() {
            return Err(Error::WrongState("the labels need a texture of their own"));
        }
        let (link, source) = Link::new(Layer::Labels, texture, scan.is_shared())?;
        self.add_labels(source)?;
        self.links.push(link);
        Ok(())
    }

    /// Gives an editor made by [`Self::from_volume`] its label layer, x fastest.
    pub fn set_labels(&mut self, labels: Vec<u16>) -> Result<()> {
        if !self.links.is_empty() {
            return Err(Error::WrongState("an attached editor takes labels as a texture"));
        }
        if labels.len() != self.scan.grid.voxel_count() {
            return Err(Error::LabelsDoNotFit(self.scan.grid.dims()));
        }
        self.add_labels(Source::Array(labels.into()))
    }

    fn add_labels(&mut self, source: Source) -> Result<()> {
        if self.has_labels {
            return Err(Error::WrongState(
                "there is a label layer already; write_box replaces its voxels",
            ));
        }
        self.run(|engine, _| engine.add_labels(source))?;
        self.has_labels = true;
        Ok(())
    }

    /// Starts again from what the textures hold now, after their owner has uploaded to them.
    /// History, frames and any transaction are forgotten. If this fails, so does every later edit.
    pub fn reload(&mut self) -> Result<()> {
        self.links.iter().try_for_each(Link::check_context)?;
        self.background = Default::default();
        let textures: Vec<Texture3d> =
            self.links.iter().map(|link| link.texture().clone()).collect();
        let Some(texture) = textures.first() else { return Ok(()) };
        Texture3d::inspect(texture.gl(), texture.name())?;
        // CUDA must let go of a texture before it can register it again.
        let mut stopped = Engine::new(self.scan, Box::new(Cpu::new(self.scan)), false);
        stopped.fault = Some(super::Fault::DeviceLost);
        *lock(&self.engine) = stopped;

        let ScanInfo { grid, encoding, scaling } = self.scan;
        let attachment = Attachment::new(texture.name(), *grid.world_from_voxel())
            .with_scaling(scaling)
            .with_encoding(encoding);
        let mut reloaded = Self::attach(texture.gl(), attachment, self.options)?;
        textures[1..].iter().try_for_each(|labels| reloaded.attach_labels(labels.name()))?;
        reloaded.history = self.history.restarted();
        *self = reloaded;
        Ok(())
    }

    /// Ends editing and returns the scan and the labels, without any open transaction's changes.
    /// On the CPU path they are not copied.
    pub fn into_volumes(mut self) -> Result<(Volume, Option<Volume>)> {
        self.cancel()?;
        let (scan, has_labels) = (self.scan, self.has_labels);
        self.run(|engine, _| {
            let mut take = |layer| scan.volume_of(layer, engine.device.take_layer(layer)?);
            Ok((take(Layer::Scan)?, has_labels.then(|| take(Layer::Labels)).transpose()?))
        })
    }
}

fn start_shared(scan: ScanInfo, texture: &Texture3d) -> Result<Started> {
    let gpu = interop::Device::of_current_gl()?;
    let mut device = Box::new(Cuda::new(gpu, scan)?);
    let (link, source) = Link::new(Layer::Scan, texture.clone(), true)?;
    device.add(Layer::Scan, &source)?;
    let mut reason = format!("OpenGL and CUDA both run on {}", gpu.name());
    if link.cuda_path() == EditPath::CudaStaged {
        reason += ", but CUDA cannot write SNORM textures";
    }
    Ok(Started { device, path: link.cuda_path(), link: Some(link), reason })
}

fn start_unshared(
    scan: ScanInfo,
    source: Source,
    backend: Backend,
    not_shared_because: &str,
) -> Result<Started> {
    let start_cuda = || {
        let gpu = interop::Device::first()?;
        let mut device = Box::new(Cuda::new(gpu, scan)?);
        device.add(Layer::Scan, &source)?;
        let reason = format!("CUDA runs on {}, and {not_shared_because}", gpu.name());
        Ok(Started { device, link: None, path: EditPath::CudaOwnArray, reason })
    };
    let reason = match backend {
        Backend::Cuda => return start_cuda(),
        Backend::Cpu => "the CPU was asked for".to_owned(),
        Backend::Auto => match start_cuda() {
            Ok(started) => return Ok(started),
            Err(error) => error.to_string(),
        },
    };
    let mut device = Box::new(Cpu::new(scan));
    device.add_layer(Layer::Scan, source)?;
    Ok(Started { device, link: None, path: EditPath::Cpu, reason })
}
