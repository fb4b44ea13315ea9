use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUgraphicsRegisterFlags};

use crate::gl_entry_points::{RegisterImage, entry_point};
use crate::{Device, Result, Stream, Surface};

/// A GL texture that is registered with CUDA, for kernels to read and write through a surface.
///
/// Register, map and drop it where its GL context is current, and drop it before the texture is
/// re-specified or deleted.
#[derive(Debug)]
pub struct SharedTexture(Arc<Registration>);

#[derive(Debug)]
struct Registration {
    device: &'static Device,
    resource: sys::CUgraphicsResource,
}

// SAFETY: on a thread without the GL context, the driver refuses each call with an error.
unsafe impl Send for Registration {}
// SAFETY: as for `Send`.
unsafe impl Sync for Registration {}

impl SharedTexture {
    /// Registers a `GL_TEXTURE_3D` by name. CUDA refuses SNORM formats.
    pub fn register_3d(device: &'static Device, name: u32) -> Result<Self> {
        let flags = CUgraphicsRegisterFlags::CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST as u32;
        let mut resource = null_mut();
        // SAFETY: a device exists, so the driver is present, and the type is the documented one.
        let register = unsafe { entry_point::<RegisterImage>("cuGraphicsGLRegisterImage") }?;
        // SAFETY: writes one handle; the driver checks the name.
        device.call("registering a GL texture", || unsafe {
            register(&mut resource, name, glow::TEXTURE_3D, flags)
        })?;
        Ok(Self(Arc::new(Registration { device, resource })))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: this value owns the registration, and a mapping holds a clone of it.
        let _ = self
            .device
            .call("unregistering", || unsafe { sys::cuGraphicsUnregisterResource(self.resource) });
    }
}

/// Textures lent to CUDA. GL must not touch them until this is dropped, which also happens on a
/// panic. GL work from before the map is seen by kernels, and theirs by GL after the unmap.
#[derive(Debug)]
pub struct Mapped {
    stream: Stream,
    registrations: Vec<Arc<Registration>>,
    surfaces: Vec<Surface>,
}

impl Mapped {
    /// Maps textures in one call, which costs about the same as mapping one.
    pub fn new<'a>(
        stream: &Stream,
        textures: impl IntoIterator<Item = &'a SharedTexture>,
    ) -> Result<Self> {
        let registrations: Vec<_> = textures.into_iter().map(|texture| texture.0.clone()).collect();
        let mut resources = resources(&registrations);
        // SAFETY: the registrations are alive, and the count is the array's.
        stream.device().call("mapping GL textures", || unsafe {
            sys::cuGraphicsMapResources(
                resources.len() as u32,
                resources.as_mut_ptr(),
                stream.handle(),
            )
        })?;
        let mut mapped = Self { stream: stream.clone(), registrations, surfaces: Vec::new() };
        for resource in resources {
            let mut array = null_mut();
            // SAFETY: the resource is mapped. Its array may differ from the last map's.
            stream.device().call("finding a mapped array", || unsafe {
                sys::cuGraphicsSubResourceGetMappedArray(&mut array, resource, 0, 0)
            })?;
            // SAFETY: surfaces are dropped before the unmap.
            mapped.surfaces.push(unsafe { Surface::of_array(stream, array) }?);
        }
        Ok(mapped)
    }

    /// A surface for each texture, in the order given.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    /// Gives the textures back to GL, and reports a failure that dropping would hide.
    pub fn unmap(mut self) -> Result<()> {
        self.release()
    }

    fn release(&mut self) -> Result<()> {
        self.surfaces.clear();
        let registrations = std::mem::take(&mut self.registrations);
        if registrations.is_empty() {
            return Ok(());
        }
        let mut resources = resources(&registrations);
        // SAFETY: these were mapped together on this stream.
        self.stream.device().call("unmapping GL textures", || unsafe {
            sys::cuGraphicsUnmapResources(
                resources.len() as u32,
                resources.as_mut_ptr(),
                self.stream.handle(),
            )
        })
    }
}

fn resources(registrations: &[Arc<Registration>]) -> Vec<sys::CUgraphicsResource> {
    registrations.iter().map(|registration| registration.resource).collect()
}

impl Drop for Mapped {
    fn drop(&mut self) {
        let _ = self.release();
    }
}
