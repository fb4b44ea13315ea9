use std::ptr::null_mut;

use cudarc::driver::sys;

use crate::{Result, Stream};

/// Measures, on the GPU's clock, the work that is queued on a stream between two moments.
#[derive(Debug)]
pub struct Timer {
    start: Event,
    end: Event,
}

impl Timer {
    /// Times the work that `queue` puts on the stream.
    pub fn around<T>(stream: &Stream, queue: impl FnOnce() -> Result<T>) -> Result<(Self, T)> {
        let timer = Self { start: Event::new(stream)?, end: Event::new(stream)? };
        timer.start.record()?;
        let value = queue()?;
        timer.end.record()?;
        Ok((timer, value))
    }

    /// Waits for the work and returns its milliseconds.
    pub fn elapsed_ms(&self) -> Result<f32> {
        self.end.stream.synchronize()?;
        let mut ms = 0.0;
        // SAFETY: both events are alive and were recorded.
        self.end.stream.device().call("reading a timer", || unsafe {
            sys::cuEventElapsedTime(&mut ms, self.start.handle, self.end.handle)
        })?;
        Ok(ms)
    }
}

#[derive(Debug)]
struct Event {
    stream: Stream,
    handle: sys::CUevent,
}

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for Event {}

impl Event {
    fn new(stream: &Stream) -> Result<Self> {
        let mut handle = null_mut();
        // SAFETY: writes one handle.
        let create = || unsafe { sys::cuEventCreate(&mut handle, 0) };
        stream.device().call("creating an event", create)?;
        Ok(Self { stream: stream.clone(), handle })
    }

    fn record(&self) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        self.stream.device().call("recording an event", || unsafe {
            sys::cuEventRecord(self.handle, self.stream.handle())
        })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this value owns the event.
        let _ = self
            .stream
            .device()
            .call("destroying an event", || unsafe { sys::cuEventDestroy_v2(self.handle) });
    }
}
