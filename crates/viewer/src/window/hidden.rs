//! The GL context that the viewer would get, in a window that is never shown.

use anyhow::Result;
use voxcarve_gl::Gl;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use super::context::GlWindow;

/// Runs `work` in a context made as the viewer's is, or gives `None` if there is no display. A
/// process has only one event loop, so it cannot open the viewer afterwards.
pub fn with_hidden_window<T>(work: impl FnMut(&Gl) -> Result<T>) -> Option<Result<T>> {
    let event_loop =
        EventLoop::new().inspect_err(|error| log::info!("no display: {error}")).ok()?;
    let mut handler = Handler { work, outcome: None };
    match event_loop.run_app(&mut handler) {
        Ok(()) => handler.outcome,
        Err(error) => Some(Err(error.into())),
    }
}

struct Handler<T, Work> {
    work: Work,
    outcome: Option<Result<T>>,
}

impl<T, Work: FnMut(&Gl) -> Result<T>> ApplicationHandler for Handler<T, Work> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let window = GlWindow::new(event_loop, Window::default_attributes().with_visible(false));
        self.outcome = Some(window.and_then(|window| (self.work)(&window.gl)));
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}
