//! What tools work on: the scan's material, or the active label. They share one choice, and say
//! only what to add to it or take from it.

use egui::Ui;
use voxcarve_edit::{Action, Edit, Layer, Region};

use crate::document::Document;
use crate::ui::{label_picker, widgets};
use crate::workspace::{Workspace, limited};

/// Between air and fat, so that a body is one piece.
const CT_MATERIAL_HU: f64 = -300.0;

pub struct Subject {
    pub layer: Layer,
    /// The scan's material is its voxels with at least this value.
    pub level: f64,
    /// What is taken from the scan becomes this.
    pub clear_to: f64,
    /// What is added to the scan gets this.
    pub fill_with: f64,
}

/// One of the scan's values that a tool depends on.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    Level,
    ClearTo,
    FillWith,
}

impl Subject {
    pub(crate) fn new(document: &Document) -> Self {
        let profile = document.profile();
        let (clear_to, bright) = (profile.background(), profile.window().ends()[1]);
        let fill_with = bright.min(profile.range()[1]);
        let level = clear_to + (fill_with - clear_to) / 5.0;
        Self {
            layer: if document.check_editable().is_ok() { Layer::Scan } else { Layer::Labels },
            level: if profile.is_ct() { CT_MATERIAL_HU } else { level },
            clear_to,
            fill_with,
        }
    }
}

pub(super) fn is_label(workspace: &Workspace) -> bool {
    workspace.subject.layer == Layer::Labels
}

/// The subject's voxels.
pub(super) fn region(workspace: &Workspace) -> Region {
    match workspace.subject.layer {
        Layer::Scan => Region::at_least(workspace.subject.level),
        Layer::Labels => Region::Label(workspace.labels.active()),
    }
}

/// Clears the scan in a region, or erases the active label there.
pub(super) fn remove(workspace: &Workspace, name: &str, within: Region) -> Edit {
    match workspace.subject.layer {
        Layer::Scan => Edit::new(name, within, Action::Set(workspace.subject.clear_to)),
        Layer::Labels => Edit::new(name, limited(within, [region(workspace)]), Action::Paint(0)),
    }
}

/// Makes a region part of the subject. What already is stays as it is.
pub(super) fn add(workspace: &Workspace, name: &str, within: Region) -> Edit {
    match workspace.subject.layer {
        Layer::Scan => {
            let action = Action::Set(workspace.subject.fill_with);
            Edit::new(name, limited(within, [!region(workspace)]), action)
        }
        Layer::Labels => Edit::new(name, within, Action::Paint(workspace.labels.active())),
    }
}

/// A region made larger by a distance, or smaller by a negative one.
pub(super) fn grown(region: Region, mm: f64) -> Region {
    Region::Grow { of: Box::new(region), mm }
}

/// The choice of scan or label, and of which label.
pub(super) fn choice(ui: &mut Ui, workspace: &mut Workspace) {
    choice_named(ui, workspace, "Change", "Whether tools change the scan's values or a label");
}

pub(super) fn choice_named(ui: &mut Ui, workspace: &mut Workspace, label: &str, tip: &str) {
    widgets::row(ui, label, tip, |ui| {
        let layers = [(Layer::Scan, "Scan"), (Layer::Labels, "Label")];
        widgets::segments(ui, &mut workspace.subject.layer, &layers)
    });
    if is_label(workspace) {
        label_picker::active(ui, workspace);
    }
}

/// Sliders for values of the scan, if that is the subject. Returns whether one moved.
pub(super) fn settings(ui: &mut Ui, workspace: &mut Workspace, shown: &[Setting]) -> bool {
    let (subject, range) = (&mut workspace.subject, workspace.canvas.document.profile().range());
    if subject.layer != Layer::Scan {
        return false;
    }
    let mut moved = false;
    for setting in shown {
        let (label, tip, value) = match setting {
            Setting::Level => {
                ("Material", "Voxels with at least this value count as solid", &mut subject.level)
            }
            Setting::ClearTo => ("Clear to", "What removed voxels become", &mut subject.clear_to),
            Setting::FillWith => ("Fill with", "What added voxels become", &mut subject.fill_with),
        };
        moved |= widgets::slider(ui, label, tip, widgets::scan_value(value, range));
    }
    moved
}
