//! From files in memory to an open scan.

use anyhow::Result;
use voxcarve_canvas::{Canvas, ScanWithProfile};
use voxcarve_document::{DocumentLayer, Error};
use voxcarve_edit::{Layer, Options};
use voxcarve_gl::Gl;

use super::project::add_label_layers;
use super::{BrushSettings, EditScope, OpenScan, Preview, SeedStrokes, Subject, ViewLayout};
use crate::project::ReadProject;
use crate::services::Services;

/// The phantom's ventricles. Its middle is the base of the skull, which shows little.
const DEMO_CROSSHAIR_MM: [f64; 3] = [-8.0, 4.0, 50.0];

/// What an opened scan lacks of its project.
pub struct LeftOut {
    /// A label file on another grid, which the user may yet allow to be fitted.
    pub misfit_labels: Option<(std::path::PathBuf, Error)>,
    pub problems: Vec<anyhow::Error>,
}

impl OpenScan {
    /// Fails only if the scan itself, or its one label layer, does not fit on the GPU.
    pub fn open(
        gl: &Gl,
        read: ReadProject,
        layout: ViewLayout,
        services: &Services,
    ) -> Result<(Self, LeftOut)> {
        let ReadProject { project, file, scan, label_layers, overlays, .. } = read;
        let mut problems = read.problems;
        let mut canvas = new_canvas(gl, scan, services)?;
        let document = &mut canvas.document;
        let has_one_layer = label_layers.len() == 1;
        let mut of_layers = add_label_layers(document, label_layers);
        if has_one_layer && let Some(problem) = of_layers.pop() {
            return Err(problem);
        }
        problems.extend(of_layers);
        if project.scan.saved_in_place {
            document.set_destination(DocumentLayer::Scan, project.scan.file);
        }
        // Someone who brings labels has come to work on those.
        document.lock_scan(project.scan.locked.unwrap_or(document.has_labels()));
        let mut scan = Self {
            preview: Preview::default(),
            scope: EditScope::default(),
            subject: Subject::new(&mut canvas),
            brush: BrushSettings::new(canvas.document.grid(), &services.settings),
            seeds: SeedStrokes::default(),
            layout,
            measurements: project.measurements,
            project_file: None,
            review: None,
            canvas,
        };
        for (entry, overlay) in overlays {
            problems.extend(scan.add_overlay(entry, overlay).err());
        }
        scan.project_file = file.filter(|_| problems.is_empty());
        if let Some(views) = &project.views {
            problems.extend(scan.restore_views(views).err());
        }
        Ok((scan, LeftOut { misfit_labels: read.misfit_labels, problems }))
    }
}

fn new_canvas(gl: &Gl, scan: ScanWithProfile, services: &Services) -> Result<Canvas> {
    let settings = &services.settings;
    let options =
        Options::default().with_backend(services.backend).with_history(settings.history_budget());
    let mut canvas = Canvas::new(gl, scan, options)?;
    canvas.view.camera.orthographic = settings.orthographic;
    canvas.view.lighting.occlusion = settings.occlusion;
    canvas.view.lighting.shadows = settings.shadows;
    if canvas.document.opened_path(Layer::Scan).is_none() {
        canvas.slices.set_crosshair(DEMO_CROSSHAIR_MM.into());
    }
    Ok(canvas)
}
