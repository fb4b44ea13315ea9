//! Which layers a save writes, and where each goes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use voxcarve_document::{Document, DocumentLayer, LabelLayerId, SaveFiles};
use voxcarve_edit::Layer;
use voxcarve_io::{label_names_path, overwrites, scan_stem};

use crate::ui::file_dialog::file_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveMode {
    /// Asks for a file only where none is known.
    Save,
    /// Asks for every file.
    SaveAs,
}

/// In the order in which their files are found. Save as leaves out a layer that is neither active nor
/// changed, such as a reference.
pub(super) fn layers_to_save(document: &Document, mode: SaveMode) -> Vec<DocumentLayer> {
    let active = document.layer_of(Layer::Labels);
    let mut layers = document.layers();
    layers.retain(|&layer| {
        document.is_layer_unsaved(layer)
            || document.destination(layer).is_some()
            || mode == SaveMode::SaveAs && layer == active
    });
    // Another program may have written such a file since, which must not hold up the other layers.
    let is_at_rest = |layer: &DocumentLayer| {
        let DocumentLayer::Labels(id) = *layer else { return false };
        let info = document.label_layer(id);
        info.is_some_and(|it| !it.is_active && !it.is_unsaved && it.file == it.destination)
    };
    if !layers.iter().all(is_at_rest) {
        layers.retain(|layer| !is_at_rest(layer));
    }
    // Someone who only paints labels is not made to copy the scan.
    if layers.is_empty() {
        layers.push(DocumentLayer::Scan);
    }
    layers
}

/// What dialogs and messages call a layer.
pub(super) fn title_of(layer: DocumentLayer, document: &Document) -> String {
    let DocumentLayer::Labels(id) = layer else { return "the scan".to_owned() };
    match document.label_layer(id) {
        Some(labels) if document.label_layers().len() > 1 => format!("the layer {}", labels.name),
        _ => "the labels".to_owned(),
    }
}

/// Refuses a file that another layer has, or is about to get in this save.
pub(super) fn check_is_own(
    layer: DocumentLayer,
    path: &Path,
    chosen: &SaveFiles,
    document: &Document,
) -> Result<()> {
    let is_file_of = |other: DocumentLayer| {
        let is_same = |file: &PathBuf| file == path || overwrites(path, file);
        document.known_file_of(other, path).is_some() || chosen.get(&other).is_some_and(is_same)
    };
    let shares_names_with = |other: DocumentLayer| {
        let DocumentLayer::Labels(id) = other else { return false };
        let file = chosen.get(&other).map(PathBuf::as_path);
        let file = file.or_else(|| document.label_layer(id)?.file);
        layer != DocumentLayer::Scan
            && file.is_some_and(|file| overwrites(&label_names_path(path), &label_names_path(file)))
    };
    let shown = path.display();
    for other in document.layers().into_iter().filter(|&other| other != layer) {
        let both = format!("{} and {}", title_of(layer, document), title_of(other, document));
        if is_file_of(other) && [layer, other].contains(&DocumentLayer::Scan) {
            bail!("{shown}: the scan and its labels cannot be saved in one file");
        } else if is_file_of(other) {
            bail!("{shown}: {both} cannot be saved in one file; Save as can choose another");
        } else if shares_names_with(other) {
            bail!("{shown}: {both} would share one names file; Save as can choose another name");
        }
    }
    Ok(())
}

/// Where a layer goes without asking. Labels follow a scan that has a place.
pub(super) fn usual_file(layer: DocumentLayer, document: &Document) -> Option<PathBuf> {
    let beside_scan = || match layer {
        DocumentLayer::Scan => None,
        DocumentLayer::Labels(id) => {
            Some(sibling(document.destination(DocumentLayer::Scan)?, &suffix_of(id, document)))
        }
    };
    document.destination(layer).map(Path::to_owned).or_else(beside_scan)
}

pub(super) fn suggested_file(layer: DocumentLayer, document: &Document) -> PathBuf {
    let opened_scan = document.opened_path(Layer::Scan).unwrap_or("phantom.nii.gz".as_ref());
    let path = usual_file(layer, document).unwrap_or_else(|| match layer {
        DocumentLayer::Scan => sibling(opened_scan, "_edited"),
        DocumentLayer::Labels(id) => match document.label_layer(id).and_then(|it| it.opened_path) {
            Some(opened_labels) => sibling(opened_labels, "_edited"),
            None => sibling(opened_scan, &suffix_of(id, document)),
        },
    });
    std::path::absolute(&path).unwrap_or(path)
}

/// What follows the scan's name in that of a layer's file: `_labels` or, for one of several layers,
/// its own name in characters that any file system takes.
pub(super) fn suffix_of(id: LabelLayerId, document: &Document) -> String {
    let layers = document.label_layers();
    let plain = |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_");
    match layers.iter().position(|layer| layer.id == id) {
        Some(index) if layers.len() > 1 => {
            let name = plain(layers[index].name);
            let is_taken = layers[..index].iter().any(|earlier| plain(earlier.name) == name);
            if is_taken { format!("_{name}-{}", index + 1) } else { format!("_{name}") }
        }
        _ => "_labels".to_owned(),
    }
}

/// `head.nii.gz` becomes `head_labels.nii.gz`.
pub(super) fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let stem = scan_stem(path);
    let name = file_name(path);
    let ending = stem.as_ref().and_then(|stem| name.strip_prefix(&*stem.to_string_lossy()));
    let mut sibling = stem.or(path.file_name().map(Into::into)).unwrap_or_default();
    sibling.extend([suffix, ending.unwrap_or(".nii.gz")].map(OsStr::new));
    path.with_file_name(sibling)
}
