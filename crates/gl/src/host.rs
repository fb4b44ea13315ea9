//! Borrows the GL context of a host that cannot hand over its functions, as in C or Python.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, LazyLock};

use glow::HasContext;
use libloading::Library;

use crate::{Gl, GlError, GlInfo};

/// Each window system's library, and its functions for the current context and for a GL function.
#[cfg(not(windows))]
const WINDOW_SYSTEMS: &[[&str; 3]] = &[
    ["libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"],
    ["libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"],
];
#[cfg(windows)]
const WINDOW_SYSTEMS: &[[&str; 3]] =
    &[["opengl32.dll", "wglGetCurrentContext", "wglGetProcAddress"]];

/// All that the editor uses of GL 4.3, which an older context may offer too.
const NEEDED_EXTENSIONS: [&str; 3] =
    ["GL_ARB_copy_image", "GL_ARB_texture_storage", "GL_KHR_debug"];

#[derive(Debug)]
struct WindowSystem {
    library: Library,
    current_context: unsafe extern "system" fn() -> *mut c_void,
    function: unsafe extern "system" fn(*const c_char) -> *const c_void,
}

static INSTALLED: LazyLock<Vec<WindowSystem>> =
    LazyLock::new(|| WINDOW_SYSTEMS.iter().flat_map(WindowSystem::load).collect());

impl WindowSystem {
    fn load(&[file, current_context, function]: &[&str; 3]) -> Result<Self, libloading::Error> {
        // SAFETY: these are the system's libraries and the documented types of their functions,
        // and the library is kept beside them.
        unsafe {
            let library = Library::new(file)?;
            let (current_context, function) =
                (*library.get(current_context)?, *library.get(function)?);
            Ok(Self { library, current_context, function })
        }
    }

    fn context(&self) -> usize {
        // SAFETY: takes no arguments.
        unsafe { (self.current_context)() }.addr()
    }

    fn address_of(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name ends in a zero byte, and the address is only passed on.
        unsafe {
            match (self.function)(name.as_ptr()) {
                // WGL leaves the functions of GL 1.1 to the library's own exports.
                none if none.is_null() => self.library.get(name).map_or(none, |export| *export),
                address => address,
            }
        }
    }
}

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
    system: &'static WindowSystem,
    context: usize,
}

impl HostContext {
    /// Loads the functions of the context that is current on this thread.
    pub fn current() -> Result<Self, GlError> {
        let system = INSTALLED.iter().find(|system| system.context() != 0);
        let system = system.ok_or(GlError::NoCurrentContext)?;
        // SAFETY: a context is current, and its window system supplies the addresses.
        let gl =
            unsafe { glow::Context::from_loader_function_cstr(|name| system.address_of(name)) };
        // VTK asks for 3.2, and NVIDIA's driver then reports no more than that.
        let has = |extension: &&str| gl.supported_extensions().contains(*extension);
        if !NEEDED_EXTENSIONS.iter().all(has) {
            GlInfo::query(&gl)?;
        }
        Ok(Self { gl: Arc::new(gl), system, context: system.context() })
    }

    /// The context's functions.
    pub fn gl(&self) -> &Gl {
        &self.gl
    }

    /// Fails unless this context is current. In another, the same name is another texture.
    pub fn check_current(&self) -> Result<(), GlError> {
        if self.system.context() == self.context {
            Ok(())
        } else if INSTALLED.iter().any(|system| system.context() != 0) {
            Err(GlError::OtherContext)
        } else {
            Err(GlError::NoCurrentContext)
        }
    }
}
