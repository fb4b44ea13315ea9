//! The figures of the meshes that will be written.

use std::fmt::Display;

use egui::{RichText, ScrollArea, Ui};
use voxcarve_document::LabelNames;
use voxcarve_mesh::{Figures, MeshError, Surface};

use crate::label_picker;
use crate::tasks::MadeMeshes;
use crate::ui::{theme, widgets};

const LIST_HEIGHT: f32 = 110.0;

pub(super) fn show(ui: &mut Ui, made: &MadeMeshes, names: &LabelNames) {
    match (&made.meshes[..], &made.failures[..]) {
        ([], []) => {
            ui.colored_label(theme::WARNING, "No label is shown.");
        }
        ([], [(_, cause)]) => {
            ui.colored_label(theme::WARNING, sentence(cause));
        }
        ([only], []) => {
            ui.strong(only.figures.shells());
            ui.label(size(&only.figures));
        }
        _ => show_several(ui, made, names),
    }
}

fn show_several(ui: &mut Ui, made: &MadeMeshes, names: &LabelNames) {
    let triangles = made.meshes.iter().map(|made| made.figures.triangles as u64).sum();
    let files = if made.meshes.len() == 1 { "file" } else { "files" };
    ui.strong(format!("{} {files}, {} triangles", made.meshes.len(), widgets::count(triangles)));
    // A table of names may list hundreds of labels that no voxel has.
    let is_worth_telling = |(_, cause): &&(_, MeshError)| !matches!(cause, MeshError::Empty(_));
    let failures: Vec<_> = made.failures.iter().filter(is_worth_telling).collect();
    if made.meshes.is_empty() && failures.is_empty() {
        ui.colored_label(theme::WARNING, "No voxel has any of these labels.");
    }
    let title = |ui: &mut Ui, surface| {
        if let Surface::Label(number) = surface
            && let Some(label) = names.code(number)
        {
            ui.add(egui::Label::new(label_picker::entry(ui, names, label)).truncate());
        }
    };
    let area = ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
    area.auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (surface, cause) in failures {
            title(ui, *surface);
            ui.label(RichText::new(format!("No file: {cause}.")).small().color(theme::WARNING));
        }
        for made in &made.meshes {
            title(ui, made.surface);
            widgets::hint(ui, &format!("{}, {}", made.figures.shells(), size(&made.figures)));
        }
    });
}

fn size(figures: &Figures) -> String {
    let triangles = widgets::count(figures.triangles as u64);
    format!("{triangles} triangles, {} mL", widgets::rounded(figures.volume_ml, 0.0))
}

/// An error's text with a capital and a full stop.
pub(super) fn sentence(cause: impl Display) -> String {
    let mut text = format!("{cause}.");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
