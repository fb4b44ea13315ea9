//! The second process of this program, which compiles the window's slowest shaders.

use std::io::{stdin, stdout};
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use voxcarve_gl::{Gl, GlInfo, HeadlessContext};
use voxcarve_raycast::Compiler;

/// The hidden command of the program that calls [`serve_compiler`].
pub const COMPILER_COMMAND: &str = "compile-shaders";

/// `None` where it would gain nothing, or cannot be started. The window then compiles for itself.
pub(super) fn start(gl: &Gl) -> Option<Arc<Compiler>> {
    // Mesa leaves most of its compiling until a program first runs.
    if !GlInfo::query(gl).ok()?.vendor.contains("NVIDIA") {
        return None;
    }
    let started = std::env::current_exe()
        .and_then(|program| Compiler::start(Command::new(program).arg(COMPILER_COMMAND)));
    started.inspect_err(|error| log::warn!("no shader compiler: {error}")).ok().map(Arc::new)
}

/// Compiles what comes on standard input until that ends.
pub fn serve_compiler() -> Result<()> {
    let context = HeadlessContext::new()?;
    Ok(voxcarve_raycast::serve_compiler(context.gl(), stdin().lock(), stdout().lock())?)
}
