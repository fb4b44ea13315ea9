//! The second process of this program, which compiles the window's slowest shaders.

use std::io::{stdin, stdout};
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use voxcarve_gl::{Gl, GlInfo, HeadlessContext, is_debug_output_wanted};
use voxcarve_raycast::Compiler;

use super::with_hidden_window;
use crate::settings::Settings;

/// The hidden command of the program that calls [`serve_compiler`].
pub const COMPILER_COMMAND: &str = "compile-shaders";

/// `None` where it would gain nothing, or cannot be started. The window then compiles for itself.
pub(super) fn start(gl: &Gl, settings: &Settings) -> Option<Arc<Compiler>> {
    // Mesa leaves most of its compiling until a program first runs.
    if !GlInfo::query(gl).ok()?.vendor.contains("NVIDIA") {
        return None;
    }
    // Logging asks for a debug context, whose programs are not those of another.
    let flags = is_debug_output_wanted().then_some("--verbose");
    let started = std::env::current_exe().and_then(|program| {
        Compiler::start(Command::new(program).arg(COMPILER_COMMAND).args(flags))
    });
    let compiler = started.inspect_err(|error| log::warn!("no shader compiler: {error}")).ok()?;
    compiler.expect_first_picture(settings.occlusion || settings.shadows);
    Some(Arc::new(compiler))
}

/// Compiles what comes on standard input until that ends. A driver takes only the binaries of a
/// context like its own, so where there is a display the context is made as the window's is.
pub fn serve_compiler() -> Result<()> {
    let serve =
        |gl: &Gl| Ok(voxcarve_raycast::serve_compiler(gl, stdin().lock(), stdout().lock())?);
    with_hidden_window(serve).unwrap_or_else(|| serve(HeadlessContext::new()?.gl()))
}
