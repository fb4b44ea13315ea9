//! From files in memory to an open scan.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use voxcarve_canvas::{Canvas, OverlayWithProfile, ScanWithProfile};
use voxcarve_document::{Document, DocumentLayer, Error, LabelLayerId, OpenedLabels};
use voxcarve_edit::{Layer, Options};
use voxcarve_gl::Gl;
use voxcarve_io::is_savable_name;

use crate::project::{LabelLayerEntry, OverlayEntry, ReadProject, ViewsEntry};
use crate::scan::{BrushSettings, EditScope, OpenScan, Preview, SeedStrokes, Subject, ViewLayout};
use crate::services::Services;

/// The phantom's ventricles. Its middle is the base of the skull, which shows little.
const DEMO_CROSSHAIR_MM: [f64; 3] = [-8.0, 4.0, 50.0];

/// What an opened scan lacks of its project.
pub struct LeftOut {
    /// A label file on another grid, which the user may yet allow to be fitted.
    pub misfit_labels: Option<(PathBuf, Error)>,
    pub problems: Vec<anyhow::Error>,
}

/// Fails only if the scan itself, or its one label layer, does not fit on the GPU.
pub fn open_project(
    gl: &Gl,
    read: ReadProject,
    earlier: Option<&OpenScan>,
    services: &Services,
) -> Result<(OpenScan, LeftOut)> {
    let ReadProject { project, file, scan, label_layers, overlays, .. } = read;
    let mut problems = read.problems;
    let mut canvas = new_canvas(gl, scan, services)?;
    if let Some(compiler) = &services.compiler {
        canvas.set_compiler(compiler.clone())?;
    }
    let mut layout = ViewLayout::default();
    if let Some(earlier) = earlier {
        canvas.share_programs_of(&earlier.canvas);
        // The window stays arranged as the user had it.
        layout = earlier.layout.clone();
    }
    let document = &mut canvas.document;
    let has_one_layer = label_layers.len() == 1;
    let mut of_layers = add_label_layers(document, label_layers);
    if has_one_layer && let Some(problem) = of_layers.pop() {
        return Err(problem);
    }
    problems.extend(of_layers);
    if project.scan.saved_in_place {
        let file = project.scan.file.filter(|file| is_savable_name(file));
        document.set_destination(DocumentLayer::Scan, file);
    }
    // Someone who brings labels has come to work on those.
    document.lock_scan(project.scan.locked.unwrap_or(document.has_labels()));
    let mut scan = OpenScan {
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
        problems.extend(add_overlay(&mut scan, entry, overlay).err());
    }
    scan.project_file = file.filter(|_| problems.is_empty());
    if let Some(views) = &project.views {
        problems.extend(restore_views(&mut scan, views).err());
    }
    Ok((scan, LeftOut { misfit_labels: read.misfit_labels, problems }))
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

fn add_overlay(
    scan: &mut OpenScan,
    entry: OverlayEntry,
    overlay: OverlayWithProfile,
) -> Result<()> {
    let id = scan.canvas.add_overlay(overlay)?;
    if let Some(style) = entry.style {
        scan.canvas.set_overlay_style(id, style)?;
    }
    Ok(())
}

fn restore_views(scan: &mut OpenScan, views: &ViewsEntry) -> Result<()> {
    scan.canvas.view = views.volume.clone();
    scan.canvas.slice_style = views.slice_style;
    scan.layout.maximised = views.maximised_view()?;
    scan.layout.split = views.split.map_or(scan.layout.split, Into::into);
    if let Some(number) = views.active_label {
        scan.subject.choose_number(number, &mut scan.canvas.document)?;
    }
    scan.canvas.slices.restore(&views.slices)?;
    if views.highlights_changes {
        scan.canvas.toggle_differences()?;
    }
    Ok(())
}

/// Gives a document that has no labels its layers. Returns why any of them was left out.
fn add_label_layers(
    document: &mut Document,
    layers: Vec<(LabelLayerEntry, OpenedLabels)>,
) -> Vec<anyhow::Error> {
    let mut problems = Vec::new();
    let mut active = None;
    let mut reference = None;
    for (entry, labels) in layers {
        match add_label_layer(document, &entry, labels) {
            Ok(id) if entry.active => active = Some(id),
            Ok(id) if entry.reference => reference = Some(id),
            Ok(_) => {}
            Err(error) => problems.push(error.context(entry.file.display().to_string())),
        }
    }
    let first = document.label_layers().first().map(|layer| layer.id);
    if let Some(Err(error)) = active.or(first).map(|id| document.activate_label_layer(id)) {
        problems.push(error.into());
    }
    document.set_reference_label_layer(reference);
    problems
}

fn add_label_layer(
    document: &mut Document,
    entry: &LabelLayerEntry,
    labels: OpenedLabels,
) -> Result<LabelLayerId> {
    let name = entry.name.clone().unwrap_or_default();
    let id = document.add_label_layer(&name, Some(labels))?;
    document.show_label_layer(id, !entry.hidden);
    if entry.saved_in_place {
        document.set_destination(DocumentLayer::Labels(id), Some(entry.file.clone()));
    }
    if !entry.hidden_labels.is_empty() || !entry.locked_labels.is_empty() {
        document.activate_label_layer(id)?;
        let code = |&number: &u32| document.label_numbers().code(number);
        let hidden = BTreeSet::from_iter(entry.hidden_labels.iter().filter_map(code));
        document.show_labels(|label| !hidden.contains(&label));
        for &number in &entry.locked_labels {
            let label = document.code_for(number)?;
            document.lock_label(label, true);
        }
    }
    Ok(id)
}
