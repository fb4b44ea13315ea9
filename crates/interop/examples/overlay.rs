//! The framebuffer example as a library, for a host in another language. In Python with VTK:
//!
//! ```python
//! window.Render()
//! ctypes.CDLL("liboverlay.so").draw_overlay(window.GetDisplayFramebuffer().GetFBOIndex())
//! ```

#![allow(unsafe_code, reason = "the example exports a C function")]

#[allow(dead_code, missing_docs, reason = "only its drawing is used")]
#[path = "framebuffer.rs"]
mod framebuffer;

use voxcarve_gl::HostContext;

/// Draws into a framebuffer of the current context. Returns 0, or prints why not and returns 1.
#[unsafe(no_mangle)]
pub extern "C" fn draw_overlay(framebuffer: u32) -> i32 {
    let draw = || framebuffer::draw_negative(HostContext::current()?.gl(), framebuffer);
    match draw() {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("error: {error:#}");
            1
        }
    }
}
