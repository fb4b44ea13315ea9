use bytemuck::Pod;
use cudarc::driver::sys;

use crate::{CudaError, Result, Stream};

/// Linear GPU memory, allocated, used and freed in the order of one stream.
#[derive(Debug)]
pub struct DeviceBuffer {
    stream: Stream,
    address: u64,
    bytes: usize,
}

impl DeviceBuffer {
    /// A buffer with undefined contents.
    pub fn new(stream: &Stream, bytes: usize) -> Result<Self> {
        let mut address = 0;
        let allocated = bytes.max(1);
        // SAFETY: writes one address; the pool and the stream are alive.
        let status = stream.device().call("allocating a buffer", || unsafe {
            match stream.pool() {
                Some(pool) => {
                    sys::cuMemAllocFromPoolAsync(&mut address, allocated, pool, stream.handle())
                }
                None => sys::cuMemAlloc_v2(&mut address, allocated),
            }
        });
        if let Err(CudaError::OutOfMemory(_)) = status {
            let (free, _) = stream.device().memory()?;
            let [needed, free] = [bytes, free].map(|bytes| bytes.div_ceil(1 << 20));
            return Err(CudaError::OutOfMemory(format!(
                "allocating {needed} MiB, with {free} MiB free"
            )));
        }
        status.map(|()| Self { stream: stream.clone(), address, bytes })
    }

    /// A buffer of zeros.
    pub fn zeroed(stream: &Stream, bytes: usize) -> Result<Self> {
        let buffer = Self::new(stream, bytes)?;
        // SAFETY: the buffer has this many bytes.
        stream.device().call("clearing a buffer", || unsafe {
            sys::cuMemsetD8Async(buffer.address, 0, bytes, stream.handle())
        })?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `values`.
    pub fn from_slice<T: Pod>(stream: &Stream, values: &[T]) -> Result<Self> {
        let buffer = Self::new(stream, size_of_val(values))?;
        if buffer.bytes == 0 {
            return Ok(buffer);
        }
        // SAFETY: the sizes are equal. The driver copies pageable memory before it returns; pinned
        // memory can only be had through unsafe code, whose author then answers for it.
        stream.device().call("copying to the GPU", || unsafe {
            sys::cuMemcpyHtoDAsync_v2(
                buffer.address,
                values.as_ptr().cast(),
                buffer.bytes,
                stream.handle(),
            )
        })?;
        Ok(buffer)
    }

    /// The address to pass to a kernel.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Waits for the stream and returns the contents.
    pub fn to_vec<T: Pod>(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.bytes / size_of::<T>().max(1)];
        self.read_into(&mut values)?;
        Ok(values)
    }

    /// Waits for the stream and fills `values` from the start of the buffer.
    #[doc(hidden)]
    pub fn read_into<T: Pod>(&self, values: &mut [T]) -> Result<()> {
        let target = values.as_mut_ptr().cast();
        let bytes = size_of_val(values);
        if bytes > self.bytes {
            return Err(CudaError::OutOfBounds);
        }
        // SAFETY: both have this many bytes, and the copy ends before the values are used.
        self.stream.device().call("copying from the GPU", || unsafe {
            sys::cuMemcpyDtoHAsync_v2(target, self.address, bytes, self.stream.handle())
        })?;
        self.stream.synchronize()
    }

    /// Queues a copy from a buffer of the same size. If that belongs to another stream, the copy
    /// comes after the work queued there so far, and before any that is queued there later.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        if source.bytes != self.bytes {
            return Err(CudaError::OutOfBounds);
        }
        let stream = &self.stream;
        stream.wait_for(&source.stream)?;
        // SAFETY: the sizes are equal, and the source is freed in the order of its own stream,
        // which waits for the copy.
        stream.device().call("copying on the GPU", || unsafe {
            sys::cuMemcpyDtoDAsync_v2(self.address, source.address, self.bytes, stream.handle())
        })?;
        source.stream.wait_for(stream).or_else(|_| stream.synchronize())
    }
}

impl Drop for DeviceBuffer {
    fn drop(&mut self) {
        // SAFETY: this value owns the allocation, and both calls wait for queued work.
        let _ = self.stream.device().call("freeing a buffer", || unsafe {
            match self.stream.pool() {
                Some(_) => sys::cuMemFreeAsync(self.address, self.stream.handle()),
                None => sys::cuMemFree_v2(self.address),
            }
        });
    }
}
