//! Turns errors and panics into a status and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use voxcarve_edit::Error;
use voxcarve_gl::GlError;
use voxcarve_interop::CudaError;
use voxcarve_volume::NoThreads;

/// How a call ended. Take any status but OK for a failure, since later versions may add causes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It worked.
    Ok = 0,
    /// A pointer is NULL, or a number, a size or a box is out of range.
    InvalidArgument = 1,
    /// The JSON is malformed, or the edit does not suit the volume.
    InvalidEdit = 2,
    /// The call does not suit the editor's state, such as an update with no begin.
    WrongState = 3,
    /// The texture's GL context is not current, or is too old.
    NoContext = 4,
    /// The name is no texture; it may have been deleted.
    NoSuchTexture = 5,
    /// The texture is not a GL_TEXTURE_3D with storage.
    WrongTarget = 6,
    /// The texture's format cannot be edited.
    UnsupportedFormat = 7,
    /// The texture was given another size or format. Destroy the editor and attach again.
    TextureChanged = 8,
    /// CUDA is needed, but there is no driver or GPU for it, or the editor runs on the CPU.
    NoCuda = 9,
    /// GL does not run on a GPU that CUDA can share with.
    GlOnAnotherGpu = 10,
    /// The GPU's or the host's memory ran out. The voxels are as they were.
    OutOfMemory = 11,
    /// The caller's kernel function returned an error. The voxels are as they were.
    KernelFailed = 12,
    /// GL or CUDA failed.
    Failed = 13,
    /// A bug in this library. Only destroy the editor.
    InternalError = 14,
}

pub(crate) struct Failure(pub Status, pub String);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure(Status::InvalidArgument, message.into())
}

/// Starts the threads that edits use, so that a refusal is a status and not a panic later.
pub(crate) fn start_threads() -> Result<()> {
    voxcarve_volume::start_threads().map_err(|cause| match cause {
        NoThreads::Memory(_) => Failure(Status::OutOfMemory, cause.to_string()),
        NoThreads::Refused(_) => Failure(Status::Failed, cause.to_string()),
    })
}

impl<Cause: Into<Error>> From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        let error = cause.into();
        let status = match &error {
            _ if error.is_out_of_memory() => Status::OutOfMemory,
            Error::Grid(_)
            | Error::Volume(_)
            | Error::OutsideVolume { .. }
            | Error::InvalidHistogram { .. }
            | Error::VolumeMissesScan { .. }
            | Error::LabelsDoNotFit(_) => Status::InvalidArgument,
            Error::InvalidEdit(_)
            | Error::Segment(_)
            | Error::NoSuchVolume(_)
            | Error::NoSuchFrame { .. } => Status::InvalidEdit,
            Error::WrongState(_) | Error::NoLabels => Status::WrongState,
            Error::Gl(
                GlError::NoCurrentContext | GlError::OtherContext | GlError::TooOld { .. },
            ) => Status::NoContext,
            Error::Gl(GlError::NoSuchTexture(_)) => Status::NoSuchTexture,
            Error::Gl(GlError::Not3d(_)) => Status::WrongTarget,
            Error::Gl(GlError::UnsupportedFormat { .. }) | Error::NotEditable => {
                Status::UnsupportedFormat
            }
            Error::TextureChanged(_) => Status::TextureChanged,
            Error::Cuda(
                CudaError::NoDriver
                | CudaError::StubLibrary
                | CudaError::OldDriver(_)
                | CudaError::NoDevice,
            )
            | Error::NeedsCuda => Status::NoCuda,
            Error::Cuda(CudaError::GlOnAnotherGpu) => Status::GlOnAnotherGpu,
            Error::Kernel(_) => Status::KernelFailed,
            _ => Status::Failed,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function, and turns its error or panic into a status.
pub(crate) fn guarded(body: impl FnOnce() -> Result<()>) -> Status {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
            Failure(Status::InternalError, format!("internal error: {text}"))
        }
    };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A host's destructors may call in while the thread is ending.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// Why this thread's last failed call failed, in UTF-8. It is valid until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(
            guarded(|| panic!("brick {} is lost\0", std::hint::black_box(7))),
            Status::InternalError
        );
        let message = LAST_ERROR.with_borrow(Clone::clone);
        assert_eq!(message.as_c_str(), c"internal error: brick 7 is lost\\0");
    }
}
