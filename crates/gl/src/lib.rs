//! OpenGL contexts and volume textures for Voxcarve.
//!
//! Use and drop everything here where its context is current. Elsewhere a texture refuses each call,
//! and dropping it deletes nothing, so its memory stays until the context is destroyed.

#![expect(unsafe_code, reason = "every GL call is unsafe")]

mod context_id;
mod debug_output;
mod error;
mod error_flags;
#[cfg(feature = "headless")]
mod headless;
mod home_context;
mod host;
mod info;
mod program;
mod sampler;
mod texture3d;
mod transfer_state;
mod volume_texture;
mod work_texture;

pub use error::GlError;
pub use glow;
#[cfg(feature = "headless")]
pub use headless::HeadlessContext;
pub use host::HostContext;
pub use info::GlInfo;
pub use texture3d::{Texture3d, TextureFormat};
pub use volume_texture::VolumeTexture;

// For the other Voxcarve crates. What is hidden may change in any release.
#[doc(hidden)]
pub use {
    context_id::ContextId,
    debug_output::{is_debug_output_wanted, log_debug_output},
    error_flags::{check_errors, clear_stale_errors},
    info::{finish, flush},
    program::{ComputeProgram, LinkedProgram, Pass, Uniform},
    sampler::Sampler,
    work_texture::{ImageFormat, Texture2d, WorkTexture},
};

/// The functions of a GL context, shared by everything that lives in it.
pub type Gl = std::sync::Arc<glow::Context>;
