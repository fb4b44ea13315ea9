//! The dialog that crops, pads and resamples a copy of the scan and its labels.

mod extent;
mod like;

use egui::{Key, Popup, RichText, Ui};
use voxcarve_document::Document;
use voxcarve_document::regrid::{GridChange, describe_grid};
use voxcarve_edit::{Interpolation, Layer};
use voxcarve_volume::{Grid, GridMap};

use self::extent::{ExtentForm, margin_row};
use self::like::LikeForm;
use super::response::DialogResponse;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::tasks::regrid::{Regrid, RegridOptions};
use crate::ui::{theme, widgets};

const INTERPOLATIONS: [(Interpolation, &str); 2] =
    [(Interpolation::Linear, "Linear"), (Interpolation::Nearest, "Nearest")];

#[derive(Clone, Copy, PartialEq)]
enum Voxels {
    Kept,
    Spacing,
    Like,
}

const VOXELS: [(Voxels, &str); 3] = [
    (Voxels::Kept, "As they are"),
    (Voxels::Spacing, "New spacing"),
    (Voxels::Like, "Like another"),
];

pub(crate) struct GridForm {
    voxels: Voxels,
    spacing_mm: [f64; 3],
    is_isotropic: bool,
    like: LikeForm,
    interpolation: Interpolation,
    extent: ExtentForm,
    pad_mm: f64,
    background: f64,
}

impl GridForm {
    pub fn new(scan: &OpenScan) -> Self {
        let document = &scan.canvas.document;
        let profile = &scan.canvas.profile;
        Self {
            voxels: Voxels::Kept,
            spacing_mm: document.grid().spacing_mm(),
            is_isotropic: false,
            like: LikeForm::new(document),
            interpolation: if profile.is_atlas() {
                Interpolation::Nearest
            } else {
                Interpolation::Linear
            },
            extent: ExtentForm::new(scan),
            pad_mm: 0.0,
            background: profile.background(),
        }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> DialogResponse {
        let is_keyboard_free = !ui.ctx().text_edit_focused() && !Popup::is_any_open(ui.ctx());
        let entered = is_keyboard_free && widgets::take_key(ui.ctx(), Key::Enter);
        let options = self.controls(ui, scan, services);
        let grid = self.grid(ui, &options, scan);

        ui.separator();
        let document = &scan.canvas.document;
        widgets::row(ui, "Now", "The open scan", |ui| ui.label(describe_grid(document.grid())));
        match &grid {
            Ok(grid) => describe_copy(ui, grid, document),
            Err(why) => {
                ui.label(RichText::new(why).color(theme::WARNING));
            }
        }
        widgets::dialog_buttons(ui, |ui| {
            let save =
                ui.add_enabled_ui(grid.is_ok(), |ui| widgets::primary_button(ui, "Save a copy…"));
            let cancelled = ui.button("Cancel").clicked();
            if grid.is_ok() && (save.inner.clicked() || entered) {
                return DialogResponse::closing_with(Request::start(Regrid::new(options)));
            }
            DialogResponse::closing_if(cancelled)
        })
    }

    fn controls(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> RegridOptions {
        widgets::row(ui, "Voxels", "Whether to resample", |ui| {
            widgets::segments(ui, &mut self.voxels, &VOXELS)
        });
        let mut like = None;
        match self.voxels {
            Voxels::Kept => {}
            Voxels::Spacing => self.spacing(ui),
            Voxels::Like => like = self.like.show(ui, &scan.canvas.document, services),
        }
        if self.voxels != Voxels::Kept {
            let tip = "How the scan's new values are found. Labels always take the nearest.";
            widgets::row(ui, "Method", tip, |ui| {
                widgets::segments(ui, &mut self.interpolation, &INTERPOLATIONS)
            });
        }
        let mut crop = None;
        if self.voxels != Voxels::Like {
            crop = self.extent.show(ui, scan, &mut services.notices);
            margin_row(ui, "Pad", "How much to add on every side", &mut self.pad_mm);
        }
        if self.voxels == Voxels::Like || self.pad_mm > 0.0 {
            let span = widgets::span(scan.canvas.profile.range());
            widgets::row(ui, "Fill with", "The value where the scan does not reach", |ui| {
                ui.add(widgets::number(&mut self.background, span))
            });
        }
        let change = GridChange {
            border_mm: self.extent.border_mm,
            spacing_mm: (self.voxels == Voxels::Spacing).then_some(self.spacing_mm),
            pad_mm: [self.pad_mm; 3],
            ..GridChange::default()
        };
        RegridOptions {
            crop,
            change,
            like,
            interpolation: self.interpolation,
            background: self.background,
        }
    }

    fn spacing(&mut self, ui: &mut Ui) {
        widgets::row(ui, "Spacing", "The size of a voxel, along the file's own axes", |ui| {
            let shown = if self.is_isotropic { 1 } else { 3 };
            for mm in &mut self.spacing_mm[..shown] {
                let speed = *mm / 100.0;
                let field = widgets::bounded(mm, 1e-9..=1e9).speed(speed).max_decimals(6);
                ui.add(field.suffix(" mm").update_while_editing(false));
            }
            if ui.checkbox(&mut self.is_isotropic, "Isotropic").changed() && self.is_isotropic {
                self.spacing_mm[0] = self.spacing_mm.into_iter().fold(f64::MAX, f64::min);
            }
        });
        if self.is_isotropic {
            self.spacing_mm = [self.spacing_mm[0]; 3];
        }
    }

    /// The copy's grid, or why there is none.
    fn grid(
        &mut self,
        ui: &Ui,
        options: &RegridOptions,
        scan: &mut OpenScan,
    ) -> Result<Grid, String> {
        if self.voxels == Voxels::Like && options.like.is_none() {
            return Err("Choose the overlay or the file whose grid to take.".to_owned());
        }
        let kept = options.crop.map(|crop| self.extent.kept(ui, crop, scan)).transpose()?;
        options.grid(scan.canvas.document.grid(), kept).map_err(|error| error.to_string())
    }
}

fn describe_copy(ui: &mut Ui, grid: &Grid, document: &Document) {
    let voxel_bytes = document.header(Layer::Scan).map_or(0, |it| it.format().voxel_type.bytes());
    let bytes = grid.voxel_count() as f64 * (voxel_bytes * document.frame_count()) as f64;
    let mib = (bytes / f64::from(1 << 20)).ceil();
    widgets::row(ui, "Copy", "The new scan", |ui| ui.strong(describe_grid(grid)));
    let is_exact = GridMap::new(document.grid(), grid).is_ok_and(|map| map.keeps_lattice());
    let values = if is_exact { "No value changes." } else { "The values are resampled." };
    let labels = match document.label_layers().len() {
        0 => "",
        1 => " The labels go in a file beside the copy.",
        _ => " Each label layer goes in a file beside the copy.",
    };
    widgets::hint(ui, &format!("{mib} MiB. {values}{labels}"));
}
