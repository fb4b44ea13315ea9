use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{self, CUarray_format, CUmemorytype};

use crate::array::descriptor;
use crate::{Argument, CudaError, Result, Stream};

/// A CUDA array that kernels read and write. As a kernel's argument it is a `cudaSurfaceObject_t`.
#[derive(Debug)]
pub struct Surface {
    stream: Stream,
    array: sys::CUarray,
    object: sys::CUsurfObject,
    dims: [usize; 3],
    texel_bytes: usize,
}

// SAFETY: the driver lets any thread use an array and its surface.
unsafe impl Send for Surface {}

impl Surface {
    /// # Safety
    /// The array outlives the surface.
    pub(crate) unsafe fn of_array(stream: &Stream, array: sys::CUarray) -> Result<Self> {
        let mut shape = descriptor([0; 3], CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8);
        // SAFETY: the array is alive.
        stream.device().call("describing an array", || unsafe {
            sys::cuArray3DGetDescriptor_v2(&mut shape, array)
        })?;
        let channel_bytes = match shape.Format {
            CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8
            | CUarray_format::CU_AD_FORMAT_SIGNED_INT8 => 1,
            CUarray_format::CU_AD_FORMAT_UNSIGNED_INT16
            | CUarray_format::CU_AD_FORMAT_SIGNED_INT16
            | CUarray_format::CU_AD_FORMAT_HALF => 2,
            _ => 4,
        };
        let mut object = 0;
        // SAFETY: all zeros describe a null array, and then the live one is filled in.
        stream.device().call("creating a surface", || unsafe {
            let mut resource: sys::CUDA_RESOURCE_DESC = std::mem::zeroed();
            resource.res.array.hArray = array;
            sys::cuSurfObjectCreate(&mut object, &resource)
        })?;
        let dims = [shape.Width, shape.Height, shape.Depth].map(|edge| edge.max(1));
        let texel_bytes = channel_bytes * shape.NumChannels as usize;
        Ok(Self { stream: stream.clone(), array, object, dims, texel_bytes })
    }

    /// The bare `cudaSurfaceObject_t`. Its x coordinate is in bytes.
    pub fn raw(&self) -> u64 {
        self.object
    }

    /// Texels along each axis.
    pub fn dims(&self) -> [usize; 3] {
        self.dims
    }

    /// The size of one texel.
    pub fn texel_bytes(&self) -> usize {
        self.texel_bytes
    }

    /// Waits for the stream and copies a box of `size` texels at `origin` to the host.
    pub fn read(&self, origin: [usize; 3], size: [usize; 3], target: &mut [u8]) -> Result<()> {
        let mut copy = self.copy_of(size, target.len())?;
        copy.srcMemoryType = CUmemorytype::CU_MEMORYTYPE_ARRAY;
        copy.srcArray = self.array;
        copy.srcXInBytes = origin[0].saturating_mul(self.texel_bytes);
        copy.srcY = origin[1];
        copy.srcZ = origin[2];
        copy.dstHost = target.as_mut_ptr().cast::<c_void>();
        self.run(&copy)
    }

    /// Overwrites a box of `size` texels at `origin` from the host.
    pub fn write(&self, origin: [usize; 3], size: [usize; 3], source: &[u8]) -> Result<()> {
        let mut copy = self.copy_of(size, source.len())?;
        copy.dstMemoryType = CUmemorytype::CU_MEMORYTYPE_ARRAY;
        copy.dstArray = self.array;
        copy.dstXInBytes = origin[0].saturating_mul(self.texel_bytes);
        copy.dstY = origin[1];
        copy.dstZ = origin[2];
        copy.srcHost = source.as_ptr().cast::<c_void>();
        self.run(&copy)
    }

    /// A tightly packed copy from host to host, for the caller to point at the array.
    fn copy_of(&self, size: [usize; 3], host_bytes: usize) -> Result<sys::CUDA_MEMCPY3D> {
        if (0..3).any(|axis| size[axis] > self.dims[axis])
            || size.iter().product::<usize>() * self.texel_bytes != host_bytes
        {
            return Err(CudaError::OutOfBounds);
        }
        let row_bytes = size[0] * self.texel_bytes;
        Ok(sys::CUDA_MEMCPY3D {
            srcXInBytes: 0,
            srcY: 0,
            srcZ: 0,
            srcLOD: 0,
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
            srcHost: null(),
            srcDevice: 0,
            srcArray: null_mut(),
            reserved0: null_mut(),
            srcPitch: row_bytes,
            srcHeight: size[1],
            dstXInBytes: 0,
            dstY: 0,
            dstZ: 0,
            dstLOD: 0,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
            dstHost: null_mut(),
            dstDevice: 0,
            dstArray: null_mut(),
            reserved1: null_mut(),
            dstPitch: row_bytes,
            dstHeight: size[1],
            WidthInBytes: row_bytes,
            Height: size[1],
            Depth: size[2],
        })
    }

    fn run(&self, copy: &sys::CUDA_MEMCPY3D) -> Result<()> {
        // SAFETY: the host side was measured, the driver checks the array side, and the copy ends
        // before the host memory is given back.
        self.stream.device().call("copying texels", || unsafe {
            sys::cuMemcpy3DAsync_v2(copy, self.stream.handle())
        })?;
        self.stream.synchronize()
    }
}

impl Argument for Surface {
    fn bytes(&self) -> &[u8] {
        self.object.bytes()
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // A queued kernel may still need the handle.
        let _ = self.stream.synchronize();
        // SAFETY: this value owns the surface object.
        let _ = self
            .stream
            .device()
            .call("destroying a surface", || unsafe { sys::cuSurfObjectDestroy(self.object) });
    }
}
