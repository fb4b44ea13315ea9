//! A context with no window to see: through EGL, or on Windows through WGL.

#[cfg(not(windows))]
mod egl;
#[cfg(windows)]
mod wgl;

use std::sync::Arc;

use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;

#[cfg(not(windows))]
use self::egl as platform;
#[cfg(windows)]
use self::wgl as platform;
use crate::{ContextId, Gl, GlError, GlInfo, is_debug_output_wanted, log_debug_output};

/// A GL 4.3 context that needs no display, current on the thread that made it.
///
/// Drop it after everything that lives in it.
pub struct HeadlessContext {
    gl: Gl,
    current: platform::Current,
    id: Option<ContextId>,
}

impl HeadlessContext {
    /// Uses the first EGL device that works: NVIDIA's, then other GPUs, then software. On Windows
    /// it uses the GPU that the system gives a hidden window.
    pub fn new() -> Result<Self, GlError> {
        platform::open(Self::load)
    }

    fn load(current: platform::Current) -> Result<Self, GlError> {
        let display = current.context.display();
        // SAFETY: the context is current.
        let gl = unsafe {
            glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))
        };
        let headless = Self { gl: Arc::new(gl), current, id: ContextId::current() };
        GlInfo::query(&headless.gl)?;
        log_debug_output(&headless.gl);
        Ok(headless)
    }

    /// The context's functions.
    pub fn gl(&self) -> &Gl {
        &self.gl
    }
}

impl Drop for HeadlessContext {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            id.mark_destroyed();
        }
        // EGL keeps a context that is still current, with all of its memory.
        let _ = self.current.context.make_not_current_in_place();
    }
}

fn context_attributes() -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 3))))
        .with_profile(GlProfile::Core)
        .with_debug(is_debug_output_wanted())
}

fn creation_error(cause: impl ToString) -> GlError {
    GlError::ContextCreation(cause.to_string())
}
