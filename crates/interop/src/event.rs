use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUevent_flags};

use crate::{Result, Stream};

/// A mark in a stream's queue of work.
#[derive(Debug)]
pub(crate) struct Event {
    pub stream: Stream,
    pub handle: sys::CUevent,
}

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for Event {}

impl Event {
    pub fn new(stream: &Stream, flags: CUevent_flags) -> Result<Self> {
        let mut handle = null_mut();
        // SAFETY: writes one handle.
        let create = || unsafe { sys::cuEventCreate(&mut handle, flags as u32) };
        stream.device().call("creating an event", create)?;
        Ok(Self { stream: stream.clone(), handle })
    }

    /// Puts the mark after all the work that is queued so far.
    pub fn record(&self) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        let record = || unsafe { sys::cuEventRecord(self.handle, self.stream.handle()) };
        self.stream.device().call("recording an event", record)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this value owns the event, and the driver keeps it for any stream that still waits.
        let destroy = || unsafe { sys::cuEventDestroy_v2(self.handle) };
        let _ = self.stream.device().call("destroying an event", destroy);
    }
}
