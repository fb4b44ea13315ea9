//! Asks the window system which context is current, which GL itself cannot say.

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

use libloading::Library;

use crate::GlError;

/// Each window system's library, and its functions for the current context and for a GL function.
#[cfg(not(windows))]
const WINDOW_SYSTEMS: &[[&str; 3]] = &[
    ["libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"],
    ["libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"],
];
#[cfg(windows)]
const WINDOW_SYSTEMS: &[[&str; 3]] =
    &[["opengl32.dll", "wglGetCurrentContext", "wglGetProcAddress"]];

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

/// Tells one EGL, GLX or WGL context from another.
#[derive(Clone, Copy, Debug)]
pub struct ContextId {
    system: &'static WindowSystem,
    address: usize,
}

impl ContextId {
    /// The context that is current on this thread, if one is.
    pub fn current() -> Option<Self> {
        let mut ids = INSTALLED.iter().map(|system| Self { system, address: system.context() });
        ids.find(|id| id.address != 0)
    }

    /// Fails unless this context is current. In another, the same name is another texture.
    pub fn check_current(&self) -> Result<(), GlError> {
        if self.system.context() == self.address {
            return Ok(());
        }
        Err(Self::current().map_or(GlError::NoCurrentContext, |_| GlError::OtherContext))
    }

    pub(crate) fn address_of(&self, function: &CStr) -> *const c_void {
        self.system.address_of(function)
    }
}
