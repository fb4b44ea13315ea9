//! What goes from one case of a review to the next: how the user looks and works, but nothing
//! that has a place in one scan.

use anyhow::Result;
use voxcarve_edit::{LabelExtent, Layer};
use voxcarve_io::LabelTable;
use voxcarve_raycast::ViewSettings;

use super::OpenScan;
use crate::review::Review;

impl OpenScan {
    /// Makes this the review's case with this index. `extents` are those of its labels.
    pub fn become_case(&mut self, mut review: Review, index: usize, extents: &[LabelExtent]) {
        review.arrive_at(index);
        let active = self.subject.active_label();
        let shown = extents.iter().filter(|extent| extent.label != 0);
        if let Some(extent) = shown.max_by_key(|extent| (extent.label == active, extent.voxels)) {
            let corners = self.canvas.document.grid().corners_mm(&extent.bounds);
            self.canvas.slices.set_crosshair(corners[0].lerp(&corners[7], 0.5));
        }
        self.review = Some(review);
    }

    pub fn work_as_in(&mut self, earlier: &Self) -> Result<()> {
        self.look_as_in(earlier);
        self.brush.radius_mm = earlier.brush.radius_mm;
        self.brush.label_radius_mm = earlier.brush.label_radius_mm;
        self.brush.single_slice = earlier.brush.single_slice;
        // A limit by another volume is left behind with that volume.
        let masking = &mut self.scope.masking;
        masking.values = earlier.scope.masking.values;
        masking.area = earlier.scope.masking.area;
        masking.area_label = earlier.scope.masking.area_label;
        masking.overwrite = earlier.scope.masking.overwrite;
        masking.changes_hidden = earlier.scope.masking.changes_hidden;
        self.subject.layer = earlier.subject.layer;

        let names = earlier.canvas.document.label_names();
        let document = &mut self.canvas.document;
        document.lock_scan(earlier.canvas.document.is_scan_locked());
        let mut table = LabelTable::default();
        table.labels.extend(names.listed().map(|(label, style)| (label, style.clone())));
        document.suggest_label_names(table);
        for (label, _) in names.listed().filter(|&(label, _)| names.is_locked(label)) {
            document.lock_label(label, true);
        }
        self.subject.choose_label(earlier.subject.active_label(), document);
        if document.view_only_reason().is_some() {
            self.subject.layer = Layer::Labels;
        }
        if earlier.canvas.highlights_differences() {
            self.canvas.toggle_differences()?;
        }
        Ok(())
    }

    /// A window or a transfer function stays once the user has set it. Until then each case gets
    /// its own, since MR scans share no scale.
    fn look_as_in(&mut self, earlier: &Self) {
        let before = &earlier.canvas;
        let own_style = std::mem::replace(&mut self.canvas.slice_style, before.slice_style);
        let automatic_style = before.profile.slice_style();
        let style = &mut self.canvas.slice_style;
        if style.window == automatic_style.window {
            style.window = own_style.window;
        }
        if style.colours_by_number == automatic_style.colours_by_number {
            style.colours_by_number = own_style.colours_by_number;
        }

        let automatic = ViewSettings::automatic(&before.profile);
        let view = &mut self.canvas.view;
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
}
