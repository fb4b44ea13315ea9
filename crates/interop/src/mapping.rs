use std::cell::{OnceCell, RefCell};
use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUaddress_mode, CUfilter_mode};

use crate::registration::{MappedResources, Registration};
use crate::{
    Access, Argument, CudaError, PixelFormat, Result, Shareable, SharedBuffer, SharedImage,
    SharedVolume, Stream, Surface,
};

/// Textures and buffers that are mapped for CUDA. GL must not touch them until this is dropped, which also
/// happens on a panic. Kernels on the stream see GL's earlier work, and GL then sees theirs.
///
/// ```no_run
/// use voxcarve_interop::*;
///
/// fn draw(stream: &Stream, kernel: &Kernel, from: &SharedImage, to: &SharedImage) -> Result<(), CudaError> {
///     let mapping = Mapping::new(stream, &[from, to])?;
///     let source = mapping.texture(from, PixelFormat::Rgba16F, Filter::Linear)?;
///     let target = mapping.surface(to, PixelFormat::Rgba8)?;
///     let size = to.image().size();
///     let blocks = [size[0].div_ceil(16), size[1].div_ceil(16), 1];
///     // SAFETY: the kernel takes these arguments, and checks its bounds.
///     unsafe { kernel.launch(stream, blocks, [16, 16, 1], &[&source, &target, &size]) }?;
///     mapping.unmap()
/// }
/// ```
///
/// A handle cannot outlive its mapping:
///
/// ```compile_fail,E0505
/// # use voxcarve_interop::*;
/// fn stale(mapping: Mapping, image: &SharedImage) -> u64 {
///     let surface = mapping.surface(image, PixelFormat::Rgba8).unwrap();
///     drop(mapping);
///     surface.raw()
/// }
/// ```
#[derive(Debug)]
pub struct Mapping {
    // Fields drop in order, and the resources must be unmapped last.
    /// One for each registration, made when it is first asked for.
    surfaces: Vec<OnceCell<Surface>>,
    textures: RefCell<Vec<TextureObject>>,
    resources: MappedResources,
}

/// How a texture object samples between pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of the nearest four.
    Linear,
}

/// A kernel argument that is valid while its [`Mapping`] lasts.
#[derive(Clone, Copy, Debug)]
pub struct Handle<'mapping>(u64, PhantomData<&'mapping Mapping>);

impl Handle<'_> {
    /// The bare number, for a table of handles in GPU memory.
    pub fn raw(self) -> u64 {
        self.0
    }
}

impl Argument for Handle<'_> {
    fn bytes(&self) -> &[u8] {
        self.0.bytes()
    }
}

impl Mapping {
    /// Maps everything in one call, which costs about the same as mapping one thing.
    pub fn new(stream: &Stream, shared: &[&dyn Shareable]) -> Result<Self> {
        let registrations = shared.iter().map(|shared| shared.checked()).collect::<Result<_>>()?;
        let resources = MappedResources::new(stream, registrations)?;
        let surfaces = shared.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { surfaces, textures: RefCell::default(), resources })
    }

    /// A `cudaTextureObject_t` for an image that must have this format. Its coordinates run from 0
    /// to 1 and are clamped to the edge; it gives floats, from 0 to 1 for 8- and 16-bit integers.
    pub fn texture(
        &self,
        shared: &SharedImage,
        format: PixelFormat,
        filter: Filter,
    ) -> Result<Handle<'_>> {
        shared.image().expect_format(format)?;
        let array = self.mapped(&shared.registration)?.mapped_array()?;
        let mut handle = 0;
        // SAFETY: zeros are valid descriptions, and the array is mapped for longer than the object lives.
        self.resources.stream.device().call("creating a texture object", || unsafe {
            let mut resource: sys::CUDA_RESOURCE_DESC = std::mem::zeroed();
            resource.res.array.hArray = array;
            let sampling = sys::CUDA_TEXTURE_DESC {
                addressMode: [CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP; 3],
                filterMode: match filter {
                    Filter::Nearest => CUfilter_mode::CU_TR_FILTER_MODE_POINT,
                    Filter::Linear => CUfilter_mode::CU_TR_FILTER_MODE_LINEAR,
                },
                flags: sys::CU_TRSF_NORMALIZED_COORDINATES,
                ..std::mem::zeroed()
            };
            sys::cuTexObjectCreate(&mut handle, &resource, &sampling, std::ptr::null())
        })?;
        self.textures
            .borrow_mut()
            .push(TextureObject { stream: self.resources.stream.clone(), handle });
        Ok(Handle(handle, PhantomData))
    }

    /// A `cudaSurfaceObject_t` for an image that must have this format. Its x coordinate is in
    /// bytes, and it converts nothing.
    pub fn surface(&self, shared: &SharedImage, format: PixelFormat) -> Result<Handle<'_>> {
        shared.image().expect_format(format)?;
        if shared.access == Access::Read {
            return Err(CudaError::ReadOnly);
        }
        Ok(Handle(self.surface_of(&shared.registration)?.raw(), PhantomData))
    }

    /// The surface through which a 3D texture's texels are read and written.
    pub fn volume(&self, shared: &SharedVolume) -> Result<&Surface> {
        self.surface_of(&shared.0)
    }

    /// A device pointer to a buffer's bytes.
    pub fn pointer(&self, shared: &SharedBuffer) -> Result<Handle<'_>> {
        Ok(Handle(self.mapped(&shared.registration)?.mapped_address()?, PhantomData))
    }

    /// Gives everything back to GL, and reports a failure that dropping would hide.
    pub fn unmap(mut self) -> Result<()> {
        self.surfaces.clear();
        self.textures.take();
        self.resources.unmap()
    }

    fn index_of(&self, registration: &Arc<Registration>) -> Result<usize> {
        let mut mapped = self.resources.registrations.iter();
        mapped.position(|it| Arc::ptr_eq(it, registration)).ok_or(CudaError::NotMapped)
    }

    fn mapped<'a>(&self, registration: &'a Arc<Registration>) -> Result<&'a Registration> {
        self.index_of(registration).map(|_| &**registration)
    }

    fn surface_of(&self, registration: &Arc<Registration>) -> Result<&Surface> {
        let cell = &self.surfaces[self.index_of(registration)?];
        if let Some(surface) = cell.get() {
            return Ok(surface);
        }
        // SAFETY: surfaces are dropped before the unmap.
        let surface =
            unsafe { Surface::of_array(&self.resources.stream, registration.mapped_array()?) }?;
        Ok(cell.get_or_init(|| surface))
    }
}

#[derive(Debug)]
struct TextureObject {
    stream: Stream,
    handle: sys::CUtexObject,
}

impl Drop for TextureObject {
    fn drop(&mut self) {
        // A queued kernel may still need the handle.
        let _ = self.stream.synchronize();
        // SAFETY: this value owns the texture object.
        let destroy = || unsafe { sys::cuTexObjectDestroy(self.handle) };
        let _ = self.stream.device().call("destroying a texture object", destroy);
    }
}
