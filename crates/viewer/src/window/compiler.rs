//! The thread that compiles the window's slowest shaders, and its GL context.

#![expect(unsafe_code, reason = "loads GL's functions")]

use std::sync::Arc;

use anyhow::Result;
use glutin::context::{NotCurrentContext, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use voxcarve_raycast::{Compiler, CompilerQueue};

use super::context::GlWindow;
use crate::settings::Settings;

/// `None` if it cannot be started. The window then compiles for itself.
pub(super) fn start(window: &GlWindow, settings: &Settings) -> Option<Arc<Compiler>> {
    let started = window.sharing_context().and_then(|context| {
        Ok(Compiler::start(move |queue| {
            if let Err(error) = serve(context, queue) {
                log::warn!("shaders cannot be compiled in the background: {error}");
            }
        })?)
    });
    let compiler = started.inspect_err(|error| log::warn!("no shader compiler: {error}")).ok()?;
    compiler.expect_first_picture(&window.gl, settings.occlusion || settings.shadows);
    Some(Arc::new(compiler))
}

fn serve(context: NotCurrentContext, queue: &CompilerQueue) -> Result<()> {
    let display = context.display();
    let context = make_current_surfaceless(context)?;
    // SAFETY: the context is current.
    let gl =
        unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) };
    queue.serve(&Arc::new(gl));
    Ok(context.make_not_current_in_place()?)
}

/// glutin offers this on each platform's context, but not on the enum that wraps them.
fn make_current_surfaceless(context: NotCurrentContext) -> Result<PossiblyCurrentContext> {
    Ok(match context {
        #[cfg(not(target_os = "macos"))]
        NotCurrentContext::Egl(it) => PossiblyCurrentContext::Egl(it.make_current_surfaceless()?),
        #[cfg(all(unix, not(target_os = "macos")))]
        NotCurrentContext::Glx(it) => PossiblyCurrentContext::Glx(it.make_current_surfaceless()?),
        #[cfg(windows)]
        NotCurrentContext::Wgl(it) => PossiblyCurrentContext::Wgl(it.make_current_surfaceless()?),
        #[cfg(target_os = "macos")]
        NotCurrentContext::Cgl(it) => PossiblyCurrentContext::Cgl(it.make_current_surfaceless()?),
    })
}
