use std::sync::Arc;

use crate::registration::{Loan, Registration};
use crate::{Access, Device, Result, Stream, Surface};

/// A GL 3D texture that is registered with CUDA, for kernels to read and write through a surface.
///
/// Register, map and drop it where its GL context is current, and drop it before the texture is
/// re-specified or deleted.
#[derive(Debug)]
pub struct SharedTexture(Arc<Registration>);

impl SharedTexture {
    /// Registers a `GL_TEXTURE_3D` by name. CUDA refuses SNORM formats.
    pub fn register_3d(device: &'static Device, name: u32) -> Result<Self> {
        Registration::image(device, name, glow::TEXTURE_3D, Access::ReadWrite).map(Self)
    }
}

/// 3D textures lent to CUDA. GL must not touch them until this is dropped, which also happens on a
/// panic. GL work from before the map is seen by kernels, and theirs by GL after the unmap.
#[derive(Debug)]
pub struct Mapped {
    // Fields drop in order, and the loan must end last.
    surfaces: Vec<Surface>,
    loan: Loan,
}

impl Mapped {
    /// Maps textures in one call, which costs about the same as mapping one.
    pub fn new<'a>(
        stream: &Stream,
        textures: impl IntoIterator<Item = &'a SharedTexture>,
    ) -> Result<Self> {
        let loan =
            Loan::new(stream, textures.into_iter().map(|texture| texture.0.clone()).collect())?;
        let surfaces = loan.registrations.iter().map(|registration| {
            // SAFETY: surfaces are dropped before the unmap.
            unsafe { Surface::of_array(stream, registration.mapped_array()?) }
        });
        Ok(Self { surfaces: surfaces.collect::<Result<_>>()?, loan })
    }

    /// A surface for each texture, in the order given.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    /// Gives the textures back to GL, and reports a failure that dropping would hide.
    pub fn unmap(mut self) -> Result<()> {
        self.surfaces.clear();
        self.loan.end()
    }
}
