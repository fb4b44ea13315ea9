//! Saving a case of a review: where its files go, and what the review then records.

use anyhow::{Context, Result, ensure};
use voxcarve_document::{Document, DocumentLayer};
use voxcarve_edit::Layer;

use super::save_files::new_file_of;
use crate::review::Review;
use crate::scan::{FileName, OpenScan};

/// The warning to give if another layer than the case's own has changed, since a correction that
/// was made there does not become the result.
pub(super) fn warning_about_other_layer(scan: &OpenScan) -> Option<String> {
    let document = &scan.canvas.document;
    let own = document.label_layer(scan.review.as_ref()?.layer?)?;
    let layers = document.label_layers();
    let sharing = document.layers_sharing_file(own.id);
    let mut others = layers.iter().filter(|it| it.id != own.id && !sharing.contains(&it.id));
    let other = others.find(|it| it.is_unsaved && it.destination.is_none())?;
    Some(format!(
        "Only the layer {own} is this case's result, and {other} goes in a file of its own. To make \
         {other} the result, cancel and bring its labels into {own}.",
        own = own.name,
        other = other.name
    ))
}

/// Gives further layers a place among the results, where they cannot be taken for inputs.
fn set_other_destinations(review: &Review, document: &mut Document) -> Result<()> {
    let folder = review.folders.out.join("other_layers");
    let layers = document.label_layers().into_iter();
    let others = layers.filter(|it| Some(it.id) != review.layer && it.is_unsaved);
    for id in Vec::from_iter(others.filter(|it| it.destination.is_none()).map(|it| it.id)) {
        let path = new_file_of(id, FileName::of(&folder.join(&review.case().name)), document);
        let folder = path.parent().unwrap_or(&folder);
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        // Save asks where to put a layer whose name an earlier visit has taken.
        document.set_destination(DocumentLayer::Labels(id), Some(path).filter(|it| !it.exists()));
    }
    Ok(())
}

/// In a review, the case's labels go among the results, and so does a scan that was edited.
pub(super) fn set_review_destinations(scan: &mut OpenScan) -> Result<()> {
    let Some(review) = &mut scan.review else { return Ok(()) };
    let document = &mut scan.canvas.document;
    // Labels that had to be fitted were loaded after the case had opened.
    review.layer = review.layer.or(document.label_layers().first().map(|layer| layer.id));
    let case = review.case();
    ensure!(
        review.layer.is_none_or(|layer| document.label_layer(layer).is_some()),
        "not saved: the layer of {} has been removed; Undo brings it back",
        case.name
    );
    let scan_out = document.is_unsaved(Layer::Scan).then(|| case.scan_out.clone());
    for folder in scan_out.iter().chain([&case.labels_out]).filter_map(|file| file.parent()) {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    document.set_destination(DocumentLayer::Scan, scan_out);
    if let Some(labels) = review.layer {
        document.set_destination(DocumentLayer::Labels(labels), Some(case.labels_out.clone()));
    }
    set_other_destinations(review, document)
}

pub(super) fn record_save_in_review(scan: &mut OpenScan) -> Result<()> {
    let Some(review) = &mut scan.review else { return Ok(()) };
    let document = &scan.canvas.document;
    review.store_note()?;
    match review.layer.and_then(|layer| document.label_layer(layer)) {
        Some(labels) => review.note_saved(document.original()?.header().clone(), labels.fit),
        None => Ok(()),
    }
}
