use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Instant;

use cudarc::driver::sys;

use crate::{Device, Result, Stream};

/// PTX that the driver has compiled for one GPU.
#[derive(Clone, Debug)]
pub struct Module(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    device: &'static Device,
    handle: sys::CUmodule,
}

// SAFETY: the driver lets any thread use a module.
unsafe impl Send for Loaded {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loaded {}

impl Module {
    /// Compiles PTX text. The driver caches the result on disk.
    pub fn load(device: &'static Device, ptx: &str) -> Result<Self> {
        let mut handle = null_mut();
        let text = c_string(ptx);
        let started = Instant::now();
        // SAFETY: the text ends in a zero byte.
        device.call("compiling kernels", || unsafe {
            sys::cuModuleLoadData(&mut handle, text.as_ptr().cast())
        })?;
        let ms = started.elapsed().as_millis();
        log::info!("loaded {:?} in {ms} ms", Vec::from_iter(kernel_names(ptx)));
        Ok(Self(Arc::new(Loaded { device, handle })))
    }

    /// Finds an `extern "C"` kernel.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let mut function = null_mut();
        let name = c_string(name);
        // SAFETY: the module is alive and the name ends in a zero byte.
        self.0.device.call("looking up a kernel", || unsafe {
            sys::cuModuleGetFunction(&mut function, self.0.handle, name.as_ptr())
        })?;
        Ok(Kernel { _module: self.clone(), function })
    }
}

fn kernel_names(ptx: &str) -> impl Iterator<Item = &str> {
    ptx.split(".entry ").skip(1).filter_map(|rest| rest.split('(').next())
}

/// Text with a zero byte inside becomes empty, which the driver then refuses.
fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: every kernel holds a clone of its module, so none is left.
        let _ =
            self.device.call("unloading kernels", || unsafe { sys::cuModuleUnload(self.handle) });
    }
}

/// A value that can be passed to a kernel: a number, an address, a handle or a plain struct.
pub trait Argument {
    /// The value's bytes.
    fn bytes(&self) -> &[u8];
}

impl<T: bytemuck::NoUninit> Argument for T {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// A function of a [`Module`].
#[derive(Clone, Debug)]
pub struct Kernel {
    _module: Module,
    function: sys::CUfunction,
}

// SAFETY: the driver lets any thread launch a function.
unsafe impl Send for Kernel {}
// SAFETY: as for `Send`.
unsafe impl Sync for Kernel {}

impl Kernel {
    /// Queues the kernel. With no blocks it does nothing.
    ///
    /// # Safety
    /// The arguments are those that the kernel declares, and it stays within the memory they name.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        blocks: [u32; 3],
        threads: [u32; 3],
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        if blocks.contains(&0) {
            return Ok(());
        }
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|argument| argument.bytes().as_ptr().cast_mut().cast()).collect();
        let [bx, by, bz] = blocks;
        let [tx, ty, tz] = threads;
        // SAFETY: the caller's promise; the driver copies the arguments before it returns.
        stream.device().call("launching a kernel", || unsafe {
            let stream = stream.handle();
            let pointers = pointers.as_mut_ptr();
            sys::cuLaunchKernel(
                self.function,
                bx,
                by,
                bz,
                tx,
                ty,
                tz,
                0,
                stream,
                pointers,
                null_mut(),
            )
        })
    }
}
