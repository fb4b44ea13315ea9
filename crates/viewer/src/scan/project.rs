//! The open scan as a project, and a project's contents put into a scan that has just been opened.

use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use voxcarve_canvas::OverlayWithProfile;
use voxcarve_document::{Document, DocumentLayer, LabelLayerId, OpenRequest, OpenedLabels};
use voxcarve_edit::Layer;

use super::OpenScan;
use crate::project::{LabelLayerEntry, OverlayEntry, Project, Views};

fn whole_path(path: &Path) -> PathBuf {
    absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl OpenScan {
    /// What opens the last save of all this again. A layer that is in no file yet is left out.
    pub fn as_project(&self) -> Project {
        let document = &self.canvas.document;
        let file = document.last_written(Layer::Scan).or(document.opened_path(Layer::Scan));
        let scan = file.map(whole_path);
        let mut project =
            Project::from(OpenRequest { scan, frame: document.frame(), ..OpenRequest::default() });
        project.scan.saved_in_place =
            file.is_some() && document.destinations().scan.as_deref() == file;
        project.scan.locked = Some(document.is_scan_locked());
        project.label_layers = label_layer_entries(document);
        project.overlays = self.overlay_entries();
        project.measurements = self.measurements.clone();
        project.views = Some(self.views());
        project
    }

    fn overlay_entries(&self) -> Vec<OverlayEntry> {
        let entries = self.canvas.overlays().iter().filter_map(|overlay| {
            let volume = self.canvas.document.volume(overlay.id)?;
            Some(OverlayEntry {
                file: whole_path(volume.opened.path.as_ref()?),
                name: Some(volume.opened.name.clone()),
                frame: volume.opened.frame,
                style: Some(overlay.style),
            })
        });
        entries.collect()
    }

    fn views(&self) -> Views {
        Views {
            volume: self.canvas.view.clone(),
            slices: self.canvas.slices.state(),
            slice_style: self.canvas.slice_style,
            maximised: self.layout.maximised.map(|view| view.name().to_lowercase()),
            split: Some(self.layout.split.clamp([0.0; 2].into(), [1.0; 2].into()).into()),
            active_label: Some(self.subject.active_label()),
            highlights_changes: self.canvas.highlights_differences(),
        }
    }

    /// Whether leaving would lose what only a project can hold. A view is not worth a question.
    pub fn has_unsaved_project(&self) -> bool {
        let Some(file) = &self.project_file else { return !self.measurements.is_empty() };
        let now = self.as_project();
        now.measurements != file.stored.measurements || !now.files().eq(file.stored.files())
    }

    pub(super) fn add_overlay(
        &mut self,
        entry: OverlayEntry,
        overlay: OverlayWithProfile,
    ) -> Result<()> {
        let id = self.canvas.add_overlay(overlay)?;
        if let Some(style) = entry.style {
            self.canvas.set_overlay_style(id, style)?;
        }
        Ok(())
    }

    pub(super) fn restore_views(&mut self, views: &Views) -> Result<()> {
        self.canvas.view = views.volume.clone();
        self.canvas.slice_style = views.slice_style;
        self.layout.maximised = views.maximised_view()?;
        self.layout.split = views.split.map_or(self.layout.split, Into::into);
        if let Some(label) = views.active_label {
            self.subject.choose_label(label, &mut self.canvas.document);
        }
        self.canvas.slices.restore(&views.slices)?;
        if views.highlights_changes {
            self.canvas.toggle_differences()?;
        }
        Ok(())
    }
}

fn label_layer_entries(document: &Document) -> Vec<LabelLayerEntry> {
    let entries = document.label_layers().into_iter().filter_map(|layer| {
        let listed = || layer.names.listed().map(|(label, _)| label);
        Some(LabelLayerEntry {
            file: whole_path(layer.file?),
            name: Some(layer.name.to_owned()),
            fit: layer.fit,
            saved_in_place: layer.destination == layer.file,
            active: layer.is_active,
            reference: document.reference_label_layer() == Some(layer.id),
            hidden: !layer.is_shown,
            hidden_labels: listed().filter(|&label| layer.names.is_hidden(label)).collect(),
            locked_labels: listed().filter(|&label| layer.names.is_locked(label)).collect(),
        })
    });
    entries.collect()
}

/// Gives a document that has no labels its layers. Returns why any of them was left out.
pub(super) fn add_label_layers(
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
        let hidden = std::collections::BTreeSet::from_iter(&entry.hidden_labels);
        document.show_labels(|label| !hidden.contains(&label));
        for &label in &entry.locked_labels {
            document.lock_label(label, true);
        }
    }
    Ok(id)
}
