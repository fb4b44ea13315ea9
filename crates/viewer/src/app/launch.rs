//! Starting up. The scan is read while the window opens.

use std::time::Duration;

use anyhow::Result;
use egui::Ui;
use voxcarve_canvas::{ScanWithProfile, ViewId};
use voxcarve_document::{Destinations, OpenRequest, OpenedLabels};
use voxcarve_edit::Backend;
use voxcarve_gl::Gl;
use voxcarve_io::overwrites;
use voxcarve_volume::{Cancelled, Progress};

use crate::scan::OpenScan;
use crate::services::{Job, Services};
use crate::settings::{Layout, Places};
use crate::tasks::{RefusedLabels, reading_title};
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
    reading: Job<Read>,
    destinations: Destinations,
    layout: Layout,
    pub(crate) services: Services,
}

struct Read {
    scan: ScanWithProfile,
    refused_labels: Option<RefusedLabels>,
}

/// What the application starts with.
pub(super) struct Launched {
    pub scan: OpenScan,
    pub services: Services,
    /// Labels that the user has yet to be asked about.
    pub refused_labels: Option<RefusedLabels>,
}

/// Labels on another grid do not keep the scan from opening.
fn read(mut request: OpenRequest, progress: &Progress) -> Result<Read> {
    let labels = request.labels.take();
    let stages = 1 + usize::from(labels.is_some());
    let mut opened = request.read(&progress.stage(0, stages))?;
    let mut refused_labels = None;
    if let Some(path) = labels {
        let header = opened.scan.header();
        match OpenedLabels::read(&path, header, request.label_fit, &progress.stage(1, stages)) {
            Ok(labels) => opened.labels = Some(labels),
            Err(error) => refused_labels = Some(RefusedLabels::new(path, error)?),
        }
    }
    Ok(Read { scan: ScanWithProfile::new(opened), refused_labels })
}

impl Launch {
    pub fn new(options: LaunchOptions) -> Self {
        let LaunchOptions { open, destinations, layout, places, backend } = options;
        let mut services = Services::new(places, backend);
        let reading = services.jobs.spawn(reading_title(&open), |progress| read(open, progress));
        if backend != Backend::Cpu {
            voxcarve_edit::warm_up();
        }
        Self { reading, destinations, layout, services }
    }

    /// Fails if the files cannot be read as they are.
    pub(crate) fn check(mut self) -> Result<()> {
        self.reading.wait()?.refused_labels.map_or(Ok(()), |refused| Err(refused.error.into()))
    }

    pub(super) fn is_ready(&self) -> bool {
        self.reading.is_finished()
    }

    /// Puts the scan on the GPU. `None` if the user cancelled.
    pub(super) fn finish(mut self, gl: &Gl) -> Result<Option<Launched>> {
        let Read { scan, refused_labels } = match self.reading.wait() {
            Err(error) if error.is::<Cancelled>() => return Ok(None),
            read => read?,
        };
        // Should those labels not be loaded after all, Save must not put others in their place.
        if let Some(refused) = &refused_labels {
            self.destinations.labels.take_if(|out| overwrites(out, &refused.path));
        }
        let mut scan = OpenScan::new(gl, scan, self.destinations, &self.services)?;
        scan.layout.maximised = (self.layout == Layout::Volume).then_some(ViewId::Volume);
        // Someone who insists on CUDA wants the program to fail without it.
        if self.services.backend == Backend::Cuda && !scan.canvas.document.is_colour() {
            scan.canvas.document.start_editor()?;
        }
        Ok(Some(Launched { scan, services: self.services, refused_labels }))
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
