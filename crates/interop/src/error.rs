use cudarc::driver::sys::CUresult;

use crate::PixelFormat;

/// Why CUDA could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CudaError {
    /// libcuda is missing.
    #[error("no NVIDIA driver is installed")]
    NoDriver,
    /// The driver predates CUDA 11.8.
    #[error("the NVIDIA driver offers CUDA {}.{}, but 11.8 (driver 520) is needed", .0 / 1000, .0 % 1000 / 10)]
    OldDriver(i32),
    /// The driver runs no GPU.
    #[error("the NVIDIA driver finds no GPU")]
    NoDevice,
    /// The current GL context, if there is one, is not on a GPU that CUDA can use.
    #[error("OpenGL is not running on a GPU that CUDA can share with")]
    GlOnAnotherGpu,
    /// An allocation failed.
    #[error("out of GPU memory while {0}")]
    OutOfMemory(String),
    /// A copy would pass the end of its buffer or array.
    #[error("a copy does not fit its GPU buffer or array")]
    OutOfBounds,
    /// The name is not that of the GL object that was asked for.
    #[error("{name} is not the name of a {kind} in the current OpenGL context")]
    #[non_exhaustive]
    NoSuchObject {
        /// What was asked for.
        kind: &'static str,
        /// The GL name.
        name: u32,
    },
    /// Framebuffer 0 belongs to the window system.
    #[error("a window's own framebuffer cannot be shared; blit it to one with a texture")]
    BackBuffer,
    /// The internal format is no [`PixelFormat`].
    #[error(
        "the internal format {0:#06x} cannot be shared; use a sized R, RG or RGBA format of 8 or 16 \
         bits, or of floats"
    )]
    UnsupportedFormat(u32),
    /// The image's pixels are not what the kernel takes them for.
    #[error("the kernel expects {expected:?} pixels, but the image has {found:?}")]
    FormatMismatch {
        /// The kernel's format.
        expected: PixelFormat,
        /// The image's format.
        found: PixelFormat,
    },
    /// The GL object of this name is no longer the one that was registered.
    #[error(
        "GL object {0} was resized or deleted, or its context is not current; register it again"
    )]
    Changed(u32),
    /// A surface needs [`Access::ReadWrite`](crate::Access::ReadWrite).
    #[error("the image was registered for reading only, so it has no surface")]
    ReadOnly,
    /// The texture or buffer was not given to the mapping.
    #[error("the texture or buffer is not part of this mapping")]
    NotMapped,
    /// Any other failure of a driver call.
    #[error("{name} while {doing}")]
    #[non_exhaustive]
    Call {
        /// The driver's name for the error.
        name: String,
        /// What was being done.
        doing: &'static str,
    },
    /// The libcuda that was found is a CUDA toolkit's stub, which is for linking only.
    #[error(
        "a CUDA toolkit's stub library was loaded in place of the NVIDIA driver (CUDA error 34); \
         take its `stubs` folder out of LD_LIBRARY_PATH and /etc/ld.so.conf.d"
    )]
    StubLibrary,
}

/// Turns a driver's status into a result.
pub(crate) trait Status {
    fn while_(self, doing: &'static str) -> crate::Result<()>;
}

impl Status for CUresult {
    fn while_(self, doing: &'static str) -> crate::Result<()> {
        match self {
            Self::CUDA_SUCCESS => Ok(()),
            Self::CUDA_ERROR_NO_DEVICE => Err(CudaError::NoDevice),
            Self::CUDA_ERROR_STUB_LIBRARY => Err(CudaError::StubLibrary),
            Self::CUDA_ERROR_OUT_OF_MEMORY => Err(CudaError::OutOfMemory(doing.to_owned())),
            other => {
                let error = cudarc::driver::DriverError(other);
                let name = error.error_name().map_or_else(
                    |_| format!("CUDA error {}", other as u32),
                    |name| name.to_string_lossy().into_owned(),
                );
                Err(CudaError::Call { name, doing })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stub_library_is_named_with_its_remedy() {
        let error = CUresult::CUDA_ERROR_STUB_LIBRARY.while_("starting").unwrap_err();
        assert_eq!(error, CudaError::StubLibrary);
        assert!(error.to_string().contains("LD_LIBRARY_PATH"));
    }
}
