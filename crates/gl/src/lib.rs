//! OpenGL contexts and volume textures for Voxcarve.
//!
//! Everything here must be used, and dropped, on the thread where its context is current.

#![expect(unsafe_code, reason = "every GL call is unsafe")]

mod context_id;
mod error;
#[cfg(feature = "headless")]
mod headless;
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
    info::{check_errors, finish},
    program::{ComputeProgram, Pass, Uniform},
    sampler::Sampler,
    work_texture::{ImageFormat, Texture2d, WorkTexture},
};

/// The functions of a GL context, shared by everything that lives in it.
pub type Gl = std::sync::Arc<glow::Context>;
