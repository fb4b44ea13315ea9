use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock, PoisonError};

use cudarc::driver::{result, sys};

use crate::error::Status;
use crate::gl_entry_points::{GetDevices, entry_point};
use crate::{CudaError, Result};

const OLDEST_DRIVER: i32 = 11_080;
const GL_DEVICE_LIST_ALL: u32 = 1;

/// A GPU and its primary context. Starting one takes a quarter of a second, so each is kept until
/// the process ends.
#[derive(Debug)]
pub struct Device {
    pub(crate) handle: sys::CUdevice,
    context: sys::CUcontext,
    name: String,
}

// SAFETY: a CUDA context may be current on any number of threads.
unsafe impl Send for Device {}
// SAFETY: as for `Send`.
unsafe impl Sync for Device {}

impl Device {
    /// The first GPU.
    pub fn first() -> Result<&'static Self> {
        Self::numbered(0)
    }

    /// The GPU that CUDA gives this number.
    #[doc(hidden)]
    pub fn numbered(ordinal: i32) -> Result<&'static Self> {
        start_driver()?;
        let mut handle = 0;
        // SAFETY: writes one handle.
        unsafe { sys::cuDeviceGet(&mut handle, ordinal) }.while_("looking for a GPU")?;
        Self::open(handle)
    }

    /// The GPU that this thread's current GL context runs on.
    pub fn of_current_gl() -> Result<&'static Self> {
        start_driver()?;
        let mut count = 0;
        let mut handle = 0;
        // SAFETY: the driver has started, the type is the documented one, and one handle is asked for.
        let status = unsafe {
            entry_point::<GetDevices>("cuGLGetDevices_v2")?(
                &mut count,
                &mut handle,
                1,
                GL_DEVICE_LIST_ALL,
            )
        };
        if status != sys::CUresult::CUDA_SUCCESS || count == 0 {
            log::info!("CUDA finds {count} GPUs under the OpenGL context ({status:?})");
            return Err(CudaError::GlOnAnotherGpu);
        }
        Self::open(handle)
    }

    fn open(handle: sys::CUdevice) -> Result<&'static Self> {
        static OPEN: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(device) = open.iter().find(|device| device.handle == handle) {
            return Ok(device);
        }
        let mut context = null_mut();
        // SAFETY: the handle came from the driver.
        unsafe { sys::cuDevicePrimaryCtxRetain(&mut context, handle) }
            .while_("starting the GPU")?;
        let name = result::device::get_name(handle).unwrap_or_default();
        let device = Box::leak(Box::new(Self { handle, context, name }));
        open.push(device);
        if log::log_enabled!(log::Level::Info) {
            device.log_description();
        }
        Ok(device)
    }

    fn log_description(&self) {
        use sys::CUdevice_attribute::*;
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: writes one number, or fails and leaves the 0.
            let _ = unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, self.handle) };
            value
        };
        let major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
        let minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        let (free, total) = self.memory().unwrap_or_default();
        log::info!(
            "CUDA device {} is {}, compute capability {major}.{minor}, with {} of {} MiB free",
            self.handle,
            self.name,
            free >> 20,
            total >> 20
        );
    }

    /// The card's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Makes the primary context current until the guard is dropped.
    #[doc(hidden)]
    pub fn enter(&self) -> Result<ContextGuard> {
        // SAFETY: the context is retained for the life of the process.
        unsafe { sys::cuCtxPushCurrent_v2(self.context) }.while_("entering the CUDA context")?;
        Ok(ContextGuard(PhantomData))
    }

    /// Makes one driver call with the primary context current.
    pub(crate) fn call(
        &self,
        doing: &'static str,
        call: impl FnOnce() -> sys::CUresult,
    ) -> Result<()> {
        let _current = self.enter()?;
        // Logged here, since a failure in a `Drop` reaches no caller.
        call().while_(doing).inspect_err(|error| log::warn!("{error}"))
    }

    /// The card's free and total memory in bytes, counting GL and other programs too.
    pub fn memory(&self) -> Result<(usize, usize)> {
        let mut free = 0;
        let mut total = 0;
        // SAFETY: writes two sizes.
        self.call("asking for free memory", || unsafe {
            sys::cuMemGetInfo_v2(&mut free, &mut total)
        })?;
        Ok((free, total))
    }
}

/// Keeps a device's context current on this thread, and then puts the earlier one back.
#[must_use]
pub struct ContextGuard(PhantomData<*const ()>);

impl Drop for ContextGuard {
    fn drop(&mut self) {
        let mut popped = null_mut();
        // SAFETY: pairs with the push that made this guard, on the same thread.
        let _ = unsafe { sys::cuCtxPopCurrent_v2(&mut popped) };
    }
}

fn start_driver() -> Result<()> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let start = || {
        let mut version = 0;
        // SAFETY: cudarc panics on a missing library or function, so both are ruled out first.
        unsafe {
            if !sys::is_culib_present() {
                return Err(CudaError::NoDriver);
            }
            sys::cuDriverGetVersion(&mut version).while_("asking for the driver's version")?;
            log::info!("the NVIDIA driver offers CUDA {}.{}", version / 1000, version % 1000 / 10);
            if version < OLDEST_DRIVER {
                return Err(CudaError::OldDriver(version));
            }
            sys::cuInit(0).while_("starting the NVIDIA driver")
        }
    };
    STARTED.get_or_init(|| start().inspect_err(|error| log::info!("no CUDA: {error}"))).clone()
}
