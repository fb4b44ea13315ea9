//! The driver's GL functions, which cudarc does not bind.

use std::ffi::{c_int, c_uint};

use cudarc::driver::sys::{self, CUgraphicsResource, CUresult};

pub(crate) type RegisterImage =
    unsafe extern "C" fn(*mut CUgraphicsResource, c_uint, c_uint, c_uint) -> CUresult;
pub(crate) type RegisterBuffer =
    unsafe extern "C" fn(*mut CUgraphicsResource, c_uint, c_uint) -> CUresult;
pub(crate) type GetDevices =
    unsafe extern "C" fn(*mut c_uint, *mut c_int, c_uint, c_uint) -> CUresult;

/// Looks a function up. A driver without it has no GL interop.
///
/// # Safety
/// The driver is present, and `F` is the function's type.
pub(crate) unsafe fn entry_point<F: Copy>(name: &str) -> crate::Result<F> {
    // SAFETY: the caller's promise; the library is never unloaded.
    let symbol = unsafe { sys::culib().get::<F>(name.as_bytes()) };
    symbol.map(|symbol| *symbol).map_err(|_| crate::CudaError::GlOnAnotherGpu)
}
