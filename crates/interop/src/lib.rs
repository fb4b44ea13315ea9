//! Safe sharing of OpenGL textures and buffers with CUDA.
//!
//! Only the NVIDIA driver is needed, and it is loaded at run time. Every call makes its device's
//! primary context current and puts the caller's back, so a host's own CUDA code is not disturbed.
//!
//! | GL object | Register once | For each frame |
//! | --- | --- | --- |
//! | 3D texture | [`SharedVolume`] | [`Mapping::volume`] |
//! | 2D texture, framebuffer's colour | [`SharedImage`] | [`Mapping::texture`], [`Mapping::surface`] |
//! | Buffer | [`SharedBuffer`] | [`Mapping::pointer`] |

#![expect(unsafe_code, reason = "every CUDA driver call is unsafe")]

mod array;
mod buffer;
mod device;
mod error;
mod event;
mod gl_entry_points;
mod gl_image;
mod mapping;
mod module;
mod registration;
mod shareable;
mod stream;
mod surface;
mod timer;

pub use buffer::DeviceBuffer;
pub use device::Device;
pub use error::CudaError;
pub use gl_image::{GlImage, PixelFormat};
pub use mapping::{Filter, Handle, Mapping};
pub use module::{Argument, Kernel, Module};
pub use registration::Access;
pub use shareable::{Shareable, SharedBuffer, SharedImage, SharedVolume};
pub use stream::Stream;
pub use surface::Surface;

// For the other Voxcarve crates. What is hidden may change in any release.
#[doc(hidden)]
pub use {array::Array3d, device::ContextGuard, timer::Timer};

type Result<T> = std::result::Result<T, CudaError>;
