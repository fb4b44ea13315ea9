//! Asks the window system which context is current, which GL itself cannot say.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use libloading::Library;

use crate::GlError;

/// A window system's library, and the two functions that are needed from it.
struct Names {
    library: &'static str,
    current_context: &'static str,
    function: &'static str,
}

#[cfg(not(windows))]
const WINDOW_SYSTEMS: &[Names] = &[
    Names {
        library: "libEGL.so.1",
        current_context: "eglGetCurrentContext",
        function: "eglGetProcAddress",
    },
    Names {
        library: "libGL.so.1",
        current_context: "glXGetCurrentContext",
        function: "glXGetProcAddressARB",
    },
];
#[cfg(windows)]
const WINDOW_SYSTEMS: &[Names] = &[Names {
    library: "opengl32.dll",
    current_context: "wglGetCurrentContext",
    function: "wglGetProcAddress",
}];

#[derive(Debug)]
struct WindowSystem {
    library: Library,
    current_context: unsafe extern "system" fn() -> *mut c_void,
    function: unsafe extern "system" fn(*const c_char) -> *const c_void,
}

static INSTALLED: LazyLock<Vec<WindowSystem>> =
    LazyLock::new(|| WINDOW_SYSTEMS.iter().flat_map(WindowSystem::load).collect());

impl WindowSystem {
    fn load(names: &Names) -> Result<Self, libloading::Error> {
        // SAFETY: these are the system's libraries and the documented types of their functions,
        // and the library is kept beside them.
        unsafe {
            let library = Library::new(names.library)?;
            let current_context = *library.get(names.current_context)?;
            let function = *library.get(names.function)?;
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

/// For each address, how many of our own contexts have been destroyed there.
fn destroyed_counts() -> MutexGuard<'static, BTreeMap<usize, u64>> {
    static COUNTS: Mutex<BTreeMap<usize, u64>> = Mutex::new(BTreeMap::new());
    COUNTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn generation_at(address: usize) -> u64 {
    destroyed_counts().get(&address).copied().unwrap_or(0)
}

/// Tells one EGL, GLX or WGL context from another.
#[derive(Clone, Copy, Debug)]
pub struct ContextId {
    system: &'static WindowSystem,
    address: usize,
    /// A new context often gets the address of one that was destroyed.
    generation: u64,
}

impl ContextId {
    /// The context that is current on this thread, if one is.
    pub fn current() -> Option<Self> {
        INSTALLED.iter().find_map(|system| match system.context() {
            0 => None,
            address => Some(Self { system, address, generation: generation_at(address) }),
        })
    }

    /// Fails unless this context is current. In another, the same name is another texture.
    pub fn check_current(&self) -> Result<(), GlError> {
        if self.system.context() == self.address && generation_at(self.address) == self.generation {
            return Ok(());
        }
        Err(Self::current().map_or(GlError::NoCurrentContext, |_| GlError::OtherContext))
    }

    /// Says that the context is about to be destroyed, so that no later one is taken for it.
    pub fn mark_destroyed(&self) {
        destroyed_counts().insert(self.address, self.generation + 1);
    }

    pub(crate) fn address_of(&self, function: &CStr) -> *const c_void {
        self.system.address_of(function)
    }
}
