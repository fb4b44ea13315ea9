//! Safe sharing of OpenGL textures and buffers with CUDA.
//!
//! Only the NVIDIA driver is needed, and it is loaded at run time. Every call makes its device's
//! primary context current and puts the caller's back, so a host's own CUDA code is not disturbed.
//!
//! | GL object | Register once | Lend for each frame |
//! | --- | --- | --- |
//! | 3D texture | [`SharedTexture`] | [`Mapped`] |
//! | 2D texture, framebuffer's colour | [`SharedImage`] | [`Mapping`] |
//! | Buffer | [`SharedBuffer`] | [`Mapping`] |

#![expect(unsafe_code, reason = "every CUDA driver call is unsafe")]

mod array;
mod buffer;
mod device;
mod error;
mod gl_entry_points;
mod gl_image;
mod mapping;
mod module;
mod registration;
mod shareable;
mod shared;
mod stream;
mod timer;

pub use array::{Array3d, Surface};
pub use buffer::DeviceBuffer;
pub use device::{Current, Device};
pub use error::CudaError;
pub use gl_image::{GlImage, PixelFormat};
pub use mapping::{Filter, Handle, Mapping};
pub use module::{Argument, Kernel, Module};
pub use registration::Access;
pub use shareable::{Shareable, SharedBuffer, SharedImage};
pub use shared::{Mapped, SharedTexture};
pub use stream::Stream;
pub use timer::Timer;

type Result<T> = std::result::Result<T, CudaError>;
