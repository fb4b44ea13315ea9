//! GL's error flags stay set until someone reads them, whoever caused them.

use std::sync::atomic::{AtomicUsize, Ordering};

use glow::HasContext;

use crate::GlError;

/// A lost context reports errors without end.
const MAX_FLAGS: usize = 8;

fn take_flags(gl: &glow::Context) -> Vec<u32> {
    // SAFETY: takes no arguments.
    let flags = std::iter::repeat_with(|| unsafe { gl.get_error() });
    flags.take(MAX_FLAGS).take_while(|&code| code != glow::NO_ERROR).collect()
}

/// Clears and logs the flags that earlier calls left set. Call it before work that ends with
/// [`check_errors`], which would otherwise blame them on that work.
pub fn clear_stale_errors(gl: &glow::Context) {
    const MAX_LOGGED: usize = 10;
    static LOGGED: AtomicUsize = AtomicUsize::new(0);
    for code in take_flags(gl) {
        if LOGGED.fetch_add(1, Ordering::Relaxed) < MAX_LOGGED {
            log::warn!("an earlier OpenGL call left the error {code:#06x} unread");
        }
    }
}

/// Clears GL's error flags and reports the first, as having happened while `doing` something.
pub fn check_errors(gl: &glow::Context, doing: &str) -> Result<(), GlError> {
    match take_flags(gl).first() {
        None => Ok(()),
        Some(&glow::OUT_OF_MEMORY) => Err(GlError::OutOfMemory(doing.to_owned())),
        Some(&code) => Err(GlError::Call { code, doing: doing.to_owned() }),
    }
}
