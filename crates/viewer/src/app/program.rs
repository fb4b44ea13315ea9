//! From launch to the running application. The scan is read while the window opens.

use std::time::Duration;

use anyhow::Result;
use egui::{Ui, ViewportCommand};
use voxcarve_edit::Backend;
use voxcarve_gl::Gl;

use super::App;
use crate::canvas::ViewId;
use crate::document::{Destinations, Opened, Source};
use crate::job::Job;
use crate::settings::{Layout, Places, Settings};
use crate::ui::notices::Notices;
use crate::ui::{theme, widgets};
use crate::workspace::{Environment, Workspace};

/// What the command line says.
#[derive(Clone, Debug)]
pub struct LaunchOptions {
    pub source: Source,
    pub destinations: Destinations,
    pub layout: Layout,
    pub backend: Backend,
    pub places: Places,
}

/// A start that is under way and needs no GL yet.
pub struct Launch {
    reading: Job<Opened>,
    destinations: Destinations,
    layout: Layout,
    environment: Environment,
}

impl Launch {
    pub fn new(options: LaunchOptions) -> Self {
        let LaunchOptions { source, destinations, layout, mut places, backend } = options;
        let reading = Job::spawn(source.title(), move |progress| source.read(progress));
        if backend != Backend::Cpu {
            voxcarve_edit::warm_up();
        }
        let mut notices = Notices::default();
        let settings = places.settings_file.as_deref().map(Settings::load).transpose();
        let settings = settings.unwrap_or_else(|error| {
            notices
                .warn(format!("{error:#}. Until it is mended or removed, settings are not kept."));
            places.settings_file = None;
            None
        });
        let settings = settings.unwrap_or_default();
        let environment = Environment { settings, places, backend, notices };
        Self { reading, destinations, layout, environment }
    }

    pub(crate) fn window_size(&self) -> [f32; 2] {
        self.environment.settings.window_size
    }

    /// Fails if the scan cannot be read.
    pub(crate) fn check(self) -> Result<()> {
        self.reading.join().map(drop)
    }

    /// `None` if the user cancelled.
    fn finish(self, gl: &Gl) -> Result<Option<App>> {
        let Some(opened) = self.reading.join()? else { return Ok(None) };
        let insists_on_cuda = self.environment.backend == Backend::Cuda;
        let mut workspace = Workspace::new(gl, opened, self.destinations, self.environment)?;
        workspace.maximised = (self.layout == Layout::Volume).then_some(ViewId::Volume);
        if insists_on_cuda && !workspace.canvas.document.is_colour() {
            workspace.canvas.document.editor()?;
        }
        Ok(Some(App::new(workspace)))
    }

    fn show_progress(&self, ui: &mut Ui) {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() * 0.42);
            ui.heading(&self.reading.title);
            let bar = egui::ProgressBar::new(self.reading.progress.fraction());
            ui.add(bar.desired_width(320.0).desired_height(6.0));
            ui.add_space(6.0);
            if ui.button("Cancel").clicked() || widgets::take_key(ui.ctx(), egui::Key::Escape) {
                self.reading.progress.cancel();
            }
        });
        ui.ctx().request_repaint_after(Duration::from_millis(35));
    }
}

/// All that a window shows. Tests drive it with egui input and a headless context.
pub struct Program {
    launch: Option<Launch>,
    app: Option<App>,
    gl: Gl,
}

impl Program {
    pub fn new(gl: &Gl, ctx: &egui::Context, launch: Launch) -> Self {
        theme::install(ctx);
        ctx.set_zoom_factor(launch.environment.settings.interface_scale);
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
        if let Some(launch) = self.launch.take_if(|launch| launch.reading.is_finished()) {
            self.app = launch.finish(&self.gl)?;
        }
        match (&self.launch, &mut self.app) {
            (Some(launch), _) => launch.show_progress(ui),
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
        let (options, is_whole) = app.workspace.abandon();
        let mut launch = Launch::new(options);
        let loss = if is_whole { "" } else { " The latest edits did not reach the journal." };
        let text = format!("The graphics driver was reset, so the scan was opened again.{loss}");
        launch.environment.notices.warn(text);
        Some(launch)
    }

    pub(crate) fn display_failed(&mut self, error: anyhow::Error) {
        if let Some(app) = &mut self.app {
            app.workspace.notices.error(error.context("the window could not be drawn"));
        }
    }
}
