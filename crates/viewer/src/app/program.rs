//! From launch to the running application, and back to a launch if the GL context is lost.

use anyhow::Result;
use egui::{Ui, ViewportCommand};
use voxcarve_gl::Gl;

use super::application::App;
use super::launch::Launch;
use crate::ui::theme;

/// All that a window shows. Tests drive it with egui input and a headless context.
pub struct Program {
    launch: Option<Launch>,
    app: Option<App>,
    gl: Gl,
}

impl Program {
    pub fn new(gl: &Gl, ctx: &egui::Context, launch: Launch) -> Self {
        theme::install(ctx);
        ctx.set_zoom_factor(launch.services.settings.interface_scale);
        // The interface's scale is a preference, and those keys are too easily hit.
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        Self { launch: Some(launch), app: None, gl: gl.clone() }
    }

    /// `None` until the scan is read.
    pub fn app(&mut self) -> Option<&mut App> {
        self.app.as_mut()
    }

    /// One frame. It fails only if the first scan cannot be shown.
    pub fn ui(&mut self, ui: &mut Ui) -> Result<()> {
        if let Some(launch) = self.launch.take_if(Launch::advance) {
            self.app = launch.finish(&self.gl)?.map(App::new);
        }
        match (&mut self.launch, &mut self.app) {
            (Some(launch), _) => launch.show(ui),
            (_, Some(app)) => app.ui(ui),
            _ => ui.ctx().send_viewport_cmd(ViewportCommand::Close),
        }
        Ok(())
    }

    /// The user has pressed the window's close button.
    pub fn request_close(&mut self) {
        self.launch = None;
        if let Some(app) = &mut self.app {
            app.request_close();
        }
    }

    /// The GL context is lost, and the voxels with it. Once this program is dropped, the launch
    /// returned opens the scan again and offers the work from the journal.
    pub fn relaunch(&mut self) -> Option<Launch> {
        let Some(app) = &mut self.app else { return self.launch.take() };
        let is_whole = app.flush_before_relaunch();
        let mut launch = app.launch_again();
        let loss = if is_whole { "" } else { " The latest edits did not reach the journal." };
        let text = format!("The graphics driver was reset, so the scan was opened again.{loss}");
        launch.services.notices.warn(text);
        Some(launch)
    }

    pub(crate) fn display_failed(&mut self, error: anyhow::Error) {
        if let Some(app) = &mut self.app {
            app.services.notices.error(error.context("the window could not be drawn"));
        }
    }
}
