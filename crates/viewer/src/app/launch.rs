//! Starting up. The scan is read while the window opens.

use std::time::Duration;

use anyhow::Result;
use egui::Ui;
use voxcarve_canvas::{ScanWithProfile, ViewId};
use voxcarve_document::{Destinations, OpenRequest};
use voxcarve_edit::Backend;
use voxcarve_gl::Gl;
use voxcarve_volume::Cancelled;

use crate::scan::OpenScan;
use crate::services::{Job, Services};
use crate::settings::{Layout, Places};
use crate::tasks::read_scan;
use crate::ui::widgets;

/// What the command line says.
#[derive(Clone, Debug)]
pub struct LaunchOptions {
    pub open: OpenRequest,
    pub destinations: Destinations,
    pub layout: Layout,
    pub backend: Backend,
    pub places: Places,
}

/// A start that is under way and needs no GL yet.
pub struct Launch {
    reading: Job<ScanWithProfile>,
    destinations: Destinations,
    layout: Layout,
    pub(crate) services: Services,
}

impl Launch {
    pub fn new(options: LaunchOptions) -> Self {
        let LaunchOptions { open, destinations, layout, places, backend } = options;
        let mut services = Services::new(places, backend);
        let reading = read_scan(open, &mut services.jobs);
        if backend != Backend::Cpu {
            voxcarve_edit::warm_up();
        }
        Self { reading, destinations, layout, services }
    }

    /// Fails if the scan cannot be read.
    pub(crate) fn check(mut self) -> Result<()> {
        self.reading.wait().map(drop)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.reading.is_finished()
    }

    /// Puts the scan on the GPU. `None` if the user cancelled.
    pub(super) fn finish(mut self, gl: &Gl) -> Result<Option<(OpenScan, Services)>> {
        let read = match self.reading.wait() {
            Err(error) if error.is::<Cancelled>() => return Ok(None),
            read => read?,
        };
        let mut scan = OpenScan::new(gl, read, self.destinations, &self.services)?;
        scan.layout.maximised = (self.layout == Layout::Volume).then_some(ViewId::Volume);
        // Someone who insists on CUDA wants the program to fail without it.
        if self.services.backend == Backend::Cuda && !scan.canvas.document.is_colour() {
            scan.canvas.document.start_editor()?;
        }
        Ok(Some((scan, self.services)))
    }

    pub(super) fn show_progress(&self, ui: &mut Ui) {
        let status = self.reading.status();
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() * 0.42);
            ui.heading(&status.title);
            let bar = egui::ProgressBar::new(status.progress.fraction());
            ui.add(bar.desired_width(320.0).desired_height(6.0));
            ui.add_space(6.0);
            if ui.button("Cancel").clicked() || widgets::take_key(ui.ctx(), egui::Key::Escape) {
                status.progress.cancel();
            }
        });
        ui.ctx().request_repaint_after(Duration::from_millis(35));
    }
}
