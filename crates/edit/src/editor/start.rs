//! Choosing a back end, and giving it the scan.

use voxcarve_gl::{GlInfo, Texture3d};
use voxcarve_interop::{self as interop, CudaError};
use voxcarve_volume::Texels;

use crate::backend::Device;
use crate::cpu::Cpu;
use crate::cuda::Cuda;
use crate::error::{Error, Result};
use crate::link::Link;
use crate::options::Sharing;
use crate::plan::ScanInfo;
use crate::{Backend, EditPath, Layer, Options};

/// A back end that holds the scan.
pub struct Started {
    pub device: Box<dyn Device>,
    pub link: Option<Link>,
    pub path: EditPath,
    /// Why it is this path, in words for a user.
    pub reason: String,
}

/// Shares the texture with CUDA if it can. Otherwise the back end gets `texels`, or without them
/// what is read from the texture.
pub fn on_texture(
    scan: ScanInfo,
    texture: Texture3d,
    texels: Option<&mut Texels>,
    options: Options,
) -> Result<Started> {
    let why_not_shared = if options.backend == Backend::Cpu || options.sharing == Sharing::Never {
        "sharing is turned off".to_owned()
    } else {
        match shared(scan, &texture) {
            Ok(started) => return Ok(started),
            Err(error) if options.sharing == Sharing::Required => return Err(error),
            Err(Error::Cuda(CudaError::GlOnAnotherGpu)) => match GlInfo::query(texture.gl()) {
                Ok(gl) => format!("OpenGL runs on {}", gl.renderer),
                Err(_) => "OpenGL is on another GPU".to_owned(),
            },
            Err(error) => error.to_string(),
        }
    };
    log::info!("the texture is not shared with CUDA: {why_not_shared}");
    let link = Link::uploaded(Layer::Scan, texture);
    let texels = match texels {
        Some(texels) => texels,
        None => &mut link.read_texture()?,
    };
    let started = on_array(scan, texels, options.backend, &why_not_shared)?;
    Ok(Started { link: Some(link), ..started })
}

/// If this fails, the texels are as they were.
pub fn on_array(
    scan: ScanInfo,
    texels: &mut Texels,
    backend: Backend,
    why_not_shared: &str,
) -> Result<Started> {
    let reason = match backend {
        Backend::Cuda => return cuda_array(scan, texels, why_not_shared),
        Backend::Cpu => "the CPU was asked for".to_owned(),
        Backend::Auto => match cuda_array(scan, texels, why_not_shared) {
            Ok(started) => return Ok(started),
            Err(error) => error.to_string(),
        },
    };
    let mut device = Box::new(Cpu::new(scan));
    device.set_layer(Layer::Scan, texels)?;
    Ok(Started { device, link: None, path: EditPath::Cpu, reason })
}

fn shared(scan: ScanInfo, texture: &Texture3d) -> Result<Started> {
    let gpu = interop::Device::of_current_gl()?;
    let mut device = Box::new(Cuda::new(gpu, scan)?);
    let link = Link::shared(Layer::Scan, texture.clone(), &mut device)?;
    let path = link.cuda_path();
    let mut reason = format!("OpenGL and CUDA both run on {}", gpu.name());
    if path == EditPath::CudaStaged {
        reason += ", but CUDA cannot write SNORM textures";
    }
    Ok(Started { device, link: Some(link), path, reason })
}

fn cuda_array(scan: ScanInfo, texels: &mut Texels, why_not_shared: &str) -> Result<Started> {
    let gpu = interop::Device::first()?;
    let mut device = Box::new(Cuda::new(gpu, scan)?);
    device.set_layer(Layer::Scan, texels)?;
    let reason = format!("CUDA runs on {}, and {why_not_shared}", gpu.name());
    Ok(Started { device, link: None, path: EditPath::CudaOwnArray, reason })
}
