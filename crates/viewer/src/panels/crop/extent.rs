//! The part of the dialog that chooses what to crop to.

use egui::Ui;
use voxcarve_document::regrid::Crop;
use voxcarve_raycast::CropBox;
use voxcarve_volume::VoxelBox;

use crate::label_picker;
use crate::scan::OpenScan;
use crate::services::Notices;
use crate::tasks::regrid::kept_by;
use crate::ui::widgets;

#[derive(Clone, Copy, PartialEq)]
enum Around {
    Everything,
    Material,
    Label,
    CropBox,
}

pub(super) struct ExtentForm {
    around: Around,
    level: f64,
    pub border_mm: f64,
    /// The last crop that was looked for, and its box or why it has none.
    found: Option<(Crop, Result<VoxelBox, String>)>,
}

/// The 3D view's box, unless it hides its inside: a copy of that would hold only what is hidden.
fn kept_box(scan: &OpenScan) -> Option<CropBox> {
    scan.canvas.view.crop.filter(|crop| !crop.inverted)
}

impl ExtentForm {
    pub fn new(scan: &OpenScan) -> Self {
        let around = kept_box(scan).map_or(Around::Everything, |_| Around::CropBox);
        Self { around, level: scan.subject.level, border_mm: 0.0, found: None }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> Option<Crop> {
        let kept_box = kept_box(scan);
        let mut choices = vec![(Around::Everything, "Everything"), (Around::Material, "Material")];
        choices.extend(scan.canvas.document.has_labels().then_some((Around::Label, "A label")));
        choices.extend(kept_box.map(|_| (Around::CropBox, "The box")));
        widgets::row(ui, "Crop to", "What the copy must hold", |ui| {
            widgets::segments(ui, &mut self.around, &choices)
        });
        let crop = match self.around {
            Around::Everything => None,
            Around::Material => {
                let level = widgets::scan_value(&mut self.level, scan.canvas.profile.range());
                let tip = "Material is the voxels with at least this value";
                widgets::slider(ui, "Level", tip, level);
                Some(Crop::AtLeast(self.level))
            }
            Around::Label => {
                let document = &mut scan.canvas.document;
                notices.report(label_picker::active(ui, &mut scan.subject, document));
                let code = scan.subject.active_label();
                Some(Crop::Label { code, number: document.label_names().number(code) })
            }
            Around::CropBox => {
                kept_box.map(|CropBox { min_mm, max_mm, .. }| Crop::Box { min_mm, max_mm })
            }
        };
        if crop.is_some() {
            let tip = "How much more of the scan to keep on every side";
            margin_row(ui, "Border", tip, &mut self.border_mm);
        }
        if scan.canvas.view.crop.is_none() {
            widgets::hint(ui, "To crop by hand, first turn on Box in the 3D view panel.");
        } else if kept_box.is_none() {
            widgets::hint(ui, "To crop to the box, first make it hide what is outside it.");
        }
        crop
    }

    /// The voxels that a crop keeps. The search reads the whole scan, so it waits for a drag to end.
    pub fn kept(&mut self, ui: &Ui, crop: Crop, scan: &mut OpenScan) -> Result<VoxelBox, String> {
        let is_dragging = ui.ctx().dragged_id().is_some();
        self.found.take_if(|(searched, _)| *searched != crop && !is_dragging);
        let search =
            || (crop, kept_by(crop, &mut scan.canvas.document).map_err(|it| it.to_string()));
        self.found.get_or_insert_with(search).1.clone()
    }
}

pub(super) fn margin_row(ui: &mut Ui, label: &str, tip: &str, mm: &mut f64) {
    let field = widgets::bounded(mm, 0.0..=1e4).speed(0.2).suffix(" mm");
    widgets::row(ui, label, tip, |ui| ui.add(field));
}
