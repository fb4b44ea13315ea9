//! Which layers a save writes, and where each goes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use voxcarve_document::{Document, DocumentLayer, LabelLayerId, LabelLayerInfo, SaveFiles};
use voxcarve_edit::Layer;
use voxcarve_io::{
    check_labels_savable, holds_layers, label_endings, label_names_path, overwrites, scan_endings,
};

use crate::scan::FileName;
use crate::ui::file_dialog::FileRequest;

/// The endings of the formats that hold several layers. The first works with any scan.
const LAYERED_ENDINGS: &[&str] = &[".seg.nrrd", ".seg.dcm"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveMode {
    /// Asks for a file only where none is known.
    Save,
    /// Asks for every file.
    SaveAs,
    /// Asks for one file for all the label layers, and leaves the scan alone.
    LayersTogether,
}

/// In the order in which their files are found. Save as leaves out a layer that is neither active nor
/// changed, such as a reference.
pub(super) fn layers_to_save(document: &Document, mode: SaveMode) -> Vec<DocumentLayer> {
    let active = document.layer_of(Layer::Labels);
    if mode == SaveMode::LayersTogether {
        return vec![active];
    }
    let mut layers = document.layers();
    layers.retain(|&layer| {
        document.is_layer_unsaved(layer)
            || document.destination(layer).is_some()
            || mode == SaveMode::SaveAs && layer == active
    });
    // An inactive layer that is already saved is skipped. Another program may have written its file
    // since, and the question about that would hold up the other layers.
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

/// Refuses a file that another layer has, or is about to get in this save, unless both are labels and
/// it can hold both.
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
        let file = file.filter(|file| !holds_layers(file));
        layer != DocumentLayer::Scan
            && file.is_some_and(|file| overwrites(&label_names_path(path), &label_names_path(file)))
    };
    let shown = path.display();
    let together = document.with_shared_layers(&[(layer, path.to_owned())].into());
    let can_share = |other: DocumentLayer| {
        let are_labels = ![layer, other].contains(&DocumentLayer::Scan);
        together.contains_key(&other) || are_labels && holds_layers(path)
    };
    for other in document.layers().into_iter().filter(|&other| !can_share(other)) {
        let both = format!("{} and {}", title_of(layer, document), title_of(other, document));
        if is_file_of(other) && [layer, other].contains(&DocumentLayer::Scan) {
            bail!("{shown}: the scan and its labels cannot be saved in one file");
        } else if is_file_of(other) {
            bail!(
                "{shown}: {both} cannot be saved in one file of this format; Save as can choose another, or a .seg.nrrd"
            );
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
            let scan = FileName::of(document.destination(DocumentLayer::Scan)?);
            Some(new_file_of(id, scan, document))
        }
    };
    document.destination(layer).map(Path::to_owned).or_else(beside_scan)
}

/// Asks where a layer goes, together with those that it shares a file with.
pub(super) fn file_request(layer: DocumentLayer, document: &Document) -> FileRequest {
    let path = usual_file(layer, document).unwrap_or_else(|| suggested_file(layer, document));
    let path = std::path::absolute(&path).unwrap_or(path);
    if layer == DocumentLayer::Scan {
        return FileRequest::save("Save the scan", scan_endings(), path);
    }
    let title = match document.with_shared_layers(&[(layer, path.clone())].into()).len() {
        count @ 2.. => format!("Save {count} label layers"),
        _ => format!("Save {}", title_of(layer, document)),
    };
    FileRequest::save(&title, label_endings(), path)
}

/// Asks for one file for every label layer.
pub(super) fn file_request_for_all(document: &Document) -> FileRequest {
    let own_file = |layer: LabelLayerInfo| {
        let layer = DocumentLayer::Labels(layer.id);
        let usual = usual_file(layer, document);
        Some(usual.unwrap_or_else(|| suggested_file(layer, document))).filter(|it| holds_layers(it))
    };
    let new_file =
        || FileName::of_scan(document).with_ending(LAYERED_ENDINGS[0]).path_with("_labels");
    let path = document.label_layers().into_iter().find_map(own_file).unwrap_or_else(new_file);
    FileRequest::save("Save all layers in one file", LAYERED_ENDINGS, path)
}

fn suggested_file(layer: DocumentLayer, document: &Document) -> PathBuf {
    let scan = FileName::of_scan(document);
    let DocumentLayer::Labels(id) = layer else { return scan.path_with("_edited") };
    let Some(opened) = document.label_layer(id).and_then(|it| it.opened_path) else {
        return new_file_of(id, scan, document);
    };
    let name = FileName::of_labels(opened, document);
    let path = name.path_with("_edited");
    let is_refused = || check_labels_savable(&path, document.scan_header_as_opened()).is_err();
    // A DICOM SEG may have been opened on a copy of its series in another format.
    if holds_layers(&path) && is_refused() {
        return name.with_ending(LAYERED_ENDINGS[0]).path_with("_edited");
    }
    path
}

/// A file for a layer beside a scan's. Layers of a segmentation stay in one.
pub(super) fn new_file_of(id: LabelLayerId, scan: FileName, document: &Document) -> PathBuf {
    if !document.label_layer(id).is_some_and(|layer| layer.is_in_segmentation) {
        return scan.path_with(&suffix_of(id, document));
    }
    let sharing = document.layers_sharing_file(id);
    let is_all = sharing.len() == document.label_layers().len();
    let suffix = if is_all { "_labels".to_owned() } else { suffix_of(sharing[0], document) };
    scan.with_ending(LAYERED_ENDINGS[0]).path_with(&suffix)
}

/// What follows the scan's name in that of a layer's file: `_labels` or, for one of several layers,
/// its own name in characters that any file system takes.
fn suffix_of(id: LabelLayerId, document: &Document) -> String {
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
