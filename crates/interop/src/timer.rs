use cudarc::driver::sys;

use crate::event::Event;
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
        let event = || Event::new(stream, sys::CUevent_flags::CU_EVENT_DEFAULT);
        let timer = Self { start: event()?, end: event()? };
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
