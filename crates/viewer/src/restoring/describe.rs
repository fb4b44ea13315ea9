//! The open scan as a project.

use std::path::{Path, PathBuf, absolute};

use voxcarve_document::{Document, LabelNames, OpenRequest};
use voxcarve_io::holds_layers;

use crate::project::{LabelLayerEntry, OverlayEntry, Project, ViewsEntry};
use crate::scan::OpenScan;

fn whole_path(path: &Path) -> PathBuf {
    absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// The project that would open the scan, its labels and its overlays as they were last saved. A
/// layer that is in no file yet is left out.
pub fn project_of(scan: &OpenScan) -> Project {
    let document = &scan.canvas.document;
    let file = scan.file();
    let path = file.map(whole_path);
    let mut project = Project::from(OpenRequest {
        scan: path,
        options: scan.read_options(),
        frame: document.frame(),
        ..OpenRequest::default()
    });
    project.scan.saved_in_place = file.is_some() && document.destinations().scan.as_deref() == file;
    project.scan.locked = Some(document.is_scan_locked());
    project.label_layers = label_layer_entries(document);
    project.overlays = overlay_entries(scan);
    project.measurements = scan.measurements.clone();
    project.views = Some(views_of(scan));
    project
}

fn overlay_entries(scan: &OpenScan) -> Vec<OverlayEntry> {
    let entries = scan.canvas.overlays().iter().filter_map(|overlay| {
        let volume = scan.canvas.document.volume(overlay.id)?;
        Some(OverlayEntry {
            file: whole_path(volume.opened.path.as_ref()?),
            read: volume.opened.options,
            name: Some(volume.opened.name.clone()),
            frame: volume.opened.frame,
            style: Some(overlay.style),
        })
    });
    entries.collect()
}

fn views_of(scan: &OpenScan) -> ViewsEntry {
    ViewsEntry {
        volume: scan.canvas.view.clone(),
        slices: scan.canvas.slices.state(),
        slice_style: scan.canvas.slice_style,
        maximised: scan.layout.maximised.map(|view| view.name().to_lowercase()),
        split: Some(scan.layout.split.clamp([0.0; 2].into(), [1.0; 2].into()).into()),
        active_label: Some(
            scan.canvas.document.label_numbers().number(scan.subject.active_label()),
        ),
        highlights_changes: scan.canvas.highlights_differences(),
    }
}

/// Whether leaving would lose what only a project can hold. A view is not worth a question.
pub fn has_unsaved_project(scan: &OpenScan) -> bool {
    let Some(file) = &scan.project_file else { return !scan.measurements.is_empty() };
    let now = project_of(scan);
    now.measurements != file.stored.measurements || !now.files().eq(file.stored.files())
}

fn label_layer_entries(document: &Document) -> Vec<LabelLayerEntry> {
    let entries = document.label_layers().into_iter().filter_map(|layer| {
        let numbers_of = |is_wanted: fn(&LabelNames, u16) -> bool| {
            let listed = layer.names.listed().map(|(label, _)| label);
            let wanted = listed.filter(|&label| is_wanted(layer.names, label));
            wanted.map(|label| layer.names.number(label)).collect()
        };
        let has_layers =
            holds_layers(layer.file?) || document.layers_sharing_file(layer.id).len() > 1;
        Some(LabelLayerEntry {
            file: whole_path(layer.file?),
            layer: has_layers.then_some(layer.layer_in_file),
            name: Some(layer.name.to_owned()),
            fit: layer.fit,
            saved_in_place: layer.destination == layer.file,
            active: layer.is_active,
            reference: document.reference_label_layer() == Some(layer.id),
            hidden: !layer.is_shown,
            hidden_labels: numbers_of(LabelNames::is_hidden),
            locked_labels: numbers_of(LabelNames::is_locked),
        })
    });
    entries.collect()
}
