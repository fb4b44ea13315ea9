use glow::HasContext;

use crate::GlError;

/// What the current context runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GlInfo {
    /// `GL_VENDOR`.
    pub vendor: String,
    /// `GL_RENDERER`.
    pub renderer: String,
    /// `GL_VERSION`.
    pub version: String,
    /// `GL_MAX_3D_TEXTURE_SIZE`.
    pub max_texture_edge: usize,
}

impl GlInfo {
    /// Describes the current context, and fails if there is none or it is older than 4.3.
    pub fn query(gl: &glow::Context) -> Result<Self, GlError> {
        let max_texture_edge = max_texture_edge(gl)?;
        let names = [glow::VENDOR, glow::RENDERER, glow::VERSION];
        // SAFETY: a context is current, so these strings exist.
        let [vendor, renderer, version] =
            names.map(|name| unsafe { gl.get_parameter_string(name) });
        if gl.version().is_embedded || (gl.version().major, gl.version().minor) < (4, 3) {
            return Err(GlError::TooOld { renderer, version });
        }
        Ok(Self { vendor, renderer, version, max_texture_edge })
    }
}

/// Doubles as the test for a current context: with none, a query leaves its result at 0.
pub(crate) fn max_texture_edge(gl: &glow::Context) -> Result<usize, GlError> {
    // SAFETY: reads one integer.
    match unsafe { gl.get_parameter_i32(glow::MAX_3D_TEXTURE_SIZE) } {
        ..=0 => Err(GlError::NoCurrentContext),
        edge => Ok(edge as usize),
    }
}

/// Has GL start on all that it was told, without waiting.
pub fn flush(gl: &glow::Context) {
    // SAFETY: takes no arguments.
    unsafe { gl.flush() }
}

/// Waits until GL has done all that it was told.
pub fn finish(gl: &glow::Context) {
    // SAFETY: takes no arguments.
    unsafe { gl.finish() }
}
