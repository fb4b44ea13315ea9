use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUarray_format};

use crate::{CudaError, Result, Stream, Surface};

/// A 3D array that belongs to CUDA alone, for the same kernels as a shared texture.
#[derive(Debug)]
pub struct Array3d {
    // Fields drop in order, and the surface must go before its array.
    surface: Surface,
    _array: OwnedArray,
}

impl Array3d {
    /// An array with undefined contents, of texels with 1, 2 or 4 bytes.
    pub fn new(stream: &Stream, dims: [usize; 3], texel_bytes: usize) -> Result<Self> {
        let format = match texel_bytes {
            1 => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8,
            2 => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT16,
            4 => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32,
            _ => return Err(CudaError::OutOfBounds),
        };
        let mut handle = null_mut();
        let shape = descriptor(dims, format);
        // SAFETY: writes one handle.
        stream.device().call("allocating the volume", || unsafe {
            sys::cuArray3DCreate_v2(&mut handle, &shape)
        })?;
        let array = OwnedArray { stream: stream.clone(), handle };
        // SAFETY: the array is dropped after the surface.
        Ok(Self { surface: unsafe { Surface::of_array(stream, handle) }?, _array: array })
    }

    /// The surface through which its texels are read and written.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }
}

#[derive(Debug)]
struct OwnedArray {
    stream: Stream,
    handle: sys::CUarray,
}

// SAFETY: the driver lets any thread destroy an array.
unsafe impl Send for OwnedArray {}

impl Drop for OwnedArray {
    fn drop(&mut self) {
        // SAFETY: this value owns the array.
        let _ = self
            .stream
            .device()
            .call("freeing an array", || unsafe { sys::cuArrayDestroy(self.handle) });
    }
}

pub(crate) fn descriptor(dims: [usize; 3], format: CUarray_format) -> sys::CUDA_ARRAY3D_DESCRIPTOR {
    sys::CUDA_ARRAY3D_DESCRIPTOR {
        Width: dims[0],
        Height: dims[1],
        Depth: dims[2],
        Format: format,
        NumChannels: 1,
        Flags: sys::CUDA_ARRAY3D_SURFACE_LDST,
    }
}
