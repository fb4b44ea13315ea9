//! What goes from one case of a review to the next: how the user looks and works, but nothing
//! that has a place in one scan.

use anyhow::Result;
use voxcarve_document::{Document, LabelNames};
use voxcarve_edit::{LabelExtent, Layer};
use voxcarve_io::LabelTable;
use voxcarve_raycast::ViewSettings;

use crate::review::Review;
use crate::scan::{Masking, OpenScan, Overwrite};

/// Makes a scan the review's case with this index. `extents` are those of its labels.
pub fn enter_case(scan: &mut OpenScan, mut review: Review, index: usize, extents: &[LabelExtent]) {
    review.arrive_at(index, scan.canvas.document.active_label_layer());
    let active = scan.subject.active_label();
    let shown = extents.iter().filter(|extent| extent.label != 0);
    if let Some(extent) = shown.max_by_key(|extent| (extent.label == active, extent.voxels)) {
        let corners = scan.canvas.document.grid().corners_mm(&extent.bounds);
        scan.canvas.slices.set_crosshair(corners[0].lerp(&corners[7], 0.5));
    }
    scan.review = Some(review);
}

pub fn carry_over_work(scan: &mut OpenScan, earlier: &OpenScan) -> Result<()> {
    carry_over_look(scan, earlier);
    scan.brush.radius_mm = earlier.brush.radius_mm;
    scan.brush.label_radius_mm = earlier.brush.label_radius_mm;
    scan.brush.single_slice = earlier.brush.single_slice;
    // A limit by another volume is left behind with that volume.
    scan.scope.masking = Masking { volume: None, ..earlier.scope.masking };
    scan.subject.layer = earlier.subject.layer;

    // Another layer may be active, whose numbers mean something else.
    let own_layer = earlier.review.as_ref().and_then(|review| review.layer);
    let own_layer = own_layer.and_then(|layer| earlier.canvas.document.label_layer(layer));
    let names = own_layer.map_or(earlier.canvas.document.label_names(), |layer| layer.names);
    let document = &mut scan.canvas.document;
    document.lock_scan(earlier.canvas.document.is_scan_locked());
    document.suggest_label_names(names_to_suggest(names, document));
    for (label, _) in names.listed().filter(|&(label, _)| names.is_locked(label)) {
        let label = document.code_for(names.number(label))?;
        document.lock_label(label, true);
    }
    scan.subject.choose_number(names.number(earlier.subject.active_label()), document)?;
    // The same label number may have another code in this case.
    let masking = &mut scan.scope.masking;
    if let Some(label) = &mut masking.area_label {
        *label = document.code_for(names.number(*label))?;
    }
    if let Overwrite::Only(label) = &mut masking.overwrite {
        *label = document.code_for(names.number(*label))?;
    }
    if document.view_only_reason().is_some() {
        scan.subject.layer = Layer::Labels;
    }
    if earlier.canvas.highlights_differences() {
        scan.canvas.toggle_differences()?;
    }
    Ok(())
}

/// The earlier case's label names. A segmentation gets only those of labels that it has, since each
/// other name would be saved as an empty segment.
fn names_to_suggest(earlier: &LabelNames, document: &Document) -> LabelTable {
    let mut table = earlier.table().clone();
    if document.label_layers().iter().any(|layer| layer.is_active && layer.is_in_segmentation) {
        let own = document.label_names();
        let is_own = |number| own.code(number).is_some_and(|label| own.is_listed(label));
        table.labels.retain(|&label, _| is_own(earlier.number(label)));
    }
    table
}

/// A window or a transfer function stays once the user has set it. Until then each case gets
/// its own, since MR scans share no scale.
fn carry_over_look(scan: &mut OpenScan, earlier: &OpenScan) {
    let before = &earlier.canvas;
    let own_style = std::mem::replace(&mut scan.canvas.slice_style, before.slice_style);
    let automatic_style = before.profile.slice_style();
    let style = &mut scan.canvas.slice_style;
    if style.window == automatic_style.window {
        style.window = own_style.window;
    }
    if style.colours_by_number == automatic_style.colours_by_number {
        style.colours_by_number = own_style.colours_by_number;
    }

    let automatic = ViewSettings::automatic(&before.profile);
    let view = &mut scan.canvas.view;
    view.mode = before.view.mode;
    view.lighting = before.view.lighting;
    view.background = before.view.background;
    view.camera.towards_eye = before.view.camera.towards_eye;
    view.camera.up = before.view.camera.up;
    if before.view.transfer != automatic.transfer {
        view.transfer = before.view.transfer.clone();
    }
    if before.view.iso != automatic.iso {
        view.iso = before.view.iso;
    }
    if before.view.projection != automatic.projection {
        view.projection = before.view.projection;
    }
}
