//! GL textures and buffers that are registered with CUDA.

use std::num::NonZeroU32;
use std::sync::Arc;

use glow::HasContext;

use crate::registration::Registration;
use crate::{Access, CudaError, Device, GlImage, Result};

/// What a [`Mapping`](crate::Mapping) can map for CUDA: a [`SharedVolume`], a [`SharedImage`] or
/// a [`SharedBuffer`].
pub trait Shareable: sealed::Registered {}

pub(crate) mod sealed {
    pub trait Registered {
        /// The registration, unless its GL object has changed since it was made.
        fn checked(&self) -> crate::Result<std::sync::Arc<super::Registration>>;
    }
}

/// A 3D texture that is registered with CUDA, for kernels to read and write.
///
/// Drop it where its GL context is current, and before the texture is re-specified or deleted.
#[derive(Debug)]
pub struct SharedVolume(pub(crate) Arc<Registration>);

impl SharedVolume {
    /// Registers a `GL_TEXTURE_3D` by name. CUDA refuses SNORM formats.
    pub fn register(device: &'static Device, name: u32) -> Result<Self> {
        Registration::image(device, name, glow::TEXTURE_3D, Access::ReadWrite).map(Self)
    }
}

impl Shareable for SharedVolume {}

impl sealed::Registered for SharedVolume {
    fn checked(&self) -> Result<Arc<Registration>> {
        Ok(self.0.clone())
    }
}

/// A 2D texture or a renderbuffer that is registered with CUDA.
///
/// Registering is slow, so keep this from frame to frame. Drop it where its GL context is current,
/// and before the image is re-specified or deleted.
#[derive(Debug)]
pub struct SharedImage {
    pub(crate) registration: Arc<Registration>,
    pub(crate) access: Access,
    image: GlImage,
}

impl SharedImage {
    /// Registers an image with the GPU that its context runs on.
    pub fn register(device: &'static Device, image: GlImage, access: Access) -> Result<Self> {
        let registration = Registration::image(device, image.name.get(), image.target, access)?;
        Ok(Self { registration, access, image })
    }

    /// Its size and format.
    pub fn image(&self) -> &GlImage {
        &self.image
    }
}

impl Shareable for SharedImage {}

impl sealed::Registered for SharedImage {
    fn checked(&self) -> Result<Arc<Registration>> {
        self.image.check_unchanged().map(|()| self.registration.clone())
    }
}

/// A buffer object that is registered with CUDA, whatever GL then uses it for.
///
/// Drop it where its GL context is current, and before the buffer is re-specified or deleted.
#[derive(Debug)]
pub struct SharedBuffer {
    pub(crate) registration: Arc<Registration>,
    gl: Arc<glow::Context>,
    name: u32,
    bytes: usize,
}

impl SharedBuffer {
    /// Registers a buffer, by name, with the GPU that its context runs on.
    pub fn register(device: &'static Device, gl: &Arc<glow::Context>, name: u32) -> Result<Self> {
        let missing = CudaError::NoSuchObject { kind: "buffer of 1 byte to 2 GiB", name };
        let bytes = buffer_bytes(gl, name).ok_or(missing)?;
        Ok(Self { registration: Registration::buffer(device, name)?, gl: gl.clone(), name, bytes })
    }

    /// Its size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Shareable for SharedBuffer {}

impl sealed::Registered for SharedBuffer {
    fn checked(&self) -> Result<Arc<Registration>> {
        let is_unchanged = buffer_bytes(&self.gl, self.name) == Some(self.bytes);
        is_unchanged.then(|| self.registration.clone()).ok_or(CudaError::Changed(self.name))
    }
}

fn buffer_bytes(gl: &glow::Context, name: u32) -> Option<usize> {
    let buffer = glow::NativeBuffer(NonZeroU32::new(name)?);
    // SAFETY: GL checks the name; no memory is passed.
    let bytes = unsafe {
        gl.is_buffer(buffer).then_some(())?;
        let previous = gl.get_parameter_buffer(glow::COPY_READ_BUFFER_BINDING);
        gl.bind_buffer(glow::COPY_READ_BUFFER, Some(buffer));
        let bytes = gl.get_buffer_parameter_i32(glow::COPY_READ_BUFFER, glow::BUFFER_SIZE);
        gl.bind_buffer(glow::COPY_READ_BUFFER, previous);
        bytes
    };
    // GL clamps a larger size to the greatest `i32`.
    (1..i32::MAX).contains(&bytes).then_some(bytes as usize)
}
