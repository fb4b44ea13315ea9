//! The event loop. It draws only when input or the application asks, so an idle window sleeps.

mod compiler;
mod context;
mod hidden;
mod latency;
mod shell;

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, ElementState, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

pub use self::hidden::with_hidden_window;
use self::shell::{Next, Shell};
use crate::app::Launch;

/// Drawing this very scan may be what resets the driver, so the window does not reopen for ever.
const MOST_RELAUNCHES: u32 = 3;

/// Opens the window and returns when the user has closed it.
pub fn run(launch: Launch) -> Result<()> {
    let event_loop = match EventLoop::new() {
        Ok(event_loop) => event_loop,
        Err(error) => {
            // A bad file is the more useful thing to hear of.
            launch.check()?;
            // winit starts its message with a location in its own source. Keep only the cause.
            let error = error.to_string();
            let cause = error.rsplit(": ").next().unwrap_or_default();
            return Err(anyhow!(
                "no window can be opened, as there is no X11 or Wayland display to connect to \
                 (`voxcarve render` and `voxcarve apply` need none): {cause}"
            ));
        }
    };
    let mut handler = Handler { launch: Some(launch), shell: None, relaunches: 0, outcome: Ok(()) };
    event_loop.run_app(&mut handler).context("the connection to the display was lost")?;
    handler.outcome.map_err(|error| match handler.relaunches {
        0 => error,
        _ => {
            error.context("the graphics driver was reset; open the scan again to recover the work")
        }
    })
}

struct Handler {
    launch: Option<Launch>,
    shell: Option<Shell>,
    relaunches: u32,
    outcome: Result<()>,
}

impl Handler {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.shell = None;
        self.outcome = outcome;
        event_loop.exit();
    }

    fn relaunch(&mut self, event_loop: &ActiveEventLoop) {
        self.launch = self.shell.take().and_then(|mut shell| shell.program.relaunch());
        self.relaunches += 1;
        if self.launch.is_some() && self.relaunches <= MOST_RELAUNCHES {
            self.resumed(event_loop);
        } else {
            self.stop(event_loop, Err(anyhow!("the OpenGL context was lost")));
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.launch.take().map(|launch| Shell::new(event_loop, launch)) {
            Some(Ok(shell)) => self.shell = Some(shell),
            Some(Err(error)) => self.stop(event_loop, Err(error)),
            None => {}
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(shell)) = (cause, &self.shell) {
            event_loop.set_control_flow(ControlFlow::Wait);
            shell.request_redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shell) = &mut self.shell else { return };
        if event != WindowEvent::RedrawRequested {
            return shell.take_input(&event);
        }
        match shell.draw() {
            Ok(Next::ContextLost) => self.relaunch(event_loop),
            Ok(Next::Close) => self.stop(event_loop, Ok(())),
            Ok(Next::DrawAfter(Duration::ZERO)) => shell.request_redraw(),
            Ok(Next::DrawAfter(delay)) => event_loop.set_control_flow(
                Instant::now().checked_add(delay).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
            ),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    /// Under VNC and in some virtual machines X11's wheel is buttons 4 to 7, and winit reports a
    /// notch for their release as well as their press. The raw event comes first and tells which.
    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::Button { button: 4..=7, state }, Some(shell)) =
            (event, &mut self.shell)
        {
            shell.next_notch_is_echo = cfg!(unix) && state == ElementState::Released;
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // GL objects must go while the display is still connected.
        self.shell = None;
    }
}
