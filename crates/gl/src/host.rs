//! Borrows the GL context of a host that cannot hand over its functions, as in C or Python.

use std::sync::Arc;

use glow::HasContext;

use crate::{ContextId, Gl, GlError, GlInfo};

/// The only parts of GL 4.3 that the editor uses. An older context may offer them as extensions.
const NEEDED_EXTENSIONS: [&str; 3] =
    ["GL_ARB_copy_image", "GL_ARB_texture_storage", "GL_KHR_debug"];

/// An EGL, GLX or WGL context that someone else made and keeps.
///
/// ```
/// use voxcarve_gl::{GlError, HostContext};
///
/// assert_eq!(HostContext::current().err(), Some(GlError::NoCurrentContext));
/// ```
#[derive(Clone, Debug)]
pub struct HostContext {
    gl: Gl,
    id: ContextId,
}

impl HostContext {
    /// Loads the functions of the context that is current on this thread.
    pub fn current() -> Result<Self, GlError> {
        let id = ContextId::current().ok_or(GlError::NoCurrentContext)?;
        // SAFETY: a context is current, and its window system supplies the addresses.
        let gl = unsafe { glow::Context::from_loader_function_cstr(|name| id.address_of(name)) };
        // VTK asks for 3.2, and NVIDIA's driver then reports no more than that.
        let has = |extension: &&str| gl.supported_extensions().contains(*extension);
        if !NEEDED_EXTENSIONS.iter().all(has) {
            // This fails if the context is older than 4.3.
            GlInfo::query(&gl)?;
        }
        Ok(Self { gl: Arc::new(gl), id })
    }

    /// The context's functions.
    pub fn gl(&self) -> &Gl {
        &self.gl
    }

    /// Fails unless this context is current. In another, the same name is another texture.
    pub fn check_current(&self) -> Result<(), GlError> {
        self.id.check_current()
    }
}
