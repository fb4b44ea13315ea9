//! Starting up. The scan is read while the window opens.

use std::path::PathBuf;
use std::task::Poll;
use std::time::Duration;

use anyhow::{Context, Result};
use egui::Ui;
use voxcarve_canvas::ViewId;
use voxcarve_document::{Destinations, OpenRequest};
use voxcarve_edit::Backend;
use voxcarve_gl::Gl;
use voxcarve_io::overwrites;
use voxcarve_volume::Cancelled;

use super::loaded_scan::open_loaded;
use crate::project::{Opening, OverlayEntry};
use crate::restoring::{LeftOut, project_of};
use crate::review::{Destination, ReadCase, Review};
use crate::scan::OpenScan;
use crate::services::{Job, JobStatus, Services};
use crate::settings::{Layout, Places};
use crate::tasks::{LoadedScan, RefusedLabels};
use crate::ui::widgets;

/// What the command line says.
#[derive(Clone, Debug)]
pub struct LaunchOptions {
    /// Its scan may be a project's file, which then names the rest.
    pub open: OpenRequest,
    pub overlays: Vec<PathBuf>,
    pub destinations: Destinations,
    pub layout: Layout,
    pub backend: Backend,
    pub places: Places,
}

/// A start that is under way and needs no GL yet.
pub struct Launch {
    reading: Reading,
    /// The review that the scan is a case of.
    review: Option<Review>,
    destinations: Destinations,
    layout: Layout,
    pub(crate) services: Services,
}

enum Reading {
    Project(Box<Opening>),
    Case(Job<ReadCase>),
    Ended(Result<Box<LoadedScan>>),
}

/// What the application starts with.
pub(super) struct Launched {
    pub scan: OpenScan,
    pub services: Services,
    pub left_out: LeftOut,
}

impl Launch {
    pub fn new(options: LaunchOptions) -> Self {
        let LaunchOptions { open, overlays, destinations, layout, places, backend } = options;
        let reading = match Opening::of_request(open) {
            Ok(mut opening) => {
                opening.project.overlays.extend(overlays.into_iter().map(OverlayEntry::new));
                Reading::Project(Box::new(opening))
            }
            Err(error) => Reading::Ended(Err(error)),
        };
        Self { destinations, layout, ..Self::start(reading, None, places, backend) }
    }

    /// Opens a review's first case that is not reviewed.
    pub fn of_review(mut review: Review, places: Places, backend: Backend) -> Result<Self> {
        let job = review.read(Destination::Current).context("the review has no cases")?;
        Ok(Self::start(Reading::Case(job), Some(review), places, backend))
    }

    /// Opens the last save of a scan again, with all that went with it.
    pub(super) fn again(scan: &mut OpenScan, services: &Services) -> Self {
        let opening = Opening::of_remembered(project_of(scan)).saved_to(scan.project_file.take());
        let reading = Reading::Project(Box::new(opening));
        let launch =
            Self::start(reading, scan.review.take(), services.places.clone(), services.backend);
        let document = &scan.canvas.document;
        let mut destinations = document.destinations();
        // An active layer that is in no file does not open, and another would get its destination.
        let layers = document.label_layers();
        if layers.len() > 1 && layers.iter().any(|layer| layer.is_active && layer.file.is_none()) {
            destinations.labels = None;
        }
        Self { destinations, ..launch }
    }

    fn start(reading: Reading, review: Option<Review>, places: Places, backend: Backend) -> Self {
        let services = Services::new(places, backend);
        let destinations = Destinations::default();
        let mut launch = Self { reading, review, destinations, layout: Layout::Quad, services };
        launch.advance();
        if backend != Backend::Cpu {
            voxcarve_edit::warm_up();
        }
        launch
    }

    /// Goes on as far as it can. Returns whether the reading has ended.
    pub(super) fn advance(&mut self) -> bool {
        let polled = match &mut self.reading {
            Reading::Project(opening) => {
                opening.advance(&mut self.services).map_ok(LoadedScan::Project)
            }
            Reading::Case(job) => job.poll().map_ok(LoadedScan::OtherCase),
            Reading::Ended(_) => return true,
        };
        let Poll::Ready(loaded) = polled else { return false };
        self.reading = Reading::Ended(loaded.map(Box::new));
        true
    }

    /// Fails if the files cannot be read as they are.
    pub(crate) fn check(self) -> Result<()> {
        let read = match self.reading.wait()? {
            LoadedScan::Project(read) => read.whole()?,
            LoadedScan::FirstCase(..) | LoadedScan::OtherCase(_) => return Ok(()),
        };
        read.misfit_labels.map_or(Ok(()), |(_, error)| Err(error.into()))
    }

    /// Puts the scan on the GPU. `None` if the user cancelled.
    pub(super) fn finish(mut self, gl: &Gl) -> Result<Option<Launched>> {
        let loaded = match (self.reading.wait(), self.review.take()) {
            (Err(error), _) if error.is::<Cancelled>() => return Ok(None),
            (Ok(LoadedScan::OtherCase(case)), Some(review)) => {
                LoadedScan::FirstCase(Box::new(review), case)
            }
            (loaded, review) => {
                self.review = review;
                loaded?
            }
        };
        let (mut scan, mut left_out) = open_loaded(gl, loaded, None, &self.services)?;
        if let Some(mut review) = self.review {
            review.layer = scan.canvas.document.label_layers().first().map(|layer| layer.id);
            scan.review = Some(review);
        }
        if let Some((path, error)) = left_out.misfit_labels.take() {
            // Should those labels not be loaded after all, Save must not put others in their place.
            self.destinations.labels.take_if(|out| overwrites(out, &path));
            let refused = RefusedLabels::new(path, error);
            left_out.misfit_labels = match refused {
                Ok(RefusedLabels { path, error }) => Some((path, error)),
                Err(error) if scan.review.is_none() => return Err(error.into()),
                Err(error) => {
                    left_out.problems.push(error.into());
                    None
                }
            };
        }
        let document = &mut scan.canvas.document;
        let stored = document.destinations();
        document.set_destinations(&Destinations {
            scan: self.destinations.scan.or(stored.scan),
            labels: self.destinations.labels.or(stored.labels),
        });
        // Someone who insists on CUDA wants the program to fail without it.
        if self.services.backend == Backend::Cuda && !document.is_colour() {
            document.start_editor()?;
        }
        if self.layout == Layout::Volume {
            scan.layout.maximised = Some(ViewId::Volume);
        }
        Ok(Some(Launched { scan, services: self.services, left_out }))
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        let status = match &self.reading {
            Reading::Project(opening) => opening.status(),
            Reading::Case(job) => Some(job.status()),
            Reading::Ended(_) => None,
        };
        match status {
            Some(status) => show_progress(ui, status),
            None => self.services.dialogs.show(ui.ctx()),
        }
    }
}

impl Reading {
    fn wait(self) -> Result<LoadedScan> {
        match self {
            Self::Project(mut opening) => opening.wait().map(LoadedScan::Project),
            Self::Case(mut job) => job.wait().map(LoadedScan::OtherCase),
            Self::Ended(loaded) => loaded.map(|loaded| *loaded),
        }
    }
}

fn show_progress(ui: &mut Ui, status: &JobStatus) {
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
