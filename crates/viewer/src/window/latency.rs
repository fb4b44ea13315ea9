//! Logs how long each move of the pointer takes to show, for `crates/xtask/window_brush.py`.

use std::time::Instant;

use voxcarve_gl::Gl;
use winit::event::WindowEvent;

#[derive(Default)]
pub(super) struct Latency {
    /// The first move that no frame has shown yet.
    moved_at: Option<Instant>,
}

impl Latency {
    pub fn note(&mut self, event: &WindowEvent) {
        if matches!(event, WindowEvent::CursorMoved { .. }) && log::log_enabled!(log::Level::Trace)
        {
            self.moved_at.get_or_insert_with(Instant::now);
        }
    }

    /// Waits for the GPU if there is a move to time. Call it just before the swap.
    pub fn end_frame(&mut self, gl: &Gl) {
        if let Some(moved_at) = self.moved_at.take() {
            voxcarve_gl::finish(gl);
            log::trace!("a move took {:.3} ms to show", moved_at.elapsed().as_secs_f64() * 1e3);
        }
    }
}
