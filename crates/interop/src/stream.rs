use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUmemPool_attribute};

use crate::event::Event;
use crate::{Device, Result};

/// A queue of GPU work, with a memory pool for the buffers used on it. Clones share both,
/// and the pool keeps freed memory until the last is dropped.
#[derive(Clone, Debug)]
pub struct Stream(Arc<Handles>);

#[derive(Debug)]
struct Handles {
    device: &'static Device,
    stream: sys::CUstream,
    /// Null on a card that has no pools, where allocation is merely slower.
    pool: sys::CUmemoryPool,
}

// SAFETY: the driver lets any thread use a stream or a pool.
unsafe impl Send for Handles {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handles {}

impl Stream {
    /// A stream that does not wait for the default one.
    pub fn new(device: &'static Device) -> Result<Self> {
        let mut stream = null_mut();
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: writes one handle.
        device.call("creating a stream", || unsafe { sys::cuStreamCreate(&mut stream, flags) })?;
        let pool = create_pool(device).unwrap_or_else(|error| {
            log::warn!("GPU memory is allocated without a pool, which is slower: {error}");
            null_mut()
        });
        Ok(Self(Arc::new(Handles { device, stream, pool })))
    }

    /// The GPU that it runs on.
    pub fn device(&self) -> &'static Device {
        self.0.device
    }

    /// The `CUstream`, which is also a `cudaStream_t`.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.stream.cast()
    }

    pub(crate) fn handle(&self) -> sys::CUstream {
        self.0.stream
    }

    pub(crate) fn pool(&self) -> Option<sys::CUmemoryPool> {
        (!self.0.pool.is_null()).then_some(self.0.pool)
    }

    /// Waits for all queued work, and reports a kernel that failed.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.device()
            .call("running GPU work", || unsafe { sys::cuStreamSynchronize(self.handle()) })
    }

    /// Makes the work queued here from now on wait for all that is queued on `other`.
    pub(crate) fn wait_for(&self, other: &Self) -> Result<()> {
        if Arc::ptr_eq(&self.0, &other.0) {
            return Ok(());
        }
        let event = Event::new(other, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
        event.record()?;
        // SAFETY: the stream and the event are alive.
        let wait = || unsafe { sys::cuStreamWaitEvent(self.handle(), event.handle, 0) };
        self.device().call("ordering two streams", wait)
    }

    /// Gives the memory of dropped buffers back to the system, except for `spare_bytes`. Until then it
    /// is kept for the next buffer.
    #[doc(hidden)]
    pub fn release_memory(&self, spare_bytes: usize) -> Result<()> {
        let Some(pool) = self.pool() else { return Ok(()) };
        let keep =
            self.pool_bytes(CUmemPool_attribute::CU_MEMPOOL_ATTR_USED_MEM_CURRENT)? + spare_bytes;
        if self.pool_bytes(CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)? <= keep {
            return Ok(());
        }
        self.synchronize()?;
        // SAFETY: the pool is alive.
        self.device().call("releasing memory", || unsafe { sys::cuMemPoolTrimTo(pool, keep) })
    }

    /// The most memory that this stream's pool has held.
    #[doc(hidden)]
    pub fn peak_reserved_bytes(&self) -> Result<usize> {
        self.pool_bytes(CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH)
    }

    fn pool_bytes(&self, attribute: CUmemPool_attribute) -> Result<usize> {
        let Some(pool) = self.pool() else { return Ok(0) };
        let mut bytes = 0_u64;
        // SAFETY: the pool is alive, and each of its byte counts is a `u64`.
        self.device().call("measuring memory", || unsafe {
            sys::cuMemPoolGetAttribute(pool, attribute, (&raw mut bytes).cast())
        })?;
        Ok(bytes as usize)
    }
}

/// A pool of our own, since the device's default one belongs to the host program.
fn create_pool(device: &Device) -> Result<sys::CUmemoryPool> {
    let properties = sys::CUmemPoolProps {
        allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
        handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
        location: sys::CUmemLocation {
            type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
            id: device.handle,
        },
        win32SecurityAttributes: null_mut(),
        maxSize: 0,
        usage: 0,
        reserved: [0; _],
    };
    let mut pool = null_mut();
    let mut keep_everything = u64::MAX;
    // SAFETY: writes one handle.
    device.call("creating a memory pool", || unsafe {
        sys::cuMemPoolCreate(&mut pool, &properties)
    })?;
    let threshold = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    // SAFETY: the threshold is a `u64`.
    device.call("creating a memory pool", || unsafe {
        sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep_everything).cast())
    })?;
    Ok(pool)
}

impl Drop for Handles {
    fn drop(&mut self) {
        // SAFETY: every buffer holds a clone of the stream, so none is left.
        let _ = self.device.call("destroying a stream", || unsafe {
            let _ = sys::cuStreamSynchronize(self.stream);
            if !self.pool.is_null() {
                let _ = sys::cuMemPoolDestroy(self.pool);
            }
            sys::cuStreamDestroy_v2(self.stream)
        });
    }
}
