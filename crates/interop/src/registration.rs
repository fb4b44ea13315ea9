//! The two halves of sharing, for every kind of GL object: registering it once, and mapping it for
//! CUDA for a while.

use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUgraphicsRegisterFlags};

use crate::gl_entry_points::{RegisterBuffer, RegisterImage, entry_point};
use crate::{Device, Result, Stream};

/// What kernels may do with a shared image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Sample it through texture objects.
    Read,
    /// Also read and write it through a surface.
    ReadWrite,
}

#[derive(Debug)]
pub struct Registration {
    device: &'static Device,
    resource: sys::CUgraphicsResource,
}

// SAFETY: on a thread without the GL context, the driver refuses each call with an error.
unsafe impl Send for Registration {}
// SAFETY: as for `Send`.
unsafe impl Sync for Registration {}

impl Registration {
    pub(crate) fn image(
        device: &'static Device,
        name: u32,
        target: u32,
        access: Access,
    ) -> Result<Arc<Self>> {
        let flags = match access {
            Access::Read => CUgraphicsRegisterFlags::CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY,
            Access::ReadWrite => CUgraphicsRegisterFlags::CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST,
        };
        let mut resource = null_mut();
        // SAFETY: a device exists, so the driver is present, and the type is the documented one.
        let register = unsafe { entry_point::<RegisterImage>("cuGraphicsGLRegisterImage") }?;
        // SAFETY: writes one handle; the driver checks the name.
        device.call("registering a GL texture", || unsafe {
            register(&mut resource, name, target, flags as u32)
        })?;
        Ok(Arc::new(Self { device, resource }))
    }

    pub(crate) fn buffer(device: &'static Device, name: u32) -> Result<Arc<Self>> {
        let mut resource = null_mut();
        // SAFETY: a device exists, so the driver is present, and the type is the documented one.
        let register = unsafe { entry_point::<RegisterBuffer>("cuGraphicsGLRegisterBuffer") }?;
        // SAFETY: writes one handle; the driver checks the name.
        device.call("registering a GL buffer", || unsafe { register(&mut resource, name, 0) })?;
        Ok(Arc::new(Self { device, resource }))
    }

    /// A mapped image's array, which may differ from the last map's.
    pub(crate) fn mapped_array(&self) -> Result<sys::CUarray> {
        let mut array = null_mut();
        // SAFETY: writes one handle; the driver refuses a resource that is not mapped.
        self.device.call("finding a mapped array", || unsafe {
            sys::cuGraphicsSubResourceGetMappedArray(&mut array, self.resource, 0, 0)
        })?;
        Ok(array)
    }

    /// A mapped buffer's address, which may differ from the last map's.
    pub(crate) fn mapped_address(&self) -> Result<u64> {
        let mut address = 0;
        let mut bytes = 0;
        // SAFETY: writes two numbers; the driver refuses a resource that is not mapped.
        self.device.call("finding a mapped buffer", || unsafe {
            sys::cuGraphicsResourceGetMappedPointer_v2(&mut address, &mut bytes, self.resource)
        })?;
        Ok(address)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: this value owns the registration, and whatever maps it holds a clone of it.
        let _ = self
            .device
            .call("unregistering", || unsafe { sys::cuGraphicsUnregisterResource(self.resource) });
    }
}

/// Registrations that are mapped together until this is unmapped or dropped.
#[derive(Debug)]
pub(crate) struct MappedResources {
    pub stream: Stream,
    pub registrations: Vec<Arc<Registration>>,
}

impl MappedResources {
    pub fn new(stream: &Stream, registrations: Vec<Arc<Registration>>) -> Result<Self> {
        call_on_all(stream, &registrations, "mapping GL objects", sys::cuGraphicsMapResources)?;
        Ok(Self { stream: stream.clone(), registrations })
    }

    pub fn unmap(&mut self) -> Result<()> {
        let registrations = std::mem::take(&mut self.registrations);
        call_on_all(
            &self.stream,
            &registrations,
            "unmapping GL objects",
            sys::cuGraphicsUnmapResources,
        )
    }
}

impl Drop for MappedResources {
    fn drop(&mut self) {
        let _ = self.unmap();
    }
}

fn call_on_all(
    stream: &Stream,
    registrations: &[Arc<Registration>],
    doing: &'static str,
    call: unsafe fn(u32, *mut sys::CUgraphicsResource, sys::CUstream) -> sys::CUresult,
) -> Result<()> {
    if registrations.is_empty() {
        return Ok(());
    }
    let mut resources: Vec<_> = registrations.iter().map(|shared| shared.resource).collect();
    // SAFETY: the registrations are alive, and the count is the array's.
    stream.device().call(doing, || unsafe {
        call(resources.len() as u32, resources.as_mut_ptr(), stream.handle())
    })
}
