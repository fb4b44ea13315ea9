//! Finds, launches and times kernels. A module is compiled when it is first needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytemuck::Pod;
use voxcarve_interop::{Argument, CudaError, Device, DeviceBuffer, Module, Stream, Timer};

use crate::backend::MaskShape;
use crate::error::Result;

pub const THREADS: u32 = 256;

/// A warp along x, and eight rows.
pub const TILE: [u32; 3] = [32, 8, 1];

/// How many threads a launch has.
#[derive(Clone, Copy)]
pub struct Threads {
    blocks: [usize; 3],
    per_block: [u32; 3],
}

impl Threads {
    /// A block for each brick or plane.
    pub fn blocks(count: usize) -> Self {
        Self::grid_of_blocks([count, 1, 1])
    }

    pub fn grid_of_blocks(blocks: [usize; 3]) -> Self {
        Self { blocks, per_block: [THREADS, 1, 1] }
    }

    /// The same blocks, with another number of threads in each.
    pub fn with_block_of(self, threads: usize) -> Self {
        Self { per_block: [threads as u32, 1, 1], ..self }
    }

    /// At least this many along each axis.
    pub fn covering(count: [usize; 3], per_block: [u32; 3]) -> Self {
        Self {
            blocks: std::array::from_fn(|axis| count[axis].div_ceil(per_block[axis] as usize)),
            per_block,
        }
    }

    pub fn at_least(count: usize) -> Self {
        Self::covering([count, 1, 1], [THREADS, 1, 1])
    }

    /// One for each word of a mask, with its plane in `blockIdx.y`.
    pub fn per_word(shape: MaskShape) -> Self {
        Self::covering([shape.plane_words(), shape.dims()[2], 1], [THREADS, 1, 1])
    }
}

struct CachedModule {
    device: &'static Device,
    ptx: &'static str,
    /// Filled outside the cache's lock, so that one module's compilation does not hold up another.
    module: Arc<OnceLock<std::result::Result<Module, CudaError>>>,
}

/// Compiles a module once for each GPU, for every editor in the process.
pub fn module(device: &'static Device, ptx: &'static str) -> Result<Module> {
    static CACHE: Mutex<Vec<CachedModule>> = Mutex::new(Vec::new());
    let lock_cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let is_wanted = |cached: &CachedModule| {
        std::ptr::eq(cached.device, device) && std::ptr::eq(cached.ptx, ptx)
    };

    let mut cache = lock_cache();
    let cell = match cache.iter().find(|cached| is_wanted(cached)) {
        Some(cached) => cached.module.clone(),
        None => cache.push_mut(CachedModule { device, ptx, module: Arc::default() }).module.clone(),
    };
    drop(cache);
    let loaded = cell.get_or_init(|| Module::load(device, ptx)).clone();
    if loaded.is_err() {
        // A failure is not kept, since there may be enough memory next time.
        lock_cache().retain(|cached| !is_wanted(cached));
    }
    Ok(loaded?)
}

pub struct Launcher {
    pub stream: Stream,
    /// One for each launch, once profiling is on.
    timers: Option<Vec<Timer>>,
}

impl Launcher {
    pub fn new(stream: Stream) -> Self {
        Self { stream, timers: None }
    }

    /// # Safety
    /// The arguments are those that the kernel declares, and name memory of the sizes that it expects.
    pub unsafe fn launch(
        &mut self,
        ptx: &'static str,
        name: &str,
        threads: Threads,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let kernel = module(self.stream.device(), ptx)?.kernel(name)?;
        let blocks = threads.blocks.map(|count| count as u32);
        // SAFETY: the caller's promise.
        let launch =
            || unsafe { kernel.launch(&self.stream, blocks, threads.per_block, arguments) };
        match &mut self.timers {
            Some(timers) => timers.push(Timer::around(&self.stream, launch)?.0),
            None => launch()?,
        }
        Ok(())
    }

    /// Turns profiling on, and returns the milliseconds that kernels ran since the last call.
    pub fn take_kernel_ms(&mut self) -> Result<f64> {
        let timers = self.timers.replace(Vec::new()).unwrap_or_default();
        timers.iter().map(|timer| Ok(f64::from(timer.elapsed_ms()?))).sum()
    }

    pub fn buffer<T>(&self, count: usize) -> Result<DeviceBuffer> {
        Ok(DeviceBuffer::new(&self.stream, count * size_of::<T>())?)
    }

    pub fn zeroed<T>(&self, count: usize) -> Result<DeviceBuffer> {
        Ok(DeviceBuffer::zeroed(&self.stream, count * size_of::<T>())?)
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<DeviceBuffer> {
        Ok(DeviceBuffer::from_slice(&self.stream, values)?)
    }

    /// Uploads several arrays in one copy, and returns the address of each.
    pub fn upload_together<const N: usize>(
        &self,
        arrays: [&[u8]; N],
    ) -> Result<(DeviceBuffer, [u64; N])> {
        let mut bytes = Vec::with_capacity(arrays.iter().map(|array| array.len() + 16).sum());
        let offsets = arrays.map(|array| {
            let offset = bytes.len().next_multiple_of(16);
            bytes.resize(offset, 0);
            bytes.extend_from_slice(array);
            offset as u64
        });
        let buffer = self.upload(&bytes)?;
        let addresses = offsets.map(|offset| buffer.address() + offset);
        Ok((buffer, addresses))
    }
}
